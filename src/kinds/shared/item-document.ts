import { join } from "node:path";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { frontmatterLine, parseFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { suggestion } from "../../model/errors.ts";
import type { Agent, Command, Rule, Skill, TreeFile } from "../../model/item.ts";
import { EFFORTS } from "../../model/vocabulary.ts";
import { inFile, withLf } from "../../system/read.ts";
import { invalid, type Subject } from "../../system/validate.ts";
import { readTree, refuse, type Shelf } from "./item-root.ts";

export const SKILL_FILE = "SKILL.md";

interface Document extends Subject {
  readonly text: string;
  readonly fields: JsonObject;
  readonly body: string;
  readonly strict: boolean;
}

function parseDocument(bytes: Buffer, file: string): Document {
  const code = "invalid_item";
  const text = withLf(inFile(file, code, () => decode(bytes).text));
  const { fields, body, strict } = inFile(file, code, () => parseFrontmatter(text));
  const document: Document = { file, code, text, fields, body, strict, lineOf: (path) => frontmatterLine(text, path) };
  if (text.trim() === "")
    throw invalid({ ...document, lineOf: () => undefined }, [], "is empty. Write it, or delete it.");
  return document;
}

function textField(document: Document, key: string): string | undefined {
  const value = document.fields[key];
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "object") return String(value).trim() || undefined;
  throw invalid(document, [key], `"${key}" must be text. Put it in quotes.`);
}

/** A list, or one string of members; a comma inside `{}` or `()` belongs to its member. */
function listField(document: Document, key: string, separator = /,/): string[] | undefined {
  const value: Json | undefined = document.fields[key];
  if (value === undefined || value === null) return undefined;
  if (Array.isArray(value) && value.every((member) => typeof member === "string")) {
    return value.map((member) => member.trim()).filter(Boolean);
  }
  if (typeof value !== "string")
    throw invalid(document, [key], `"${key}" must be a list, or names with commas between.`);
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
function describe(document: Document, name: string, needed: boolean): { description: string; remarks: string[] } {
  const given = textField(document, "description");
  if (given !== undefined) return { description: given, remarks: [] };
  const first = /^[#>*\s-]*(\S.*)$/m.exec(document.body.slice(0, 4000))?.[1]?.trim() ?? name;
  const remarks = needed ? [`${document.file} has no "description", so its first line stands in.`] : [];
  return { description: [...first].slice(0, 200).join(""), remarks };
}

function requireBody(document: Document): string {
  if (document.body.trim() === "") throw invalid(document, [], "has frontmatter but no text below it.");
  return document.body;
}

export function ruleFrom(name: string, bytes: Buffer, origin: string): Rule {
  const document = parseDocument(bytes, origin);
  const { fields } = document;
  const always = fields.alwaysApply === true || fields.trigger === "always_on";
  const globs = listField(document, "paths") ?? listField(document, "globs") ?? listField(document, "applyTo") ?? [];
  const paths = always || globs.some((glob) => glob === "**" || glob === "**/*") ? [] : globs;
  if (paths.some((glob) => /\p{Cc}/u.test(glob))) throw invalid(document, ["paths"], "a path holds a line break.");
  const description = textField(document, "description") ?? "";
  const onRequest =
    globs.length === 0 && (fields.alwaysApply === false || /^(manual|model_decision)$/.test(`${fields.trigger}`));
  const remarks = onRequest ? [`${origin} is a rule to load on request, and is installed as always on.`] : [];
  const slip = Object.keys(fields).find(
    (key) => /^(paths?|globs?|apply[-_]?to|files?)$/i.test(key) && !/^(paths|globs|applyTo)$/.test(key),
  );
  if (slip && globs.length === 0) remarks.push(`${origin} has "${slip}" and no "paths", so it is always on.`);
  return { kind: "rule", name, origin, description, remarks, fields, body: requireBody(document), paths };
}

export function commandFrom(name: string, bytes: Buffer, origin: string): Command {
  const document = parseDocument(bytes, origin);
  const hint = document.fields["argument-hint"];
  // `argument-hint: [file]` is a list to YAML, but text to its author.
  const bracketed = Array.isArray(hint) && { "argument-hint": `[${hint.map(hintWord).join(", ")}]` };
  const fields = { ...document.fields, ...bracketed };
  return { kind: "command", name, origin, ...describe(document, name, false), fields, body: requireBody(document) };
}

function hintWord(word: Json): string {
  return isObject(word) ? Object.entries(word).flat().join(": ") : String(word);
}

export function agentFrom(name: string, bytes: Buffer, origin: string): Agent {
  const document = parseDocument(bytes, origin);
  const effort = textField(document, "effort")?.toLowerCase();
  if (effort !== undefined && !EFFORTS.includes(effort)) {
    throw invalid(document, ["effort"], `"effort" cannot be "${effort}". ${suggestion(effort, EFFORTS)}`);
  }
  const tools = listField(document, "tools", /[,\s]/);
  // Copilot's agents may list models in the order of preference.
  const models = Array.isArray(document.fields.model) ? listField(document, "model") : [textField(document, "model")];
  return {
    kind: "agent",
    name,
    origin,
    ...describe(document, name, true),
    fields: document.fields,
    body: requireBody(document),
    model: models?.[0],
    effort,
    tools: tools?.includes("*") ? undefined : tools,
    denied: [
      ...(listField(document, "disallowedTools", /[,\s]/) ?? []),
      // Cursor's way to say it.
      ...(document.fields.readonly === true ? ["Write", "Edit"] : []),
    ],
  };
}

export function skillFrom(name: string, tree: readonly TreeFile[], origin: string): Skill {
  const main = tree.find(({ path }) => path === SKILL_FILE) ?? tree.find(({ path }) => /^skill\.md$/i.test(path));
  const document = parseDocument(main?.bytes ?? Buffer.alloc(0), origin);
  const { fields, body, strict, text } = document;
  return {
    kind: "skill",
    name,
    origin,
    ...describe(document, name, true),
    fields,
    body,
    text: strict && text.startsWith("---\n") ? text : undefined,
    files: tree.filter((file) => file !== main),
  };
}

export function readSkill(shelf: Shelf, folder: string, name: string): Skill {
  const tree = readTree(shelf, folder);
  if (!tree.some(({ path }) => /^skill\.md$/i.test(path))) throw refuse(shelf, folder, `has no ${SKILL_FILE}.`);
  return skillFrom(name, tree, shelf.label(join(folder, SKILL_FILE)));
}
