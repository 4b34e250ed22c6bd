import * as app from "../../app/apply.ts";
import { resultOf } from "../../model/result.ts";
import type { Invocation, Outcome } from "../command.ts";
import { printError } from "../layout.ts";
import { reportChange } from "../plan-report.ts";
import { clearProgress, dim, printJson, printLines } from "../terminal.ts";

type Options = Record<"frozen" | "watch" | "force" | "verbose", boolean>;

export async function apply({ call, options, json }: Invocation<Options>): Promise<Outcome> {
  const { frozen, force, verbose } = options;
  const style = { verbose, isRoutine: true, global: call.global };
  if (!options.watch) return reportChange(await app.apply({ ...call, frozen, force }), style);
  const report = (outcome: app.ApplyResult | Error): void => {
    clearProgress();
    if (outcome instanceof Error) printError(outcome.message);
    else if (json) printJson(outcome);
    else printLines([...reportChange(outcome, style).lines(), dim("Watching for changes; Ctrl-C stops.")]);
  };
  await (await import("../../app/watch.ts")).watch({ ...call, frozen, force, report });
  return { result: resultOf({}), lines: () => [] };
}
