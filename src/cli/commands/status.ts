import * as app from "../../app/status.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { conflictLines, driftLines, noticeLines, paragraphs } from "../plan-report.ts";
import { green, red, yellow } from "../terminal.ts";

const STATES = { missing: yellow("missing"), stale: yellow("stale"), orphaned: red("orphaned") };

export async function status({ call, options: { verbose } }: Invocation<{ verbose: boolean }>): Promise<Outcome> {
  const result = await app.status(call);
  const { counts, error } = result;
  const shown = result.notices.filter(({ level }) => verbose || level !== "info");
  const clean = `${green("Up to date:")} ${count(counts.items, "item")} on ${count(counts.harnesses, "harness", "harnesses")}.`;
  return {
    result,
    report: async () => (await import("../ci/reports.ts")).statusReport(result),
    lines: () =>
      paragraphs(
        driftLines(result, STATES, verbose),
        [...noticeLines(shown, verbose), ...conflictLines(result)],
        [error?.message ?? clean],
      ),
  };
}
