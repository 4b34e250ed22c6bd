import * as app from "../../app/adopt.ts";
import { idOf } from "../../model/item-id.ts";
import type { Notice } from "../../model/notice.ts";
import type { CallOptions } from "../../model/options.ts";
import { count, someOf } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { noticeLines, paragraphs, reportChange } from "../plan-report.ts";
import { dim } from "../terminal.ts";

type Options = { all: boolean; prefer: string; asFound: boolean; from: string };

export async function adopt({
  call,
  args,
  options,
}: Pick<Invocation<Options>, "call" | "args" | "options">): Promise<Outcome> {
  return reportAdoption(await app.adopt({ ...options, ...call, items: args }), call);
}

export function reportAdoption(result: app.AdoptResult, { global }: CallOptions): Outcome {
  if ("items" in result) return { result, lines: () => adoptableLines(result, global) };
  const { adopted, dryRun } = result;
  const lead = adopted.length > 0 ? wrap(`${dryRun ? "Would adopt" : "Adopted"} ${someOf(adopted, 12)}.`) : [];
  return reportChange(result, { lead });
}

function adoptableLines({ items, notices }: app.Adoptable, global: boolean | undefined): string[] {
  const obstacles = items.flatMap((each): Notice[] =>
    each.obstacle ? [{ level: "warning", item: idOf(each), message: each.obstacle }] : [],
  );
  const ready = items.length - obstacles.length;
  const summary =
    ready > 0
      ? `Nothing was changed. \`tackroom adopt --all${global ? " --global" : ""}\` takes over ${count(ready, "item")}.`
      : "There is nothing to take over.";
  return paragraphs(
    table(items.map((each) => [idOf(each), dim(someOf([...new Set(each.places)], 2))])),
    noticeLines([...notices, ...obstacles]),
    [summary],
  );
}
