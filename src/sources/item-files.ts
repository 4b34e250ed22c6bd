import { join } from "node:path";
import { nameFault } from "../harness/names.ts";
import { agentFrom } from "../kinds/agent/item.ts";
import { commandFrom } from "../kinds/command/item.ts";
import type { Item } from "../kinds/index.ts";
import { ruleFrom } from "../kinds/rule/item.ts";
import { follow, type ItemRoot, LITTER, readFile, refuse } from "../kinds/shared/item-root.ts";
import { readSkill } from "../kinds/skill/item.ts";

export type FileKind = "rule" | "skill" | "agent" | "command";
export const FILE_KINDS: readonly FileKind[] = ["rule", "skill", "agent", "command"];

/** An item seen in a folder, not yet read. */
export interface ItemFile {
  readonly kind: FileKind;
  readonly name: string;
  readonly path: string;
}

const READERS = { rule: ruleFrom, agent: agentFrom, command: commandFrom } as const;
const ENDING = /(\.(agent|prompt|instructions))?\.(md|mdc|markdown)$/i;

/** Whether a name in an item folder is plainly no item. `/readme` is a likely command, though. */
export function isAside(name: string, kind: string): boolean {
  const readme = /^readme\./i.test(name) && !(kind === "command" && name.startsWith("readme"));
  return name.startsWith(".") || LITTER.has(name) || readme;
}

export function isItemFile(name: string, kind: FileKind): boolean {
  return kind !== "skill" && ENDING.test(name);
}

/** The items of one kind in a folder. A subfolder gives its name as a namespace; deeper ones join it with `-`. */
export function itemFilesIn(
  itemRoot: ItemRoot,
  folder: string,
  kind: FileKind,
  above: readonly string[] = [],
): ItemFile[] {
  const nameOf = (last: string): string => (above.length > 0 ? `${above.join("-")}/${last}` : last);
  const real = follow(itemRoot, folder).path;
  return itemRoot.disk.list(real).flatMap((entry): ItemFile[] => {
    if (isAside(entry.name, kind)) return [];
    const path = join(real, entry.name);
    if (entry.kind !== "folder" && isItemFile(entry.name, kind)) {
      return [{ kind, name: nameOf(entry.name.replace(ENDING, "")), path }];
    }
    if (kind === "skill" && entry.kind === "link") return [{ kind, name: nameOf(entry.name), path }];
    if (entry.kind !== "folder") return [];
    if (kind === "skill" && itemRoot.disk.list(path).some(({ name }) => /^skill\.md$/i.test(name))) {
      return [{ kind, name: nameOf(entry.name), path }];
    }
    const inner = above.length < 3 ? itemFilesIn(itemRoot, path, kind, [...above, entry.name]) : [];
    // Reading it names the missing SKILL.md, which is better than dropping the folder in silence.
    const unfinished =
      kind === "skill" && inner.length === 0 && above.length === 0 && itemRoot.disk.list(path).length > 0;
    return unfinished ? [{ kind, name: entry.name, path }] : inner;
  });
}

export function readItemFile(itemRoot: ItemRoot, { kind, name, path }: ItemFile): Item {
  const fault = nameFault(name);
  if (fault) throw refuse(itemRoot, path, `its name ${fault}. Rename it.`);
  if (kind === "skill") return readSkill(itemRoot, path, name);
  return READERS[kind](name, readFile(itemRoot, path).bytes, itemRoot.label(path));
}
