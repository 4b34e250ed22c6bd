// What a commit names but does not hold.

import { join } from "node:path";
import type { Item } from "../../kinds/index.ts";
import type { ItemRoot } from "../../kinds/shared/item-root.ts";
import type { Path } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import { isInside } from "../../system/paths.ts";
import { shown } from "../address.ts";
import { attempt, kindAt, textAt } from "./files.ts";

const absent = new WeakMap<ItemRoot, Path[]>();

function absentSubmodules(itemRoot: ItemRoot): Path[] {
  const top = { itemRoot, folder: itemRoot.boundary ?? "" };
  if (kindAt(top, ".gitmodules") !== "file") return [];
  const text = attempt(
    () => textAt(itemRoot, join(top.folder, ".gitmodules")),
    () => "",
  );
  const paths = [...text.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)].map(([, path = ""]) => path);
  return paths
    .filter((path) => kindAt(top, path) === "folder")
    .map((path) => join(top.folder, path))
    .filter((path) => itemRoot.disk.list(path).length === 0);
}

/** A remark for each submodule at or below a folder that is not checked out. */
export function submoduleRemarks(itemRoot: ItemRoot, folder: Path): string[] {
  const paths = absent.get(itemRoot) ?? absentSubmodules(itemRoot);
  absent.set(itemRoot, paths);
  return paths
    .filter((path) => isInside(folder, path))
    .map(
      (path) =>
        `${itemRoot.label(path)} is a git submodule, so what it holds is left out. Add its repository as a source of its own.`,
    );
}

const LFS_POINTER = Buffer.from("version https://git-lfs.");

/** The item, with a remark on each part of it that did not come with the commit. */
export function withGapsNamed<I extends Item>(item: I): I {
  const files = ("files" in item && item.files) || [];
  const pointers = files.filter(
    ({ bytes }) => bytes.length < 1024 && bytes.subarray(0, LFS_POINTER.length).equals(LFS_POINTER),
  );
  const names = shown(someOf(pointers.map(({ path }) => path)));
  const remarks = [
    ...(item.kind === "skill" && item.home ? submoduleRemarks(item.home.itemRoot, item.home.path) : []),
    ...(pointers.length > 0 ? [`Git LFS keeps its ${names}, so only a pointer to that is installed.`] : []),
  ];
  return remarks.length > 0 ? { ...item, remarks: [...(item.remarks ?? []), ...remarks] } : item;
}
