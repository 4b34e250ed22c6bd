import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import type { Annotation, CiReport, CiTable } from "./report.ts";

type Node = Parameters<typeof toMarkdown>[0];
type Block = Extract<Node, { type: "root" }>["children"][number];
type Inline = Extract<Node, { type: "paragraph" }>["children"][number];

/** A comment on GitHub holds 65,536 characters. */
const MOST_ROWS = 60;
const LONGEST_TEXT = 500;
const MARKS = { error: "✗", warning: "!", notice: "•" };

/** tackroom's own commands, and the words that GitHub would make a link, mention, emoji or formula of, however escaped. */
const AS_CODE = /`(tackroom [^`]+)`|(\S*(?:[@$]|#\d|:\/\/|www\.|:[\w+-]+:|GH-\d)\S*)/gi;

function inline(given: string): Inline[] {
  const text = given.replace(/\s+/g, " ").trim();
  const short = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return short
    .split(AS_CODE)
    .flatMap((value, index) => (value ? { type: index % 3 === 0 ? "text" : "inlineCode", value } : []));
}

const paragraph = (...children: Inline[]): Extract<Block, { type: "paragraph" }> => ({ type: "paragraph", children });
const rest = (all: readonly unknown[]): Block[] =>
  all.length > MOST_ROWS ? [paragraph(...inline(`And ${all.length - MOST_ROWS} more.`))] : [];

function finding({ level, title, message, fix, file, line }: Annotation): Inline[] {
  const place =
    file === undefined
      ? []
      : [{ type: "inlineCode" as const, value: `${file.replace(/\s+/g, " ")}${line ? `:${line}` : ""}` }];
  return [
    { type: "text", value: `${MARKS[level]} ` },
    { type: "strong", children: inline(title) },
    ...place.flatMap((code): Inline[] => [{ type: "text", value: " in " }, code]),
    ...[message, ...(fix ? [`Fix: ${fix}`] : [])].flatMap((text): Inline[] => [{ type: "break" }, ...inline(text)]),
  ];
}

function tableOf({ heads, rows }: CiTable): Block[] {
  const children = [heads, ...rows.slice(0, MOST_ROWS)].map((row) => ({
    type: "tableRow" as const,
    children: row.map((cell) => ({ type: "tableCell" as const, children: inline(cell) })),
  }));
  return rows.length > 0 ? [{ type: "table", children }, ...rest(rows)] : [];
}

export function markdownOf({ command, ok, verdict, annotations, tables = [] }: CiReport): string {
  const items = annotations
    .slice(0, MOST_ROWS)
    .map((each) => ({ type: "listItem" as const, children: [paragraph(...finding(each))] }));
  const children: Block[] = [
    { type: "heading", depth: 2, children: inline(`${ok ? "✓" : "✗"} tackroom ${command}`) },
    paragraph(...inline(verdict)),
    ...(items.length > 0 ? [{ type: "list" as const, spread: false, children: items }, ...rest(annotations)] : []),
    ...tables.flatMap(tableOf),
  ];
  return toMarkdown(
    { type: "root", children },
    { bullet: "-", extensions: [gfmToMarkdown({ tablePipeAlign: false })] },
  );
}
