import * as app from "../../app/update.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table } from "../layout.ts";
import { noticeLines, paragraphs, reportChange } from "../plan-report.ts";
import { bold, dim } from "../terminal.ts";

export async function update({ call, args, options }: Invocation<{ check: boolean }>): Promise<Outcome> {
  const result = await app.update({ ...call, sources: args, check: options.check });
  const lead = [
    ...result.sources.map(({ name, from, to }) => `${bold(name)}: ${from?.slice(0, 7) ?? "new"} → ${to.slice(0, 7)}`),
    ...table(result.items.map(({ item, change }) => [`  ${item}`, dim(change)])),
  ];
  if (!options.check) return reportChange(result, { lead, isRoutine: true, global: call.global });
  const errors = noticeLines(result.notices.filter(({ level }) => level === "error"));
  return { result, lines: () => paragraphs(lead, errors, [result.error?.message ?? "Every source is up to date."]) };
}
