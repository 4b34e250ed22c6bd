import { dirname, join } from "node:path";
import { nestedFiles, packageFolders } from "../config/nested-folders.ts";
import { pathOf, type Scope } from "../config/scope.ts";
import { usersMarkdown } from "../formats/block-merges.ts";
import { FormatError, type Json, valueAt } from "../formats/editor.ts";
import { decode } from "../formats/text.ts";
import { editorFor } from "../harness/editors.ts";
import { settingsSyntax } from "../harness/settings.ts";
import { resolvePath } from "../harness/surfaces.ts";
import { errorCode } from "../model/errors.ts";
import { readRuntime } from "../system/assets.ts";
import { remembered } from "../system/collections.ts";
import { type Disk, readBytes } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import { withLf } from "../system/read.ts";
import type { Facts } from "./context.ts";

/** A file that cannot be read sets nothing. */
function settingAt(disk: Disk, path: string, at: readonly string[]): Json | undefined {
  try {
    const bytes = readBytes(disk, path);
    return bytes && valueAt(editorFor(settingsSyntax(path)).parse(decode(bytes).text), at);
  } catch (error) {
    if (error instanceof FormatError || errorCode(error)) return undefined;
    throw error;
  }
}

export function factsOf(scope: Scope, disk: Disk): Facts {
  const real = remembered((place) => disk.realPath(pathOf(scope, place)));
  const settingOf = remembered((place) => remembered((at) => settingAt(disk, real(place), JSON.parse(at))));
  return {
    exists: remembered((place) => disk.kind(real(place)) !== undefined),
    hasSetting: (place, at) => settingOf(place)(JSON.stringify(at)) !== undefined,
    sameFile: (a, b) => real(a) === real(b),
    nested: (names) => nestedFiles(scope, disk, names),
    packages: (patterns) => packageFolders(scope, disk, patterns),
    instructionsLimit(harness) {
      const { max_bytes: usual = Number.POSITIVE_INFINITY, max_setting: setting } = harness.context ?? {};
      const places = setting?.in.map((path) => resolvePath(harness, path, scope.machine)) ?? [];
      const set = places.map((place) => settingOf(place)(JSON.stringify(setting?.at ?? [])));
      return set.find((value) => typeof value === "number") ?? usual;
    },
    runtime: remembered(readRuntime),
    usersText: remembered((place) => {
      const leaves = scope.kind === "project" && !isInside(scope.root, real(place));
      // A file that cannot or may not be read is still there, and a harness will find it.
      const unread = `(${place})`;
      if (leaves) return disk.kind(real(place)) ? unread : "";
      try {
        return withLf(usersMarkdown(decode(readBytes(disk, real(place)) ?? Buffer.alloc(0)).text));
      } catch (error) {
        if (error instanceof FormatError || errorCode(error)) return unread;
        throw error;
      }
    }),
    inAncestor(relativePath, except) {
      for (let folder = scope.root; dirname(folder) !== folder; folder = dirname(folder)) {
        const path = join(dirname(folder), relativePath);
        try {
          if (disk.kind(path) && disk.size(path) > 0 && !except.map(real).includes(disk.realPath(path))) return true;
        } catch (error) {
          if (errorCode(error) !== "EACCES") throw error;
        }
      }
      return false;
    },
  };
}
