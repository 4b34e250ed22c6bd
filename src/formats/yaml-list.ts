import type { Event, Schema } from "js-yaml";
import { addMember, type Brackets, type Layout, removeMember } from "./brackets.ts";
import { type Draft, type Editor, FormatError, type Json, type KeyPath, type MemberEdit } from "./editor.ts";
import {
  addLines,
  contentEnd,
  indentAt,
  isBlank,
  lineEnd,
  lineStart,
  removeLines,
  type Span,
  skipLineEndBack,
  splice,
  startsLine,
  withLineEndsOf,
} from "./lines.ts";
import { MarkedText } from "./marks.ts";
import { confirmEdit, sameValue, withinDepth } from "./values.ts";
import { readEvents, scriptSchema, valueOfEvents, yamlLibrary } from "./yaml.ts";
import { blockLines, flowText } from "./yaml-write.ts";

/** A value under an unknown tag reads as if it had none. */
function anyTagSchema(): Schema {
  const { defineScalarTag, mapTag, seqTag } = yamlLibrary();
  return scriptSchema().withTags(
    defineScalarTag("", { matchByTagPrefix: true, resolve: (source) => source, identify: () => false }),
    { ...seqTag, tagName: "", matchByTagPrefix: true },
    { ...mapTag, tagName: "", matchByTagPrefix: true },
  );
}
const FLOW: Layout = { expand: false, unit: "  ", trailingComma: false, gap: " ", padding: "" };

interface List extends Brackets {
  readonly style: "block" | "flow" | "absent";
  readonly values: Json[];
}

/** Edits a document that is one list. A list that loses its last member becomes `[]`, unless an edit had made it. */
export const yamlListEditor: Editor = {
  parse: (text) => readList(text).values,
  set: refuseKeys,
  unset: refuseKeys,

  append: (draft, path, value) =>
    edit(draft, path, (marked, list) => {
      const { text } = marked;
      const last = list.members.at(-1);
      if (!last) marked.forgetWithin([]);
      if (list.style === "absent") {
        marked.mark(isBlank(text) ? "blank" : "made", []);
        const lines = memberText(value, "");
        marked.text = list.end > 0 ? addLines(text, list.end, lines) : withLineEndsOf(text, `${lines}\n`) + text;
      } else if (list.style === "block" && last) {
        const indent = indentAt(text, last.start);
        marked.text = addLines(text, notesEnd(text, last), indent + memberText(value, indent));
      } else if (isLoneEmptyList(text, list)) marked.text = overwrite(text, list, value);
      else addMember(marked, [], list, FLOW, () => flowText(value));
      return [...list.values, value];
    }),

  replaceAt: (draft, path, index, value) =>
    edit(draft, path, (marked, list) => {
      const member = memberAt(list, index);
      if (sameValue(list.values[index], value)) return list.values;
      if (list.style === "block") marked.text = overwrite(marked.text, member, value);
      else marked.text = splice(marked.text, member.start, member.end, flowText(value));
      return list.values.with(index, value);
    }),

  removeAt: (draft, path, index) =>
    edit(draft, path, (marked, list) => {
      const member = memberAt(list, index);
      const rest = list.values.toSpliced(index, 1);
      if (list.style === "flow") removeMember(marked, [], list, index);
      else {
        const plain = withoutBlockMember(marked, list, member);
        marked.text = sameValue(readList(plain).values, rest) ? plain : withoutMemberAndGap(marked.text, member);
      }
      return rest;
    }),

  editMany,
};

/** Adds last members, then replaces or removes others, without parsing the text for each. */
function editMany(draft: Draft, _container: KeyPath, edits: readonly MemberEdit[]): Draft {
  const { append, replaceAt, removeAt } = yamlListEditor;
  // From the last to the first, so that positions and offsets hold.
  const changes = edits
    .flatMap(({ step, value }) => (typeof step === "number" ? [[step, value] as const] : []))
    .sort(([a], [b]) => b - a);
  const added = edits.flatMap(({ step, value }) => (step === undefined && value !== undefined ? [value] : []));
  // A list's first member and its last change its style, so those edits are made singly.
  const [first, ...later] = added;
  const started = first === undefined ? draft : append(draft, [], first);
  const singly = (start: Draft, list: typeof changes): Draft =>
    list.reduce(
      (each, [index, value]) => (value === undefined ? removeAt(each, [], index) : replaceAt(each, [], index, value)),
      start,
    );
  try {
    const revised = edit(started, [], (marked, list) => reviseBlock(marked, list, changes.slice(0, -1), later));
    return singly(revised, changes.slice(-1));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return singly(
      later.reduce((each: Draft, value) => append(each, [], value), started),
      changes,
    );
  }
}

function reviseBlock(
  marked: MarkedText,
  list: List,
  changes: readonly (readonly [number, Json | undefined])[],
  added: readonly Json[],
): Json[] {
  const last = list.members.at(-1);
  if (list.style !== "block" || !last) throw new FormatError("the list is not one of lines");
  const indent = indentAt(marked.text, last.start);
  const lines = added.map((value) => indent + memberText(value, indent)).join("\n");
  if (added.length > 0) marked.text = addLines(marked.text, notesEnd(marked.text, last), lines);
  const values = [...list.values, ...added];
  for (const [index, value] of changes) {
    const member = memberAt(list, index);
    if (value === undefined) marked.text = withoutBlockMember(marked, list, member);
    else if (!sameValue(values[index], value)) marked.text = overwrite(marked.text, member, value);
    values.splice(index, 1, ...(value === undefined ? [] : [value]));
  }
  return values;
}

function refuseKeys(): never {
  throw new FormatError("the document is a list, which has no keys");
}

function edit(draft: Draft, path: KeyPath, change: (marked: MarkedText, list: List) => Json[]): Draft {
  if (path.length > 0) refuseKeys();
  return withinDepth(() => {
    const marked = new MarkedText(draft);
    const intended = change(marked, readList(draft.text));
    confirmEdit(() => sameValue(readList(marked.text).values, intended));
    marked.keep((mark) => intended.length > 0 && mark.path.length === 0);
    return marked.toDraft();
  });
}

function memberAt(list: List, index: number): Span {
  const member = list.members[index];
  if (!member) throw new FormatError(`the list has no member at position ${index}`);
  return member;
}

function withoutBlockMember(marked: MarkedText, list: List, member: Span): string {
  const { text } = marked;
  // Comments indented below a member go with it: they could otherwise become text of the member above.
  const notes = notesEnd(text, member);
  const span = { start: member.start, end: notes > lineEnd(text, member.end) ? notes : member.end };
  const toNext = /^\r?\n *(?=-(?:\s|$))/.exec(text.slice(span.end))?.[0];
  if (toNext !== undefined) return splice(text, span.start, span.end + toNext.length);
  const rest = removeLines(text, span);
  const goes = list.members.length > 1 || marked.has("made", []) || (marked.has("blank", []) && isBlank(rest));
  return goes ? rest : splice(text, span.start, span.end, "[]");
}

/** A `|+` text above the member would take in the blank lines below it, so they go too. */
function withoutMemberAndGap(text: string, member: Span): string {
  const end = notesEnd(text, member);
  const next = text.slice(end).search(/\S/);
  return splice(text, lineStart(text, member.start), next < 0 ? text.length : lineStart(text, end + next));
}

function memberText(value: Json, indent: string): string {
  return blockLines([value], true).join(`\n${indent}`);
}

function overwrite(text: string, span: Span, value: Json): string {
  return splice(text, span.start, span.end, withLineEndsOf(text, memberText(value, indentAt(text, span.start))));
}

/** Only a `[]` with nothing around it can turn into a block list and be put back just as it was. */
function isLoneEmptyList(text: string, list: List): boolean {
  const alone = startsLine(text, list.start) && lineEnd(text, list.end) === list.end;
  return alone && list.end - list.start === 2 && notesEnd(text, list) === list.end;
}

/** The end of a member together with the comments that are indented below it. */
function notesEnd(text: string, member: Span): number {
  const depth = indentAt(text, member.start).length;
  let end = lineEnd(text, member.end);
  for (;;) {
    const below = text.indexOf("\n", end) + 1;
    const indent = indentAt(text, below).length;
    if (below === 0 || indent <= depth || text[below + indent] !== "#") return end;
    end = lineEnd(text, below);
  }
}

function readList(text: string): List {
  const events = readEvents(text);
  const values = valueOfEvents(text, events, anyTagSchema());
  const root = events[1];
  const shape = skeleton(text, events);
  const documentEnd = /^\.\.\.(?=\s|$)/m.exec(shape)?.index ?? text.length;
  const { EVENT_ID, COLLECTION_STYLE } = yamlLibrary();
  if (root?.type === EVENT_ID.SEQUENCE && Array.isArray(values)) {
    if (root.style === COLLECTION_STYLE.FLOW) return { style: "flow", values, ...flowBrackets(shape, root.start) };
    const members = blockMembers(shape, root.start, documentEnd);
    return { style: "block", values, members, start: root.start, end: documentEnd };
  }
  if (values !== null || shape.includes("x")) throw new FormatError("the document must be a list", 1);
  const end = contentEnd(text, documentEnd);
  return { style: "absent", values: [], members: [], start: end, end };
}

/** The text with scalars, tags and anchors turned into "x" and comments into spaces, so that only structure is left. */
function skeleton(text: string, events: readonly Event[]): string {
  const { EVENT_ID, SCALAR_STYLE } = yamlLibrary();
  const units = text.split("");
  for (const event of events) {
    if ("tagStart" in event && event.tagStart >= 0) units.fill("x", event.tagStart, event.tagEnd);
    if ("anchorStart" in event && event.anchorStart >= 0) units.fill("x", event.anchorStart, event.anchorEnd);
    if (event.type !== EVENT_ID.SCALAR || event.valueStart < 0) continue;
    const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
    units.fill("x", event.valueStart, isBlock ? skipLineEndBack(text, event.valueEnd) : event.valueEnd);
  }
  return units.join("").replace(/#[^\r\n]*/g, (comment) => " ".repeat(comment.length));
}

function blockMembers(shape: string, start: number, end: number): Span[] {
  const indent = indentAt(shape, start).length;
  const dashes = [...shape.slice(0, end).matchAll(new RegExp(`^ {${indent}}-(?=\\s|$)`, "gm"))];
  return dashes.map((dash, at) => ({
    start: dash.index + indent,
    end: contentEnd(shape, dashes[at + 1]?.index ?? end),
  }));
}

function flowBrackets(shape: string, start: number): Brackets {
  const members: Span[] = [];
  let memberStart: number | undefined;
  let depth = 0;
  let at = start + 1;
  for (; at < shape.length; at++) {
    const unit = shape.charAt(at);
    if (depth === 0 && (unit === "," || unit === "]")) {
      if (memberStart !== undefined) members.push({ start: memberStart, end: contentEnd(shape, at) });
      if (unit === "]") break;
      memberStart = undefined;
    } else if (!isBlank(unit)) {
      memberStart ??= at;
      depth += Number("[{".includes(unit)) - Number("]}".includes(unit));
    }
  }
  return { start, end: at + 1, members };
}
