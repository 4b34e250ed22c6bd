import { dirname, join, posix, sep } from "node:path";
import { TackroomError } from "../../model/errors.ts";
import type { Disk, NodeKind } from "../../system/disk.ts";
import { compare } from "../../system/hash.ts";
import { toPosix } from "../../system/paths.ts";
import { LEFT_OUT, type Row, readRange, type Snapshot } from "./snapshot.ts";

const MAX_HOPS = 40;

/** The commit's tree, as if it were a folder at the snapshot's own path. Outside of it there is nothing. */
export function snapshotDisk({ file: root, rows }: Snapshot, label: (path: string) => string): Disk {
  const nodes = new Map<string, Row>([["", ["", "folder", 0, LEFT_OUT]]]);
  const children = new Map<string, Row[]>();
  for (const row of rows) {
    const parent = row[0].slice(0, Math.max(0, row[0].lastIndexOf("/")));
    nodes.set(row[0], row);
    if (!children.get(parent)?.push(row)) children.set(parent, [row]);
  }
  const kindOf = (row: Row): NodeKind => (row[1] === "program" ? "file" : row[1]);
  const bytesOf = ([path, , size, offset]: Row): Buffer => {
    if (offset !== LEFT_OUT) return readRange(root, offset, size);
    const cause =
      'did not fit into the 256 MB that are kept of a repository. Name the catalog\'s folder with "subdir".';
    throw new TackroomError("invalid_item", `${label(join(root, path))}: ${cause}`);
  };
  const targetOf = (row: Row): string => (row[2] > 4096 ? "/" : bytesOf(row).toString());

  /** The path inside the tree with links followed; undefined where it leaves the tree. */
  const walk = (path: string, followLast: boolean): string | undefined => {
    if (path !== root && !path.startsWith(root + sep)) return undefined;
    const direct = toPosix(path.slice(root.length + 1));
    if (nodes.has(direct) && nodes.get(direct)?.[1] !== "link") return direct;
    const ahead = direct.split("/");
    const done: string[] = [];
    for (let hops = 0, step = ahead.shift(); step !== undefined; step = ahead.shift()) {
      if (step === "" || step === ".") continue;
      if (step === "..") {
        if (done.pop() === undefined) return undefined;
        continue;
      }
      const row = nodes.get([...done, step].join("/"));
      if (row?.[1] === "link" && (followLast || ahead.length > 0) && hops++ < MAX_HOPS) {
        const target = targetOf(row);
        if (target.startsWith("/")) return undefined;
        ahead.unshift(...target.split("/"));
      } else done.push(step);
    }
    return done.join("/");
  };
  const rowAt = (path: string, followLast = false): Row | undefined => nodes.get(walk(path, followLast) ?? "..");

  return {
    ignored: () => [],
    nested: () => [],
    kind(path) {
      const row = rowAt(path);
      return row && kindOf(row);
    },
    state(path, limit = Number.POSITIVE_INFINITY) {
      const row = rowAt(path);
      if (row === undefined || row[1] === "folder") return undefined;
      if (row[1] === "link") return { kind: "link", target: targetOf(row) };
      if (row[2] > limit) return undefined;
      return { kind: "file", bytes: bytesOf(row), mode: row[1] === "program" ? 0o755 : 0o644 };
    },
    size: (path) => rowAt(path)?.[2] ?? 0,
    list: (path) =>
      (children.get(rowAt(path, true)?.[0] ?? "..") ?? [])
        .map((row) => ({ name: posix.basename(row[0]), kind: kindOf(row) }))
        .sort((a, b) => compare(a.name, b.name)),
    realPath(path) {
      const inside = walk(path, true);
      return inside === undefined ? dirname(root) : join(root, inside);
    },
  };
}
