import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type { Json } from "../../formats/editor.ts";
import type { AuditFinding } from "../../model/checks.ts";
import type { ItemBase, ProseItem } from "../../model/item.ts";
import type { TreeFile } from "../../model/tree-file.ts";

export interface Passage {
  readonly file: string;
  readonly text: string;
  /** False where the text is not the file as written, so that a line's number would mislead. */
  readonly numbered: boolean;
}

export function below(folder: string, path: string): string {
  return /(^|:)\.?$/.test(folder) ? folder.replace(/\.$/, "") + path : posix.join(folder, path);
}

export function stringsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.entries(value).flat().flatMap(stringsIn) : [];
}

export function filePassages(files: readonly TreeFile[], label: (path: string) => string): Passage[] {
  return files.flatMap(({ path, bytes }) => {
    const text = textOf(bytes);
    const name = { file: label(path), text: path, numbered: false };
    return text === undefined ? [name] : [name, { file: label(path), text, numbered: true }];
  });
}

/** A stray byte does not stop a shell from running a script, so it must not stop the audit either. */
function textOf(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString("utf16le");
  const script = bytes[0] === 0x23 && bytes[1] === 0x21;
  if (!script && bytes.subarray(0, 8000).includes(0)) return undefined;
  const text = bytes.toString("utf8");
  return script || isUtf8(bytes) || text.split("\ufffd").length < text.length / 10 ? text : undefined;
}

export type Setting = [where: string, key: string, value: string];

/** What an audit looks at in an item. */
export interface Auditable {
  readonly passages: readonly Passage[];
  /** Values whose key may show them to be secrets. */
  readonly settings: readonly Setting[];
  /** What only its kind can tell. */
  readonly findings?: readonly Pick<AuditFinding, "rule" | "message">[];
}

export function loosePassages({ origin }: ItemBase, ...texts: (string | undefined)[]): Passage[] {
  return texts.flatMap((text) => (text ? [{ file: origin, text, numbered: false }] : []));
}

export function auditProse(item: ProseItem): Auditable {
  return { passages: loosePassages(item, ...stringsIn(item.fields), item.body), settings: [] };
}

/** The settings in a program's variables and arguments. */
export function programSettings(env: Readonly<Record<string, string>>, words: readonly string[]): Setting[] {
  const settings = Object.entries(env).map(([key, value]): Setting => [`the variable ${key}`, key, value]);
  const unquoted = words.map((word) => word.replace(/^(["'])(.*)\1$/s, "$2"));
  for (const [index, word] of unquoted.entries()) {
    const [, key, value] = /^([\w-]{1,60})(?:=|: )(.+)$/s.exec(word) ?? [];
    const flag = /^--[\w-]{1,60}$/.exec(unquoted[index - 1] ?? "")?.[0];
    if (key !== undefined && value !== undefined) settings.push([`the argument ${key}`, key, value]);
    else if (!word.startsWith("-")) settings.push([flag ? `the argument ${flag}` : "an argument", flag ?? "", word]);
  }
  return settings;
}
