import { type Part, tableWithout } from "./parts.ts";

/** Formatters choose escapes, backticks, a table's outer pipes, a title's quotes and the sign for emphasis. */
const PROSE = tableWithout("\\`|");
PROSE["_".charCodeAt(0)] = "*".charCodeAt(0);
PROSE["'".charCodeAt(0)] = '"'.charCodeAt(0);

const RULE = /(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,}|--|=+/.source;
const TABLE_RULE = /(?:[:-][: \t-]*)?\|[|: \t-]*/.source;
const MARKERS = /(?:[ \t>]|[-+*](?=\s)|\d{1,9}[.)](?=\s))/.source;

const RULE_LINE = new RegExp(`\\n[ \\t>]*(${RULE}|${TABLE_RULE})(?=[ \\t\\r]*\\n)`, "g");
/** The markers of quotes and lists, and a dash between spaces: Prettier joins a list that is indented too far. */
const LINE_START = new RegExp(`\\n${MARKERS}+| -(?=\\s)`, "g");
const HEADING = /\n(#{1,6})[ \t]([^\n]*[^\s#])?[ \t\r#]*(?=\n)/g;

/**
 * A heading's hashes go after its text, and a line of dashes or equals signs stands for hashes too, so that an
 * underlined heading reads like one with hashes.
 */
export function prosePart(text: string): Part {
  const lines = `\n${text}\n`.replace(RULE_LINE, ruleAsHashes).replace(LINE_START, "\n");
  return { text: lines.replace(HEADING, "\n$2$1"), table: PROSE };
}

function ruleAsHashes(_line: string, rule: string): string {
  if (rule.includes("|")) return `\n${rule.replaceAll("-", "")}`;
  return rule.startsWith("=") ? "\n#" : "\n##";
}
