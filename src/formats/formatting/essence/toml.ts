import { markdownParts } from "./markdown.ts";
import { type Part, tableWithout } from "./parts.ts";

const OUTSIDE_STRINGS = tableWithout("");
const COMMENT_OR_STRING =
  /#.*|"""([^"\\]*(?:(?:\\[\s\S]|"(?!""(?!")))[^"\\]*)*)"""|'''([\s\S]*?)'''(?!')|"([^"\\\n]*(?:\\.[^"\\\n]*)*)"|'([^'\n]*)'/g;
const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", f: "\f" };

/** Every string counts as Markdown, since a text of one line becomes one of several when it is wrapped. */
export function tomlParts(text: string): Part[] {
  const parts: Part[][] = [];
  let done = 0;
  for (const match of text.matchAll(COMMENT_OR_STRING)) {
    const value = (match[1] ?? match[3])?.replace(/\\([\s\S])/g, unescaped) ?? match[2] ?? match[4];
    if (value === undefined) continue;
    parts.push([{ text: `${text.slice(done, match.index)}"`, table: OUTSIDE_STRINGS }], markdownParts(value));
    done = match.index + match[0].length;
  }
  return [...parts.flat(), { text: text.slice(done), table: OUTSIDE_STRINGS }];
}

function unescaped(_escape: string, letter: string): string {
  return ESCAPED[letter] ?? letter;
}
