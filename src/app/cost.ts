import type { HarnessCost, Limit } from "../model/checks.ts";
import type { CheckOptions } from "../model/options.ts";
import { type Result, resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import { costsIn } from "../prove/checks/cost.ts";
import { limitsIn, warningOf } from "../prove/checks/limits.ts";
import { loadCheckInput } from "./check-input.ts";
import { contextOf } from "./context.ts";

export type CostResult = Result<{
  readonly harnesses: readonly HarnessCost[];
  readonly limits: readonly Limit[];
  /** One for each limit that is near or passed, in the order of `limits`. */
  readonly warnings: readonly { readonly harness: string; readonly cause: string; readonly fix: string }[];
}>;

export async function cost(options: CheckOptions = {}): Promise<CostResult> {
  const input = await loadCheckInput(contextOf(options), { harnesses: options.harnesses, fromHere: true });
  const limits = limitsIn(input);
  const warnings = limits
    .filter(({ state }) => state !== "within")
    .map((limit) => ({ harness: limit.harness, ...warningOf(limit) }));
  const over = limits.filter(({ state }) => state === "over").length;
  const message = `${count(over, "limit")} passed, so text is cut.`;
  return resultOf(
    { harnesses: costsIn(input), limits, warnings },
    over > 0 ? { code: "over_limit", message } : undefined,
  );
}
