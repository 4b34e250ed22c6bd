import type { Json } from "../../editor.ts";
import { withShortestNumbers } from "../numbers.ts";
import { collapseSpace } from "./reader.ts";

/** Strings, comments and addresses, in which punctuation is only text. */
const LITERAL = /"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|\/\*[\s\S]*?\*\/|\/\/.*|(?<=url\(\s*)[^\s"')]+/gi;
/** Classes, ids and variables keep their case. Anything else with a capital is a keyword, a unit or a colour. */
const CASED_WORD = /#[\da-f]{3,8}\b|(?:[.#$]|--)[a-z_][\w-]*|[a-z]+/gi;

/** CSS, SCSS and Less, as their text without optional spaces. A space that is a combinator, as in `a .b`, stays. */
export function readCss(text: string): Json {
  const literals: string[] = [];
  const code = text.replace(/(\[[\w-]+[~|^$*]?=)([\w-]+)\]/g, '$1"$2"]').replace(LITERAL, (literal) => {
    literals.push(valueOfLiteral(literal));
    return literal.startsWith("/*") || literal.startsWith("//") ? "" : '"';
  });
  const compact = withShortestNumbers(collapseSpace(code).replace(CASED_WORD, foldCase))
    .replace(/ ?([{};,>~+*/=!]) ?/g, "$1")
    .replace(/([(:[]) | (?=[)\]]|:[^{};]*(?:[;})]|$))/g, "$1")
    .replace(/(@[\w-]+|\)) (?=["(])/g, "$1")
    .trim()
    .replace(/;+(?=[;}]|$)|(?<=\});+|,(?=\))/g, "");
  return [compact, literals];
}

function valueOfLiteral(literal: string): string {
  if (/^["']/.test(literal))
    return literal.slice(1, -1).replace(/\\(["'\\])/g, (all, sign) => (sign === "\\" ? all : sign));
  return collapseSpace(literal).trim();
}

function foldCase(word: string): string {
  return /^(?:[a-z]|#[\da-f]{3,8}$)/i.test(word) ? word.toLowerCase() : word;
}
