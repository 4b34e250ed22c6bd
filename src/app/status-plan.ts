import { placeOf, type Scope } from "../config/scope.ts";
import { wasInterrupted } from "../engine/history.ts";
import { type UpToDate, upToDateOf } from "../engine/plan-cache.ts";
import type { PlanView } from "../model/plan-view.ts";
import type { Finding } from "../model/result.ts";
import { count } from "../model/wording.ts";
import type { Context } from "./context.ts";
import { currentPlan } from "./load.ts";
import { findingOf, planView, wordingIn } from "./views.ts";

export async function plannedStatus(
  context: Context,
  scope: Scope,
): Promise<{ summary: UpToDate; view: PlanView; finding: Finding | undefined }> {
  const plan = await currentPlan(context, scope);
  const { changes, drift } = plan;
  const behind =
    drift.length > 0
      ? `${count(new Set(drift.map(({ place }) => place)).size, "place")} out of date`
      : `${placeOf(scope, changes[0]?.path ?? scope.root)} is out of date`;
  const finding: Finding | undefined = wasInterrupted(scope)
    ? { code: "interrupted", message: "A change was cut short, or is under way. Run `tackroom apply`." }
    : changes.length > 0
      ? { code: "drift", message: `${behind}. Run \`tackroom apply\`.` }
      : findingOf(plan);
  return {
    summary: upToDateOf(plan),
    view: planView(plan),
    finding: finding && { ...finding, message: wordingIn(scope)(finding.message) },
  };
}
