import { ignoredOutputs } from "../engine/git-ignored.ts";
import { stillUpToDate } from "../engine/plan-cache.ts";
import type { CallOptions } from "../model/options.ts";
import { cleanView, type PlanView } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { contextOf, scopeOf } from "./context.ts";

export type StatusResult = Result<
  PlanView & {
    /** The enabled items, and the harnesses that they go to. */
    readonly counts: { readonly items: number; readonly harnesses: number };
  }
>;

export async function status(options: CallOptions = {}): Promise<StatusResult> {
  const context = contextOf(options);
  const scope = scopeOf(context);
  const cached = stillUpToDate(scope);
  // With nothing to change, the planner is not even loaded.
  const { summary, view, finding } = cached
    ? { summary: cached, view: cleanView(cached.notices), finding: undefined }
    : await (await import("./status-plan.ts")).plannedStatus(context, scope);
  const { items, harnesses, committed } = summary;
  const notices = [...view.notices, ...ignoredOutputs(scope, committed)];
  return resultOf({ ...view, clean: !finding, notices, counts: { items, harnesses } }, finding);
}
