import { auditItem } from "../engine/audit.ts";
import type { AuditFinding } from "../model/checks.ts";
import { named } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { CallOptions } from "../model/options.ts";
import { type Result, resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import { contextOf, scopeOf } from "./context.ts";
import { currentSetup } from "./load.ts";

export interface AuditOptions extends CallOptions {
  /** The default is every item. */
  readonly items?: readonly string[] | undefined;
}

export type AuditResult = Result<{
  readonly findings: readonly AuditFinding[];
  /** Items that could not be read. */
  readonly notices: readonly Notice[];
  /** How many items were looked at. */
  readonly audited: number;
}>;

export async function audit(options: AuditOptions = {}): Promise<AuditResult> {
  const context = contextOf(options);
  const setup = await currentSetup(context, scopeOf(context));
  const items = options.items?.length ? options.items.flatMap((text) => named(text, setup.items)) : setup.items;
  const findings = items.flatMap((item) => auditItem(item));
  const notices = setup.notices.filter(({ level }) => level === "error");
  const unread = notices.length > 0 ? `; ${notices.length} could not be read` : "";
  const message = `${findings.length > 0 ? count(findings.length, "finding") : "Nothing found"} in ${count(items.length, "item")}${unread}.`;
  const fields = { findings, notices, audited: items.length };
  return resultOf(fields, findings.length + notices.length > 0 ? { code: "findings", message } : undefined);
}
