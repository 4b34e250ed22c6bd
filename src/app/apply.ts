import { stillUpToDate } from "../engine/plan-cache.ts";
import type { ChangeOptions } from "../model/options.ts";
import { cleanView, type SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { contextOf, scopeOf } from "./context.ts";

export interface ApplyOptions extends ChangeOptions {
  /** Fail rather than change the lock. */
  readonly frozen?: boolean | undefined;
  /** Replace hand-edited outputs and foreign files in the way. They go to the trash. */
  readonly force?: boolean | undefined;
}

export type ApplyResult = Result<SetupChanged>;

export async function apply(options: ApplyOptions): Promise<ApplyResult> {
  const context = contextOf(options);
  const scope = scopeOf(context);
  const needsPlan = options.dryRun || options.force || options.diff || options.expect !== undefined;
  const upToDate = needsPlan ? undefined : stillUpToDate(scope);
  // With nothing to change, the planner is not even loaded.
  if (upToDate) return resultOf({ ...cleanView(upToDate.notices), dryRun: false, edited: [], trust: [] });
  return (await (await import("./apply-plan.ts")).applyPlan(context, scope, options)).result;
}
