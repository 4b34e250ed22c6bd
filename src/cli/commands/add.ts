import * as app from "../../app/add.ts";
import { idOf } from "../../model/item-id.ts";
import { count, someOf } from "../../model/wording.ts";
import { type Invocation, keysIn, type Outcome } from "../command.ts";
import { pad, wrap } from "../layout.ts";
import { noticeLines, paragraphs, reportChange } from "../plan-report.ts";
import { columns, dim } from "../terminal.ts";
import { shorten } from "../text-width.ts";

type Options = Record<"list" | "all" | "follow" | "local", boolean> & Record<"as" | "name" | "harness", string>;

export async function add({ call, args: [source = "", ...items], options }: Invocation<Options>): Promise<Outcome> {
  const result = await app.add({ ...options, ...call, source, items, harnesses: keysIn(options.harness) });
  if (!("added" in result)) return { result, lines: () => offerLines(result) };
  const { added, present, dryRun } = result;
  const asked = present.length > 0 ? someOf(present) : `All that "${result.source}" offers`;
  if (result.ok && result.changes.length === 0)
    return { result, lines: () => [`${asked} ${present.length > 1 ? "are" : "is"} installed already.`] };
  const lead = `${dryRun ? "Would add" : "Added"} ${count(added.length, "item")} from "${result.source}".`;
  return reportChange(result, {
    lead: added.length > 0 ? [lead, ...costLines(result)] : [],
    shows: ({ item = "" }) => present.includes(item),
  });
}

function costLines({ cost }: app.Added): string[] {
  const amounts = cost.map(({ harness, tokens }) => `${harness}\u00a0${tokens.toLocaleString("en")}`);
  const lines = wrap(`Tokens that this adds to every request: ${amounts.join(", ")}.`);
  return cost.some(({ tokens }) => tokens > 0) ? lines.map((line) => line.replaceAll("\u00a0", " ")) : [];
}

function offerLines({ items, notices }: app.Offered): string[] {
  const labels = items.map((item) => (item.plugin ? "  " : "") + idOf(item));
  const longest = labels.reduce((most, label) => Math.max(most, label.length), 0);
  const rows = items.map(({ description }, index) => {
    const start = pad(`${labels[index]}  `, Math.min(44, longest) + 2);
    const room = columns() - start.length;
    return (start + (room > 10 ? dim(shorten(description, room)) : "")).trimEnd();
  });
  return paragraphs(rows, noticeLines(notices), [`${count(items.length, "item")}.`]);
}
