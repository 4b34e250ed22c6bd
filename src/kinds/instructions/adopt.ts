import { pathOf } from "../../config/scope.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { factsOf } from "../../render/facts.ts";
import { trimLines } from "../../render/prose.ts";
import { isInside } from "../../system/paths.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { type NativeCopy, NotAdoptable } from "../shared/native-copy.ts";
import { withoutSharedImport } from "./imports.ts";

export function adoptInstructions(found: Found, { scope, disk }: NativeSite): NativeCopy {
  const { place } = found;
  if (/\.override\./.test(place)) throw new NotAdoptable("it is personal, and AGENTS.md is shared.");
  if (scope.kind === "project" && !isInside(scope.root, disk.realPath(pathOf(scope, place))))
    throw new NotAdoptable("it is a link to a file outside the project.");
  const text = trimLines(withoutSharedImport(factsOf(scope, disk).usersText(place)));
  if (text === `(${place})`) throw new NotAdoptable("it cannot be read as text.");
  if (place.includes("/") && /(^|\s)@\.{0,2}\/?[\w./-]+\.md\b/.test(text))
    throw new NotAdoptable("it imports files by paths that would no longer hold. Merge it by hand.");
  return { found, essence: { text } };
}

/** The instructions with this version's text added. A near copy would double them, so that needs a person. */
export function joinedTo(present: string, { essence: { text = "" } }: NativeCopy, remarks: string[]): string {
  if (present.includes(text)) return present;
  const linesOf = (each: string): string[] => each.split("\n").filter((line) => /\p{L}/u.test(line));
  const [known, lines] = [new Set(linesOf(present)), linesOf(text)];
  const fresh = lines.filter((line) => !known.has(line)).length;
  if (fresh < lines.length / 2)
    throw new NotAdoptable(
      `it repeats the other instructions in all but ${fresh} of its ${lines.length} lines. Merge it into ${INSTRUCTIONS_FILE} by hand.`,
    );
  if (present.trim() !== "") remarks.push(`its text was added to ${INSTRUCTIONS_FILE}. Read the result over.`);
  return `${present}\n${text}`;
}
