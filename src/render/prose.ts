import { posix } from "node:path";
import type { JsonObject } from "../formats/editor.ts";
import { formatFrontmatter } from "../formats/frontmatter.ts";
import { stringifyToml } from "../formats/toml-write.ts";
import { type ItemBase, PLUGIN_ROOT } from "../model/item.ts";
import type { Place } from "../model/paths.ts";
import type { RenderContext } from "./context.ts";
import { pluginPlace } from "./runtime.ts";

export const DESCRIPTION_LIMIT = 1024;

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
  const moved = (whole: string, lead: string, target: string): string => {
    const [old, now] = [posix.join(from, target), posix.join(to, target)];
    const isLost = !old.startsWith("..") && exists(old) && (now.startsWith("..") || !exists(now));
    return isLost ? lead + (posix.relative(`/${to}`, `/${old}`) || ".") + (target.endsWith("/") ? "/" : "") : whole;
  };
  return outsideCode(text, (prose) =>
    prose.replace(/(\]\(|^\[[^\]\n]+\]: *|(?<=^|\s)@)(?![/~]|\w+:)([^\s()#?<>]*[\w/])/gm, moved),
  );
}
