import { sep } from "node:path";
import { placeOf, type Scope } from "../../config/scope.ts";
import { fold } from "../../harness/names.ts";
import { TackroomError } from "../../model/errors.ts";
import type { TreeFile } from "../../model/item.ts";
import type { Disk, NodeKind } from "../../system/disk.ts";
import { isInside } from "../../system/machine.ts";

export const LIMITS = { fileBytes: 8 << 20, treeBytes: 64 << 20, treeFiles: 2048, depth: 24 } as const;

/** Left behind by tools, and never part of an item. */
export const LITTER: ReadonlySet<string> = new Set([
  ".git",
  "node_modules",
  "__pycache__",
  ".pytest_cache",
  ".DS_Store",
]);

/** A part of the disk that items are read from. */
export interface ItemRoot {
  readonly disk: Disk;
  /** A real path that no link may leave; undefined where links may go anywhere. */
  readonly boundary: string | undefined;
  /** Whether the disk knows the executable bit on Windows too. */
  readonly exactModes?: boolean;
  /** How messages name a path. */
  label(path: string): string;
}

export function refuse(itemRoot: ItemRoot, path: string, cause: string): TackroomError {
  return new TackroomError("invalid_item", `${itemRoot.label(path)}: ${cause}`);
}

/** What stands at `path` once a link there is followed. */
export function follow(
  itemRoot: ItemRoot,
  path: string,
  kind = itemRoot.disk.kind(path),
): { path: string; kind?: NodeKind } {
  if (kind !== "link") return kind ? { path, kind } : { path };
  const real = itemRoot.disk.realPath(path);
  if (itemRoot.boundary !== undefined && !isInside(itemRoot.boundary, real)) {
    throw refuse(
      itemRoot,
      path,
      "is a link to somewhere outside, which tackroom does not read. Copy what it names here.",
    );
  }
  const target = itemRoot.disk.kind(real);
  if (target === undefined || target === "link") throw refuse(itemRoot, path, "is a link to nothing.");
  return { path: real, kind: target };
}

export function readFile(itemRoot: ItemRoot, path: string, kind?: NodeKind): Omit<TreeFile, "path"> {
  const found = follow(itemRoot, path, kind);
  if (found.kind !== "file") throw refuse(itemRoot, path, found.kind ? "is not a regular file." : "no such file.");
  const state = itemRoot.disk.state(found.path, LIMITS.fileBytes);
  if (state?.kind !== "file")
    throw refuse(
      itemRoot,
      path,
      itemRoot.disk.size(found.path) > 0 ? "is over the limit of 8 MB a file." : "no such file.",
    );
  // Windows has no executable bit, and output must be the same there.
  const script = state.bytes[0] === 0x23 && state.bytes[1] === 0x21;
  const guessed = process.platform === "win32" && !itemRoot.exactModes;
  return { bytes: state.bytes, executable: guessed ? script : (state.mode & 0o100) !== 0 };
}

export function readTree(itemRoot: ItemRoot, root: string): TreeFile[] {
  const files: TreeFile[] = [];
  let bytes = 0;
  let folders = 0;
  const walk = (folder: string, prefix: string, depth: number): void => {
    if (depth > LIMITS.depth)
      throw refuse(itemRoot, root, `is nested deeper than ${LIMITS.depth} folders, or its links loop.`);
    if (++folders > LIMITS.treeFiles) throw refuse(itemRoot, root, `is over the limit of ${LIMITS.treeFiles} folders.`);
    const names = new Set<string>();
    for (const entry of itemRoot.disk.list(folder)) {
      if (LITTER.has(entry.name)) continue;
      const path = folder + sep + entry.name;
      // Windows and macOS know .git under more spellings than one.
      const name = fold(entry.name).replace(/\p{Cf}/gu, "");
      if (/[\\\p{Cc}]/u.test(entry.name) || /^(\.git|git~1)[. ]*(:|$)/.test(name)) {
        throw refuse(itemRoot, path, "has a name that is unsafe to copy.");
      }
      if (names.has(name))
        throw refuse(itemRoot, path, "is one file with a neighbour on macOS and Windows. Rename one.");
      names.add(name);
      const found = follow(itemRoot, path, entry.kind);
      if (found.kind === "folder") {
        walk(found.path, `${prefix}${entry.name}/`, depth + 1);
        continue;
      }
      const file = readFile(itemRoot, found.path, found.kind);
      bytes += file.bytes.length;
      files.push({ path: prefix + entry.name, ...file });
      if (files.length > LIMITS.treeFiles)
        throw refuse(itemRoot, root, `is over the limit of ${LIMITS.treeFiles} files.`);
      if (bytes > LIMITS.treeBytes) throw refuse(itemRoot, root, "is over the limit of 64 MB an item.");
    }
  };
  walk(follow(itemRoot, root).path, "", 0);
  return files;
}

export function itemRootOf(scope: Scope, disk: Disk): ItemRoot {
  return { disk, boundary: scope.kind === "project" ? scope.root : undefined, label: (path) => placeOf(scope, path) };
}
