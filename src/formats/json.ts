import type { Node } from "jsonc-parser";
import { addMember, type Brackets, isBare, removeMember } from "./brackets.ts";
import {
  type Draft,
  type Editor,
  FormatError,
  isObject,
  type Json,
  type JsonObject,
  type KeyPath,
  type NewEntry,
} from "./editor.ts";
import { foldJson, isWorthFolding } from "./json-fold.ts";
import { type JsonSyntax, keyOf, nodeAt, readSyntaxTree, strictValue, valueOfNode } from "./json-read.ts";
import { spanOf, styleAt, writeProperty, writeValue } from "./json-style.ts";
import {
  addLines,
  contentEnd,
  indentAt,
  isBlank,
  removeLines,
  type Span,
  splice,
  startsLine,
  withLineEndsOf,
} from "./lines.ts";
import { MarkedText } from "./marks.ts";
import { lineAt } from "./text.ts";
import { type TreeSyntax, treeEditor } from "./tree-editor.ts";
import {
  childOf,
  describePath,
  documentOf,
  entriesOf,
  nest,
  rememberLast,
  sameValue,
  type ValuePath,
} from "./values.ts";

/** "json" refuses comments and trailing commas, "json-comments" only trailing commas, "jsonc" neither. */
export function jsonEditor(syntax: "json" | "json-comments" | "jsonc"): Editor {
  const editor = treeEditor(new JsonTree(syntax));
  const fold: Editor["fold"] = (text, keys) => (isWorthFolding(text) ? foldJson(text, keys) : undefined);
  return { ...editor, fold, repeatTest, writeAll };
}

class JsonTree implements TreeSyntax {
  private readonly read: (text: string) => Node | undefined;

  constructor(syntax: JsonSyntax) {
    this.read = rememberLast((text) => readSyntaxTree(text, syntax));
  }

  parse(text: string): Json {
    const value = strictValue(text);
    return value === undefined ? valueOfNode(this.read(text)) : value;
  }

  spanAt(text: string, path: ValuePath): Span | undefined {
    const node = nodeAt(this.read(text), path);
    return node && spanOf(node);
  }

  bracketsAt(text: string, path: ValuePath): Brackets | undefined {
    const node = nodeAt(this.read(text), path);
    return node?.children && bracketsOf(node);
  }

  membersAt(text: string, container: KeyPath): ReturnType<TreeSyntax["membersAt"]> {
    const { type, children = [] } = nodeAt(this.read(text), container) ?? {};
    return children.map((child, index) => ({ ...spanOf(child), step: type === "object" ? keyOf(child) : index }));
  }

  lineOf(text: string, path: ValuePath): number | undefined {
    const span = this.spanAt(text, path);
    return span && lineAt(text, span.start);
  }

  add(marked: MarkedText, parent: ValuePath, keys: KeyPath, value: Json): void {
    const [key = "", ...rest] = keys;
    const node = this.open(marked, parent);
    const style = styleAt(marked.text, node);
    addMember(marked, parent, bracketsOf(node), style, (indent) =>
      writeProperty(key, nest(rest, value), style, indent),
    );
    for (let depth = 1; depth < keys.length; depth++) marked.mark("made", [...parent, ...keys.slice(0, depth)]);
  }

  push(marked: MarkedText, list: ValuePath, value: Json): void {
    const node = this.open(marked, list);
    const style = styleAt(marked.text, node);
    addMember(marked, list, bracketsOf(node), style, (indent) => writeValue(value, style, indent));
  }

  replace(marked: MarkedText, path: ValuePath, value: Json): void {
    const node = this.open(marked, path);
    const { text } = marked;
    const { start, end } = spanOf(node);
    const found = valueOfNode(node);
    if (isObject(found) && isObject(value) && holdsComment(text.slice(start, end))) {
      this.replaceKeys(marked, path, found, value);
      return;
    }
    const member = node.parent?.type === "property" ? node.parent : node;
    const tall = node.children?.length ? text.slice(start, end).includes("\n") : startsLine(text, member.offset);
    const written = writeValue(value, styleAt(text, node), tall ? indentAt(text, start) : undefined);
    marked.text = splice(text, start, end, withLineEndsOf(text, written));
  }

  /** Every copy of a repeated key goes, or an earlier one would come into force. */
  remove(marked: MarkedText, path: ValuePath): void {
    const parent = path.slice(0, -1);
    const step = path.at(-1);
    do {
      const node = this.open(marked, parent);
      const index = typeof step === "number" ? step : (node.children ?? []).findLastIndex((at) => keyOf(at) === step);
      if (index < 0) return;
      removeMember(marked, parent, bracketsOf(node), index);
    } while (typeof step === "string");
  }

  unmake(marked: MarkedText, path: ValuePath): void {
    if (!marked.has("made", path) && !marked.has("blank", path)) return;
    const node = nodeAt(this.read(marked.text), path);
    if (!node?.children || !isBare(marked.text, spanOf(node))) return;
    if (path.length === 0) unmakeRoot(marked, node);
    else if (marked.take("made", path) && !isRepeated(node)) this.remove(marked, path);
  }

  /** Changes only the keys that differ, which keeps the comments between them. */
  private replaceKeys(marked: MarkedText, path: ValuePath, found: JsonObject, value: JsonObject): void {
    for (const [key, member] of entriesOf(value)) {
      const old = childOf(found, key);
      if (old === undefined) this.add(marked, path, [key], member);
      else if (!sameValue(old, member)) this.replace(marked, [...path, key], member);
    }
    for (const key of Object.keys(found)) if (childOf(value, key) === undefined) this.remove(marked, [...path, key]);
  }

  /** The node to edit. Text without a value first gets an empty object. */
  private open(marked: MarkedText, path: ValuePath): Node {
    if (!this.read(marked.text)) makeRoot(marked);
    const node = nodeAt(this.read(marked.text), path);
    if (!node) throw new FormatError(`${describePath(path)} does not exist`);
    return node;
  }
}

function bracketsOf(node: Node): Brackets {
  return { ...spanOf(node), members: (node.children ?? []).map(spanOf) };
}

function holdsComment(source: string): boolean {
  for (const [token] of source.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\//g)) if (token === "/") return true;
  return false;
}

function isRepeated({ parent: property }: Node): boolean {
  return property?.parent?.children?.some((other) => other !== property && keyOf(other) === keyOf(property)) ?? false;
}

function makeRoot(marked: MarkedText): void {
  const { text } = marked;
  marked.forgetWithin([]);
  if (isBlank(text)) {
    // Stored with LF where that loses nothing, so that the mark is the same in every checkout.
    const plain = text.replaceAll("\r\n", "\n");
    marked.mark("blank", [], !plain.includes("\r") && withLineEndsOf(text, plain) === text ? plain : text);
    marked.text = withLineEndsOf(text, "{}\n");
  } else {
    marked.mark("made", []);
    marked.text = addLines(text, contentEnd(text), "{}");
  }
}

function unmakeRoot(marked: MarkedText, root: Node): void {
  const { text } = marked;
  const span = spanOf(root);
  const blank = marked.take("blank", []);
  if (blank && isBlank(splice(text, span.start, span.end))) {
    marked.text = blank.space.includes("\r") ? blank.space : withLineEndsOf(text, blank.space);
  } else if (marked.take("made", []) && startsLine(text, span.start)) {
    marked.text = removeLines(text, span);
  }
}

/** Gives a test of whether an object holds the last key of a path more than once. */
function repeatTest(text: string): (path: KeyPath) => boolean {
  const root = readSyntaxTree(text, "jsonc");
  const valuesAt = (node: Node | undefined, key: string | undefined): Node[] =>
    (node?.type === "object" ? (node.children ?? []) : []).flatMap((at) =>
      keyOf(at) === key ? (at.children?.[1] ?? []) : [],
    );
  return (path) =>
    valuesAt(
      path.slice(0, -1).reduce((node, key) => valuesAt(node, key).at(-1), root),
      path.at(-1),
    ).length > 1;
}

/** What setting and appending these in turn gives, without reading the text anew for each. */
function writeAll(entries: readonly NewEntry[]): Draft {
  const marked = new MarkedText({ text: "", marks: [] });
  if (entries.length === 0) return marked.toDraft();
  makeRoot(marked);
  marked.text = `${JSON.stringify(documentOf(entries), null, 2)}\n`;
  for (const { at, isMember } of entries)
    for (let depth = 1; depth < at.length + Number(isMember); depth++) marked.mark("made", at.slice(0, depth));
  return marked.toDraft();
}
