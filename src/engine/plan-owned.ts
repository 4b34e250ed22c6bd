import { dirname, join, relative, resolve, sep } from "node:path";
import type { TreeFile } from "../model/item.ts";
import type { Entry, Output } from "../render/context.ts";
import { type Disk, type FileState, fileState } from "../system/disk.ts";
import { contentDigest } from "../system/hash.ts";
import { toPosix } from "../system/machine.ts";
import { type Change, type Conflict, type Findings, WAYS_OUT } from "./changes.ts";
import type { Location, PathResolver } from "./path-resolver.ts";
import type { OwnRecord } from "./records.ts";

export type OwnOutput = Exclude<Output, Entry>;

/** What the planners of owned and of shared places have in common. */
export interface Planning {
  readonly disk: Disk;
  readonly resolver: PathResolver;
  readonly findings: Findings;
  /** Replace what is in the way, and take over what already matches. */
  readonly force: boolean;
  /** Let go of what the user has edited, rather than keep a record of it. */
  readonly releasing: boolean;
  /** Whether this machine can make links. */
  readonly links: boolean;
  /** Whether links are written with absolute targets, and new shared files for the user's eyes only. */
  readonly global: boolean;
}

/** Caches that running a skill's script leaves in its folder. */
const CACHE = /(^|\/)(__pycache__|\.pytest_cache)\/|(^|\/)\.DS_Store$/;
const HAS_MODES = process.platform !== "win32";

/** Compares wanted, found and last written at one place, and returns the record to keep. */
export function planOwned(
  planning: Planning,
  at: Location,
  output: OwnOutput | undefined,
  last: OwnRecord | undefined,
): OwnRecord | undefined {
  const { disk, findings, force } = planning;
  const owners = { items: output?.items ?? last?.items ?? [], harnesses: output?.harnesses ?? [] };
  const refuse = (cause: Conflict["cause"], message: string, inner = ""): OwnRecord | undefined => {
    findings.conflicts.push({ place: inner ? `${at.place}/${inner}` : at.place, cause, message, ...owners });
    return planning.releasing ? undefined : last;
  };
  if (at.obstacle) return refuse("unsafe", at.obstacle);

  const found = filesAt(disk, at.path, output, last);
  if (!found) return refuse("foreign", "is, or holds, a device, socket or pipe. Move it aside.");
  const top = found.get("");
  const linkTo = (place: string): string => planning.resolver.own(place).path;
  const isLinkTo = (place: string | undefined): boolean =>
    place !== undefined && top?.kind === "link" && resolve(dirname(at.path), top.target) === linkTo(place);
  // Where git cannot make links, it checks one out as a file that holds its target.
  const isFlattened = (place: string | undefined): boolean =>
    place !== undefined &&
    top?.kind === "file" &&
    top.bytes.length < 4096 &&
    resolve(dirname(at.path), top.bytes.toString().trim()) === linkTo(place);

  const to = output?.kind === "link" ? output.to : undefined;
  const copies = to !== undefined && !isLinkTo(to) && (!planning.links || isFlattened(to) || last?.standsIn === true);
  const target = to === undefined ? "" : planning.global ? linkTo(to) : toPosix(relative(dirname(at.path), linkTo(to)));
  const wanted = wantedAt(output, copies, target);
  const verbatim = output?.kind === "tree" && output.verbatim;
  const isOurs = (inner: string, state: FileState): boolean => {
    if (inner === "" && (isLinkTo(last?.link) || isFlattened(last?.link ?? to))) return true;
    return state.kind === "file" && contentDigest(state.bytes) === (inner === "" ? last?.hash : last?.files?.[inner]);
  };
  const isWanted = (inner: string, state: FileState, goal: FileState | undefined): boolean => {
    if (state.kind === "link" || goal?.kind !== "file") return goal?.kind === "link" && isLinkTo(to);
    // Git may convert line ends on checkout. A skill's own files are copied as they are, so there a difference counts.
    const exact = verbatim && inner !== "SKILL.md" && isOurs(inner, state);
    return state.bytes.equals(goal.bytes) || (!exact && contentDigest(state.bytes) === contentDigest(goal.bytes));
  };

  const changes: Change[] = [];
  const pathOf = (inner: string): string =>
    inner === "" ? at.path : at.path + sep + (sep === "/" ? inner : join(inner));
  const staysFolder = wanted.size > 0 && !wanted.has("");
  for (const [inner, before] of found) {
    const goal = wanted.get(inner);
    if (isWanted(inner, before, goal)) {
      const lostBit =
        HAS_MODES && last && before.kind === "file" && goal?.kind === "file" && (before.mode ^ goal.mode) & 0o100;
      if (lostBit) changes.push({ path: pathOf(inner), before, after: goal });
      continue;
    }
    const recorded = inner === "" ? last !== undefined : last?.files?.[inner] !== undefined;
    const blocks =
      goal !== undefined ||
      wanted.has("") ||
      inner === "" ||
      [...wanted.keys()].some((each) => each.startsWith(`${inner}/`));
    const ours = isOurs(inner, before) || (last !== undefined && !staysFolder && CACHE.test(inner));
    // What the user added to a folder of ours stays, unless it is in the way.
    if (!ours && !recorded && !blocks && (last || CACHE.test(inner)) && !(force && !output)) continue;
    if (!ours && !force) {
      if (!last) return refuse("foreign", WAYS_OUT.foreign);
      return refuse(
        "edited",
        output ? WAYS_OUT.edited : planning.releasing ? WAYS_OUT.released : WAYS_OUT.orphaned,
        inner,
      );
    }
    changes.push({ path: pathOf(inner), before, after: goal, ...(!ours && { care: "trash" }) });
  }
  for (const [inner, after] of wanted)
    if (!found.has(inner)) changes.push({ path: pathOf(inner), before: undefined, after });

  const claimed =
    last !== undefined || force || found.size === 0 || isFlattened(to) || /(^|\/)\.?tackroom[./]/.test(at.place);
  if (!claimed && changes.length > 0) return refuse("foreign", WAYS_OUT.foreign);
  for (const change of changes) findings.changes.push(change);
  if (changes.length > 0)
    findings.drift.push({
      place: at.place,
      state: !output ? "orphaned" : found.size > 0 ? "stale" : "missing",
      ...owners,
    });
  return output && claimed ? recordOf(output, copies) : undefined;
}

export function recordOf(output: OwnOutput, copies: boolean): OwnRecord {
  const { items } = output;
  if (output.kind === "file") return { items, hash: contentDigest(output.bytes) };
  if (output.kind === "link" && !copies) return { items, link: output.to };
  const files = Object.fromEntries(output.files.map(({ path, bytes }) => [path, contentDigest(bytes)]));
  return { items, files, ...(copies && { standsIn: true }) };
}

/** By path inside the place; the place itself is "". */
function wantedAt(output: OwnOutput | undefined, copies: boolean, target: string): Map<string, FileState> {
  if (!output) return new Map();
  if (output.kind === "file") return new Map([["", fileState(output.bytes)]]);
  if (output.kind === "link" && !copies) return new Map([["", { kind: "link", target }]]);
  return new Map(
    output.files.map(({ path, bytes, executable }: TreeFile) => [path, fileState(bytes, executable ? 0o755 : 0o644)]),
  );
}

/** Every file and link at a place, links not followed; undefined where something else is among them. */
function filesAt(
  disk: Disk,
  root: string,
  output: OwnOutput | undefined,
  last: OwnRecord | undefined,
): Map<string, FileState> | undefined {
  const found = new Map<string, FileState>();
  // What a skill's scripts install beside themselves can be huge, and matters only if the folder has to go.
  const skipsInstalls =
    last?.files !== undefined && output?.kind !== "file" && (output?.kind !== "link" || last.standsIn);
  const visit = (path: string, inner: string, kind = disk.kind(path)): boolean => {
    if (kind === "folder") {
      if (skipsInstalls && /(^|\/)(node_modules|\.git)$/.test(inner)) return true;
      return disk
        .list(path)
        .every((entry) => visit(path + sep + entry.name, inner ? `${inner}/${entry.name}` : entry.name, entry.kind));
    }
    const state = kind && disk.state(path);
    if (state) found.set(inner, state);
    return kind !== "special";
  };
  return visit(root, "") ? found : undefined;
}
