import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { FormatError, isObject, type Json, type JsonObject } from "./editor.ts";
import type { Span } from "./lines.ts";
import { childOf, put, rememberLast, startsWith, type ValuePath } from "./values.ts";

/** A `key = value` on a line of its own. */
export interface Pair extends Span {
  readonly path: ValuePath;
  /** How much of the path its table's header gives. */
  readonly depth: number;
  readonly value: AST.TOMLContentNode;
}

/** A header and the pairs below it. */
export interface Table extends Span {
  readonly path: ValuePath;
  readonly pairs: readonly Pair[];
}

export interface TomlDocument {
  readonly rootPairs: readonly Pair[];
  readonly tables: readonly Table[];
  readonly pairs: readonly Pair[];
}

export const readToml: (text: string) => TomlDocument = rememberLast((text) => {
  const rootPairs: Pair[] = [];
  const tables: Table[] = [];
  for (const node of statementsOf(text)) {
    if (node.type === "TOMLKeyValue") rootPairs.push(pairOf(node, []));
    else {
      const path = node.resolvedKey;
      tables.push({ ...spanOf(node), path, pairs: node.body.map((pair) => pairOf(pair, path)) });
    }
  }
  return { rootPairs, tables, pairs: [...rootPairs, ...tables.flatMap((table) => table.pairs)] };
});

function statementsOf(text: string): (AST.TOMLKeyValue | AST.TOMLTable)[] {
  try {
    return parseTOML(text).body[0].body;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const cause = error.message.charAt(0).toLowerCase() + error.message.slice(1);
    throw new FormatError(
      cause + oddCharacter(text.slice(Math.max(0, error.index - 1), error.index + 2)),
      error.lineNumber,
    );
  }
}

/** Names what a word processor or a web page leaves behind, as it looks right on the screen. */
function oddCharacter(near: string): string {
  if (/[“”‘’]/.test(near)) return "; use straight quotes";
  if (/\r[^\n]/.test(near)) return "; its lines end in CR alone, so save it with LF or CRLF";
  const code = /(?![ \t\r\n])[\p{Z}\p{C}]/u.exec(near)?.[0].codePointAt(0);
  return code === undefined ? "" : `; there is an invisible U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

function pairOf(node: AST.TOMLKeyValue, table: ValuePath): Pair {
  return { ...spanOf(node), path: [...table, ...keysOf(node)], depth: table.length, value: node.value };
}

export function spanOf({ range }: AST.TOMLNode): Span {
  return { start: range[0], end: range[1] };
}

export function keysOf(node: AST.TOMLKeyValue): string[] {
  return node.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
}

/** Dates read as the text that they are written in. */
export function valueOfDocument(document: TomlDocument): JsonObject {
  const root: JsonObject = {};
  for (const pair of document.rootPairs) place(root, pair.path, valueOfNode(pair.value));
  for (const table of document.tables) {
    place(root, table.path, {});
    for (const pair of table.pairs) place(root, pair.path, valueOfNode(pair.value));
  }
  return root;
}

function valueOfNode(node: AST.TOMLContentNode): Json {
  if (node.type === "TOMLArray") return node.elements.map(valueOfNode);
  if (node.type === "TOMLValue") return "datetime" in node ? node.datetime : node.value;
  const object: JsonObject = {};
  for (const pair of node.body) place(object, keysOf(pair), valueOfNode(pair.value));
  return object;
}

function place(root: JsonObject, path: ValuePath, value: Json): void {
  let container: Json = root;
  for (const [at, step] of path.entries()) {
    const fresh: Json = at === path.length - 1 ? value : typeof path[at + 1] === "number" ? [] : {};
    const child: Json = childOf(container, step) ?? fresh;
    if (Array.isArray(container) && typeof step === "number") container[step] = child;
    else if (isObject(container) && typeof step === "string") put(container, step, child);
    else throw new FormatError(`"${path.join(".")}" is defined twice`);
    container = child;
  }
}

/** The deepest value on the way to a path that is written in one piece, and the steps that remain from there. */
export interface Inline {
  readonly node: AST.TOMLContentNode;
  readonly path: ValuePath;
  readonly rest: ValuePath;
}

export function inlineAt(document: TomlDocument, path: ValuePath): Inline | undefined {
  const pair = document.pairs.find((candidate) => startsWith(path, candidate.path));
  if (!pair) return undefined;
  let node = pair.value;
  let depth = pair.path.length;
  for (;;) {
    const rest = path.slice(depth);
    const element = node.type === "TOMLArray" && typeof rest[0] === "number" ? node.elements[rest[0]] : undefined;
    const member = node.type === "TOMLInlineTable" ? node.body.find((at) => startsWith(rest, keysOf(at))) : undefined;
    const child = element ?? member?.value;
    if (!child) return { node, path: path.slice(0, depth), rest };
    node = child;
    depth += member ? member.key.keys.length : 1;
  }
}

/** The offset of the deepest part of `path` that exists. */
export function offsetOf(document: TomlDocument, path: ValuePath): number | undefined {
  const inline = inlineAt(document, path);
  if (inline) return inline.node.range[0];
  for (let depth = path.length; depth > 0; depth--) {
    const prefix = path.slice(0, depth);
    const within = [...document.tables, ...document.pairs].filter((part) => startsWith(part.path, prefix));
    const part = within.find((at) => at.path.length === depth) ?? within.sort((a, b) => a.start - b.start)[0];
    if (part) return part.start;
  }
  return undefined;
}
