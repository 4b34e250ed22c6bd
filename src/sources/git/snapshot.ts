import { closeSync, mkdirSync, openSync, readSync, renameSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { CONFIG_FILE, ITEMS_FOLDER } from "../../config/scope.ts";
import { catalogLayouts } from "../../harness/catalog-layouts.ts";
import { LIMITS } from "../../kinds/shared/item-root.ts";
import { SKILL_FILE } from "../../kinds/skill/item.ts";
import { digest } from "../../system/hash.ts";
import type { Machine } from "../../system/machine.ts";
import { shown } from "../address.ts";
import { failure, type ScratchRepository, unreachable } from "./remote.ts";

// A snapshot is one file: the blobs as git printed them, an index, and the index's length. No name from the repository
// ever becomes a path on this machine, and modes, links and letter case read the same on every system.

const SNAPSHOT_LIMITS = { entries: 250_000, bytes: 256 << 20, pathBytes: 1024 } as const;
const TRAILER = "tackroom-snapshot-1:";
const TRAILER_BYTES = TRAILER.length + 12;
/** The offset of a file that the snapshot knows of but does not hold. */
export const LEFT_OUT = -1;

export type Row = [path: string, kind: "file" | "program" | "link" | "folder", size: number, offset: number];

export interface Snapshot {
  readonly file: string;
  readonly commit: string;
  readonly rows: readonly Row[];
}

/** `focus` is the catalog's folder. It names a snapshot only of a repository that is too large to hold whole. */
function snapshotFile(machine: Machine, url: string, commit: string, focus?: string): string {
  return join(machine.cacheDir, "sources", digest(url), focus === undefined ? commit : `${commit}-${digest(focus)}`);
}

export function readRange(file: string, offset: number, size: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const bytes = Buffer.allocUnsafe(size);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, size, offset));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a damaged snapshot too, which is then made anew. */
export function findSnapshot(machine: Machine, url: string, commit: string, focus: string): Snapshot | undefined {
  for (const file of [snapshotFile(machine, url, commit), snapshotFile(machine, url, commit, focus)]) {
    const end = machine.disk.size(file) - TRAILER_BYTES;
    const trailer = end > 0 ? readRange(file, end, TRAILER_BYTES).toString() : "";
    if (!trailer.startsWith(TRAILER)) continue;
    try {
      const start = Number(trailer.slice(TRAILER.length));
      return { file, commit, rows: JSON.parse(readRange(file, start, end - start).toString()) as Row[] };
    } catch {}
  }
  return undefined;
}

interface Listed {
  readonly path: string;
  readonly kind: Row[1];
  readonly size: number;
  readonly object: string;
}

export async function makeSnapshot(
  machine: Machine,
  repository: ScratchRepository,
  commit: string,
  focus: string,
): Promise<Snapshot> {
  const everything = await listTree(repository, commit, []);
  const listed = everything ?? (await listTree(repository, commit, catalogPaths(focus)));
  if (listed === undefined) {
    throw unreachable(
      repository.url,
      `has over ${SNAPSHOT_LIMITS.entries} files. Name the catalog's folder with "subdir".`,
    );
  }
  const wanted = listed.filter(({ kind, size }) => kind !== "folder" && size <= LIMITS.fileBytes);
  const offsets = new Map<string, number>();
  let end = 0;
  let whole = everything !== undefined;
  for (const { object, size } of byNeed(wanted, focus)) {
    if (offsets.has(object)) continue;
    if (end + size > SNAPSHOT_LIMITS.bytes) {
      whole = false;
      continue;
    }
    end += `${object} blob ${size}\n`.length;
    offsets.set(object, end);
    end += size + 1;
  }
  const rows = listed.map(({ path, kind, size, object }): Row => [path, kind, size, offsets.get(object) ?? LEFT_OUT]);
  const draft = join(repository.folder, "snapshot");
  const output = await open(draft, "ax", 0o600);
  try {
    const input = [...offsets.keys(), ""].join("\n");
    const result = await repository.git(["cat-file", "--batch"], { input, output: output.fd });
    if (!result.ok || (await output.stat()).size !== end) throw failure(repository, result);
    await output.appendFile(`${JSON.stringify(rows)}${TRAILER}${String(end).padStart(12, "0")}`);
    await output.sync();
  } finally {
    await output.close();
  }
  const file = snapshotFile(machine, repository.url, commit, whole ? undefined : focus);
  mkdirSync(dirname(file), { recursive: true });
  try {
    renameSync(draft, file);
  } catch (error) {
    // Windows will not replace a file that another run is reading, and that one has the same bytes.
    if (!findSnapshot(machine, repository.url, commit, focus)) throw error;
  }
  return { file, commit, rows };
}

const KINDS: Record<string, Row[1]> = { "040000": "folder", "160000": "folder", "120000": "link", "100755": "program" };

/** Undefined where the tree is over the limit. Folders are listed too, or a tree of empty ones would never end. */
async function listTree(
  repository: ScratchRepository,
  commit: string,
  paths: readonly string[],
): Promise<Listed[] | undefined> {
  const result = await repository.git(["ls-tree", "-r", "-t", "-l", "-z", commit, "--", ...paths]);
  if (result.overflowed) return undefined;
  if (!result.ok) throw failure(repository, result);
  const lines = result.stdout
    .toString()
    .split("\0", SNAPSHOT_LIMITS.entries + 2)
    .slice(0, -1);
  if (lines.length > SNAPSHOT_LIMITS.entries) return undefined;
  const kinds = new Map<string, Row[1]>([[".", "folder"]]);
  return lines.map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , object = "", size = ""] = line.slice(0, tab).split(/ +/);
    const path = line.slice(tab + 1);
    const kind = KINDS[mode] ?? "file";
    const forged = /(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path) || kinds.get(posix.dirname(path)) !== "folder";
    // Names that are not UTF-8 can read alike without being the same.
    if (forged || (kinds.has(path) && !path.includes("\ufffd")) || path.length > SNAPSHOT_LIMITS.pathBytes) {
      throw unreachable(
        repository.url,
        `holds the path "${shown(path).slice(0, 200)}", which no checkout could. It is not read.`,
      );
    }
    kinds.set(path, kind);
    return { path, kind, object, size: Number(size) || 0 };
  });
}

const CATALOG_NAMES = [
  ...["skills", "agents", "commands", "rules", "instructions", "prompts", "hooks", "mcp", "plugins"],
  ...[ITEMS_FOLDER, CONFIG_FILE, SKILL_FILE, ".mcp.json", "mcp.json", "hooks.json"],
];

function catalogPaths(focus: string): string[] {
  if (focus !== "") return [focus];
  const { folders, marketplaces, plugins } = catalogLayouts();
  const paths = [...folders.map(({ path }) => path), ...marketplaces, ...plugins.map(({ file }) => file)];
  return [...new Set([...CATALOG_NAMES, ...paths.map((path) => path.replace(/\/.*/, ""))])];
}

/** Where not all fits: links, then the catalog's folders, then those of skills and plugins elsewhere; small files first. */
function byNeed(files: readonly Listed[], focus: string): readonly Listed[] {
  if (files.reduce((sum, { size }) => sum + size + 100, 0) <= SNAPSHOT_LIMITS.bytes) return files;
  const markers = [SKILL_FILE, ...catalogLayouts().plugins.map(({ file }) => file)].map((file) => `/${file}`);
  const homeOf = (path: string): string[] =>
    markers.filter((marker) => path.endsWith(marker)).map((marker) => path.slice(0, -marker.length));
  const homes = new Set(files.flatMap(({ path }) => homeOf(path)));
  const catalog = new Set(catalogPaths(focus));
  const under = (path: string, folders: ReadonlySet<string>): boolean =>
    folders.has(path) || (path.includes("/") && under(posix.dirname(path), folders));
  const rank = ({ path, kind }: Listed): number =>
    kind === "link" ? 0 : under(path, catalog) ? 1 : under(path, homes) ? 2 : 3;
  const ranked = files.map((file) => ({ file, rank: rank(file) }));
  return ranked.sort((a, b) => a.rank - b.rank || a.file.size - b.file.size).map(({ file }) => file);
}
