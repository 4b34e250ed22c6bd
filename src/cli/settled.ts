// What `apply` and `status` say when there is nothing to change, which they can often tell without loading the planner.

import { requireScope, type Scope } from "../config/scope.ts";
import { ignoredOutputs } from "../engine/git-ignored.ts";
import { stillUpToDate, type UpToDate } from "../engine/plan-cache.ts";
import type { Handler, Invocation, Outcome } from "./command.ts";
import { count } from "./layout.ts";
import { noticeLines, paragraphs } from "./plan-report.ts";
import { green } from "./terminal.ts";

type Options = { dryRun: boolean; watch: boolean; force: boolean; verbose: boolean };
type Report = (settled: UpToDate, scope: Scope, verbose: boolean) => Outcome;

export const settledApply: Report = ({ notices }, _scope, verbose) =>
  outcomeOf(notices, verbose, { dryRun: false, trust: [] }, "Everything is up to date.");

export const settledStatus: Report = ({ notices, items, harnesses, committed }, scope, verbose) =>
  outcomeOf(
    [...notices, ...ignoredOutputs(scope, committed)],
    verbose,
    {},
    `${green("Up to date:")} ${count(items, "item")} on ${count(harnesses, "harness", "harnesses")}.`,
  );

function outcomeOf(notices: UpToDate["notices"], verbose: boolean, data: object, summary: string): Outcome {
  const shown = notices.filter(({ level }) => verbose || level !== "info");
  return {
    data: { clean: true, changes: [], drift: [], conflicts: [], notices, ...data },
    lines: () => paragraphs(noticeLines(shown, verbose), [summary]),
  };
}

export function unlessSettled(report: Report, planning: () => Promise<Handler>): Handler {
  return async (invocation) => {
    const { cwd, global, machine, options } = invocation as Invocation<Options>;
    const scope = requireScope(cwd, global, machine);
    const settled = options.dryRun || options.watch || options.force ? undefined : stillUpToDate(scope);
    return settled ? report(settled, scope, options.verbose ?? false) : (await planning())(invocation);
  };
}
