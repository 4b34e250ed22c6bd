import { withoutBlocks } from "./blocks.ts";
import { sidesOf } from "./conflicts.ts";
import { FormatError } from "./editor.ts";
import { isBlank } from "./lines.ts";

// Markdown with tackroom's blocks, in which git has left a merge conflict.

const BLOCK =
  /^<!-- tackroom:begin (.+) -->(\r?\n)((?:(?!<!-- tackroom:(?:begin|end) ).*\r?\n)*)<!-- tackroom:end .+ -->(\r?\n|$)/gm;

/**
 * The text as each side has it. Git aligns lines and not blocks, so a side may end one block with another's marker, or have
 * one twice. That is mended here.
 */
export function markdownSides(text: string): [ours: string, theirs: string] | undefined {
  const mended = (side: string): string => {
    const seen = new Set<string>();
    return side.replace(BLOCK, (_whole, id: string, lineEnd: string, content: string, last: string) => {
      const block = `<!-- tackroom:begin ${id} -->${lineEnd}${content}<!-- tackroom:end ${id} -->`;
      if (seen.has(block)) return "";
      seen.add(block);
      return block + last;
    });
  };
  const sides = sidesOf(text);
  return sides && [mended(sides[0]), mended(sides[1])];
}

/** The user's own part of a Markdown text. A merge conflict that concerns only the blocks is no part of it. */
export function usersMarkdown(text: string): string {
  return agreedPart(text) ?? withoutBlocks(text, "html");
}

/** Whether a text has merge conflicts, and both sides agree on all but the blocks. */
export function isOnlyInBlocks(text: string): boolean {
  return agreedPart(text) !== undefined;
}

function agreedPart(text: string): string | undefined {
  const [ours, theirs] = (markdownSides(text) ?? []).map((side) => {
    try {
      return withoutBlocks(side, "html");
    } catch (error) {
      if (error instanceof FormatError) return undefined;
      throw error;
    }
  });
  return ours !== undefined && theirs !== undefined && sameApartFromSpace(ours, theirs) ? ours : undefined;
}

/** Blank lines beside a block come and go with it. */
export function sameApartFromSpace(a: string, b: string): boolean {
  const linesOf = (text: string): string =>
    text
      .split(/\r?\n/)
      .filter((line) => !isBlank(line))
      .join("\n");
  return linesOf(a) === linesOf(b);
}
