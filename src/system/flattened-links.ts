import { basename, dirname, join, relative, resolve } from "node:path";
import type { Path } from "../model/paths.ts";
import type { Disk } from "./disk.ts";
import { upwards } from "./real-paths.ts";

/**
 * Where git cannot make links, it checks each out as a file that holds the link's target. This is the disk with those
 * files seen as the links that they are in every other clone.
 */
export function withLinksRestored(base: Disk, tracked: readonly Path[]): Disk {
  const targets = new Map<Path, string>();
  for (const path of tracked) {
    const state = base.state(path, 4096);
    if (state?.kind === "file" && /^[^\0\n]+$/.test(state.bytes.toString())) targets.set(path, state.bytes.toString());
  }
  if (targets.size === 0) return base;

  const realPath = (path: Path, hops = 0): Path => {
    const real = base.realPath(path);
    const link = hops < 40 ? [...upwards(real)].findLast((each) => targets.has(each)) : undefined;
    return link === undefined
      ? real
      : realPath(resolve(dirname(link), targets.get(link) ?? "", relative(link, real)), hops + 1);
  };
  const at = (path: Path): Path => (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)));
  return {
    kind: (path) => (targets.has(at(path)) ? "link" : base.kind(at(path))),
    state(path, limit) {
      const target = targets.get(at(path));
      return target === undefined ? base.state(at(path), limit) : { kind: "link", target };
    },
    size: (path) => base.size(at(path)),
    list(path) {
      const folder = realPath(path);
      return base
        .list(folder)
        .map((entry) => (targets.has(join(folder, entry.name)) ? { ...entry, kind: "link" } : entry));
    },
    realPath: (path) => realPath(path),
    ignored: base.ignored,
    nested: base.nested,
  };
}
