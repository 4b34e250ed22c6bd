import type { Language } from "../languages.ts";
import { withShortestNumbers } from "../numbers.ts";
import { type Part, tableWithout } from "./parts.ts";

type CodeLanguage = Exclude<Language, "markdown" | "mdx" | "toml">;

const YAML = tableWithout("\"'\\");
const DATA = tableWithout("\"'\\,");
const CODE = tableWithout("\"'\\,;()");

/** A lone `|` may lead a union type, JSX gains `{" "}` at line ends, and attributes spell their quotes as entities. */
const OPTIONAL_IN_SCRIPTS = /(?<!\|)\|(?!\|)|\{\s*(?:" +"|' +')\s*\}|&(?:quot|apos);/g;
/** Formatters move an operator that starts a line to the end of the code above, past any comments. */
const OPERATOR_AFTER_COMMENTS = /(\s\/\/.*\r?\n(?:[ \t]*\/\/.*\r?\n){0,20})[ \t]*(&&|\|\||\?\?|\+ )/g;
const REGEXP_FLAGS = /(\/[ \t\r\n(]*)([dgimsuvy]{2,8})\b/g;
const HEX_COLOUR = /#[\da-fA-F]{3,8}\b/g;
/** Prettier adds the end tags that HTML lets an author leave out. */
const TAG_ENDS = /<\/[\w.:-]+\s*>|\/(?=>)/g;
/** The ends of a document, the sign of an explicit key, and a trailing comma. */
const YAML_MARKERS = /^(?:(?:---|\.\.\.)(?=\s|$)|([ \t-]*)\? )|,(?=(?:\s*#.*\n)?\s*[\]}])/gm;

export function codePart(language: CodeLanguage, text: string): Part {
  switch (language) {
    case "yaml":
      return { text: text.replace(YAML_MARKERS, "$1"), table: YAML };
    case "json":
    case "jsonc":
    case "json5":
      return { text: withShortestNumbers(text), table: DATA };
    case "css":
      return { text: normalStyles(text), table: CODE };
    case "html":
      return { text: normalMarkup(text), table: CODE };
    default:
      return { text: normalScript(text), table: CODE };
  }
}

function normalScript(text: string): string {
  const ordered = text.replace(OPERATOR_AFTER_COMMENTS, "$2$1");
  const script = withShortestNumbers(ordered.replace(OPTIONAL_IN_SCRIPTS, "").replace(HEX_COLOUR, lowerCase));
  return script.replace(REGEXP_FLAGS, (_all, slash: string, flags: string) => slash + [...flags].sort().join(""));
}

function normalStyles(text: string): string {
  return withShortestNumbers(text.replace(/[A-Z]+/g, lowerCase));
}

function normalMarkup(text: string): string {
  return normalScript(text.replace(/[A-Z]+/g, lowerCase).replace(TAG_ENDS, ""));
}

function lowerCase(text: string): string {
  return text.toLowerCase();
}
