import { auditItem } from "../../engine/audit.ts";
import { located } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { count, wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { load, scopeOf } from "../session.ts";
import { bold, yellow } from "../terminal.ts";

export async function audit(invocation: Invocation): Promise<Outcome> {
  const setup = await load(invocation, scopeOf(invocation));
  const items = invocation.args.length > 0 ? invocation.args.flatMap((text) => named(text, setup.items)) : setup.items;
  const findings = items.flatMap((item) => auditItem(item));
  const unread = setup.notices.filter(({ level }) => level === "error");
  const summary = `${findings.length > 0 ? count(findings.length, "finding") : "Nothing found"} in ${count(items.length, "item")}${unread.length > 0 ? `; ${unread.length} could not be read` : ""}.`;
  return {
    data: { findings, notices: unread },
    finding: findings.length + unread.length > 0 ? { code: "findings", message: summary } : undefined,
    lines: () =>
      paragraphs(
        findings.flatMap(({ item, file, line, rule, message }) => [
          `${yellow(rule)} ${bold(item)}`,
          ...wrap(located(file, line, message), "  "),
        ]),
        noticeLines(unread),
        [summary],
      ),
  };
}
