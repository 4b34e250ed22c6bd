import { basename, dirname, join } from "node:path";
import { pathOf, placeOf, type Scope } from "../config/scope.ts";
import { isMergeOf } from "../formats/conflicts.ts";
import { SKILL_FILE } from "../kinds/skill/item.ts";
import { errorCode, messageOf } from "../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Path, Place } from "../model/paths.ts";
import type { Layer } from "../model/vocabulary.ts";
import type { Output } from "../render/context.ts";
import { remembered } from "../system/collections.ts";
import { isWritable } from "../system/disk.ts";
import { isAsCommitted } from "../system/git-files.ts";
import { compare, contentDigest } from "../system/hash.ts";
import { isInside } from "../system/paths.ts";
import type { Change, Conflict, Findings } from "./changes.ts";
import { compareText } from "./compare-text.ts";
import { addressKey } from "./entry-editor.ts";
import type { EntryOutput } from "./entry-judge.ts";
import { trackedAmong } from "./git-ignored.ts";
import { otherSpellings } from "./other-case.ts";
import type { Location, PathResolver } from "./path-resolver.ts";
import { copyRecorder } from "./plan-copies.ts";
import { type OwnHistory, type OwnOutput, planOwned, recordOf, textRecordOf } from "./plan-owned.ts";
import { planShared } from "./plan-shared.ts";
import { recordIfUnchanged } from "./plan-unchanged.ts";
import type { Planning } from "./planning.ts";
import { layersOf, type OwnRecord, type SharedRecord } from "./records.ts";
import type { Setup } from "./setup.ts";

/** The records that a layer will have. */
export interface NextRecords {
  readonly owned: Record<string, OwnRecord>;
  readonly shared: Record<string, SharedRecord>;
}

export interface Work extends Planning {
  readonly setup: Setup;
  /** Ignored sources at an output's place. It may be tackroom's own rule that ignores one, and that must not end. */
  readonly ignoredSources: Place[];
  readonly readOnlyPart: ReturnType<typeof readOnlyFinder>;
  readonly next: Record<Layer, NextRecords>;
  /** By place, the committed output, whatever became of it. */
  readonly wanted: { readonly owned: Map<Place, OwnOutput>; readonly shared: Map<Place, readonly EntryOutput[]> };
}

interface Slot<W, R> {
  readonly at: Location;
  readonly wanted: Map<string, W>;
  readonly last: Partial<Record<Layer, R>>;
  readonly others: R[];
}

/** Outputs and records by where they really are. Items that want the same thing there share it. */
function slotsOf<W extends Output, R>(
  work: Work,
  outputs: readonly W[],
  table: "owned" | "shared",
  locate: PathResolver["own"],
): Slot<W, R>[] {
  const slots = new Map<string, Slot<W, R>>();
  const slotAt = remembered((place): Slot<W, R> => {
    const at = locate(place);
    const slot = slots.get(at.path) ?? { at, wanted: new Map(), last: {}, others: [] };
    slots.set(at.path, slot);
    return slot;
  });
  const union = (a: readonly string[], b: readonly string[]): string[] => [...new Set([...a, ...b])].sort(compare);
  for (const output of outputs) {
    const { wanted } = slotAt(output.place);
    const key = output.kind === "entry" ? addressKey(output) : "";
    const first = wanted.get(key);
    if (!first) wanted.set(key, output);
    else if (sameContent(first, output)) {
      const items = first.layer === output.layer ? union(first.items, output.items) : first.items;
      wanted.set(key, { ...first, items, harnesses: union(first.harnesses, output.harnesses) });
    } else {
      const message = `not installed: ${first.items[0]} already takes ${output.place}. Rename one of them.`;
      work.notices.push({ level: "error", item: output.items[0] ?? "", harnesses: output.harnesses, message });
    }
  }
  for (const [layer, records] of Object.entries(work.past.ledger))
    for (const [place, record] of Object.entries(records[table])) slotAt(place).last[layer as Layer] = record as R;
  for (const records of work.past.others)
    for (const [place, record] of Object.entries(records[table])) slotAt(place).others.push(record as R);
  return [...slots.values()];
}

function sameContent(a: Output, b: Output): boolean {
  if (a.kind === "file" && b.kind === "file") return a.bytes.equals(b.bytes);
  if (a.kind === "tree" && b.kind === "tree" && a.files === b.files) return true;
  if (a.kind === "entry" && b.kind === "entry") return JSON.stringify(a.value) === JSON.stringify(b.value);
  return a.items[0] === b.items[0];
}

interface Attempt<R> extends Findings {
  readonly record: R | undefined;
}

type Owners = Pick<Conflict, "items" | "harnesses">;

function refused<R>(
  at: Location,
  cause: Conflict["cause"],
  message: string,
  owners: Owners,
  last: R | undefined,
): Attempt<R> {
  const { items, harnesses } = owners;
  return { record: last, changes: [], drift: [], conflicts: [{ place: at.place, cause, message, items, harnesses }] };
}

/** Plans one place apart from the rest, so that one which cannot be read is a conflict and the rest go on. */
function attempt<R>(
  work: Work,
  at: Location,
  last: R | undefined,
  plan: (planning: Planning) => R | undefined,
): Attempt<R> {
  const findings: Findings = { changes: [], drift: [], conflicts: [] };
  try {
    const record = plan({ ...work, findings });
    return { record, changes: findings.changes, drift: findings.drift, conflicts: findings.conflicts };
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return refused(at, "unreadable", `cannot be read: ${messageOf(error)}.`, { items: [], harnesses: [] }, last);
  }
}

/** Adds an attempt to the plan, unless its changes must not or cannot be made. */
function accept<R>(
  work: Work,
  at: Location,
  tried: Attempt<R>,
  last: R | undefined,
  output: Output | undefined,
): Attempt<R> {
  const obstacle = tried.changes.length > 0 ? obstacleTo(work, at, tried, output) : undefined;
  const owners = tried.drift[0] ?? { items: [], harnesses: [] };
  const final =
    obstacle === undefined ? tried : refused(at, "unsafe", obstacle, owners, work.releasing ? undefined : last);
  for (const change of final.changes) work.findings.changes.push(change);
  work.findings.drift.push(...final.drift);
  work.findings.conflicts.push(...final.conflicts);
  return final;
}

/** Gives the file, or the nearest folder that exists, if that is read-only. It looks at each folder once. */
export function readOnlyFinder({ machine }: Scope): (change: Change) => Path | undefined {
  const ofFolder = remembered((folder): Path | undefined => {
    if (machine.disk.kind(folder) === "folder") return isWritable(folder) ? undefined : folder;
    return dirname(folder) === folder ? undefined : ofFolder(dirname(folder));
  });
  return ({ path, before, after }) => {
    // The file may be one that this same change has yet to write, as `adopt` does AGENTS.md.
    const isRewritten = before?.kind === "file" && after?.kind === "file" && machine.disk.kind(path) === "file";
    if (isRewritten) return isWritable(path) ? undefined : path;
    return ofFolder(dirname(path));
  };
}

function obstacleTo(
  work: Work,
  at: Location,
  { changes, drift }: Findings,
  output: Output | undefined,
): string | undefined {
  const { scope, disk } = work;
  // A new tree's files share the one folder that is there already.
  const first = changes[0] as Change;
  for (const change of drift[0]?.state === "missing" && !first.before ? [{ ...first, path: at.path }] : changes) {
    const target = work.readOnlyPart(change);
    if (target === undefined) continue;
    const what = target === at.path ? "is read-only" : `cannot be changed, as ${placeOf(scope, target)} is read-only`;
    return `${what}. Make it writable and run \`tackroom apply\`, or leave its harness out.`;
  }
  const isTracked = output?.layer === "local" && disk.kind(at.path) && trackedAmong(scope, [at.place]).size > 0;
  return isTracked
    ? `is tracked by git, and what is personal or ignored must not get there. Run \`git rm -r --cached ${at.place}\`, then \`tackroom apply\`.`
    : undefined;
}

/** A place that is another's in a different case is empty once that other one is removed, and is planned after it. */
function* withOneSpelling<S extends Slot<unknown, unknown>>(work: Work, slots: readonly S[]): Generator<S> {
  const spellings = otherSpellings(
    work.disk,
    slots.map(({ at }) => at.path),
  );
  yield* slots.filter(({ at }) => !spellings.has(at.path));
  for (const slot of slots) {
    const listed = spellings.get(slot.at.path);
    if (listed === undefined) continue;
    const goes = work.findings.changes.some(({ path, after }) => !after && isInside(listed, path));
    yield { ...slot, at: { ...slot.at, isAbsent: goes || slot.wanted.size === 0 } };
  }
}

export function planOwnedPlaces(work: Work, outputs: readonly OwnOutput[]): void {
  const blocked = new Set<string>();
  // An entry that has to stay would fail without its runtime, and a fail-closed hook would then deny everything.
  const staying = new Set(work.findings.conflicts.flatMap(({ items }) => items));
  const isNeeded = (record: OwnRecord, place: string): boolean =>
    work.isHeld(record) || (place.includes("/runtime/") && record.items.some((item) => staying.has(item)));
  const recordCopy = copyRecorder(work, work.next, outputs);
  const slots = slotsOf<OwnOutput, OwnRecord>(work, outputs, "owned", work.resolver.own);
  for (const { at, wanted, last, others } of withOneSpelling(work, slots)) {
    const output = wanted.get("");
    if (!at.obstacle && work.setup.isSource(at.path)) {
      if (output && !readsItsSource(work, at, output)) blocked.add(output.place);
      else if (work.setup.items.some((item) => item.ignored && idOf(item) === output?.items[0]))
        work.ignoredSources.push(at.place);
      continue;
    }
    if (output?.layer === "committed") work.wanted.owned.set(at.place, output);
    const previous = last.local ?? last.committed ?? last.global;
    const keep = (): void => {
      for (const [layer, record] of Object.entries(last)) work.next[layer as Layer].owned[at.place] = record;
    };
    const earlier = previous ?? others[0];
    // A link to a folder that is not ours would hand the harness something else under this item's name.
    if (output ? output.kind === "link" && blocked.has(output.to) : earlier && isNeeded(earlier, at.place)) {
      keep();
      continue;
    }
    const only = others.length === 0 && !(last.local && last.committed) && output ? last[output.layer] : undefined;
    const unchanged = output && only && recordIfUnchanged(work, at, output, only);
    if (unchanged) {
      work.next[output.layer].owned[at.place] = unchanged;
      continue;
    }
    const written = previous && last.committed?.link ? { ...previous, link: last.committed.link } : previous;
    const both = last.local && last.committed ? [last.committed] : [];
    const tried = attemptOwned(work, at, output, { last: written, others: [...both, ...others] });
    const { record, conflicts } = accept(work, at, tried, written, output);
    if (conflicts.length > 0) {
      // An edited personal output outlasts `uninstall`, and its record is what keeps it out of git.
      if (record || (work.releasing && last.local && !last.committed && work.setup.ledger.local?.exclude)) keep();
      else if (output) blocked.add(output.place);
    } else if (record?.standsIn && output?.layer === "committed") recordCopy(at, output, record, last.committed);
    else if (record && output) work.next[output.layer].owned[at.place] = record;
  }
}

/** Before anything here counts as the user's, git's history is asked whether tackroom wrote it. */
function attemptOwned(
  work: Work,
  at: Location,
  output: OwnOutput | undefined,
  history: OwnHistory,
): Attempt<OwnRecord> {
  const first = attempt(work, at, history.last, (planning) => planOwned(planning, at, output, history));
  const isUsers = first.conflicts.some(({ cause }) => cause === "edited" || cause === "foreign");
  if (!isUsers && (first.record || !output || first.conflicts.length > 0)) return first;
  // A place that tackroom has let go of may be the user's by now, so only the same item's records count there.
  const isSameItem = ({ items }: OwnRecord): boolean => items.some((item) => output?.items.includes(item));
  const earlier = work.past.everyRecord("owned", at.place);
  // A copy that stood in for a link may have been committed, and the lock then knows its files by the link's target.
  const copied = history.last?.link
    ? [...work.past.everyRecord("owned", history.last.link), ...(output ? [recordOf(output, true)] : [])]
    : [];
  const others = history.last ? [...earlier, ...copied] : [...history.others, ...earlier.filter(isSameItem)];
  const isGenerated: OwnHistory["isGenerated"] = (path, inner, bytes) => {
    // Earlier releases left the global runtime for git to track, and another machine's may come with a pull.
    if (work.scope.kind === "global" && at.place.includes("/runtime/"))
      return isAsCommitted(work.scope.machine.env, path);
    const records = others.map((record) => textRecordOf(record, inner));
    // Each side of a merge is a committed text.
    const texts = { name: path, wanted: undefined, hashOf: contentDigest, generated: () => [] };
    const wasWritten = (found: Buffer): boolean =>
      work.past.isOnEitherSide(contentDigest(found)) ||
      compareText({ ...texts, found, committed: () => found }, records) !== "users";
    const isMerge = ([ours, theirs]: [Buffer, Buffer]): boolean =>
      wasWritten(ours) && wasWritten(theirs) && isMergeOf(bytes.toString(), ours.toString(), theirs.toString());
    // The text itself must match exactly, or an edit that keeps its essence would pass for generated.
    const hash = contentDigest(bytes);
    return work.past.isOnEitherSide(hash) || work.past.isMerged(path, hash, isMerge);
  };
  return attempt(work, at, history.last, (planning) =>
    planOwned(planning, at, output, { ...history, others, isGenerated }),
  );
}

/** A link has made an output's place a source. Nothing is written, removed or recorded there. */
function readsItsSource(work: Work, at: Location, output: OwnOutput): boolean {
  const { scope, disk, items } = work.setup;
  const [item = ""] = output.items;
  const { changes, conflicts } = attempt(work, at, undefined, (planning) =>
    planOwned({ ...planning, force: false }, at, output, { last: undefined, others: [] }),
  );
  if (changes.length + conflicts.length === 0) return true;
  const origin = items.find((each) => idOf(each) === item && each.source === undefined)?.origin;
  if (origin === undefined || !isInside(disk.realPath(at.path), disk.realPath(pathOf(scope, origin)))) {
    const really = at.place === output.place ? "" : `is really ${at.place}, which `;
    const message = `${really}is among the sources of the set-up, and tackroom never writes there. Remove the link between the two folders, and run \`tackroom apply\`.`;
    work.findings.conflicts.push({
      place: output.place,
      cause: "unsafe",
      message,
      items: output.items,
      harnesses: output.harnesses,
    });
    return false;
  }
  const message = `${output.place} is its source, through a link, so it is read as written. Remove the link to have it adapted.`;
  if (output.kind !== "link") work.notices.push({ level: "warning", item, harnesses: output.harnesses, message });
  return true;
}

export function planSharedFiles(work: Work, outputs: readonly EntryOutput[]): void {
  for (const slot of slotsOf<EntryOutput, SharedRecord>(work, outputs, "shared", work.resolver.through)) {
    const [wanted, { others }] = [[...slot.wanted.values()], slot];
    const at = isOnlyASource(work, slot.at, wanted) ? { ...slot.at, obstacle: SOURCE } : slot.at;
    if (at.obstacle === SOURCE && wanted.length === 0) continue;
    if (wanted[0]?.layer === "committed") work.wanted.shared.set(at.place, wanted);
    const [lastLayer, last] = (Object.entries(slot.last)[0] ?? []) as [Layer?, SharedRecord?];
    const tried = attempt(work, at, last, (planning) => planShared(planning, { at, wanted, last, others }));
    // Nothing is wanted here, and only another branch knew the file.
    if (wanted.length === 0 && !last && tried.conflicts.length > 0) continue;
    const { record } = accept(work, at, tried, last, wanted[0]);
    const layer = wanted[0]?.layer ?? lastLayer ?? layersOf(work.scope)[0];
    if (record && layer) work.next[layer].shared[at.place] = record;
  }
}

const SOURCE = "is among the sources of the set-up, through a link, and tackroom never writes there. Remove the link.";

/** AGENTS.md and an in-place skill are sources that are read without their blocks. Any other would take them in. */
function isOnlyASource({ setup, scope, disk }: Work, at: Location, wanted: readonly EntryOutput[]): boolean {
  if (at.obstacle || !setup.isSource(at.path) || basename(at.path) === SKILL_FILE) return false;
  return wanted.length > 0 && at.path !== disk.realPath(join(scope.base, INSTRUCTIONS_FILE));
}
