import type { Json, JsonObject } from "../../formats/editor.ts";
import { frontmatterLine, parseFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { inFile, withLf } from "../../system/read.ts";
import { invalid, type SourceFile } from "../../system/validate.ts";

interface ItemDocument extends SourceFile {
  readonly text: string;
  readonly fields: JsonObject;
  readonly body: string;
  readonly strict: boolean;
}

export function parseDocument(bytes: Buffer, file: string): ItemDocument {
  const code = "invalid_item";
  const text = withLf(inFile(file, code, () => decode(bytes).text));
  const { fields, body, strict } = inFile(file, code, () => parseFrontmatter(text));
  const document: ItemDocument = {
    file,
    code,
    text,
    fields,
    body,
    strict,
    lineOf: (path) => frontmatterLine(text, path),
  };
  if (text.trim() === "")
    throw invalid({ ...document, lineOf: () => undefined }, [], "is empty. Write it, or delete it.");
  return document;
}

export function textField(document: ItemDocument, key: string): string | undefined {
  const value = document.fields[key];
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "object") return String(value).trim() || undefined;
  throw invalid(document, [key], `"${key}" must be text. Put it in quotes.`);
}

export function listField(document: ItemDocument, key: string, separator = /,/): string[] | undefined {
  const value: Json | undefined = document.fields[key];
  if (value === undefined || value === null) return undefined;
  const members = membersOf(value, separator);
  if (members) return members;
  throw invalid(document, [key], `"${key}" must be a list, or names with commas between.`);
}

/** A list, or one string of members; a comma inside `{}` or `()` belongs to its member. Undefined for anything else. */
export function membersOf(value: Json | undefined, separator = /,/): string[] | undefined {
  if (Array.isArray(value) && value.every((member) => typeof member === "string"))
    return value.map((member) => member.trim()).filter(Boolean);
  if (typeof value !== "string") return undefined;
  const members = [""];
  let depth = 0;
  for (const char of value) {
    depth += "{(".includes(char) ? 1 : "})".includes(char) ? -1 : 0;
    if (depth <= 0 && separator.test(char)) members.push("");
    else members[members.length - 1] += char;
  }
  return members.map((member) => member.trim()).filter(Boolean);
}

/** Most loaders drop an item that has no description, so its first line stands in. */
export function descriptionOf(
  document: ItemDocument,
  name: string,
  needed: boolean,
): { description: string; remarks: string[] } {
  const given = textField(document, "description");
  if (given !== undefined) return { description: given, remarks: [] };
  const first = /^[#>*\s-]*(\S.*)$/m.exec(document.body.slice(0, 4000))?.[1]?.trim() ?? name;
  const remarks = needed ? [`${document.file} has no "description", so its first line stands in.`] : [];
  return { description: [...first].slice(0, 200).join(""), remarks };
}

export function requireBody(document: ItemDocument): string {
  if (document.body.trim() === "") throw invalid(document, [], "has frontmatter but no text below it.");
  return document.body;
}
