import { FormatError, isObject, type Json, type JsonObject } from "./editor.ts";
import { type Field, isFiller, readLoosely, readStrictly, splitFields } from "./frontmatter-loose.ts";
import { contentEnd, isBlank, lineEnd, lineStart, splice, withLineEndsOf } from "./lines.ts";
import { lineAt } from "./text.ts";
import { confirmEdit, entriesOf, sameValue, withValue } from "./values.ts";
import { offsetInEvents, readEvents } from "./yaml.ts";
import { blockLines, isPlain } from "./yaml-write.ts";

export interface Frontmatter {
  fields: JsonObject;
  /** Exactly the text after the closing fence's line. */
  body: string;
  present: boolean;
  /** False if a strict loader would have failed: the YAML is not valid, or the fence is not on the first line. */
  strict: boolean;
}

/** The lines between the fences, and what they hold. */
interface Head {
  readonly lines: readonly string[];
  readonly firstLine: number;
  readonly start: number;
  readonly end: number;
  readonly bodyStart: number;
  readonly fields: JsonObject;
  readonly validYaml: boolean;
}

const FENCE = /^---[ \t]*\r?$/;
/** Keys are written in lower case, which tells them from prose such as "Note: …". */
const LOWER_CASE_KEY = /^[ \t]*["']?[a-z_$][\w$.-]*["']?[ \t]*:(?!\/\/)/;
const ANY_KEY = /^[\w$.-]+:(?:\s|$)/;

/** Reads frontmatter as people save it, which is often not valid YAML. */
export function parseFrontmatter(text: string): Frontmatter {
  const head = readHead(text);
  if (!head) return { fields: {}, body: text, present: false, strict: true };
  const strict = head.validYaml && head.firstLine === 2;
  return { fields: head.fields, body: text.slice(head.bodyStart), present: true, strict };
}

export function formatFrontmatter(fields: JsonObject, body: string): string {
  if (entriesOf(fields).length > 0) return `---\n${blockLines(fields, false).join("\n")}\n---\n${body}`;
  // Other readers take any leading "---" for a fence.
  return body.trimStart().startsWith("---") ? `---\n---\n${body}` : body;
}

/** A document's text with another body, and every byte of its frontmatter. */
export function withBody({ text, body }: { readonly text: string; readonly body: string }, other: string): string {
  return other === body ? text : text.slice(0, text.length - body.length) + other;
}

/** Changes or adds one top-level key, and leaves every other byte. */
export function setFrontmatterField(text: string, key: string, value: Json): string {
  const head = readHead(text);
  const fields = withValue(head?.fields, [key], value);
  if (head && sameValue(head.fields, fields)) return text;
  const lines = blockLines({ [key]: value }, false);
  // Among loose lines, words before a colon read as prose unless they are quoted.
  if (head?.validYaml === false && /[^\w.-]/.test(key) && isPlain(key)) {
    lines[0] = JSON.stringify(key) + lines[0]?.slice(key.length);
  }
  const bom = text.startsWith("\ufeff") ? 1 : 0;
  const result = head
    ? withField(text, head, key, lines)
    : splice(text, bom, bom, withLineEndsOf(text, `---\n${lines.join("\n")}\n---\n`));
  confirmEdit(() => sameValue(readHead(result)?.fields, fields));
  return result;
}

/** The line of the deepest part of `path` that exists. */
export function frontmatterLine(text: string, path: readonly (string | number)[]): number | undefined {
  const head = readHead(text);
  if (!head) return undefined;
  if (head.validYaml) return lineInYaml(head.lines, head.firstLine, path);
  const field = fieldsOf(head).find(({ key }) => key === path[0]);
  if (!field || readStrictly(field.lines.join("\n"), field.line) === undefined) return field?.line;
  return lineInYaml(field.lines, field.line, path) ?? field.line;
}

function lineInYaml(
  lines: readonly string[],
  firstLine: number,
  path: readonly (string | number)[],
): number | undefined {
  const yaml = lines.join("\n");
  const offset = offsetInEvents(yaml, readEvents(yaml), path);
  return offset === undefined ? undefined : firstLine + lineAt(yaml, offset) - 1;
}

function fieldsOf(head: Head): Field[] {
  return splitFields(head.lines, head.firstLine, head.validYaml);
}

function withField(text: string, head: Head, key: string, lines: readonly string[]): string {
  const fields = fieldsOf(head);
  const field = fields.find((candidate) => candidate.key === key);
  const [first, ...rest] = lines.map((line) => (fields[0]?.indent ?? "") + line);
  const written = withLineEndsOf(text, [`${first}${field ? trailingComment(field) : ""}`, ...rest].join("\n"));
  if (!field) return splice(text, head.end, head.end, written + withLineEndsOf(text, "\n"));
  const startOf = (line: number): number => {
    let offset = head.start;
    for (let at = head.firstLine; at < line; at++) offset = text.indexOf("\n", offset) + 1;
    return offset;
  };
  return splice(text, startOf(field.line), lineEnd(text, startOf(field.line + field.lines.length - 1)), written);
}

/** The comment on the key's line: it starts at the first "#" whose removal leaves the value as it is. */
function trailingComment({ lines, line }: Field): string {
  const [first = "", ...rest] = lines;
  const value = readStrictly(lines.join("\n"), line);
  if (value === undefined) return "";
  for (const hash of first.matchAll(/[ \t]#/g)) {
    const end = contentEnd(first, hash.index);
    if (sameValue(readStrictly([first.slice(0, end), ...rest].join("\n"), line), value)) return first.slice(end);
  }
  return "";
}

function readHead(text: string): Head | undefined {
  const fence = /^\ufeff?[ \t\r\n]*---[ \t]*\r?\n/.exec(text)?.[0];
  if (fence === undefined || /[ \t]---/.test(fence)) return undefined;
  const start = fence.length;
  const firstLine = lineAt(text, start);
  const lines: string[] = [];
  for (let at = start; at < text.length; ) {
    const newline = text.indexOf("\n", at);
    const line = text.slice(at, newline < 0 ? text.length : newline);
    const next = newline < 0 ? text.length : newline + 1;
    if (FENCE.test(line)) {
      const read = readLines(lines, firstLine);
      return read && { ...read, lines, firstLine, start, end: lineStart(text, at), bodyStart: next };
    }
    lines.push(line.endsWith("\r") ? line.slice(0, -1) : line);
    at = next;
  }
  if (!opensWithKey(lines)) return undefined;
  throw new FormatError('the frontmatter is never closed; end it with a line of "---"', firstLine - 1);
}

/** Whether the first paragraph holds a key. */
function opensWithKey(lines: readonly string[]): boolean {
  const first = lines.findIndex((line) => !isFiller(line));
  const end = lines.findIndex((line, at) => at > first && isBlank(line));
  return first >= 0 && lines.slice(first, end < 0 ? lines.length : end).some((line) => LOWER_CASE_KEY.test(line));
}

/** Undefined if the lines are prose between two horizontal rules. */
function readLines(lines: readonly string[], firstLine: number): Pick<Head, "fields" | "validYaml"> | undefined {
  const simple = readSimpleLines(lines);
  if (simple) return { fields: simple, validYaml: true };
  const startsAtOnce = !isBlank(lines[0] ?? "");
  if (lines.every(isFiller)) return startsAtOnce || lines.every(isBlank) ? { fields: {}, validYaml: true } : undefined;
  const onlyKeys = lines.every((line) => ANY_KEY.test(line) || isFiller(line) || /^\s/.test(line));
  const hasKeys = startsAtOnce
    ? (onlyKeys && ANY_KEY.test(lines[0] ?? "")) || lines.some((line) => LOWER_CASE_KEY.test(line))
    : opensWithKey(lines);
  if (!startsAtOnce && isBlank(lines.at(-1) ?? "") && !opensWithKey(lines)) return undefined;
  const value = readStrictly(`${lines.join("\n")}\n`, firstLine);
  if (isObject(value)) return { fields: value, validYaml: true };
  return hasKeys ? { fields: readLoosely(lines, firstLine), validYaml: false } : undefined;
}

/** The common case, `key: simple value` on every line, without a YAML parser. */
function readSimpleLines(lines: readonly string[]): JsonObject | undefined {
  const fields: JsonObject = {};
  for (const line of lines) {
    const [, key, source] = /^([A-Za-z][\w-]{0,99}): (.+)$/.exec(line) ?? [];
    if (key === undefined || source === undefined || !isPlain(key) || Object.hasOwn(fields, key)) return undefined;
    if (isPlain(source)) fields[key] = source;
    else if (/^(?:true|false|[1-9]\d{0,8}|"[ !#-[\]-~]*")$/.test(source)) fields[key] = JSON.parse(source);
    else return undefined;
  }
  return fields;
}
