import { hash } from "node:crypto";
import { isObject, type Json } from "../../editor.ts";
import { parseFrontmatter } from "../../frontmatter.ts";
import { readToml, valueOfDocument } from "../../toml-read.ts";
import { childOf, entriesOf, sameValue } from "../../values.ts";
import type { Language } from "../languages.ts";
import { readCss } from "./css.ts";
import { readGraphql, readJson, readJsonc, readYaml } from "./data.ts";
import { readHtml } from "./html.ts";
import { readMarkdown, readMarkdownBody, readMdx } from "./markdown.ts";
import { type Reader, withoutTrailingSpace } from "./reader.ts";
import { readJavaScript, readJson5, readTypeScript } from "./script.ts";

const READERS: Readonly<Record<Language, Reader>> = {
  markdown: readMarkdown,
  mdx: readMdx,
  toml: (text) => valueOfDocument(readToml(text)),
  json: readJson,
  jsonc: readJsonc,
  json5: readJson5,
  yaml: readYaml,
  javascript: readJavaScript,
  typescript: readTypeScript,
  css: readCss,
  html: readHtml,
  graphql: readGraphql,
};

/** Parsing Markdown is slow, and each harness gets a copy of the same body. */
const compared = new Map<string, boolean>();

export function sameText(language: Language, a: string, b: string): boolean {
  const [first, second] = [plain(a), plain(b)];
  if (first === second) return true;
  try {
    if (language === "markdown") return sameMarkdown(first, second);
    const read = READERS[language];
    const same = language === "toml" ? sameToml : sameValue;
    return same(read(first, readEmbedded), read(second, readEmbedded));
  } catch {
    // Each parser has errors of its own, and a deeply nested text overflows the stack.
    return false;
  }
}

export function sameValueWithMarkdown(a: Json, b: Json): boolean {
  return sameApartFromStrings(a, b, (x, y) => (x + y).includes("\n") && sameText("markdown", x, y));
}

function sameMarkdown(a: string, b: string): boolean {
  const [first, second] = [parseFrontmatter(a), parseFrontmatter(b)];
  if (!sameValue(first.fields, second.fields)) return false;
  const bodies = [first.body, second.body].map((body) => body.replace(/^\s*\n/, "").trimEnd());
  const [x = "", y = ""] = bodies;
  if (x === y) return true;
  const key = hash("sha256", JSON.stringify(bodies));
  const same = compared.get(key) ?? sameValue(readMarkdownBody(x, readEmbedded), readMarkdownBody(y, readEmbedded));
  compared.set(key, same);
  return same;
}

/** A string of one line may be a short prompt or a command, so its whitespace counts. */
function sameToml(a: Json, b: Json): boolean {
  const spaces = (text: string): string => text.replace(/\S+/g, "x");
  return sameApartFromStrings(
    a,
    b,
    (x, y) => ((x + y).includes("\n") || spaces(x) === spaces(y)) && sameText("markdown", x, y),
  );
}

function sameApartFromStrings(
  a: Json | undefined,
  b: Json | undefined,
  same: (a: string, b: string) => boolean,
): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b || same(a, b);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((member, at) => sameApartFromStrings(member, b[at], same));
  }
  if (!isObject(a) || !isObject(b)) return sameValue(a, b);
  const entries = entriesOf(a);
  if (entries.length !== entriesOf(b).length) return false;
  return entries.every(([key, member]) => sameApartFromStrings(member, childOf(b, key), same));
}

function readEmbedded(language: Language, code: string): Json {
  try {
    return { parsed: READERS[language](code, readEmbedded) };
  } catch {
    return withoutTrailingSpace(code);
  }
}

function plain(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}
