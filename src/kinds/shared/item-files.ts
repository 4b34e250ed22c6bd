import { join } from "node:path";
import type { DeclaredKind } from "../../model/kinds.ts";
import { follow, holdsContent, type ItemRoot, isIgnored, isLitter, readFile } from "./item-root.ts";

/** An item seen in a folder, not yet read. */
export interface ItemFile {
  readonly kind: FileKind;
  readonly name: string;
  readonly path: string;
}
const ENDING = /(\.(agent|prompt|instructions))?\.(md|mdc|markdown)$/i;

/** Whether a name in an item folder is plainly no item. `/readme` is a likely command, though. */
export function isAside(name: string, kind: string): boolean {
  const readme = /^readme\./i.test(name) && !(kind === "command" && name.startsWith("readme"));
  return name.startsWith(".") || isLitter(name) || readme;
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
    const unfinished = kind === "skill" && inner.length === 0 && above.length === 0 && holdsContent(itemRoot, path);
    return unfinished ? [{ kind, name: entry.name, path }] : inner;
  });
}

export type FileKind = Exclude<DeclaredKind, "plugin">;

/** The reader for a kind whose items are one file each. */
export function fileReader<I>(
  from: (name: string, bytes: Buffer, origin: string) => I,
): (itemRoot: ItemRoot, file: ItemFile) => I {
  return (itemRoot, { name, path }) => {
    const item = from(name, readFile(itemRoot, path).bytes, itemRoot.label(path));
    return isIgnored(itemRoot, path) ? { ...item, ignored: true } : item;
  };
}
