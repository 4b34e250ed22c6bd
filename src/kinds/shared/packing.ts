import { basename, dirname, join } from "node:path";
import type { Scope } from "../../config/scope.ts";
import type { ItemBase } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import type { Notice } from "../../model/notice.ts";
import type { Path } from "../../model/paths.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import type { Disk } from "../../system/disk.ts";
import { isInside, leavesFolder } from "../../system/paths.ts";
import { type ItemRoot, isIgnored, itemRootOf, readFile, refuse } from "./item-root.ts";

/** A link at any step of the path could hand out a file from elsewhere on this machine. */
export function readWithin(itemRoot: ItemRoot, path: string): Omit<TreeFile, "path"> {
  const real = join(itemRoot.disk.realPath(dirname(path)), basename(path));
  if (isIgnored(itemRoot, real))
    throw refuse(
      itemRoot,
      path,
      "is ignored by git, so it is not packed. Stop ignoring it, or name the other items to pack.",
    );
  if (itemRoot.boundary === undefined || isInside(itemRoot.boundary, real)) return readFile(itemRoot, real);
  throw refuse(itemRoot, path, "leads out of the project through a link, so it is not packed.");
}

/** Frees items of their project: a plugin runs in others, so it must bring the files that it runs. */
export class Packing {
  readonly scope: Scope;
  readonly itemRoot: ItemRoot;
  readonly notices: Notice[] = [];

  constructor(scope: Scope, disk: Disk) {
    this.scope = scope;
    this.itemRoot = itemRootOf(scope, disk);
  }

  isProjectFile(word: string): boolean {
    const { disk } = this.itemRoot;
    const isPath = /^[\w.][\w./@+-]*$/.test(word) && !leavesFolder(word);
    return isPath && disk.kind(disk.realPath(join(this.scope.base, word))) === "file";
  }

  /** Warns where a command's words name a file that stays behind. */
  warnOfFiles(item: ItemBase, words: readonly string[]): void {
    const word = words.find((each) => /[./]/.test(each) && this.isProjectFile(each));
    const message = `names ${word}, which is not packed. It works only in a project that has that file.`;
    if (word) this.notices.push({ level: "warning", item: idOf(item), message });
  }

  /** One script, without the files beside it. */
  scriptAlone(item: ItemBase, path: Path): TreeFile[] {
    const message = `is packed with ${this.itemRoot.label(path)}, but with none of the files that this may need.`;
    this.notices.push({ level: "info", item: idOf(item), message });
    return [{ path: basename(path), ...readWithin(this.itemRoot, path) }];
  }
}
