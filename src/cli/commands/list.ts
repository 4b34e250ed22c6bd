import * as app from "../../app/list.ts";
import type { ItemCell, ItemRow } from "../../model/inventory.ts";
import { idOf } from "../../model/item-id.ts";
import type { Notice } from "../../model/notice.ts";
import type { Invocation, Outcome } from "../command.ts";
import { grid, wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { bold, cyan, dim, green, red, yellow } from "../terminal.ts";

const MARKS: Record<ItemCell["state"], string> = {
  installed: green("✓"),
  enforced: green("E"),
  advisory: yellow("A"),
  missing: yellow("+"),
  stale: yellow("~"),
  conflict: red("!"),
  unsupported: red("×"),
  held: yellow("H"),
  disabled: dim("○"),
  unmanaged: cyan("●"),
};

export async function list({ call }: Invocation): Promise<Outcome> {
  const result = await app.list(call);
  return { result, lines: () => listLines(result) };
}

function listLines({ harnesses, items, notices }: app.ListResult): string[] {
  if (items.length === 0)
    return paragraphs(["There are no items yet. Write AGENTS.md, or run `tackroom add`."], noticeLines(notices));
  const line = (row: ItemRow): { label: string; cells: string[] } => ({
    label:
      idOf(row) +
      (row.personal ? dim(" (personal)") : "") +
      (row.dir && row.kind !== "instructions" ? dim(` in ${row.dir}`) : ""),
    cells: harnesses.map(({ key }) => (row.harnesses[key] ? MARKS[row.harnesses[key].state] : dim("·"))),
  });
  const unmanaged = items.filter((row) => !row.managed);
  const heading = unmanaged.length > 0 ? ["", bold("Not managed (see `tackroom adopt`):")] : [];
  const cells = items.flatMap((row) =>
    Object.entries(row.harnesses).map(([key, cell]) => ({ item: idOf(row), key, ...cell })),
  );
  const legend = Object.entries(MARKS).flatMap(([state, mark]) =>
    cells.some((cell) => cell.state === state) ? [`${mark} ${state}`] : [],
  );
  const reasons = cells.flatMap(({ item, key, state, reason }): Notice[] =>
    reason ? [{ level: "warning", item, harnesses: [key], message: `${state}: ${reason.replace(/\.$/, "")}.` }] : [],
  );
  const unseen = harnesses.filter(({ observed }) => !observed);
  return paragraphs(
    grid(
      harnesses.map(({ key }) => key),
      [
        ...items.filter((row) => row.managed).map(line),
        ...heading.map((label) => ({ label, cells: [] })),
        ...unmanaged.map(line),
      ],
    ),
    [
      ...wrap(legend.join("  ")),
      ...(unseen[0] ? [dim(`${unseen.map(({ key }) => key).join(", ")}: ${unseen[0].evidence}.`)] : []),
    ],
    noticeLines([...reasons, ...notices]),
  );
}
