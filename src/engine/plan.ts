import { dirname, join } from "node:path";
import { configPath } from "../config/config.ts";
import { PERSONAL_CONFIG_FILE, PERSONAL_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import { errorCode, messageOf } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { Layer } from "../model/vocabulary.ts";
import type { Delivery, Output } from "../render/context.ts";
import { fileState, liveDisk } from "../system/disk.ts";
import { compare, contentDigest } from "../system/hash.ts";
import { type Change, type Findings, sameState } from "./changes.ts";
import { addressKey } from "./entry-editor.ts";
import { planExclude } from "./git-exclude.ts";
import { globalNamesakes } from "./namesakes.ts";
import { type Location, type PathResolver, pathResolver } from "./path-resolver.ts";
import { type OwnOutput, type Planning, planOwned, recordOf } from "./plan-owned.ts";
import { type EntryOutput, planShared } from "./plan-shared.ts";
import {
  formatRecords,
  isEmpty,
  type Ledger,
  layersOf,
  type OwnRecord,
  type Records,
  recordsPath,
  type SharedRecord,
  withClaims,
} from "./records.ts";
import type { Setup } from "./setup.ts";
import { renderSetup } from "./wanted.ts";

export interface PlanOptions {
  readonly force?: boolean | undefined;
  /** Remove all that was written, and the records too. */
  readonly uninstall?: boolean | undefined;
  /** False where links have turned out to fail. */
  readonly links?: boolean | undefined;
  /** What an interrupted run wrote in files that the user has changed since. */
  readonly claims?: Ledger | undefined;
}

/** What would make the disk as the set-up wants it. Making one writes nothing. */
export interface Plan extends Findings {
  readonly setup: Setup;
  readonly notices: readonly Notice[];
  /** All that should be on disk, whatever is there now. */
  readonly outputs: readonly Output[];
  readonly deliveries: readonly Delivery[];
  /** The records once the changes are made. */
  readonly ledger: Ledger;
  /** Folders that must outlast their last file. */
  readonly keepFolders: readonly string[];
}

const FLATTENED =
  "git checked its link out as text, so a copy takes its place, and git shows the link as deleted. Do not commit that; `git update-index --skip-worktree PATH` hides it.";

interface Draft {
  readonly owned: Record<string, OwnRecord>;
  readonly shared: Record<string, SharedRecord>;
}

interface Work extends Planning {
  readonly past: readonly (readonly [Layer, Records])[];
  readonly next: Record<Layer, Draft>;
  readonly notices: Notice[];
  isHeld(record: { readonly items: readonly string[] }): boolean;
}

export function makePlan(setup: Setup, options: PlanOptions = {}): Plan {
  const { scope, disk } = setup;
  const rendered = options.uninstall ? { outputs: [], deliveries: [], notices: [] } : renderSetup(setup);
  const unread = new Set(setup.notices.flatMap(({ level, item }) => (level === "error" && item ? [item] : [])));
  const blank = (): Draft => ({ owned: Object.create(null), shared: Object.create(null) });
  const work: Work = {
    disk,
    resolver: pathResolver(scope, disk),
    findings: { changes: [], drift: [], conflicts: [] },
    force: options.force ?? false,
    releasing: options.uninstall ?? false,
    links: options.links ?? true,
    global: scope.kind === "global",
    past: Object.entries(withClaims(setup.ledger, options.claims ?? {})) as [Layer, Records][],
    next: { committed: blank(), local: blank(), global: blank() },
    notices: [...setup.notices, ...rendered.notices, ...(options.uninstall ? [] : globalNamesakes(setup, rendered))],
    isHeld: ({ items }) => items.some((item) => unread.has(item)),
  };
  planSharedFiles(
    work,
    rendered.outputs.filter((output) => output.kind === "entry"),
  );
  planOwnedPlaces(
    work,
    rendered.outputs.filter((output) => output.kind !== "entry"),
  );
  const { ledger, keepFolders } = planRecords(setup, work, options.uninstall ?? false);
  const { drift, conflicts } = work.findings;
  return {
    setup,
    changes: withEdits(setup, work.findings.changes),
    drift,
    conflicts,
    notices: work.notices,
    outputs: rendered.outputs,
    deliveries: rendered.deliveries,
    ledger,
    keepFolders,
  };
}

interface Slot<W, R> {
  readonly at: Location;
  readonly wanted: Map<string, W>;
  readonly last: Partial<Record<Layer, R>>;
}

/** Outputs and records by where they really are. Items that want the same thing there share it. */
function slotsOf<W extends Output, R>(
  work: Work,
  outputs: readonly W[],
  table: "owned" | "shared",
  locate: PathResolver["own"],
): Slot<W, R>[] {
  const slots = new Map<string, Slot<W, R>>();
  const slotAt = (place: string): Slot<W, R> => {
    const at = locate(place);
    const slot = slots.get(at.path) ?? { at, wanted: new Map(), last: {} };
    slots.set(at.path, slot);
    return slot;
  };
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
  for (const [layer, records] of work.past) {
    for (const [place, record] of Object.entries(records[table])) slotAt(place).last[layer] = record as R;
  }
  return [...slots.values()];
}

function sameContent(a: Output, b: Output): boolean {
  if (a.kind === "file" && b.kind === "file") return a.bytes.equals(b.bytes);
  if (a.kind === "tree" && b.kind === "tree" && a.files === b.files) return true;
  if (a.kind === "entry" && b.kind === "entry") return JSON.stringify(a.value) === JSON.stringify(b.value);
  return a.items[0] === b.items[0];
}

/** One place that cannot be read is a conflict, and the rest go on. */
function guarded<R>(work: Work, at: Location, last: R | undefined, plan: () => R | undefined): R | undefined {
  try {
    return plan();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    work.findings.conflicts.push({
      place: at.place,
      cause: "unreadable",
      items: [],
      harnesses: [],
      message: `cannot be read: ${messageOf(error)}.`,
    });
    return last;
  }
}

function planOwnedPlaces(work: Work, outputs: readonly OwnOutput[]): void {
  const blocked = new Set<string>();
  // An entry that has to stay would fail without its runtime, and a fail-closed hook would then deny everything.
  const staying = new Set(work.findings.conflicts.flatMap(({ items }) => items));
  const isNeeded = (record: OwnRecord, place: string): boolean =>
    work.isHeld(record) || (place.includes("/runtime/") && record.items.some((item) => staying.has(item)));
  for (const { at, wanted, last } of slotsOf<OwnOutput, OwnRecord>(work, outputs, "owned", work.resolver.own)) {
    const output = wanted.get("");
    const previous = last.local ?? last.committed ?? last.global;
    const keep = (): void => {
      for (const [layer, record] of Object.entries(last)) work.next[layer as Layer].owned[at.place] = record;
    };
    // A link to a folder that is not ours would hand the harness something else under this item's name.
    if (output ? output.kind === "link" && blocked.has(output.to) : previous && isNeeded(previous, at.place)) {
      keep();
      continue;
    }
    const conflicts = work.findings.conflicts.length;
    const written = previous && last.committed?.link ? { ...previous, link: last.committed.link } : previous;
    const record = guarded(work, at, written, () => planOwned(work, at, output, written));
    if (work.findings.conflicts.length > conflicts) {
      if (record) keep();
      else if (output) blocked.add(output.place);
    } else if (record && output) {
      const standsIn = record.standsIn && output.layer === "committed";
      work.next[standsIn ? "local" : output.layer].owned[at.place] = record;
      if (standsIn) work.next.committed.owned[at.place] = recordOf(output, false);
      if (standsIn && work.disk.kind(at.path) === "file")
        work.notices.push({ level: "warning", item: output.items[0] ?? "", message: FLATTENED });
    }
  }
}

function planSharedFiles(work: Work, outputs: readonly EntryOutput[]): void {
  for (const slot of slotsOf<EntryOutput, SharedRecord>(work, outputs, "shared", work.resolver.through)) {
    const wanted = [...slot.wanted.values()];
    const [lastLayer, last] = (Object.entries(slot.last)[0] ?? []) as [Layer?, SharedRecord?];
    const record = guarded(work, slot.at, last, () =>
      planShared(work, { at: slot.at, wanted, last, isHeld: work.isHeld }, work.notices),
    );
    const layer = wanted[0]?.layer ?? lastLayer;
    if (record && layer) work.next[layer].shared[slot.at.place] = record;
  }
}

function planRecords(setup: Setup, { findings, next }: Work, uninstall: boolean): Pick<Plan, "ledger" | "keepFolders"> {
  const { scope, disk } = setup;
  const { changes } = findings;
  const machineLayer = scope.kind === "global" ? "global" : "local";
  const machine = setup.ledger[machineLayer];
  const empty = [...new Set([...(machine?.emptyFolders ?? []), ...emptyFolders(setup, changes)])];
  const write = (path: string, text: string | undefined): void => {
    const before = disk.state(path);
    const after = text === undefined ? undefined : fileState(text, before?.kind === "file" ? before.mode : 0o644);
    const same =
      before?.kind === "file" && after?.kind === "file" && contentDigest(before.bytes) === contentDigest(after.bytes);
    if (!same && before !== after) changes.push({ path, before, after, care: "flush" });
  };

  const ledger: Ledger = {};
  for (const layer of layersOf(scope).toReversed()) {
    const pins = layer === "local" ? setup.pins.personal : setup.pins.shared;
    let records: Records = {
      ...next[layer],
      sources: uninstall ? {} : pins,
      ...(layer === machineLayer && !uninstall && { emptyFolders: empty }),
    };
    if (layer === "local") {
      const personal = !uninstall && disk.kind(configPath(scope, true)) ? [PERSONAL_CONFIG_FILE] : [];
      const ignoredAlready = (place: string): boolean =>
        place.startsWith(`${PERSONAL_FOLDER}/`) || `${dirname(place)}/.gitignore` in records.shared;
      const places = [...Object.keys(records.owned), ...Object.keys(records.shared)].filter(
        (place) => !ignoredAlready(place),
      );
      const exclude = planExclude(scope, disk, [...personal, ...places], machine?.exclude, changes);
      records = { ...records, ...(exclude && { exclude }) };
      const ignore = join(scope.root, PERSONAL_FOLDER, ".gitignore");
      const hasItems =
        !uninstall &&
        disk.list(dirname(ignore)).some(({ name }) => !/^(\.gitignore|runtime|tackroom\.lock)$/.test(name));
      if (!isEmpty(records) || hasItems) {
        if (!disk.kind(ignore)) write(ignore, "*\n");
      } else if ((machine || !uninstall) && sameState(disk.state(ignore), fileState("*\n"))) write(ignore, undefined);
    }
    ledger[layer] = records;
    const dropped = isEmpty(records) && (uninstall || layer === "local");
    write(disk.realPath(recordsPath(scope, layer)), dropped ? undefined : formatRecords(records));
  }
  return { ledger, keepFolders: empty.map((place) => pathOf(scope, place)) };
}

/** The folders that are there, empty, and about to get their first file. */
function emptyFolders({ scope, disk }: Setup, changes: readonly Change[]): string[] {
  const seen = new Set<string>();
  const empty: string[] = [];
  for (const { path, before } of changes) {
    for (let folder = dirname(path); !before && !seen.has(folder); folder = dirname(folder)) {
      seen.add(folder);
      const kind = disk.kind(folder);
      if (kind === "folder" && disk.list(folder).length === 0) empty.push(placeOf(scope, folder));
      if (kind) break;
    }
  }
  return empty;
}

/** The command's own edits and the plan's changes as one list, each against what is really on disk. */
function withEdits({ edits }: Setup, changes: Change[]): Change[] {
  if (edits.size === 0) return changes;
  const merged = new Map<string, Change>();
  for (const [path, after] of edits) merged.set(path, { path, before: liveDisk.state(path), after, care: "flush" });
  for (const change of changes) {
    const edit = merged.get(change.path);
    merged.set(change.path, edit ? { ...edit, after: change.after, care: "trash" } : change);
  }
  return [...merged.values()].filter(({ path, before, after }) => !edits.has(path) || !sameState(before, after));
}
