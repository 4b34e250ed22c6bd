import { addLines, addParagraph, indentAt, isBlank, lineEnd, lineStart, skipLineEndBack } from "./lines.ts";
import { type Pair, readToml, type Table } from "./toml-read.ts";
import { startsWith, type ValuePath } from "./values.ts";

// Where new lines go, so that a file keeps the order that a person would give it.

export function addBelow(text: string, above: Pair | Table, pair: string): string {
  return addLines(text, above.end, indentAt(text, above.start) + pair);
}

/** A key of the top level must come before the first table, and before the comment that introduces that table. */
export function addRootPair(text: string, pair: string): string {
  const { rootPairs, tables } = readToml(text);
  const last = rootPairs.at(-1);
  if (last) return addBelow(text, last, pair);
  return addParagraph(text, tables[0] ? introductionStart(text, tables[0]) : text.length, pair);
}

/** New tables follow the last of their closest relatives, or else the end of the text. */
export function addTables(text: string, path: ValuePath, written: string): string {
  const { tables } = readToml(text);
  for (let depth = path.length; depth > 0; depth--) {
    const index = tables.findLastIndex((table) => startsWith(table.path, path.slice(0, depth)));
    const [relative, next] = [tables[index], tables[index + 1]];
    if (relative && next) return addParagraph(text, notesEnd(text, relative, introductionStart(text, next)), written);
    if (relative) break;
  }
  return addParagraph(text, text.length, written);
}

/** The start of the comment lines directly above a table. `#:schema` belongs to the file instead. */
function introductionStart(text: string, table: Table): number {
  const { tables, pairs } = readToml(text);
  const floor = Math.max(...[tables, pairs].map((parts) => parts.findLast((at) => at.end <= table.start)?.end ?? 0));
  let start = lineStart(text, table.start);
  while (start > 0) {
    const above = lineStart(text, skipLineEndBack(text, start));
    if (above < floor || !/^[ \t]*#(?!:schema)/.test(text.slice(above, start))) break;
    start = above;
  }
  return start;
}

/** The end of a table together with the comment lines directly below it. */
function notesEnd(text: string, table: Table, limit: number): number {
  let end = lineEnd(text, table.end);
  for (;;) {
    const below = text.indexOf("\n", end) + 1;
    if (below === 0 || below >= limit || isBlank(text.slice(below, lineEnd(text, below)))) return end;
    end = lineEnd(text, below);
  }
}
