import { machineOf } from "../system/machine.ts";
import { abbreviateHome } from "../system/paths.ts";
import { columns, printLines, red } from "./terminal.ts";
import { breakLine, widthOf } from "./text-width.ts";

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** With `~` for the user's home. */
export function shortPath(path: string): string {
  return abbreviateHome(path, machineOf().home);
}

export function table(rows: readonly (readonly string[])[], gap = 2): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, widthOf(cell));
  return rows.map((row) =>
    row
      .map((cell, index) => pad(cell, (widths[index] ?? 0) + gap))
      .join("")
      .trimEnd(),
  );
}

/** Breaks at spaces on a terminal. Piped text stays on one line, for grep. */
export function wrap(text: string, first = "", rest = " ".repeat(widthOf(first))): string[] {
  if (!process.stdout.isTTY) return [first + text];
  return text.split("\n").flatMap((line, index) => {
    const start = (index === 0 ? first : rest) + (/^ */.exec(line)?.[0] ?? "");
    const [head, ...tail] = breakLine(line, columns() - widthOf(start));
    // The further lines have another indent, and so another width.
    const further = tail.length > 0 ? breakLine(tail.join(" "), columns() - widthOf(rest)) : [];
    return [start + head, ...further.map((each) => rest + each)];
  });
}

/** An error of several lines keeps them, as they may be commands to consent to. */
export function printError(message: string): void {
  const label = red("error: ");
  printLines(
    process.stderr.isTTY && !message.includes("\n") ? wrap(message, label, "  ") : [label + message],
    process.stderr,
  );
}

/**
 * An item × harness grid of one-cell marks. Where the harnesses' names do not fit in one row they stand as a staircase,
 * so that ten columns fit in 80 cells.
 */
export function grid(heads: readonly string[], rows: readonly { label: string; cells: readonly string[] }[]): string[] {
  const labelWidth = rows.reduce(
    (most, { label, cells }) => (cells.length > 0 ? Math.max(most, widthOf(label)) : most),
    0,
  );
  const flat = heads.reduce((sum, head) => sum + head.length + 2, labelWidth) <= columns();
  if (flat) {
    const line = (label: string, cells: readonly string[]): string =>
      (
        pad(label, labelWidth + 2) + cells.map((cell, index) => pad(cell, (heads[index]?.length ?? 0) + 2)).join("")
      ).trimEnd();
    return [line("", heads), ...rows.map(({ label, cells }) => line(label, cells))];
  }
  const start = Math.max(10, Math.min(labelWidth + 2, columns() - heads.length * 3 - (heads.at(-1)?.length ?? 0)));
  const stairs = heads.map((head, index) => " ".repeat(start) + "│  ".repeat(index) + head);
  const line = ({ label, cells }: (typeof rows)[number]): string[] =>
    widthOf(label) >= start && cells.length > 0
      ? [label, " ".repeat(start) + cells.join("  ")]
      : [(pad(label, start) + cells.join("  ")).trimEnd()];
  return [...stairs, ...rows.flatMap(line)];
}
