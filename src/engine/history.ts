import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { placeOf, type Scope } from "../config/scope.ts";
import { TackroomError } from "../model/errors.ts";
import { liveDisk } from "../system/disk.ts";
import { upwards } from "../system/real-paths.ts";
import { type Change, signature } from "./changes.ts";
import {
  generationOf,
  historyOf,
  type Journal,
  readState,
  restore,
  type StatePaths,
  statePaths,
  type Transaction,
} from "./journal.ts";
import { inOtherCase } from "./other-case.ts";
import type { Ledger } from "./records.ts";

export function claimsOf(scope: Scope): Ledger | undefined {
  return readState<Ledger>(statePaths(scope).claims);
}

export function wasInterrupted(scope: Scope): boolean {
  return generationOf(statePaths(scope)) === undefined;
}

function reversal(scope: Scope, { label, steps }: Journal): Change[] {
  const { written, undone } = statePaths(scope);
  const links = new Set(steps.filter(({ after }) => after?.startsWith("link ")).map(({ path }) => path));
  // Where a link took a folder's place, the folder's files seem to be there still.
  const isBehindLink = (path: string): boolean => [...upwards(dirname(path))].some((folder) => links.has(folder));
  const isRespelled = inOtherCase(steps.flatMap(({ path, after }) => (after === null ? [] : path)));
  const changes = steps.map((step): Change => {
    const isGone = step.after === null && (isBehindLink(step.path) || isRespelled(step.path));
    const found = isGone ? undefined : liveDisk.state(step.path);
    return {
      path: step.path,
      before: found,
      after: restore(step.before),
      ...(step.before && { care: "flush" }),
      ...([written, undone].includes(step.path) && { internal: true }),
    };
  });
  const changed = changes
    .filter(({ before, internal }, index) => !internal && signature(before) !== steps[index]?.after)
    .map(({ path }) => placeOf(scope, path));
  if (changed.length === 0) return changes;
  const message = `${changed.slice(0, 5).join(", ")}${changed.length > 5 ? ", …" : ""}: changed since \`${label}\`, and undoing it would lose that. Nothing was changed.`;
  throw new TackroomError("changed_since", message, { changed });
}

function keepingRecord({ written, undone }: StatePaths): Change[] {
  const after = liveDisk.state(written);
  return after ? [{ path: undone, before: liveDisk.state(undone), after, internal: true }] : [];
}

/** Whether a change by this command can still be undone. */
export function canUndo(scope: Scope, command: string): boolean {
  const paths = statePaths(scope);
  return historyOf(paths).some((name) => {
    const journal = readState<Journal>(join(paths.history, name));
    return journal !== undefined && wordsOf(journal)[0] === command;
  });
}

export interface HistoryEntry {
  /** The command, with its arguments. */
  readonly label: string;
  /** An ISO 8601 time. */
  readonly at: string;
  readonly files: readonly string[];
}

export function undoable(scope: Scope): HistoryEntry[] {
  const { history, written, undone } = statePaths(scope);
  return historyOf(statePaths(scope))
    .toReversed()
    .flatMap((name) => {
      const stats = statSync(join(history, name), { throwIfNoEntry: false });
      const journal = readState<Journal>(join(history, name));
      if (!stats || !journal || journal.reverts) return [];
      const files = journal.steps.flatMap(({ path }) => ([written, undone].includes(path) ? [] : placeOf(scope, path)));
      return { label: journal.label, at: stats.mtime.toISOString(), files };
    });
}

/** What would revert the scope's last change. */
export function lastChangeReversed(scope: Scope): Transaction & { readonly undone: string } {
  const paths = statePaths(scope);
  for (const name of historyOf(paths).toReversed()) {
    const journal = readState<Journal>(join(paths.history, name));
    // An entry that names one it reverts is an undo that was not yet tidied away.
    if (!journal || journal.reverts) continue;
    const made = new Set(journal.newFolders);
    return {
      undone: journal.label,
      words: ["undo", "of", ...wordsOf(journal)],
      changes: [...reversal(scope, journal), ...keepingRecord(paths)],
      reverts: name,
      folders: { make: journal.oldFolders },
      mayPrune: (folder) => made.has(folder),
    };
  }
  throw new TackroomError("nothing_to_undo", "there is no change to undo here.");
}

const wordsOf = ({ label }: Journal): string[] => label.split(" ");
