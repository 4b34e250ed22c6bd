import * as app from "../../app/status.ts";
import type { Notice } from "../../model/notice.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { conflictLines, driftLines, noticeLines, paragraphs, warningCount } from "../plan-report.ts";
import { green, red, yellow } from "../terminal.ts";

const STATES = { missing: yellow("missing"), stale: yellow("stale"), orphaned: red("orphaned") };

export async function status({ call, options: { verbose } }: Invocation<{ verbose: boolean }>): Promise<Outcome> {
  const result = await app.status(call);
  const { counts, notices, error } = result;
  // With nothing to do, the warnings that `apply` gave are counted, and not repeated.
  const isShown = ({ level, aboutGit }: Notice): boolean => verbose || (level !== "info" && Boolean(error || aboutGit));
  const totals = `${count(counts.items, "item")} on ${count(counts.harnesses, "harness", "harnesses")}`;
  const unshown = notices.filter((notice) => !isShown(notice));
  const clean = `${green("Up to date:")} ${totals}.${warningCount(unshown, call.global)}`;
  return {
    result,
    report: async () => (await import("../ci/reports.ts")).statusReport(result),
    lines: () =>
      paragraphs(
        driftLines(result, STATES, verbose),
        [...noticeLines(notices.filter(isShown), verbose), ...conflictLines(result)],
        [error?.message ?? clean],
      ),
  };
}
