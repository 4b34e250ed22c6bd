import { type Language, languageOfFence } from "../languages.ts";
import { codePart } from "./code.ts";
import { joinParts, type Part } from "./parts.ts";
import { prosePart } from "./prose.ts";

const FRONTMATTER = /^\s*---[ \t\r]*\n(?=\s*(?:#|[\w"'.-]+[ \t]*:))[\s\S]*?\n---[ \t\r]*(?:\n|$)/;
const FENCE = /```+([^\n]*)/g;
/** Indentation, and the markers of quotes and lists. */
const BEFORE_FENCE = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*$/;

/** Spellings that Prettier replaces, each after a part of it that is quicker to search for than the pattern. */
const RARE_SPELLINGS: readonly (readonly [sign: string, spelling: RegExp, usual: string])[] = [
  ["~~~", /~{3,}/g, "```"],
  ["X]", /\[X\]/g, "[x]"],
  ["&amp;", /&(?:amp;)+/g, "&"],
  ["<", /(\]\(|\]: )<([^<>\n]*)>/g, "$1$2"],
];

/**
 * Code starts at a fence that names a language which Prettier formats, and ends at the next fence of any kind. Other
 * fences count as prose. That way nothing depends on how fences nest, which only a parser could tell.
 */
export function markdownParts(written: string): Part[] {
  const text = withUsualSpellings(written);
  let done = FRONTMATTER.exec(text)?.[0].length ?? 0;
  const parts = done > 0 ? [codePart("yaml", text.slice(0, done))] : [];
  if (!text.includes("```")) return [...parts, prosePart(text.slice(done))];
  let open: Language | undefined;
  let quoteDepth = 0;
  for (const match of text.matchAll(FENCE)) {
    const info = match[1] ?? "";
    const language = info === "" ? undefined : languageOfFence(info);
    if (language === undefined && open === undefined) continue;
    const lineStart = text.lastIndexOf("\n", match.index) + 1;
    const before = text.slice(lineStart, match.index);
    if (lineStart < done || info.includes("`") || !BEFORE_FENCE.test(before)) continue;
    if (open !== undefined) {
      parts.push(...fenceParts(open, withoutQuoteMarkers(text.slice(done, lineStart), quoteDepth)));
      done = lineStart;
    }
    open = language;
    if (open === undefined) continue;
    const end = match.index + match[0].length;
    parts.push(prosePart(text.slice(done, end)));
    done = end;
    quoteDepth = before.split(">").length - 1;
  }
  const rest = text.slice(done);
  return [...parts, ...(open ? fenceParts(open, withoutQuoteMarkers(rest, quoteDepth)) : [prosePart(rest)])];
}

/** MDX holds scripts anywhere, and Prettier moves the `>` of a long tag to where it looks like a quote marker. */
export function mdxPart(text: string): Part {
  const prose = joinParts(markdownParts(text)).toString("latin1");
  return codePart("javascript", prose.replaceAll(">", ""));
}

function withUsualSpellings(written: string): string {
  let text = written;
  for (const [sign, spelling, usual] of RARE_SPELLINGS) if (text.includes(sign)) text = text.replace(spelling, usual);
  return text;
}

function fenceParts(language: Language, code: string): Part[] {
  if (language === "markdown" || language === "toml") return markdownParts(code);
  return [language === "mdx" ? mdxPart(code) : codePart(language, code)];
}

function withoutQuoteMarkers(code: string, depth: number): string {
  return depth === 0 ? code : code.replace(new RegExp(`^(?:[ \\t]*>){1,${depth}}`, "gm"), "");
}
