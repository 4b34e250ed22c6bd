// The keys of a frontmatter that name other items.

import { isObject, type Json, type JsonObject } from "./editor.ts";
import { type NameReference, nameReferencesIn } from "./text-references.ts";

export type Rename = (reference: Pick<NameReference, "kind" | "written">) => string | undefined;

const LISTS = new Map<string, NameReference["kind"]>([
  ["skills", "skill"],
  ["agent", "agent"],
  ["agents", "agent"],
  ["mcpServers", "mcp"],
]);
/** As a tool list or a permission rule names one: `Skill(review)`, `Agent(planner, tester)`. */
const AS_ARGUMENT = /\b(Skill|Agent|Task)\(([^()]+)\)/g;

function inList(list: string, kind: NameReference["kind"], rename: Rename): string {
  return list.replace(/[\w-]+(?::[\w-]+)*/g, (written) => rename({ kind, written }) ?? written);
}

/** A line that is no Markdown, such as a description or a tool's name, with the names in it replaced. */
export function withNames(line: string, rename: Rename): string {
  const rest = nameReferencesIn(line).reduceRight(
    (text, each) =>
      text.slice(0, each.start) + (rename(each) ?? each.written) + text.slice(each.start + each.written.length),
    line,
  );
  return rest.replace(
    AS_ARGUMENT,
    (_whole, tool: string, list: string) => `${tool}(${inList(list, tool === "Skill" ? "call" : "agent", rename)})`,
  );
}

/** `change` is then given each string too. */
export function withFieldNames(
  fields: JsonObject,
  rename: Rename,
  change = (text: string): string => text,
): JsonObject {
  const within = (value: Json, key: string): Json => {
    if (Array.isArray(value)) return value.map((each) => within(each, key));
    if (isObject(value)) return withFieldNames(value, rename, change);
    if (typeof value !== "string" || key === "name") return value;
    const kind = LISTS.get(key);
    return change(kind ? inList(value, kind, rename) : withNames(value, rename));
  };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, within(value, key)]));
}
