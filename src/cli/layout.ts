import { abbreviateHome, machineOf } from "../system/machine.ts";
import { columns, printLines, red, widthOf } from "./terminal.ts";

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Plain text on one line of at most `width` cells. */
export function shorten(text: string, width: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (widthOf(line) <= width) return line;
  let kept = "";
  for (const char of line) {
    if (widthOf(kept + char) >= width) break;
    kept += char;
  }
  return `${kept}…`;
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
  const lines: string[] = [];
  let line = first;
  let empty = true;
  for (const word of text.split(" ")) {
    if (!empty && widthOf(`${line} ${word}`) > columns()) {
      lines.push(line);
      [line, empty] = [rest, true];
    }
    line += empty ? word : ` ${word}`;
    empty = false;
  }
  return [...lines, line];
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
