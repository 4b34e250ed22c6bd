import { placeOf, type Scope } from "../config/scope.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { PlanCache } from "../engine/plan-cache.ts";
import { layersOf, recordsPath } from "../engine/records.ts";
import { unconsentedWidening } from "../engine/widening.ts";
import { TackroomError } from "../model/errors.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { someOf } from "../model/wording.ts";
import { change } from "./change.ts";
import { decisionOf, thirdPartyWarnings } from "./change-setup.ts";
import type { Context } from "./context.ts";
import { currentSetup } from "./load.ts";
import { changedResult } from "./views.ts";

function refuseLockChange(scope: Scope, { changes, drift, ledger, setup }: Plan): void {
  const lock = recordsPath(scope, layersOf(scope)[0] ?? "committed");
  if (!changes.some(({ path }) => path === setup.disk.realPath(lock))) return;
  const isLocal = (place: string): boolean => Boolean(ledger.local?.owned[place] ?? ledger.local?.shared[place]);
  const items = [...new Set(drift.flatMap((each) => (isLocal(each.place) ? [] : each.items)))];
  const cause = `does not match the set-up${items.length > 0 ? ` (${someOf(items)})` : ""}`;
  throw new TackroomError(
    "lock_outdated",
    `${placeOf(scope, lock)}: ${cause}. Run \`tackroom apply\` and commit the result.`,
  );
}

/** Makes the disk as the set-up wants it. */
export async function applyPlan(
  context: Context,
  scope: Scope,
  { frozen, force }: { readonly frozen?: boolean | undefined; readonly force?: boolean | undefined } = {},
): Promise<{ plan: Plan; result: Result<SetupChanged> }> {
  const { plan, cache } = await change(context, scope, async (options) => {
    const cache = new PlanCache(scope);
    const plan = makePlan(await currentSetup(context, cache.scope, { frozen }), { ...options, force });
    if (frozen) refuseLockChange(scope, plan);
    return { ...decisionOf(plan, ["apply"]), cache, runnables: unconsentedWidening(plan) };
  });
  if (!context.dryRun) cache.save(plan);
  return { plan, result: await changedResult(context, plan, {}, thirdPartyWarnings(plan)) };
}
