import { basename, dirname, join } from "node:path";
import { configPath } from "../config/config.ts";
import { LOCK_FILE, nearestWith, PERSONAL_CONFIG_FILE, PERSONAL_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import type { Path, Place } from "../model/paths.ts";
import type { Layer } from "../model/vocabulary.ts";
import type { Pins } from "../sources/provider.ts";
import { type Disk, fileState } from "../system/disk.ts";
import { isTracked } from "../system/git.ts";
import { compare, contentDigest } from "../system/hash.ts";
import { type Change, sameState } from "./changes.ts";
import { addressKey } from "./entry-editor.ts";
import { type EntryOutput, entryRecordOf } from "./entry-judge.ts";
import { planExclude } from "./git-exclude.ts";
import { ignoredAfter } from "./git-ignored.ts";
import { canUndo } from "./history.ts";
import { statePaths } from "./journal.ts";
import { recordOf } from "./plan-owned.ts";
import type { Work } from "./plan-places.ts";
import {
  formatRecords,
  isEmpty,
  type Ledger,
  NO_RECORDS,
  type Records,
  recordsPath,
  type SharedRecord,
  sameRecords,
} from "./records.ts";

export interface RecordsPlan {
  /** The records once the changes are made. */
  readonly ledger: Ledger;
  /** Folders that must outlast their last file. */
  readonly keepFolders: readonly string[];
  /** The change to this machine's own record, which no result lists. */
  readonly bookkeeping: readonly Change[];
  /** Whether the record of shared output is written anew. */
  readonly isRecorded: boolean;
  /** Whether git ignores a committed output, or one is the user's own, so that git's next answer may change the plan. */
  readonly dependsOnGit: boolean;
}

/** Adds the changes to the locks, and to the files that keep personal output out of git. */
export function planRecords(work: Work): RecordsPlan {
  const { setup, scope, disk, releasing: uninstall } = work;
  const { changes } = work.findings;
  const machineLayer = scope.kind === "global" ? "global" : "local";
  const empty = [...new Set([...(setup.ledger[machineLayer]?.emptyFolders ?? []), ...emptyFolders(work, changes)])];
  const recordsFor = (layer: Layer): Records => ({
    ...work.next[layer],
    sources: uninstall ? {} : layer === "local" ? setup.pins.personal : setup.pins.shared,
    ...(layer === machineLayer && !uninstall && { emptyFolders: empty }),
  });
  const keepFolders = empty.map((place) => pathOf(scope, place));
  const writtenPath = statePaths(scope).written;
  const ownRecord = (records: Records | undefined): Change[] =>
    fileChange(disk, writtenPath, records && formatRecords({ ...records, sources: {} }), 0o600).map((change) => ({
      ...change,
      internal: true,
    }));

  if (scope.kind === "global") {
    const global = recordsFor("global");
    const keepsLock = planGlobalLock(work, global.sources);
    const isSame =
      changes.length === 0 && sameRecords(global, { ...(setup.ledger.global ?? NO_RECORDS), sources: global.sources });
    const kept = uninstall && isEmpty(global) && !keepsLock ? undefined : global;
    const isDone = isSame && !(uninstall && setup.written);
    return {
      ledger: { global },
      keepFolders,
      bookkeeping: isDone ? [] : ownRecord(kept),
      isRecorded: !isDone,
      dependsOnGit: hasUnclaimed(work),
    };
  }

  const local = planLocal(work, recordsFor("local"));
  const committed = recordsFor("committed");
  const { locked, ignoresSome } = asLocked(work, committed);
  const isRecorded = planLock(work, "committed", uninstall && isEmpty(locked) ? undefined : locked);
  const inGit = nearestWith(scope.root, ".git", disk) !== undefined;
  const isBehind =
    changes.length > 0 ||
    setup.edits.size > 0 ||
    (ignoresSome && !sameRecords({ ...committed, sources: {} }, setup.written ?? NO_RECORDS));
  const bookkeeping = isBehind ? ownRecord(inGit && !(uninstall && isEmpty(committed)) ? committed : undefined) : [];
  return {
    ledger: { local, committed },
    keepFolders,
    bookkeeping,
    isRecorded,
    dependsOnGit: ignoresSome || hasUnclaimed(work),
  };
}

function hasUnclaimed({ wanted, next }: Work): boolean {
  const isUnclaimed = ([place, entries]: [Place, readonly EntryOutput[]]): boolean =>
    (next.committed.shared[place]?.entries.length ?? 0) < entries.length;
  return [...wanted.owned.keys()].some((place) => !next.committed.owned[place]) || [...wanted.shared].some(isUnclaimed);
}

function fileChange(disk: Disk, path: Path, text: string | undefined, mode = 0o644): Change[] {
  const before = disk.state(path);
  const after = text === undefined ? undefined : fileState(text, before?.kind === "file" ? before.mode : mode);
  const same =
    before?.kind === "file" && after?.kind === "file" && contentDigest(before.bytes) === contentDigest(after.bytes);
  return same || before === after ? [] : [{ path, before, after, care: "flush" }];
}

/** The global lock holds only the pins, which the user's machines share. Returns whether it stays. */
function planGlobalLock({ setup, scope, disk, findings, releasing, readOnlyPart }: Work, sources: Pins): boolean {
  const named = recordsPath(scope, "global");
  const path = disk.realPath(named);
  const exists = disk.kind(path) !== undefined;
  if (releasing) {
    const isShared =
      exists && (disk.kind(named) === "link" || isTracked(dirname(path), scope.machine.env, basename(path)));
    if (!isShared) findings.changes.push(...fileChange(disk, path, undefined));
    return isShared;
  }
  const pins = { ...NO_RECORDS, sources };
  const isSame = !setup.theirs && sameRecords(pins, { ...NO_RECORDS, sources: setup.ledger.global?.sources ?? {} });
  const isBesideLink = named !== join(scope.base, LOCK_FILE);
  if (isSame && (exists || isBesideLink)) return true;
  const changes = fileChange(disk, path, formatRecords(pins));
  if (!changes.some(readOnlyPart)) findings.changes.push(...changes);
  else if (!isSame) {
    const message = "is read-only, so the sources cannot be pinned. Make it writable, and run `tackroom apply`.";
    findings.conflicts.push({ place: placeOf(scope, named), cause: "unsafe", message, items: [], harnesses: [] });
  }
  return true;
}

function planLocal(work: Work, given: Records): Records {
  const { setup, scope, disk, findings, releasing: uninstall } = work;
  const last = setup.ledger.local;
  // What `adopt` moved to the personal layer was ignored before, so it stays ignored after `uninstall`.
  const guards = !uninstall || (nearestWith(scope.root, ".git", disk) !== undefined && canUndo(scope, "adopt"));
  const personal =
    guards && (!uninstall || last?.exclude) && disk.kind(configPath(scope, true)) ? [PERSONAL_CONFIG_FILE] : [];
  const ignoredAlready = (place: string): boolean =>
    place.startsWith(`${PERSONAL_FOLDER}/`) || `${dirname(place)}/.gitignore` in given.shared;
  const places = [...Object.keys(given.owned), ...Object.keys(given.shared), ...work.ignoredSources].filter(
    (place) => !ignoredAlready(place),
  );
  const exclude = planExclude(scope, disk, [...personal, ...places], last?.exclude, findings.changes);
  const records = { ...given, ...(exclude && { exclude }) };

  const ignore = join(scope.root, PERSONAL_FOLDER, ".gitignore");
  const hasItems =
    guards && disk.list(dirname(ignore)).some(({ name }) => !/^(\.gitignore|runtime|tackroom\.lock)$/.test(name));
  if (!isEmpty(records) || hasItems) {
    if (!disk.kind(ignore) && !uninstall) findings.changes.push(...fileChange(disk, ignore, "*\n"));
  } else if ((last || !uninstall) && sameState(disk.state(ignore), fileState("*\n")))
    findings.changes.push(...fileChange(disk, ignore, undefined));
  planLock(work, "local", isEmpty(records) ? undefined : records);
  return records;
}

/**
 * The records as the lock shares them. An ignored file is each checkout's own, so for one the lock says only what the
 * set-up wants there, and nothing of what this checkout had in it.
 */
function asLocked(work: Work, records: Records): { locked: Records; ignoresSome: boolean } {
  const { setup, scope, wanted, releasing } = work;
  const lock = setup.ledger.committed ?? NO_RECORDS;
  const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);
  const conflicted = work.findings.conflicts.map(({ place }) => `${place}/`);
  const isInConflict = (place: Place): boolean => conflicted.some((each) => each.startsWith(`${place}/`));
  const owned = [...new Set([...wanted.owned.keys(), ...Object.keys(records.owned)])].filter(
    (place) =>
      !records.owned[place] ||
      isInConflict(place) ||
      (!wanted.owned.has(place) && differs(records.owned[place], lock.owned[place])),
  );
  const shared = [...new Set([...wanted.shared.keys(), ...Object.keys(records.shared)])].filter(
    (place) => differs(records.shared[place], lock.shared[place]) || isInConflict(place) || !records.shared[place],
  );
  const ignored = releasing ? new Set<Place>() : ignoredAfter(scope, work.setup.edits, [...owned, ...shared]);
  if (ignored.size === 0) return { locked: records, ignoresSome: false };

  const [ownedRows, sharedRows] = [new Map(Object.entries(records.owned)), new Map(Object.entries(records.shared))];
  for (const place of owned.filter((each) => ignored.has(each))) {
    const [output, last] = [wanted.owned.get(place), lock.owned[place]];
    const record = output ? recordOf(output, false, last) : last && work.isHeld(last) ? last : undefined;
    if (record) ownedRows.set(place, record);
    else ownedRows.delete(place);
  }
  for (const place of shared.filter((each) => ignored.has(each))) {
    const [outputs = [], last] = [wanted.shared.get(place), lock.shared[place]];
    const addresses = new Set(outputs.map(addressKey));
    const held = (last?.entries ?? []).filter((entry) => work.isHeld(entry) && !addresses.has(addressKey(entry)));
    const entries = [...outputs.map(entryRecordOf), ...held].sort((a, b) => compare(addressKey(a), addressKey(b)));
    const syntax = outputs[0]?.format.syntax ?? last?.syntax;
    if (syntax && entries.length > 0) sharedRows.set(place, { syntax, ...restoreNotesOf(last), entries });
    else sharedRows.delete(place);
  }
  return {
    locked: { ...records, owned: Object.fromEntries(ownedRows), shared: Object.fromEntries(sharedRows) },
    ignoresSome: true,
  };
}

function restoreNotesOf(record: SharedRecord | undefined): Pick<SharedRecord, "created" | "seeded" | "marks"> {
  return { created: record?.created, seeded: record?.seeded, marks: record?.marks };
}

/** The folders that are there, empty, and about to get their first file. */
function emptyFolders({ scope, disk }: Work, changes: readonly Change[]): string[] {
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

/** A lock that differs only by what a formatter did is no drift. It is rewritten with the next real change to what it lists. */
function planLock({ setup, scope, disk, findings }: Work, layer: Layer, records: Records | undefined): boolean {
  const changes = fileChange(disk, disk.realPath(recordsPath(scope, layer)), records && formatRecords(records));
  if (changes.length === 0) return false;
  const last = setup.ledger[layer];
  const hashesAt = ({ owned, shared }: Records, place: Place): string =>
    JSON.stringify([owned[place]?.hash, owned[place]?.files, shared[place]?.entries.map(({ hash }) => hash)]);
  if (records && last && !(layer === "committed" && setup.theirs) && sameRecords(records, last)) {
    const updated = findings.drift.filter(({ state }) => state === "stale");
    if (updated.every(({ place }) => hashesAt(records, place) === hashesAt(last, place))) return false;
  }
  findings.changes.push(...changes);
  return true;
}
