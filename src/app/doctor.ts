import type { Check, HarnessFound } from "../model/checks.ts";
import type { CheckOptions } from "../model/options.ts";
import { type Result, resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import { examine } from "../prove/checks/doctor.ts";
import { loadCheckInput } from "./check-input.ts";
import { contextOf } from "./context.ts";

export type DoctorResult = Result<{ readonly harnesses: readonly HarnessFound[]; readonly checks: readonly Check[] }>;

export async function doctor(options: CheckOptions = {}): Promise<DoctorResult> {
  const context = contextOf(options);
  const found = await examine(await loadCheckInput(context, options.harnesses), context.cwd, context.signal);
  const gaps = found.checks.filter(({ status }) => status === "gap").length;
  return resultOf(found, gaps > 0 ? { code: "gaps", message: `${count(gaps, "gap")} to close.` } : undefined);
}
