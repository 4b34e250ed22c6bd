import { requireScope, type Scope } from "../config/scope.ts";
import { applyPlanned, claimsOf, type Planner } from "../engine/apply.ts";
import { giveConsent, hasConsent, type Runnable, runnableOf } from "../engine/consent.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { type Edits, type LoadOptions, loadSetup, type Setup } from "../engine/setup.ts";
import { type Harnesses, harnessNamed } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { Hook } from "../kinds/hook/item.ts";
import type { Server } from "../kinds/mcp/item.ts";
import { errorCode } from "../model/errors.ts";
import { idOf } from "../model/item.ts";
import { PROVIDERS } from "../providers.ts";
import type { Invocation } from "./command.ts";
import { obtainConsent } from "./prompts.ts";
import { progress } from "./terminal.ts";

export function scopeOf({ cwd, global, machine }: Invocation): Scope {
  return requireScope(cwd, global, machine);
}

/** The harnesses of a `--harness a,b` option. */
export function harnessList(known: Harnesses, keys: string): Harness[] {
  return [...new Set(keys.split(/[\s,]+/).filter(Boolean))].map((key) => harnessNamed(known, key));
}

/** Loads the set-up, asking first where it names a folder outside the project. */
export async function load(
  invocation: Invocation,
  scope: Scope,
  options: Omit<LoadOptions, "providers"> = {},
): Promise<Setup> {
  for (;;) {
    let refused: string | undefined;
    const mayRead = (folder: string): boolean => {
      if (options.mayRead?.(folder)) return true;
      if (invocation.yes) giveConsent(scope, [`read ${folder}`]);
      else refused = folder;
      return invocation.yes;
    };
    try {
      return await loadSetup(scope, { progress, ...options, providers: PROVIDERS, mayRead });
    } catch (error) {
      if (errorCode(error) !== "consent_required" || refused === undefined || !invocation.interactive) throw error;
      await obtainConsent(invocation, "This project reads items from a folder outside it:", [refused]);
      giveConsent(scope, [`read ${refused}`]);
    }
  }
}

export async function currentPlan(invocation: Invocation, scope = scopeOf(invocation)): Promise<Plan> {
  return makePlan(await load(invocation, scope), { claims: claimsOf(scope) });
}

/** The third parties' hooks and servers that have no consent on this machine. */
export function unconsented({ items, scope, disk }: Setup): (Runnable & { readonly id: string })[] {
  return items
    .filter(
      (item): item is Hook | Server =>
        (item.kind === "hook" || item.kind === "mcp") && item.source !== undefined && !item.builtin && !item.disabled,
    )
    .map((item) => ({ id: idOf(item), ...runnableOf(item, items, scope, disk) }))
    .filter(({ subject }) => !hasConsent(scope, subject));
}

export interface Alteration extends Omit<LoadOptions, "providers" | "edits"> {
  /** The command's changes to the user's files. Called anew for each plan, so that a concurrent change is never lost. */
  readonly edit?: () => Edits | Promise<Edits>;
  readonly dryRun?: boolean | undefined;
}

/** Changes the set-up and applies it as one undoable step, after consent to each third-party command that this brings in. */
export async function alter(
  invocation: Invocation,
  scope: Scope,
  { edit, dryRun, ...options }: Alteration,
): Promise<Plan> {
  const planWith =
    (loading: Omit<LoadOptions, "providers">): Planner =>
    async (planOptions) =>
      makePlan(await load(invocation, scope, { ...loading, edits: await edit?.() }), planOptions);
  const preview = await planWith(options)({ claims: claimsOf(scope) });
  if (dryRun) return preview;
  const touched = new Set(preview.drift.flatMap(({ state, items }) => (state === "orphaned" ? [] : items)));
  const owners = (id: string): string[] => [
    id,
    `plugin/${preview.setup.items.find((item) => idOf(item) === id)?.plugin}`,
  ];
  const asked = unconsented(preview.setup).filter(({ id }) => owners(id).some((owner) => touched.has(owner)));
  if (asked.length > 0) {
    await obtainConsent(
      invocation,
      "Your harnesses will run these from a third party:",
      asked.map(({ id, command }) => `${id}: ${command}`),
    );
  }
  // What is applied must be what was shown, so the sources stay at the commits just seen.
  const { shared, personal } = preview.setup.pins;
  const plan = await applyPlanned(
    scope,
    [invocation.name, ...invocation.args].join(" "),
    planWith({ ...options, refreshes: undefined, pins: { ...personal, ...shared } }),
  );
  giveConsent(
    scope,
    asked.map(({ subject }) => subject),
  );
  return plan;
}
