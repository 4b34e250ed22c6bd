import * as app from "../../app/eject.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";
import { changeLines, diffLines, noticeLines, paragraphs } from "../plan-report.ts";
import { bold } from "../terminal.ts";

export async function eject({ call }: Invocation): Promise<Outcome> {
  const result = await app.eject(call);
  const { root, changes, diff, notices, trust, dryRun } = result;
  const total = count(changes.length, "file");
  const steps = trust.flatMap(({ harness, step }) => wrap(`${step}.`, `  ${bold(harness)}: `, "    "));
  const summary = dryRun
    ? `Would change ${total}. Nothing was written.`
    : `Changed ${total}. The harnesses' files are yours now; \`tackroom undo${call.global ? " -g" : ""}\` brings the set-up back.`;
  const lines = (): string[] =>
    paragraphs(
      call.global || root === call.cwd ? [] : [`In ${root}:`],
      diff ? diffLines(diff) : changeLines(changes),
      noticeLines(notices, true),
      steps.length > 0 ? ["The hooks' commands change, so this is yours to do again:", ...steps] : [],
      [summary],
    );
  return { result, lines };
}
