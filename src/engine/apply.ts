import { join } from "node:path";
import { placeOf, type Scope } from "../config/scope.ts";
import { errorCode, TackroomError } from "../model/errors.ts";
import { liveDisk } from "../system/disk.ts";
import { acquire } from "../system/mutex.ts";
import { type Change, signature } from "./changes.ts";
import { generationOf, historyOf, type Journal, readState, restore, statePaths } from "./journal.ts";
import type { Plan, PlanOptions } from "./plan.ts";
import type { Ledger } from "./records.ts";
import { commit, recover } from "./writer.ts";

/** Makes a plan from the disk as it is now. It may be called again, so it must change nothing. */
export type Planner = (options: Pick<PlanOptions, "links" | "claims">) => Plan | Promise<Plan>;

const ATTEMPTS = 4;

/** Runs `work` as the scope's only writer, after rolling back whatever a crash left. */
export async function asOnlyWriter<T>(scope: Scope, work: () => T | Promise<T>): Promise<T> {
  const release = await acquire(statePaths(scope).mutex);
  try {
    recover(scope);
    return await work();
  } finally {
    release();
  }
}

export function commitPlan(plan: Plan, label: string): void {
  const { changes, ledger, keepFolders, setup } = plan;
  if (changes.length > 0)
    commit(setup.scope, { label, changes, ledger, mayPrune: (folder) => !keepFolders.includes(folder) });
}

export function claimsOf(scope: Scope): Ledger | undefined {
  return readState<Ledger>(statePaths(scope).claims);
}

export function wasInterrupted(scope: Scope): boolean {
  return generationOf(statePaths(scope)) === undefined;
}

/**
 * Plans and applies. The first plan is made without the mutex, so a run with nothing to do writes nothing at all; it is
 * made again if another writer came between, a file changed under it, or links turn out to fail.
 */
export async function applyPlanned(scope: Scope, label: string, planner: Planner): Promise<Plan> {
  const paths = statePaths(scope);
  const generation = generationOf(paths);
  const undisturbed = (): boolean => generation !== undefined && generationOf(paths) === generation;
  let first: Plan | undefined;
  try {
    if (generation !== undefined) first = await planner({ claims: claimsOf(scope) });
  } catch (error) {
    if (undisturbed()) throw error;
  }
  if (first?.changes.length === 0 && undisturbed()) return first;

  return asOnlyWriter(scope, async () => {
    let links = true;
    for (let attempt = 1; ; attempt++) {
      const plan = first && attempt === 1 && undisturbed() ? first : await planner({ links, claims: claimsOf(scope) });
      try {
        commitPlan(plan, label);
        return plan;
      } catch (error) {
        if (attempt === ATTEMPTS || !["stale_plan", "link_failed"].includes(errorCode(error) ?? "")) throw error;
        links &&= errorCode(error) !== "link_failed";
        recover(scope);
      }
    }
  });
}

/** The commands whose changes can still be undone. */
export function recentLabels(scope: Scope): string[] {
  const paths = statePaths(scope);
  return historyOf(paths).flatMap((name) => readState<Journal>(join(paths.history, name))?.label ?? []);
}

export interface Undone {
  readonly label: string;
  readonly changes: readonly Change[];
}

/** Reverts the scope's last change, whole or not at all. */
export function undo(scope: Scope, dryRun: boolean): Promise<Undone> {
  const paths = statePaths(scope);
  return asOnlyWriter(scope, () => {
    // An entry that names one it reverts is an undo that was not yet tidied away.
    const entries = historyOf(paths).toReversed().values();
    for (const name of entries) {
      const journal = readState<Journal>(join(paths.history, name));
      if (!journal || journal.reverts) continue;
      const changes = reversal(scope, journal);
      if (!dryRun)
        commit(scope, {
          label: `undo of ${journal.label}`,
          changes,
          reverts: name,
          mayPrune: (folder) => journal.newFolders.includes(folder),
        });
      return { label: journal.label, changes };
    }
    throw new TackroomError("nothing_to_undo", "there is no change to undo here.");
  });
}

function reversal(scope: Scope, { label, steps }: Journal): Change[] {
  const links = steps.filter(({ after }) => after?.startsWith("link ")).map(({ path }) => path);
  // Where a link took a folder's place, the folder's files seem to be there still.
  const isBehindLink = (path: string): boolean =>
    links.some((link) => path.startsWith(link) && /[\\/]/.test(path[link.length] ?? ""));
  const changes = steps.map((step): Change => {
    const found = step.after === null && isBehindLink(step.path) ? undefined : liveDisk.state(step.path);
    return { path: step.path, before: found, after: restore(step.before), ...(step.before && { care: "flush" }) };
  });
  const changed = changes
    .filter(({ before }, index) => signature(before) !== steps[index]?.after)
    .map(({ path }) => placeOf(scope, path));
  if (changed.length === 0) return changes;
  const message = `${changed.slice(0, 5).join(", ")}${changed.length > 5 ? ", …" : ""}: changed since \`${label}\`, and undoing it would lose that. Nothing was changed.`;
  throw new TackroomError("changed_since", message, { changed });
}
