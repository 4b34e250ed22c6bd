import { configPath } from "../config/config.ts";
import { PERSONAL_CONFIG_FILE, PERSONAL_FOLDER, pathOf, type Scope } from "../config/scope.ts";
import { unconsented } from "../engine/consent.ts";
import { EditSet } from "../engine/edits.ts";
import { packTexts } from "../engine/generated-texts.ts";
import { canUndo } from "../engine/history.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import type { SetupOptions } from "../engine/setup.ts";
import { unconsentedWidening } from "../engine/widening.ts";
import type { Item } from "../kinds/index.ts";
import { idOf } from "../model/item-id.ts";
import { TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import { change, type Decision } from "./change.ts";
import type { Context } from "./context.ts";
import { currentSetup } from "./load.ts";

export interface SetupChange<T> extends Pick<SetupOptions, "refreshes"> {
  /** The command and its arguments, as `undo` will name them. */
  readonly words: readonly string[];
  /** Records the operation's changes to the user's files. It reads the set-up itself, as it runs again under the lock. */
  edit(edits: EditSet): T | Promise<T>;
  /** Throws where the plan that follows must not be carried out. */
  check?(plan: Plan, edited: T): void | Promise<void>;
}

/** Edits the set-up and applies it as one change, after consent to each third party's command that this brings in. */
export function changeSetup<T>(
  context: Context,
  scope: Scope,
  { words, edit, check, refreshes }: SetupChange<T>,
): Promise<{ readonly plan: Plan; readonly edited: T }> {
  return change(context, scope, async (options) => {
    const edits = new EditSet(scope);
    const edited = await edit(edits);
    const setup = await currentSetup(context, scope, { edits: edits.edits, pins: edits.pins, refreshes });
    const plan = makePlan(setup, options);
    await check?.(plan, edited);
    return {
      ...decisionOf(plan, words),
      edited,
      runnables: [...thirdPartyCommands(plan), ...unconsentedWidening(plan)],
    };
  });
}

export function decisionOf(plan: Plan, words: readonly string[]): Decision & { readonly plan: Plan } {
  const { ledger, keepFolders, removedFolders, merges, drift } = plan;
  // Without git's answer, an ignored file could be copied to where it is committed.
  const failure = plan.setup.gitFailure();
  if (failure && drift.some(({ state }) => state !== "orphaned")) throw failure;
  const changes = [...plan.changes, ...plan.bookkeeping];
  return {
    plan,
    words,
    changes,
    ledger,
    merges,
    generated: () => packTexts(plan.outputs),
    folders: { remove: removedFolders },
    mayPrune: (folder) => !keepFolders.includes(folder),
  };
}

/** Those that the plan puts in place or changes, and that have no consent on this machine. */
function thirdPartyCommands({ setup, drift }: Plan): NonNullable<Decision["runnables"]> {
  const touched = new Set(drift.flatMap(({ state, items }) => (state === "orphaned" ? [] : items)));
  // A plugin's files are part of what its hooks and servers run.
  const isTouched = (item: Item): boolean => touched.has(idOf(item)) || touched.has(`plugin/${item.plugin}`);
  return unconsented(setup, setup.items.filter(isTouched));
}

/** `apply` asks nothing, as tackroom.toml is the user's word, but it does show what a source has just put in place. */
export function thirdPartyWarnings(plan: Plan): Notice[] {
  return thirdPartyCommands(plan).map(({ id, command }) => ({
    level: "warning",
    item: id,
    message: `is a third party's, and runs: ${command}`,
  }));
}

export function uninstallWarnings({ setup: { scope, ledger, disk }, ledger: next, drift }: Plan): Notice[] {
  const isExposed = ledger.local?.exclude !== undefined && !next.local?.exclude;
  const own = [PERSONAL_CONFIG_FILE, PERSONAL_FOLDER].filter((place) => {
    const path = pathOf(scope, place);
    return (
      disk.kind(path) === "file" || disk.list(path).some(({ name }) => Object.values<string>(TABLES).includes(name))
    );
  });
  const exposed = `tackroom no longer keeps ${own.join(" and ")} out of git. Ignore that yourself before you commit.`;
  // Nothing that is committed tells an adopted item from another, so every clone is told.
  const removed =
    "no harness loads the set-up's items after this, not even those that it had before `adopt`. To leave tackroom and keep them, run `tackroom eject` instead.";
  const adopted = " To get the files from before that back, run `tackroom undo` until it has undone `adopt`.";
  const hasAdopted = canUndo(scope, "adopt");
  const isSetUp = disk.kind(configPath(scope, false)) !== undefined;
  const messages = [
    ...(isSetUp && drift.length > 0 ? [hasAdopted ? removed + adopted : removed] : []),
    ...(!hasAdopted && isExposed && own.length > 0 ? [exposed] : []),
  ];
  return messages.map((message) => ({ level: "warning", message }));
}
