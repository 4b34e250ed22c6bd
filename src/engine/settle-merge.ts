import { markdownSides, sameApartFromSpace } from "../formats/block-merges.ts";
import { commentsLost } from "../formats/comments.ts";
import { conflictAt, sidesOf } from "../formats/conflicts.ts";
import { type Draft, type Editor, FormatError, isObject, type Json } from "../formats/editor.ts";
import { lineAt } from "../formats/text.ts";
import { sameValue } from "../formats/values.ts";
import type { Syntax } from "../harness/surfaces.ts";
import { valueDigest } from "../system/hash.ts";
import { addressKey, EntryEditor } from "./entry-editor.ts";
import type { EntryJudge, SharedFile } from "./entry-judge.ts";

/**
 * A shared file's text without its merge conflicts, where the two sides differ only in tackroom's entries. Our side then
 * stands, and the plan brings its entries up to date. It throws where a person has to choose.
 */
export function withMergeSettled(
  text: string,
  editor: Editor,
  file: SharedFile,
  judge: EntryJudge,
  syntax: Syntax,
): string {
  const sides = syntax === "markdown" ? markdownSides(text) : sidesOf(text);
  if (!sides) return text;
  // Markdown may show a conflict as an example, and one in the user's prose does not hinder the blocks.
  if (syntax === "markdown" && sides.every((side) => !conflictTouchesBlocks(text, side, editor))) return text;
  const addresses = new Map([...judge.recorded, ...file.wanted].map((address) => [addressKey(address), address]));
  const wanted = new Map(file.wanted.map((entry) => [addressKey(entry), entry.value]));
  const usersPartOf = (side: string): Draft | undefined => {
    try {
      const entries = new EntryEditor(editor, side);
      for (const [key, address] of addresses) {
        const [found, value] = [entries.found(address), wanted.get(key)];
        if (found === undefined) continue;
        const isWanted = value !== undefined && valueDigest(found) === valueDigest(value);
        if (isWanted || judge.standing(address, found, value, true) !== "users") entries.put(address, undefined);
      }
      return entries.draft();
    } catch (error) {
      if (error instanceof FormatError) return undefined;
      throw error;
    }
  };
  const [ours, theirs] = sides.map((side) => usersPartOf(side)?.text);
  if (ours !== undefined && theirs !== undefined && holdsAllOf(editor, syntax, ours, theirs)) return sides[0];
  const cause = "holds a merge conflict in lines of yours. Of tackroom's own entries either side will do";
  throw new FormatError(cause, lineAt(text, conflictAt(text)));
}

function conflictTouchesBlocks(text: string, side: string, editor: Editor): boolean {
  try {
    return !sameValue(editor.parse(text), editor.parse(side));
  } catch (error) {
    if (error instanceof FormatError) return true;
    throw error;
  }
}

/** Whether taking `ours` loses nothing of the user's in `theirs`. */
function holdsAllOf(editor: Editor, syntax: Syntax, ours: string, theirs: string): boolean {
  if (syntax === "markdown" || syntax === "ignore") return sameApartFromSpace(ours, theirs);
  const [a, b] = [ours, theirs].map((text) => valueDigest(withoutEmpty(editor.parse(text)) ?? null));
  return a === b && commentsLost(theirs, ours, syntax).length === 0;
}

/** Without the tables and lists that are empty once tackroom's entries are out. */
function withoutEmpty(value: Json): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const rest = withoutEmpty(inner);
    return rest === undefined ? [] : [[key, rest] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
