import { planView } from "../../api-views.ts";
import { placeOf } from "../../config/scope.ts";
import { wasInterrupted } from "../../engine/apply.ts";
import { ignoredOutputs } from "../../engine/git-ignored.ts";
import { upToDateOf } from "../../engine/plan-cache.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count } from "../layout.ts";
import { conflictLines, driftLines, findingOf, noticeLines, paragraphs } from "../plan-report.ts";
import { currentPlan } from "../session.ts";
import { settledStatus } from "../settled.ts";
import { red, yellow } from "../terminal.ts";

const STATES = { missing: yellow("missing"), stale: yellow("stale"), orphaned: red("orphaned") };

export async function status(invocation: Invocation<{ verbose: boolean }>): Promise<Outcome> {
  const made = await currentPlan(invocation);
  const { setup, changes, drift } = made;
  const { verbose = false } = invocation.options;
  const behind =
    drift.length > 0
      ? `${count(new Set(drift.map(({ place }) => place)).size, "place")} out of date`
      : `${placeOf(setup.scope, changes[0]?.path ?? setup.scope.root)} is out of date`;
  const finding = wasInterrupted(setup.scope)
    ? { code: "interrupted", message: "A change was cut short, or is under way. Run `tackroom apply`." }
    : changes.length > 0
      ? { code: "drift", message: `${behind}. Run \`tackroom apply\`.` }
      : findingOf(made);
  const settled = upToDateOf(made);
  if (!finding) return settledStatus(settled, setup.scope, verbose);

  const plan = { ...made, notices: [...made.notices, ...ignoredOutputs(setup.scope, settled.committed)] };
  const notices = plan.notices.filter(({ level }) => verbose || level !== "info");
  return {
    data: { ...planView(plan), clean: false },
    finding,
    lines: () =>
      paragraphs(
        driftLines(plan, STATES, verbose),
        [...noticeLines(notices, verbose), ...conflictLines(plan)],
        [finding.message],
      ),
  };
}
