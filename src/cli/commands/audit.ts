import * as app from "../../app/audit.ts";
import { located } from "../../model/errors.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { bold, yellow } from "../terminal.ts";

export async function audit({ call, args }: Invocation): Promise<Outcome> {
  const result = await app.audit({ ...call, items: args });
  const lines = (): string[] =>
    paragraphs(
      result.findings.flatMap(({ item, file, line, rule, message }) => [
        `${yellow(rule)} ${bold(item)}`,
        ...wrap(located(file, line, message), "  "),
      ]),
      noticeLines(result.notices),
      [result.error?.message ?? `Nothing found in ${count(result.audited, "item")}.`],
    );
  return { result, lines };
}
