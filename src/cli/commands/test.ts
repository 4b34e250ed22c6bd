import * as app from "../../app/test.ts";
import type { Invocation, Outcome } from "../command.ts";
import type { RunFlags } from "../harness-run.ts";
import { runHarnesses } from "../harness-run.ts";
import { red } from "../terminal.ts";
import { testLines } from "../test-report.ts";

export function test(invocation: Invocation<RunFlags & { junit: string }>): Promise<Outcome> {
  return runHarnesses(invocation, false, async (options) => {
    const result = await app.test({ ...options, names: invocation.args });
    const { tests, seconds, error } = result;
    return {
      result,
      lines: () => [
        ...testLines(tests, seconds),
        ...(error && error.code !== "tests_failed" ? [red(error.message)] : []),
      ],
      report: async () => (await import("../ci/reports.ts")).testReport(result),
    };
  });
}
