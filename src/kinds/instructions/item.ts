import { posix } from "node:path";
import { isOnlyInBlocks, usersMarkdown } from "../../formats/block-merges.ts";
import { conflictAt } from "../../formats/conflicts.ts";
import { decode, lineAt } from "../../formats/text.ts";
import { located, TackroomError } from "../../model/errors.ts";
import { INSTRUCTIONS_FILE, type ItemBase } from "../../model/item.ts";
import type { Facts } from "../../render/context.ts";
import { inFile, withLf } from "../../system/read.ts";
import { type ItemRoot, readFile } from "../shared/item-root.ts";
import type { Provenance } from "../shared/provenance.ts";

export interface Instructions extends ItemBase {
  readonly kind: "instructions";
  readonly body: string;
}

/** Nothing is ever written in these, so one that is faulty stops nothing. */
export function readNestedInstructions(facts: Facts): Instructions[] {
  return facts
    .nested([INSTRUCTIONS_FILE])
    .filter((place) => facts.usersText(place).trim() !== "" && !facts.sameFile(place, INSTRUCTIONS_FILE))
    .map((place) => ({
      kind: "instructions",
      name: place,
      origin: place,
      dir: posix.dirname(place),
      body: facts.usersText(place),
    }));
}

export function readInstructions(itemRoot: ItemRoot, path: string): Instructions & Provenance {
  const origin = itemRoot.label(path);
  const { bytes } = readFile(itemRoot, path);
  const { text, encoding } = inFile(origin, "invalid_item", () => decode(bytes));
  const conflict = conflictAt(text.replace(/^```[\s\S]*?^```/gm, (fenced) => fenced.replace(/</g, " ")));
  if (conflict >= 0 && !isOnlyInBlocks(text)) {
    const cause = "holds a merge conflict. Resolve it; of tackroom's own blocks either side will do.";
    throw new TackroomError("invalid_item", located(origin, lineAt(text, conflict), cause));
  }
  const body = withLf(inFile(origin, "invalid_item", () => usersMarkdown(text)));
  const garbled = itemRoot.boundary !== undefined && !encoding.startsWith("utf8");
  const remarks = garbled ? [`${origin} is not UTF-8, so the harnesses will garble it. Save it as UTF-8.`] : [];
  return { kind: "instructions", name: INSTRUCTIONS_FILE, origin, body, remarks, home: { itemRoot, path } };
}
