import { isUtf8 } from "node:buffer";
import type { Json } from "../editor.ts";
import { sameValue } from "../values.ts";
import { codePart } from "./essence/code.ts";
import { markdownParts, mdxPart } from "./essence/markdown.ts";
import { joinParts } from "./essence/parts.ts";
import { tomlParts } from "./essence/toml.ts";
import { languageOfFile } from "./languages.ts";

export { formattersSkip } from "./languages.ts";

type Meaning = typeof import("./meaning/compare.ts");

/**
 * What is left of a text without all that a formatter may change. It is cheap, and coarser than `sameMeaning`.
 * Undefined where only the exact bytes count. Locks hold its hash, so the result for a given text must never change.
 */
export function essenceOf(name: string, bytes: Buffer): Buffer | undefined {
  const language = languageOfFile(name);
  if (language === undefined || !isText(bytes)) return undefined;
  const hasBom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const text = bytes.toString("latin1", hasBom ? 3 : 0);
  if (language === "markdown") return joinParts(markdownParts(text));
  if (language === "toml") return joinParts(tomlParts(text));
  return joinParts([language === "mdx" ? mdxPart(text) : codePart(language, text)]);
}

/** Whether two texts differ only in formatting. A text that does not parse is the same as nothing but itself. */
export function sameMeaning(name: string, a: Buffer, b: Buffer): boolean {
  if (a.equals(b)) return true;
  const language = languageOfFile(name);
  if (language === undefined || !isText(a) || !isText(b)) return false;
  return loadMeaning().sameText(language, a.toString(), b.toString());
}

/** Equality in which strings of several lines are compared as Markdown. */
export function sameValueMeaning(a: Json, b: Json): boolean {
  if (sameValue(a, b)) return true;
  return JSON.stringify([a, b]).includes("\\n") && loadMeaning().sameValueWithMarkdown(a, b);
}

function isText(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

/** The parsers are large and seldom needed, so they are a bundle of their own. See "imports" in package.json. */
function loadMeaning(): Meaning {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.filename);
  return require("#meaning") as Meaning;
}
