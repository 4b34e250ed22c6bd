import { inventory } from "../engine/inventory.ts";
import { evidenceOf } from "../harness/load.ts";
import type { ItemRow } from "../model/inventory.ts";
import type { Notice } from "../model/notice.ts";
import type { CallOptions } from "../model/options.ts";
import { type Result, resultOf } from "../model/result.ts";
import { contextOf, scopeOf } from "./context.ts";
import { currentPlan } from "./load.ts";

export type ListResult = Result<{
  readonly harnesses: readonly { readonly key: string; readonly evidence: string; readonly observed: boolean }[];
  readonly items: readonly ItemRow[];
  readonly notices: readonly Notice[];
}>;

export async function list(options: CallOptions = {}): Promise<ListResult> {
  const context = contextOf(options);
  const plan = await currentPlan(context, scopeOf(context));
  const { rows, notices } = inventory(plan);
  return resultOf({
    harnesses: [...plan.setup.selected, ...plan.setup.extra].map((harness) => ({
      key: harness.key,
      evidence: evidenceOf(harness),
      observed: harness.evidence?.observed !== undefined,
    })),
    items: rows,
    notices: [...plan.notices.filter(({ level }) => level === "error"), ...notices],
  });
}
