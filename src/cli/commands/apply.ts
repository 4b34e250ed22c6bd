import { placeOf, type Scope } from "../../config/scope.ts";
import { applyPlanned, claimsOf, type Planner } from "../../engine/apply.ts";
import { makePlan, type Plan } from "../../engine/plan.ts";
import { PlanCache } from "../../engine/plan-cache.ts";
import { layersOf, recordsPath } from "../../engine/records.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Notice } from "../../model/notice.ts";
import type { Invocation, Outcome } from "../command.ts";
import { someOf } from "../layout.ts";
import { reportPlan } from "../plan-report.ts";
import { load, scopeOf, unconsented } from "../session.ts";

type Options = { dryRun: boolean; frozen: boolean; watch: boolean; force: boolean; verbose: boolean };

export async function apply(invocation: Invocation<Options>): Promise<Outcome> {
  const scope = scopeOf(invocation);
  const { dryRun, frozen, force, verbose, watch } = invocation.options;
  const witness = new PlanCache(scope);
  const planner: Planner = async (options) => {
    const plan = await witness.watch(async () =>
      makePlan(await load(invocation, witness.scope, { frozen }), { ...options, force }),
    );
    if (frozen) refuseLockChange(scope, plan);
    return plan;
  };
  const once = async (): Promise<{ plan: Plan; outcome: Outcome }> => {
    const plan = dryRun ? await planner({ claims: claimsOf(scope) }) : await applyPlanned(scope, "apply", planner);
    if (!dryRun) witness.testify(plan);
    return { plan, outcome: await reportPlan(plan, { dryRun, verbose, notices: thirdPartyCommands(plan) }) };
  };
  return watch ? (await import("../watch.ts")).watchAndApply(invocation, scope, once) : (await once()).outcome;
}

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

/** `apply` asks nothing, as tackroom.toml is the user's word, but it does show what a source has just put in place. */
export function thirdPartyCommands({ setup, drift }: Plan): Notice[] {
  const touched = new Set(drift.flatMap(({ items }) => items));
  const fresh = touched.size > 0 ? unconsented(setup).filter(({ id }) => touched.has(id)) : [];
  return fresh.map(({ id, command }) => ({
    level: "warning",
    item: id,
    message: `is a third party's, and runs: ${command}`,
  }));
}
