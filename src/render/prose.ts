import { posix } from "node:path";
import { pathOf } from "../config/scope.ts";
import type { JsonObject } from "../formats/editor.ts";
import { formatFrontmatter } from "../formats/frontmatter.ts";
import { type PathReference, pathReferencesIn, spelledAs, withReplaced } from "../formats/text-references.ts";
import { stringifyToml } from "../formats/toml-write.ts";
import { type ItemBase, PLUGIN_ROOT } from "../model/item.ts";
import type { Place } from "../model/paths.ts";
import type { RenderContext } from "./context.ts";
import { pluginPlace } from "./runtime.ts";

export const DESCRIPTION_LIMIT = 1024;

/** Follows a text in which a dollar sign had to be kept from a harness that has no escape for it. */
export const BACKSLASH_LEGEND = "Above, a backslash right after a dollar sign is no part of the text. Leave it out.";

/** Cuts at the last sentence end within the limit, else at a word's, else at the limit. */
export function cutDescription(description: string): string {
  if (description.length <= DESCRIPTION_LIMIT) return description;
  const head = description.slice(0, DESCRIPTION_LIMIT + 1);
  const cut = /^[\s\S]*[.!?](?=\s)/.exec(head)?.[0] ?? /^[\s\S]*\S(?=\s)/.exec(head)?.[0];
  return cut ?? description.slice(0, DESCRIPTION_LIMIT).replace(/[\ud800-\udbff]$/, "");
}

export function withPluginRoot(context: RenderContext, item: ItemBase, text: string): string {
  const { plugin } = item;
  return plugin === undefined ? text : text.replace(PLUGIN_ROOT, () => pluginPlace(context, plugin));
}

/** An item's text as it is delivered: the user's extra instructions first, and a plugin's root resolved. */
export function bodyOf(context: RenderContext, item: ItemBase & { body: string }): string {
  const body = withPluginRoot(context, item, item.body);
  if (item.extra === undefined) return body;
  return `\n<!-- tackroom:begin extra-instructions -->\n${item.extra}\n<!-- tackroom:end extra-instructions -->\n\n${body.replace(/^\n+/, "")}`;
}

/** Without the blank lines around it, but with its first line's indentation. */
export function trimLines(text: string): string {
  return text.replace(/^\s*\n/, "").trimEnd();
}

export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").trim();
}

/** Changes only what is outside code spans and fences. */
export function outsideCode(text: string, change: (prose: string) => string): string {
  const parts = text.split(/(```[\s\S]*?(?:```|$)|~~~[\s\S]*?(?:~~~|$)|`[^`\n]*`)/);
  return parts.map((part, index) => (index % 2 === 0 ? change(part) : part)).join("");
}

/** An item file in a harness's format. TOML has its body among the fields. */
export function formatDocument(
  format: "markdown" | "toml" | "plain" | undefined,
  fields: JsonObject,
  body: string,
): string {
  if (format === "toml") return stringifyToml(fields);
  if (format !== "plain") return formatFrontmatter(fields, body);
  const lines = Object.entries(fields).map(
    ([key, value]) => `${key}: ${oneLine(String(value)).replace(/-{3,}/g, "--")}\n`,
  );
  return `---\n${lines.join("")}---\n${body}`;
}

/** The text of a file that moves from one folder to another, with its relative links and imports leading where they did. */
export function rebased(text: string, from: Place, to: Place, exists: (place: Place) => boolean): string {
  if (from === to) return text;
  return withReplaced(text, pathReferencesIn(text), (reference) => {
    const [old, now] = [posix.join(from, reference.path), posix.join(to, reference.path)];
    const isLost = !old.startsWith("..") && exists(old) && (now.startsWith("..") || !exists(now));
    return isLost && /\w/.test(reference.path) ? pathBetween(to, old, reference) : undefined;
  });
}

/** The path from a folder to a place, as the reference spells one. */
export function pathBetween(folder: Place, place: Place, reference: PathReference): string {
  const path = posix.relative(`/${folder}`, `/${place}`) || ".";
  return spelledAs(reference, reference.path.endsWith("/") ? `${path}/` : path);
}

const SKILL_FOLDER = /\$\{CLAUDE_SKILL_DIR\}/g;
const PROJECT_FOLDER = /\$\{CLAUDE_PROJECT_DIR\}/g;

export function namesFolders(text: string): boolean {
  return text.search(SKILL_FOLDER) >= 0 || text.search(PROJECT_FOLDER) >= 0;
}

/** For a harness that fills in neither the variable for a skill's folder nor that for the project's. */
export function withFolders(context: RenderContext, text: string, folder: Place): string {
  const own = context.packed ? "." : context.layer === "global" ? pathOf(context.scope, folder) : folder;
  return text.replace(SKILL_FOLDER, () => own).replace(PROJECT_FOLDER, ".");
}
