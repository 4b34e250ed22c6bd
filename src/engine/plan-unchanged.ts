// Nearly every output of a large set-up is just as it should be. That takes fewer reads to see than a full comparison does.

import { dirname, join, sep } from "node:path";
import { errorCode } from "../model/errors.ts";
import type { Disk } from "../system/disk.ts";
import type { Location } from "./path-resolver.ts";
import { linkTarget, type OwnOutput, recordOf } from "./plan-owned.ts";
import type { Planning } from "./planning.ts";
import type { OwnRecord } from "./records.ts";

/** The record to keep, if all that is wanted at a place is there, and `last` names nothing more. */
export function recordIfUnchanged(
  planning: Planning,
  at: Location,
  output: OwnOutput,
  last: OwnRecord,
): OwnRecord | undefined {
  if (at.obstacle || at.isAbsent || last.standsIn) return undefined;
  try {
    return isThere(planning, at, output, last) ? recordOf(output, false, last) : undefined;
  } catch (error) {
    // The full comparison reports it.
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}

function isThere(planning: Planning, at: Location, output: OwnOutput, last: OwnRecord): boolean {
  const { disk } = planning;
  if (output.kind === "file") return holds(disk, at.path, output.bytes, false);
  if (output.kind === "link") {
    const state = disk.state(at.path);
    return state?.kind === "link" && state.target === linkTarget(planning, at, output.to);
  }
  // Whatever else the folder holds is the user's, and stays.
  if (Object.keys(last.files ?? {}).length !== output.files.length) return false;
  const folders = new Set([dirname(at.path)]);
  const isFolder = (path: string): boolean =>
    folders.has(path) || (isFolder(dirname(path)) && disk.kind(path) === "folder" && Boolean(folders.add(path)));
  return output.files.every(({ path: inner, bytes, executable }) => {
    const path = at.path + sep + (sep === "/" ? inner : join(inner));
    return Object.hasOwn(last.files ?? {}, inner) && isFolder(dirname(path)) && holds(disk, path, bytes, executable);
  });
}

function holds(disk: Disk, path: string, bytes: Buffer, executable: boolean): boolean {
  const state = disk.state(path);
  return state?.kind === "file" && Boolean(state.mode & 0o100) === executable && state.bytes.equals(bytes);
}
