import {
  contentEnd,
  indentAt,
  isBlank,
  lineEnd,
  type Span,
  skipLineEndBack,
  skipSpaces,
  skipSpacesBack,
  splice,
  startsLine,
  withLineEndsOf,
} from "./lines.ts";
import type { MarkedText } from "./marks.ts";
import type { ValuePath } from "./values.ts";

/** Members between brackets, set apart by commas: a container in JSON, or an inline one in TOML or YAML. */
export interface Brackets extends Span {
  readonly members: readonly Span[];
}

export interface Layout {
  /** Whether the first member of an empty container gets a line of its own. */
  readonly expand: boolean;
  /** One level of indentation. */
  readonly unit: string;
  /** Whether a first member on a line of its own is followed by a comma. */
  readonly trailingComma: boolean;
  /** What follows a comma within a line. */
  readonly gap: string;
  /** What stands between a first member and the brackets within a line. */
  readonly padding: string;
}

/** Writes a member, given the indentation of its own line, or undefined if it shares a line. */
export type MemberWriter = (indent: string | undefined) => string;

export function addMember(
  marked: MarkedText,
  path: ValuePath,
  box: Brackets,
  layout: Layout,
  write: MemberWriter,
): void {
  const last = box.members.at(-1);
  if (last) marked.text = addAfter(marked.text, box, last, layout, write);
  else addFirst(marked, path, box, layout, write);
}

export function removeMember(marked: MarkedText, path: ValuePath, box: Brackets, index: number): void {
  const before = marked.text;
  marked.text = without(before, box, index);
  if (box.members.length === 1) closeUp(marked, path, { ...box, end: box.end + marked.text.length - before.length });
}

/** Gives a container that has no members any more the whitespace that it had before its first one. */
export function closeUp(marked: MarkedText, path: ValuePath, box: Span): void {
  const padded = marked.take("padded", path);
  if (marked.take("open", path) || !isBare(marked.text, box)) return;
  marked.text = splice(marked.text, box.start + 1, box.end - 1, padded?.space);
}

/** Whether the brackets hold nothing, not even a comment. */
export function isBare(text: string, box: Span): boolean {
  return isBlank(text.slice(box.start + 1, box.end - 1));
}

/** The comma that follows a member. */
export function commaAfter(text: string, member: Span): number | undefined {
  const next = skipTrivia(text, member.end);
  return text[next] === "," ? next : undefined;
}

function addFirst(marked: MarkedText, path: ValuePath, box: Brackets, layout: Layout, write: MemberWriter): void {
  const { text } = marked;
  const inside = text.slice(box.start + 1, box.end - 1);
  const outer = indentAt(text, box.start);
  const ownLine = (): string =>
    `\n${outer}${layout.unit}${write(outer + layout.unit)}${layout.trailingComma ? "," : ""}`;
  const afterComments = contentEnd(text, box.end - 1);
  marked.take("padded", path);
  marked.take("open", path);
  if (/[\r\n]/.test(inside)) {
    if (isBlank(inside)) marked.mark("open", path);
    const spacesEnd = skipSpaces(text, afterComments);
    const at = spacesEnd === box.end - 1 ? afterComments : spacesEnd;
    marked.text = splice(text, at, at, withLineEndsOf(text, ownLine()));
  } else if (!isBlank(inside)) {
    marked.text = splice(text, afterComments, afterComments, ` ${write(undefined)}`);
  } else {
    if (inside !== "") marked.mark("padded", path, inside);
    const filled = layout.expand ? `${ownLine()}\n${outer}` : layout.padding + write(undefined) + layout.padding;
    marked.text = splice(text, box.start + 1, box.end - 1, withLineEndsOf(text, filled));
  }
}

function addAfter(text: string, box: Brackets, last: Span, layout: Layout, write: MemberWriter): string {
  const comma = commaAfter(text, last);
  const tail = restOfLine(text, comma === undefined ? last.end : comma + 1);
  if (!startsLine(text, last.start) && !tail.lineComment) {
    const at = comma ?? tail.commentsEnd;
    return splice(text, at, at, `,${layout.gap}${write(undefined)}`);
  }
  const leader = box.members.findLast((member) => startsLine(text, member.start));
  const indent = leader ? indentAt(text, leader.start) : indentAt(text, box.start) + layout.unit;
  const spacesEnd = skipSpaces(text, tail.commentsEnd);
  const at = spacesEnd === box.end - 1 ? tail.commentsEnd : spacesEnd;
  const line = withLineEndsOf(text, `\n${indent}${write(indent)}`);
  if (comma !== undefined) return splice(text, at, at, `${line},`);
  return splice(splice(text, at, at, line), last.end, last.end, ",");
}

function without(text: string, box: Brackets, index: number): string {
  const member = box.members[index];
  if (!member) return text;
  const previous = box.members[index - 1];
  const commaBefore = previous && commaAfter(text, previous);
  const comma = commaAfter(text, member);
  const left = skipSpacesBack(text, member.start);
  const isLast = index === box.members.length - 1;
  if (commaBefore === left - 1 && (isLast || !startsLine(text, commaBefore))) {
    return splice(text, commaBefore, member.end);
  }

  const commaAdjoins = comma === skipSpaces(text, member.end);
  const end = commaAdjoins ? comma + 1 : member.end;
  const rest = comma === undefined || commaAdjoins ? text : splice(text, comma, comma + 1);
  const next = skipSpaces(rest, end);
  const closes = next === box.end - 1 - (text.length - rest.length);
  const endsLine = rest[next] === "\r" || rest[next] === "\n";
  let cut: Span = { start: member.start, end: next };
  if (endsLine || closes) {
    // A bracket must not move up into a comment that runs to the end of its line.
    const gapStart = commaBefore ?? box.start;
    const joins = endsLine || !endsInLineComment(text, gapStart + 1, skipLineEndBack(text, left));
    if (joins) cut = { start: skipLineEndBack(text, left), end };
  }
  const removed = splice(rest, cut.start, cut.end);
  return comma === undefined && commaBefore !== undefined ? splice(removed, commaBefore, commaBefore + 1) : removed;
}

// The text has been parsed, so between members "#" and "/" can only begin comments.
function commentEnd(text: string, at: number): number | undefined {
  if (text.startsWith("/*", at)) return text.indexOf("*/", at + 2) + 2;
  if (!isLineComment(text, at)) return undefined;
  const line = text.slice(at, lineEnd(text, at));
  return at + (line.includes("\r") ? line.indexOf("\r") : line.length);
}

function isLineComment(text: string, at: number): boolean {
  return text[at] === "#" || text.startsWith("//", at);
}

function skipTrivia(text: string, offset: number): number {
  let at = offset;
  for (;;) {
    const next = at < text.length && isBlank(text.charAt(at)) ? at + 1 : commentEnd(text, at);
    if (next === undefined) return at;
    at = next;
  }
}

function restOfLine(text: string, offset: number): { commentsEnd: number; lineComment: boolean } {
  let commentsEnd = offset;
  for (;;) {
    const at = skipSpaces(text, commentsEnd);
    const end = commentEnd(text, at);
    if (end === undefined) return { commentsEnd, lineComment: false };
    if (isLineComment(text, at)) return { commentsEnd: end, lineComment: true };
    commentsEnd = end;
  }
}

function endsInLineComment(text: string, start: number, end: number): boolean {
  for (let at = start; at < end; at = commentEnd(text, at) ?? at + 1) {
    if (isLineComment(text, at) && commentEnd(text, at) === end) return true;
  }
  return false;
}
