import * as app from "../../app/adopt.ts";
import type { Effect } from "../../model/adoption.ts";
import { idOf } from "../../model/item-id.ts";
import { KINDS } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import type { CallOptions } from "../../model/options.ts";
import { count, someOf } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { noticeLines, paragraphs, reportChange } from "../plan-report.ts";
import { bold, dim, green, red } from "../terminal.ts";

type Options = { all: boolean; prefer: string; asFound: boolean; prove: boolean; from: string };

export async function adopt({
  call,
  args,
  options,
}: Pick<Invocation<Options>, "call" | "args" | "options">): Promise<Outcome> {
  return reportAdoption(await app.adopt({ ...options, ...call, items: args }), call);
}

export function reportAdoption(result: app.AdoptResult, { global }: CallOptions): Outcome {
  if ("items" in result) return { result, lines: () => adoptableLines(result, global) };
  const { adopted, dryRun, effects = [], proved, losses = [], error } = result;
  if (proved && adopted.length === 0) {
    const lines = losses.flatMap(({ harness, item, reason }) =>
      wrap(`${bold(item ?? "all")} on ${harness}: ${reason}`, `${red("✗")} `),
    );
    return { result, lines: () => paragraphs(lines, wrap(error?.message ?? "")) };
  }
  const lead = paragraphs(
    adopted.length > 0 ? wrap(`${dryRun ? "Would adopt" : "Adopted"} ${someOf(adopted, 12)}.`) : [],
    effectLines(effects),
    proved ? wrap(`${green("Proved:")} no model loses anything on ${proved.join(", ")}.`) : [],
  );
  return reportChange(result, { lead });
}

function effectLines(effects: readonly Effect[]): string[] {
  const byKind = (ids: readonly string[]): string =>
    KINDS.flatMap((kind) => {
      const own = ids.filter((id) => id.startsWith(`${kind}/`)).length;
      return own === 0 ? [] : kind === "instructions" ? kind : count(own, kind === "mcp" ? "server" : kind);
    }).join(", ");
  const rows = effects.map(({ harness, gains, loses, tokens: { before, after } }) => [
    harness,
    before === after ? `${before}` : `${before} → ${after}`,
    [gains.length > 0 && `gains ${byKind(gains)}`, loses.length > 0 && red(`loses ${someOf(loses)}`)]
      .filter(Boolean)
      .join("; "),
  ]);
  return rows.length > 0 ? [dim("The project's tokens in every request, without servers' tools:"), ...table(rows)] : [];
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
