import { join } from "node:path";
import { suggestion, TackroomError } from "../model/errors.ts";
import { readAsset } from "../system/assets.ts";
import { liveDisk } from "../system/disk.ts";
import type { Machine } from "../system/machine.ts";
import { abbreviateHome } from "../system/paths.ts";
import { findProgram } from "../system/programs.ts";
import type { Harness, Manifest } from "./schema.ts";

export type Harnesses = ReadonlyMap<string, Harness>;

/** The build has validated these. */
export function builtInManifests(): Map<string, Manifest> {
  return new Map(Object.entries(JSON.parse(readAsset("dist/harnesses.json")) as Record<string, Manifest>));
}

/** The built-in manifests, under the user's own. A project can supply none. */
export async function loadHarnesses(machine: Machine): Promise<Harnesses> {
  const builtIn = builtInManifests();
  const harnesses = new Map<string, Harness>();
  for (const [key, manifest] of builtIn) harnesses.set(key, { ...manifest, key, origin: "built-in" });
  const folder = join(machine.configDir, "harnesses");
  for (const { name } of machine.disk.list(folder)) {
    const key = /^([^.].*)\.ya?ml$/.exec(name)?.[1];
    if (key === undefined) continue;
    const file = abbreviateHome(join(folder, name), machine.home);
    if (!/^[a-z0-9][a-z0-9_-]*$/.test(key)) {
      const cause = "the file's name is the harness's key, so use only lower-case letters, digits, - and _.";
      throw new TackroomError("invalid_manifest", `${file}: ${cause}`);
    }
    const [{ compileManifest }, { readText }] = await Promise.all([
      import("./compile.ts"),
      import("../system/read.ts"),
    ]);
    const text = readText(machine.disk, join(folder, name), file) ?? "";
    harnesses.set(key, { ...compileManifest(text, file, builtIn.get(key)), key, origin: "user" });
  }
  return harnesses;
}

export function harnessNamed(harnesses: Harnesses, key: string): Harness {
  const harness = harnesses.get(key);
  if (harness) return harness;
  throw new TackroomError("unknown_harness", `unknown harness "${key}". ${suggestion(key, harnesses.keys())}`);
}

export function installedProgram(harness: Harness, machine: Machine): string | undefined {
  return findProgram(harness.detect ?? harness.launch ?? harness.key, machine.env);
}

/** People have an editor for other reasons, so its program does not show that they use its agent. */
export function isAtHand(harness: Harness, machine: Machine): boolean {
  return !harness.editor && installedProgram(harness, machine) !== undefined;
}

export function isUsedIn(harness: Harness, project: string): boolean {
  const pointer = harness.context?.mode === "pointer" ? [harness.context.file ?? ""] : [];
  return [...(harness.markers ?? []), ...pointer].some((marker) => liveDisk.kind(join(project, marker)));
}

/** The arguments without which the harness would miss part of this project's set-up. */
export function launchArguments(harness: Harness, project: string): string[] {
  return (harness.launch_files ?? []).flatMap(({ flag, path }) =>
    liveDisk.kind(join(project, path)) ? [flag, join(project, path)] : [],
  );
}

export function evidenceOf(harness: Harness): string {
  const observed = harness.evidence?.observed;
  return observed === undefined ? "documented, not observed" : `observed on ${observed}`;
}

export function harnessesNamed(harnesses: Harnesses, keys: readonly string[]): Harness[] {
  return [...new Set(keys)].map((key) => harnessNamed(harnesses, key));
}
