// Writing in a scratch copy of a project, on systems with links and without.

import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Change } from "../../engine/changes.ts";
import type { Path } from "../../model/paths.ts";
import { liveDisk } from "../../system/disk.ts";
import { lacksLinks, makeLink } from "../../system/links.ts";

/** Never copied, as they are where secrets are kept. */
export const PRIVATE = /^\.env(\.|$)|credential|^auth\.json$|\.pem$/i;

/** Where no link can be made, `source` is copied, without its secrets, links and repositories. */
export function linkOrCopy(path: Path, target: string, source = resolve(dirname(path), target)): void {
  const real = liveDisk.realPath(source);
  try {
    // Windows lets every user make a junction.
    makeLink(path, target, liveDisk.kind(real) === "folder" ? "junction" : "file");
  } catch (error) {
    if (!lacksLinks(error)) throw error;
    const filter = (each: Path): boolean => {
      const [name, kind] = [basename(each), liveDisk.kind(each)];
      return kind === "folder" ? name !== ".git" : kind === "file" && (name.endsWith(".md") || !PRIVATE.test(name));
    };
    if (filter(real)) cpSync(real, path, { recursive: true, filter });
  }
}

/** Removes, then writes files, and then links, as a link may have to be a copy of those files. */
export function writeScratch(changes: readonly Change[], mayWrite: (path: Path) => boolean): void {
  const clear = (path: Path): void => rmSync(path, { force: true, recursive: true });
  for (const { path } of changes) if (mayWrite(path)) clear(path);
  for (const kind of ["file", "link"])
    for (const { path, after } of changes) {
      if (after?.kind !== kind || !mayWrite(path)) continue;
      mkdirSync(dirname(path), { recursive: true });
      clear(path);
      if (after.kind === "file") writeFileSync(path, after.bytes, { mode: after.mode });
      else linkOrCopy(path, after.target);
    }
}
