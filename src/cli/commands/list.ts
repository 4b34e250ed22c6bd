import { type ItemCell, type ItemRow, inventory } from "../../engine/inventory.ts";
import { evidenceOf } from "../../harness/load.ts";
import { idOf } from "../../model/item.ts";
import type { Invocation, Outcome } from "../command.ts";
import { grid, wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { currentPlan } from "../session.ts";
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

export async function list(invocation: Invocation): Promise<Outcome> {
  const plan = await currentPlan(invocation);
  const harnesses = [...plan.setup.selected, ...plan.setup.extra];
  const { rows, notices } = inventory(plan);
  const problems = [...plan.notices.filter(({ level }) => level === "error"), ...notices];
  const line = (row: ItemRow): { label: string; cells: string[] } => ({
    label: idOf(row) + (row.personal ? dim(" (personal)") : ""),
    cells: harnesses.map(({ key }) => (row.harnesses[key] ? MARKS[row.harnesses[key].state] : dim("·"))),
  });
  const lines = (): string[] => {
    if (rows.length === 0)
      return paragraphs(["There are no items yet. Write AGENTS.md, or run `tackroom add`."], noticeLines(problems));
    const unmanaged = rows.filter((row) => !row.managed);
    const heading =
      unmanaged.length > 0
        ? ["", bold("Not managed (see `tackroom adopt`):")].map((label) => ({ label, cells: [] }))
        : [];
    const cells = rows.flatMap((row) =>
      Object.entries(row.harnesses).map(([key, cell]) => ({ item: idOf(row), key, ...cell })),
    );
    const legend = Object.entries(MARKS).flatMap(([state, mark]) =>
      cells.some((cell) => cell.state === state) ? [`${mark} ${state}`] : [],
    );
    const reasons = cells.flatMap(({ item, key, state, reason }) =>
      reason
        ? [{ level: "warning" as const, item, harnesses: [key], message: `${state}: ${reason.replace(/\.$/, "")}.` }]
        : [],
    );
    const unseen = harnesses.filter((harness) => !harness.evidence?.observed);
    return paragraphs(
      grid(
        harnesses.map(({ key }) => key),
        [...rows.filter((row) => row.managed).map(line), ...heading, ...unmanaged.map(line)],
      ),
      [
        ...wrap(legend.join("  ")),
        ...(unseen[0] ? [dim(`${unseen.map(({ key }) => key).join(", ")}: ${evidenceOf(unseen[0])}.`)] : []),
      ],
      noticeLines([...reasons, ...problems]),
    );
  };
  return {
    data: {
      harnesses: harnesses.map((harness) => ({ key: harness.key, evidence: evidenceOf(harness) })),
      items: rows,
      notices: problems,
    },
    lines,
  };
}
