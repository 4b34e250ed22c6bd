// The only module that changes a scope's files.

import { existsSync, mkdirSync, renameSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { placeOf, type Scope } from "../config/scope.ts";
import { errorCode, messageOf, TackroomError } from "../model/errors.ts";
import { type FileState, liveDisk } from "../system/disk.ts";
import { lacksLinks } from "../system/links.ts";
import { isInside } from "../system/paths.ts";
import { type Change, sameState, signature } from "./changes.ts";
import {
  historyOf,
  type Journal,
  journalText,
  knownMerges,
  readState,
  restore,
  type StatePaths,
  statePaths,
  type Transaction,
} from "./journal.ts";
import { inOtherCase } from "./other-case.ts";
import type { Ledger, Records } from "./records.ts";
import { moveToTrash } from "./trash.ts";
import {
  CHANGED,
  isHalfWritten,
  putFile,
  recheck,
  removeIfEmpty,
  saveState,
  saveText,
  type Writing,
} from "./write-file.ts";

const HISTORY_LENGTH = 20;
const KNOWN_MERGES = 1000;

/** Makes all of the changes or none. The caller holds the scope's mutex. */
export function commit(scope: Scope, transaction: Transaction): void {
  const { words, changes, ledger = {}, mayPrune, reverts, folders } = transaction;
  const paths = statePaths(scope);
  const emptied = folders?.remove ?? [];
  // Removals come first, so that a folder can give way to a link, or a link to a folder.
  const removals = changes.filter(({ after }) => !after);
  const writes = changes.filter(({ after }) => after);
  const claims = Object.entries(ledger).map(([layer, { shared }]) => [layer, { sources: {}, owned: {}, shared }]);
  const ordered = [...removals, ...writes];
  const journal: Omit<Journal, "steps"> = {
    format: 1,
    label: words.join(" "),
    temporary: `.tackroom-${process.pid}.tmp`,
    newFolders: missingFolders(
      [...writes.flatMap(({ path, internal }) => (internal ? [] : dirname(path))), ...(folders?.make ?? [])],
      removals.map(({ path }) => path),
    ),
    oldFolders: emptied.length > 0 ? emptied : undefined,
    claims: Object.fromEntries(claims) as Ledger,
    reverts,
  };
  let current = paths.folder;
  let made = 0;
  const writing: Writing = {
    ending: journal.temporary,
    beforeOverwrite: (path, bytes) => saveState(paths.overwriting, { path, base64: bytes.toString("base64") }),
  };
  try {
    mkdirSync(paths.history, { recursive: true, mode: 0o700 });
    saveText(paths.journal, journalText(journal, ordered));
    current = paths.trash;
    moveToTrash(scope, changes);
    for (const change of removals) {
      current = change.path;
      recheck(change);
      unlinkSync(change.path);
      made++;
    }
    const refilled = new Set(removals.length > 0 ? writes.flatMap(({ path }) => ancestors(path)) : []);
    const replaced = new Set(removals.length > 0 ? writes.map(({ path }) => path) : []);
    const goes = (folder: string): boolean =>
      !refilled.has(folder) && (mayPrune(folder) || [folder, ...ancestors(folder)].some((each) => replaced.has(each)));
    for (const folder of emptied) prune(scope, folder, goes);
    for (const folder of new Set(removals.flatMap(({ path, internal }) => (internal ? [] : dirname(path)))))
      prune(scope, folder, goes);
    for (current of journal.newFolders) mkdirSync(current, { recursive: true });
    const newFolders = new Set(journal.newFolders);
    for (const change of writes) {
      current = change.path;
      putFile(change, writing, newFolders.has(dirname(current)));
      made++;
    }
    current = paths.journal;
    retire(paths, reverts);
  } catch (error) {
    // A file that another writer has made just as planned is not this change's to take back.
    const begun = ordered.slice(0, isStale(error) ? made : made + 1);
    throw failure(scope, paths, JSON.parse([...journalText(journal, begun)].join("")), error, current);
  }
  tidy(paths, transaction);
}

function failure(scope: Scope, paths: StatePaths, journal: Journal, error: unknown, path: string): TackroomError {
  let outcome = "Nothing was changed.";
  try {
    rollBack(scope, paths, journal);
  } catch (again) {
    outcome = `Rolling back failed too (${messageOf(again)}); the next \`tackroom apply\` finishes that.`;
  }
  const place = placeOf(scope, path);
  if (isStale(error)) return new TackroomError("stale_plan", `${place}: changed after the plan was made. ${outcome}`);
  return new TackroomError(
    lacksLinks(error) ? "link_failed" : "write_failed",
    `${place}: cannot be written (${messageOf(error)}). ${outcome}`,
  );
}
const isStale = (error: unknown): boolean => error === CHANGED || errorCode(error) === "EEXIST";

function ancestors(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...ancestors(dirname(path))];
}

/** Parents first. */
function missingFolders(folders: readonly string[], removals: readonly string[]): string[] {
  const [removed, isRespelled] = [new Set(removals), inOtherCase(removals.flatMap(ancestors))];
  const missing = new Map<string, boolean>();
  const visit = (folder: string): boolean => {
    let absent = missing.get(folder);
    if (absent === undefined) {
      const isInMissing = dirname(folder) !== folder && visit(dirname(folder));
      absent = isInMissing || removed.has(folder) || isRespelled(folder) || !liveDisk.kind(folder);
      missing.set(folder, absent);
    }
    return absent;
  };
  for (const folder of folders) visit(folder);
  return [...missing].flatMap(([folder, absent]) => (absent ? [folder] : []));
}

function prune(scope: Scope, start: string, goes: (folder: string) => boolean): void {
  let folder = start;
  while (!isInside(folder, scope.root) && goes(folder) && removeIfEmpty(folder)) folder = dirname(folder);
}

/** The rename is the moment at which the change counts as made. */
function retire(paths: StatePaths, reverts: string | undefined): void {
  const number = Number.parseInt(historyOf(paths).at(-1) ?? "0", 10) + 1;
  renameSync(paths.journal, join(paths.history, reverts ?? `${String(number).padStart(8, "0")}.json`));
}

/** Housekeeping after the change is made, which must not fail it. */
function tidy(paths: StatePaths, { reverts, merges = [], generated }: Transaction): void {
  try {
    // The copy before it stays too, for output that an undo brings back or a conflict left as it was.
    if (generated) {
      if (existsSync(paths.generated)) renameSync(paths.generated, `${paths.generated}.old`);
      const texts = generated();
      if (texts.length > 0) writeFileSync(paths.generated, texts, { mode: 0o600 });
    }
    if (merges.length > 0) saveState(paths.merges, [...knownMerges(paths), ...merges].slice(-KNOWN_MERGES));
    for (const path of [paths.claims, paths.overwriting]) rmSync(path, { force: true });
    for (const name of [...historyOf(paths).slice(0, -HISTORY_LENGTH), ...(reverts ? [reverts] : [])])
      unlinkSync(join(paths.history, name));
  } catch {
    // The next change tidies again.
  }
}

/** Rolls back a change that was cut short, if there is one. The caller holds the scope's mutex. */
export function recover(scope: Scope): void {
  const paths = statePaths(scope);
  const journal = readState<Journal>(paths.journal);
  try {
    if (journal) rollBack(scope, paths, journal, true);
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    throw new TackroomError(
      "write_failed",
      `an interrupted \`${journal?.label}\` cannot be rolled back: ${messageOf(error)}.`,
    );
  }
}

/** Puts back each file that is as the change left it. One that the user has changed since stays, and its entries are claimed. */
function rollBack(scope: Scope, paths: StatePaths, journal: Journal, crashed = false): void {
  const kept = new Set<string>();
  const newFolders = new Set(journal.newFolders);
  const restorations: Change[] = [];
  const overwriting = readState<{ path: string; base64: string }>(paths.overwriting);
  for (const step of journal.steps.toReversed()) {
    const { path } = step;
    // A link that has not yet given way to its folder would show the files of what it links to.
    if (step.after && ancestors(path).some((folder) => newFolders.has(folder) && liveDisk.kind(folder) === "link"))
      continue;
    if (liveDisk.kind(path + journal.temporary)) unlinkSync(path + journal.temporary);
    const [found, before] = [liveDisk.state(path), restore(step.before)];
    const isTorn =
      overwriting?.path === path &&
      found?.kind === "file" &&
      before?.kind === "file" &&
      isHalfWritten(found.bytes, before.bytes, Buffer.from(overwriting.base64, "base64"));
    const unfinished = isTorn || (!before && found?.kind === "file" && found.bytes.length === 0);
    if (isSame(found, before)) continue;
    if (signature(found) !== step.after && !unfinished) kept.add(placeOf(scope, path));
    else if (before) restorations.push({ path, before: found, after: before, care: "flush" });
    else if (found) unlinkSync(path);
  }
  for (const folder of journal.newFolders.toReversed()) removeIfEmpty(folder);
  for (const folder of journal.oldFolders ?? []) mkdirSync(folder, { recursive: true });
  const writing: Writing = {
    ending: journal.temporary,
    // The note must hold the change's bytes, as the journal has the earlier ones. A half-written file has its note already.
    beforeOverwrite(path) {
      const found = liveDisk.state(path);
      if (path !== overwriting?.path && found?.kind === "file")
        saveState(paths.overwriting, { path, base64: found.bytes.toString("base64") });
    },
  };
  // The half-written file goes first, as the next one takes its note.
  for (const change of restorations.sort(
    (a, b) => Number(b.path === overwriting?.path) - Number(a.path === overwriting?.path),
  )) {
    mkdirSync(dirname(change.path), { recursive: true });
    putFile(change, writing);
  }
  if (kept.size > 0 && crashed) saveState(paths.claims, claimsOn(journal.claims, kept));
  for (const path of [paths.journal, paths.overwriting]) rmSync(path, { force: true });
}

function isSame(a: FileState | undefined, b: FileState | undefined): boolean {
  return sameState(a, b) && (a?.kind !== "file" || b?.kind !== "file" || a.mode === b.mode);
}

function claimsOn(ledger: Ledger, places: ReadonlySet<string>): Ledger {
  const only = (records: Records): Records => ({
    ...records,
    shared: Object.fromEntries(Object.entries(records.shared).filter(([place]) => places.has(place))),
  });
  return Object.fromEntries(Object.entries(ledger).map(([layer, records]) => [layer, only(records)]));
}
