import type { AST } from "toml-eslint-parser";
import { addMember, type Brackets, isBare, type Layout, removeMember } from "./brackets.ts";
import { type Draft, type Editor, FormatError, isObject, type Json, type KeyPath, type NewEntry } from "./editor.ts";
import { lineEnd, lineStart, removeLines, removeParagraph, type Span, splice, withLineEndsOf } from "./lines.ts";
import type { MarkedText } from "./marks.ts";
import { lineAt, lineEnding } from "./text.ts";
import { addBelow, addRootPair, addTables } from "./toml-place.ts";
import { type Inline, inlineAt, keysOf, offsetOf, readToml, spanOf, type Table, valueOfDocument } from "./toml-read.ts";
import { fitsTables, writeInline, writeKey, writePair, writeTables, writeValue } from "./toml-write.ts";
import { type TreeSyntax, treeEditor } from "./tree-editor.ts";
import {
  childOf,
  confirmEdit,
  descend,
  describePath,
  documentOf,
  entriesOf,
  nest,
  samePath,
  sameValue,
  startsWith,
  type ValuePath,
  withinDepth,
} from "./values.ts";

/** People write `[servers.name]` as a table, and what lies deeper as inline tables. */
const HEADER_DEPTH = 2;
const LIST: Layout = { expand: false, unit: "  ", trailingComma: true, gap: " ", padding: "" };
const INLINE_TABLE: Layout = { ...LIST, trailingComma: false, padding: " " };

const editor = treeEditor({
  parse,
  spanAt,
  bracketsAt,
  membersAt,
  linesOf,
  lineOf: tomlLine,
  add,
  push,
  replace,
  remove,
  unmake,
});
export const tomlEditor: Editor = { ...editor, writeAll };

/** Tables that share a parent are written in one piece, and read back once. */
function writeAll(entries: readonly NewEntry[]): Draft {
  const parentOf = ({ at }: NewEntry): string => JSON.stringify(at.slice(0, -1));
  const [first] = entries;
  const tables = entries.flatMap((each) =>
    !each.isMember && isObject(each.value) && first && parentOf(each) === parentOf(first)
      ? [writeTables(each.at, each.value)]
      : [],
  );
  if (tables.length < entries.length) {
    const empty: Draft = { text: "", marks: [] };
    return entries.reduce(
      (draft, { at, isMember, value }) => editor[isMember ? "append" : "set"](draft, at, value),
      empty,
    );
  }
  const text = `${tables.join("\n\n")}\n`;
  confirmEdit(() => sameValue(editor.parse(text), documentOf(entries)));
  return { text, marks: [] };
}

/** The line of the deepest part of `path` that exists. */
export function tomlLine(text: string, path: readonly (string | number)[]): number | undefined {
  const offset = withinDepth(() => offsetOf(readToml(text), path));
  return offset === undefined ? undefined : lineAt(text, offset);
}

function parse(text: string): Json {
  return valueOfDocument(readToml(text));
}

function nodeAt(text: string, path: ValuePath): AST.TOMLContentNode | undefined {
  const inline = inlineAt(readToml(text), path);
  return inline?.rest.length === 0 ? inline.node : undefined;
}

function spanAt(text: string, path: ValuePath): Span | undefined {
  const node = nodeAt(text, path);
  return node && spanOf(node);
}

function bracketsAt(text: string, path: ValuePath): Brackets | undefined {
  const node = nodeAt(text, path);
  return node && node.type !== "TOMLValue" ? bracketsOf(node) : undefined;
}

function bracketsOf(node: AST.TOMLContentNode): Brackets {
  const members = node.type === "TOMLArray" ? node.elements : node.type === "TOMLInlineTable" ? node.body : [];
  return { ...spanOf(node), members: members.map(spanOf) };
}

function membersAt(text: string, container: KeyPath): ReturnType<TreeSyntax["membersAt"]> {
  const node = nodeAt(text, container);
  if (node?.type === "TOMLArray") return node.elements.map((element, step) => ({ ...spanOf(element), step }));
  return readToml(text)
    .tables.filter(({ path }) => path.length === container.length + 1 && startsWith(path, container))
    .map(({ start, end, path }) => ({ start, end, step: path.at(-1) ?? "" }));
}

/** A table and its sub-tables, where they stand together and a blank line follows. */
function linesOf(text: string, path: ValuePath): Span | undefined {
  const { tables } = readToml(text);
  const first = tables.findIndex((table) => startsWith(table.path, path));
  const run = tables.slice(first, tables.findLastIndex((table) => startsWith(table.path, path)) + 1);
  const [head, last] = [run[0], run.at(-1)];
  if (!head || !last || !samePath(head.path, keysIn(path)) || !run.every((table) => startsWith(table.path, path)))
    return undefined;
  const span = { start: lineStart(text, head.start), end: lineEnd(text, last.end) };
  const isApart = /^(\r?\n){0,2}$|^(\r?\n){2}/.test(text.slice(span.end, span.end + 4));
  return isApart && lineEnding(text.slice(span.start, span.end)) === lineEnding(text) ? span : undefined;
}

function tableAt(text: string, path: ValuePath): Table | undefined {
  return readToml(text).tables.find((table) => samePath(table.path, path));
}

function keysIn(path: ValuePath): string[] {
  return path.filter((step) => typeof step === "string");
}

function allowsProse(text: string): boolean {
  return lineEnding(text) === "\n";
}

function add(marked: MarkedText, parent: ValuePath, keys: KeyPath, value: Json): void {
  const { text } = marked;
  const document = readToml(text);
  const path = [...parent, ...keys];
  const [key = "", ...rest] = keys;
  const inline = inlineAt(document, parent);
  const dotted = document.pairs.findLast((pair) => pair.depth < parent.length && startsWith(pair.path, parent));
  const table = tableAt(text, parent);
  const markNested = (): void => {
    for (let depth = parent.length + 1; depth < path.length; depth++) marked.mark("made", path.slice(0, depth));
  };

  if (inline) {
    const member = `${writeKey([...keysIn(inline.rest), key])} = ${writeInline(nest(rest, value))}`;
    addMember(marked, inline.path, bracketsOf(inline.node), INLINE_TABLE, () => member);
    markNested();
  } else if (dotted) {
    marked.text = addBelow(text, dotted, writePair(keysIn(path.slice(dotted.depth)), value, allowsProse(text)));
  } else if (table && (prefersInline(text, table) || (rest.length === 0 && !fitsTables(value)))) {
    const last = table.pairs.at(-1) ?? { ...table, end: lineEnd(text, table.start) };
    marked.text = addBelow(text, last, writePair([key], nest(rest, value), allowsProse(text)));
    markNested();
  } else if (fitsTables(value)) {
    marked.text = addTables(text, path, writeTables(keysIn(path), value, allowsProse(text)));
  } else if (path.length === 1) {
    marked.text = addRootPair(text, writePair(keys, value, allowsProse(text)));
  } else {
    const header = path.slice(0, -1);
    const pair = writePair(keys.slice(-1), value, allowsProse(text));
    marked.text = addTables(text, header, `[${writeKey(keysIn(header))}]\n${pair}`);
    marked.mark("made", header);
  }
}

function prefersInline(text: string, table: Table): boolean {
  if (table.path.length >= HEADER_DEPTH) return true;
  const hasSubTables = readToml(text).tables.some((other) => other !== table && startsWith(other.path, table.path));
  return !hasSubTables && table.pairs.some((pair) => pair.value.type === "TOMLInlineTable");
}

function push(marked: MarkedText, list: ValuePath, value: Json): void {
  const { text } = marked;
  const box = bracketsAt(text, list);
  if (box) addMember(marked, list, box, LIST, () => writeInline(value));
  else if (isObject(value)) marked.text = addTables(text, list, writeTables(keysIn(list), [value], allowsProse(text)));
  else throw onlyTables(text, list);
}

function onlyTables(text: string, list: ValuePath): FormatError {
  return new FormatError(`${describePath(list)} is a list that can hold only tables`, tomlLine(text, list));
}

function replace(marked: MarkedText, path: ValuePath, value: Json): void {
  const { text } = marked;
  const node = nodeAt(text, path);
  if (node) {
    const ownsLine = readToml(text).pairs.some((pair) => pair.value === node);
    const written = ownsLine ? writeValue(value, allowsProse(text)) : writeInline(value);
    marked.text = splice(text, node.range[0], node.range[1], withLineEndsOf(text, written));
    return;
  }
  // The value is spread over lines or tables. Changing only what differs keeps its place and its comments.
  const found = descend(parse(text), path);
  if (isObject(found) && isObject(value)) {
    for (const [key, member] of entriesOf(value)) {
      const old = childOf(found, key);
      if (old === undefined) add(marked, path, [key], member);
      else if (!sameValue(old, member)) replace(marked, [...path, key], member);
    }
    for (const key of Object.keys(found)) if (childOf(value, key) === undefined) remove(marked, [...path, key]);
  } else if (Array.isArray(found) && Array.isArray(value) && fitsTables(value)) {
    for (const [at, member] of value.entries()) {
      if (at >= found.length) push(marked, path, member);
      else if (!sameValue(found[at], member)) replace(marked, [...path, at], member);
    }
    for (let at = found.length - 1; at >= value.length; at--) remove(marked, [...path, at]);
  } else if (typeof path.at(-1) === "number") throw onlyTables(text, path.slice(0, -1));
  else if (path.length === 0) throw new FormatError("the top level must be a table");
  else remove(marked, path);

  // Tables that only their keys implied have gone with those keys.
  const root = parse(marked.text);
  let depth = path.length;
  while (descend(root, path.slice(0, depth)) === undefined) depth--;
  if (depth < path.length) add(marked, path.slice(0, depth), keysIn(path.slice(depth)), value);
}

function remove(marked: MarkedText, path: ValuePath): void {
  const document = readToml(marked.text);
  const inline = inlineAt(document, path.slice(0, -1));
  if (inline) {
    removeInline(marked, inline, path);
    return;
  }
  const tables = document.tables.filter((table) => startsWith(table.path, path));
  const pairs = document.pairs.filter((pair) => pair.depth < path.length && startsWith(pair.path, path));
  let rootPairs = document.rootPairs.length;
  for (const part of [...tables, ...pairs].sort((a, b) => b.start - a.start)) {
    const { text } = marked;
    if ("pairs" in part) marked.text = removeParagraph(text, { start: part.start, end: lineEnd(text, part.end) });
    else marked.text = part.depth === 0 && --rootPairs === 0 ? removeParagraph(text, part) : removeLines(text, part);
  }
}

function removeInline(marked: MarkedText, parent: Inline, path: ValuePath): void {
  const steps = path.slice(parent.path.length);
  const [position] = steps;
  if (typeof position === "number") {
    removeMember(marked, parent.path, bracketsOf(parent.node), position);
    return;
  }
  for (let node = nodeAt(marked.text, parent.path); node?.type === "TOMLInlineTable"; ) {
    const index = node.body.findLastIndex((pair) => startsWith(keysOf(pair), steps));
    if (index < 0) return;
    removeMember(marked, parent.path, bracketsOf(node), index);
    node = nodeAt(marked.text, parent.path);
  }
}

function unmake(marked: MarkedText, path: ValuePath): void {
  if (!marked.has("made", path)) return;
  const box = bracketsAt(marked.text, path);
  const table = tableAt(marked.text, path);
  if (box && isBare(marked.text, box)) remove(marked, path);
  else if (table?.pairs.length === 0) marked.text = removeParagraph(marked.text, table);
  else return;
  marked.take("made", path);
}
