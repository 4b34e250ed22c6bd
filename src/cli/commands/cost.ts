import { groupsOf } from "../../model/proof.ts";
import { costsIn, type HarnessCost } from "../../prove/checks/cost.ts";
import { amountOf, type Limit, limitsIn, warningOf } from "../../prove/checks/limits.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count, table, wrap } from "../layout.ts";
import { type MatrixRow, matrix, thousands } from "../matrix.ts";
import { paragraphs } from "../plan-report.ts";
import { entry } from "../proof-report.ts";
import { loadScene } from "../scene.ts";
import { bold, dim, green, red, yellow } from "../terminal.ts";

export async function cost(invocation: Invocation<{ harness: string }>): Promise<Outcome> {
  const input = await loadScene(invocation, invocation.options.harness);
  const harnesses = costsIn(input);
  const limits = limitsIn(input);
  const pressing = limits.filter(({ state }) => state !== "within");
  const warnings = pressing.map((limit) => ({ harness: limit.harness, ...warningOf(limit) }));
  const over = pressing.filter(({ state }) => state === "over");
  const finding =
    over.length > 0
      ? { code: "over_limit", message: `${count(over.length, "limit")} passed, so text is cut.` }
      : undefined;
  const lines = (): string[] => {
    if (harnesses.every(({ items }) => items.length === 0))
      return ["There are no items, so nothing is added to a request."];
    const isPartial = harnesses.some(({ items }) => items.some(({ always }) => always === null));
    return paragraphs(
      itemLines(harnesses),
      wrap(
        `Tokens (o200k) of the items' own text.${isPartial ? " ? is known only once it runs: `tackroom prove` measures it." : ""}`,
      ).map(dim),
      harnessLines(harnesses, limits),
      pressing.flatMap((limit) => {
        const { cause, fix } = warningOf(limit);
        const isOver = limit.state === "over";
        return entry(
          isOver ? red("✗") : yellow("!"),
          `${bold(limit.harness)} is ${limit.state} its limit for ${limit.of}`,
          cause,
          fix,
        );
      }),
    );
  };
  return { data: { harnesses, limits, warnings }, finding, lines };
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
