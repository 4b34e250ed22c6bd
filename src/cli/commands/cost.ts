import * as app from "../../app/cost.ts";
import { amountOf, type HarnessCost, type Limit } from "../../model/checks.ts";
import { groupsOf } from "../../model/proof.ts";
import { type Invocation, keysIn, type Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { type MatrixRow, matrix, thousands } from "../matrix.ts";
import { paragraphs } from "../plan-report.ts";
import { entry } from "../proof-report.ts";
import { bold, dim, green, red, yellow } from "../terminal.ts";

export async function cost({ call, options }: Invocation<{ harness: string }>): Promise<Outcome> {
  const result = await app.cost({ ...call, harnesses: keysIn(options.harness) });
  return { result, lines: () => costLines(result) };
}

function costLines({ harnesses, limits, warnings }: app.CostResult): string[] {
  if (harnesses.every(({ items }) => items.length === 0))
    return ["There are no items, so nothing is added to a request."];
  const isPartial = harnesses.some(({ items }) => items.some(({ always }) => always === null));
  const unknown = isPartial ? " ? is known only once it runs: `tackroom prove` measures it." : "";
  return paragraphs(
    itemLines(harnesses),
    wrap(`Tokens (o200k) of the items' own text.${unknown}`).map(dim),
    harnessLines(harnesses, limits),
    limits
      .filter(({ state }) => state !== "within")
      .flatMap(({ harness, state, of }, index) => {
        const heading = `${bold(harness)} is ${state} its limit for ${of}`;
        return entry(
          state === "over" ? red("✗") : yellow("!"),
          heading,
          warnings[index]?.cause ?? "",
          warnings[index]?.fix,
        );
      }),
  );
}

/** One figure, or the least and the most where the harnesses differ. */
function range(values: readonly (number | null)[]): string {
  const known = values.filter((value) => value !== null);
  if (known.length === 0) return dim("?");
  const [least, most] = [Math.min(...known), Math.max(...known)].map((value) => value.toLocaleString("en"));
  return most === "0" ? dim("0") : least === most ? `${most}` : `${least}–${most}`;
}

function itemLines(harnesses: readonly HarnessCost[]): string[] {
  const groups = groupsOf(harnesses);
  const rows = groups.flatMap(({ heading, rows: members }, index): MatrixRow[] => [
    ...(groups.length > 1 ? [...(index > 0 ? [{ label: "" }] : []), { label: bold(heading) }] : []),
    ...members.map(({ id, cells }) => {
      const all = [...cells.values()];
      return { label: id, cells: [range(all.map(({ always }) => always)), range(all.map(({ onUse }) => onUse))] };
    }),
  ]);
  return matrix([{ name: "every request" }, { name: "on use" }], rows, "right");
}

function harnessLines(harnesses: readonly HarnessCost[], limits: readonly Limit[]): string[] {
  const paints = { within: green, near: yellow, over: red };
  const most = Math.max(1, ...harnesses.map(({ tokens }) => tokens));
  const width = Math.max(...harnesses.map(({ tokens }) => thousands(tokens).length));
  const rows = harnesses.map(({ key, tokens }) => {
    const own = limits.filter(({ harness }) => harness === key);
    const [limit] = own.toSorted((a, b) => b.used / b.limit - a.used / a.limit);
    const share =
      limit &&
      `${paints[limit.state](`${Math.round((limit.used / limit.limit) * 100)}%`)} ${dim(`${limit.of}: ${amountOf(limit)}`)}`;
    return [key, thousands(tokens).padStart(width), "■".repeat(Math.ceil((tokens / most) * 10)), share ?? ""];
  });
  return [bold("In every request, and the nearest limit"), ...table(rows)];
}
