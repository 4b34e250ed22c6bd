import { join, relative, resolve } from "node:path";
import { nearestWith, type Scope } from "../config/scope.ts";
import { blockEditor } from "../formats/blocks.ts";
import { FormatError, valueAt } from "../formats/editor.ts";
import { decode, encode } from "../formats/text.ts";
import type { Path } from "../model/paths.ts";
import { type Disk, fileState, readBytes } from "../system/disk.ts";
import { compare, digest } from "../system/hash.ts";
import { toPosix } from "../system/paths.ts";
import type { Change } from "./changes.ts";
import type { Records } from "./records.ts";

/** The work tree around a folder, its own git folder, and the one that all of its repository's work trees share. */
export function gitFolders(folder: Path, disk: Disk): { top: string; own: string; common: string } | undefined {
  const top = nearestWith(folder, ".git", disk);
  if (top === undefined) return undefined;
  const text = (path: string): string | undefined => readBytes(disk, path)?.toString().trim();
  const own = resolve(top, text(join(top, ".git"))?.replace(/^gitdir:\s*/, "") ?? ".git");
  return disk.kind(join(own, "HEAD"))
    ? { top, own, common: resolve(own, text(join(own, "commondir")) ?? ".") }
    : undefined;
}

/** Keeps local output out of git through `info/exclude`, since a committed .gitignore must not show what is personal. */
export function planExclude(
  scope: Scope,
  disk: Disk,
  places: readonly string[],
  last: Records["exclude"],
  changes: Change[],
): Records["exclude"] {
  const git = places.length > 0 || last ? gitFolders(scope.root, disk) : undefined;
  if (!git) return undefined;
  const path = disk.realPath(join(git.common, "info", "exclude"));
  const before = disk.state(path);
  const id = last && /^local-[0-9a-f]{8}$/.test(last.id) ? last.id : `local-${digest(scope.root).slice(0, 8)}`;
  const pattern = (place: string): string =>
    `/${toPosix(relative(git.top, join(scope.root, place))).replace(/[\\*?[\] ]/g, "\\$&")}`;
  const lines = places.map(pattern).sort(compare).join("\n");
  const editor = blockEditor("hash");
  try {
    const { text, encoding } = decode(before?.kind === "file" ? before.bytes : Buffer.alloc(0));
    const draft = { text, marks: last?.marks ?? [] };
    const found = valueAt(editor.parse(text), [id]) ?? "";
    const result = found === lines ? draft : lines === "" ? editor.unset(draft, [id]) : editor.set(draft, [id], lines);
    const created = last?.created ?? !before;
    if (result.text !== text) {
      const after =
        created && result.text === ""
          ? undefined
          : fileState(encode(result.text, encoding), before?.kind === "file" ? before.mode : 0o644);
      changes.push({ path, before, after, care: "flush" });
    }
    return lines === ""
      ? undefined
      : { id, ...(created && { created }), ...(result.marks.length > 0 && { marks: result.marks }) };
  } catch (error) {
    if (error instanceof FormatError) return last;
    throw error;
  }
}
