// Edits of a user's file that have one right answer.

import { createScanner } from "jsonc-parser";
import { parseFrontmatter, setFrontmatterField } from "../../formats/frontmatter.ts";
import { decode, encode } from "../../formats/text.ts";

export type Repair = (bytes: Buffer) => Buffer;

/** The file keeps its encoding. */
export function ofText(edit: (text: string) => string): Repair {
  return (bytes) => {
    const { text, encoding } = decode(bytes);
    return encode(edit(text), encoding);
  };
}

export const asPlainUtf8: Repair = (bytes) => Buffer.from(decode(bytes).text);

export const withoutTrailingCommas: Repair = ofText((text) => {
  const scanner = createScanner(text, true);
  let [result, done, comma] = ["", 0, -1];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const at = scanner.getTokenOffset();
    if (comma >= 0 && /[\]}]/.test(text.charAt(at))) [result, done] = [result + text.slice(done, comma), comma + 1];
    comma = text[at] === "," ? at : -1;
  }
  return result + text.slice(done);
});

/** In JSON, takes the quotes from each number under this key. */
export function withNumbersAt(key: string): Repair {
  return ofText((text) => text.replace(new RegExp(`(?<!\\\\)("${key}"\\s*:\\s*)"([1-9]\\d*)"`, "g"), "$1$2"));
}

export function withField(key: string, value: string): Repair {
  return ofText((text) => setFrontmatterField(text, key, value));
}

/** Quotes each value that a strict loader would refuse, and leaves every other line. */
export const withStrictYaml: Repair = ofText((text) => {
  const { fields, body } = parseFrontmatter(text);
  const head = text.slice(0, text.length - body.length).trimStart();
  const quoted = head.replace(/^([\w-]+):[ \t]+(\S[^\r\n]*)/gm, (line, key: string, written: string) => {
    const isSound = parseFrontmatter(`---\n${line}\n---\n`).strict;
    return isSound || fields[key] !== written.trim() ? line : `${key}: ${JSON.stringify(fields[key])}`;
  });
  return quoted + body;
});
