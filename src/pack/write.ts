import { join } from "node:path";
import * as z from "zod/mini";
import type { Change } from "../engine/changes.ts";
import { jsonEditor } from "../formats/json.ts";
import { TackroomError } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { TreeFile } from "../model/tree-file.ts";
import { dataFile } from "../render/runtime.ts";
import { type FileState, fileState, liveDisk } from "../system/disk.ts";
import { compare, contentDigest } from "../system/hash.ts";
import { leavesFolder } from "../system/paths.ts";
import { inFile, readText } from "../system/read.ts";
import { parentResolver } from "../system/real-paths.ts";
import { invalid, type SourceFile, validate } from "../system/validate.ts";
import type { PackedPlugin } from "./plugin.ts";

const RECORD_FILE = "tackroom-pack.json";
const RECORD_FORMAT = 1;
const place = z.string().check(z.refine((path) => !leavesFolder(path), "must stay inside this folder"));
const recordSchema = z.object({ format: z.number(), files: z.record(place, z.string()) });

/** The digest of each file that an earlier run wrote, by its path from `out`. */
function readRecord(out: string): Map<string, string> {
  const file = join(out, RECORD_FILE);
  const text = readText(liveDisk, file);
  if (text === undefined) return new Map();
  const sourceFile: SourceFile = { file, code: "invalid_record", lineOf: () => undefined };
  const value = inFile(file, sourceFile.code, () => jsonEditor("json").parse(text));
  const { format, files } = validate(recordSchema, value, sourceFile);
  if (format > RECORD_FORMAT)
    throw invalid(sourceFile, [], `format ${format} is newer than this tackroom knows. Update tackroom.`);
  return new Map(Object.entries(files));
}

/** A plugin's own marketplace, for the folder above it. Each harness reads another file there, and finds its own plugin. */
function aboveThePlugin({ bytes }: TreeFile, folder: string): string {
  return dataFile(JSON.parse(bytes.toString(), (_key, value: unknown) => (value === "./" ? `./${folder}` : value)));
}

/** One folder holds one plugin, so packing under another name ends the one that was there. A README starts with its name. */
export function replacedPlugins(out: string, plugins: readonly PackedPlugin[], changes: readonly Change[]): Notice[] {
  const nameIn = (state: FileState | undefined): string | undefined =>
    state?.kind === "file" ? /^# (\S+)/.exec(state.bytes.toString())?.[1] : undefined;
  const byPath = new Map(plugins.map(({ target: { key } }) => [join(out, key, "README.md"), key]));
  return changes.flatMap(({ path, before, after, care }): Notice[] => {
    const key = byPath.get(path);
    if (key === undefined || care || !before || nameIn(before) === nameIn(after)) return [];
    const message = `this replaces the plugin ${nameIn(before)}. To keep both, give each its own --out.`;
    return [{ level: "warning", harnesses: [key], message }];
  });
}

/** What makes `out`, a real path, hold these plugins. Only files that an earlier run wrote, unedited, are replaced or removed. */
export function planOutput(out: string, plugins: readonly PackedPlugin[], force: boolean): Change[] {
  const record = readRecord(out);
  const wanted = new Map<string, FileState | undefined>();
  for (const path of record.keys())
    if (plugins.some(({ target }) => path.startsWith(`${target.key}/`))) wanted.set(path, undefined);
  for (const { target, files } of plugins) {
    const marketplace = files.find(({ path }) => path === target.pack.marketplace);
    if (marketplace) wanted.set(marketplace.path, fileState(aboveThePlugin(marketplace, target.key)));
    for (const { path, bytes, executable } of files)
      wanted.set(`${target.key}/${path}`, fileState(bytes, executable ? 0o755 : 0o644));
  }
  const digestOf = (state: FileState | undefined): string | undefined =>
    state?.kind === "file" ? contentDigest(state.bytes) : undefined;
  const isExecutable = (state: FileState | undefined): boolean =>
    process.platform !== "win32" && state?.kind === "file" && (state.mode & 0o100) !== 0;
  const changes: Change[] = [];
  const conflicts: string[] = [];
  const real = parentResolver(liveDisk);
  for (const [name, after] of wanted) {
    const path = join(out, name);
    if (real(path) !== path)
      throw new TackroomError("unsafe_path", `${path}: lies behind a link, which tackroom does not write through.`);
    const before = liveDisk.state(path);
    const [found, next] = [digestOf(before), digestOf(after)];
    const isOurs = before === undefined || (found !== undefined && (found === record.get(name) || found === next));
    if (next === undefined) record.delete(name);
    else record.set(name, next);
    if (isOurs && found === next && isExecutable(before) === isExecutable(after)) continue;
    if (!isOurs && !force) conflicts.push(name);
    changes.push({ path, before, after, ...(!isOurs && { care: "trash" }) });
  }
  if (conflicts.length > 0) {
    const named = `${conflicts.slice(0, 3).join(", ")}${conflicts.length > 3 ? ", …" : ""}`;
    const way = "Choose another --out, or pass --force, which keeps a copy in the trash.";
    throw new TackroomError("conflict", `${out}: ${named} would be lost, being edited or not tackroom's. ${way}`, {
      conflicts,
    });
  }
  const path = join(out, RECORD_FILE);
  const before = liveDisk.state(path);
  const files = Object.fromEntries([...record].sort(([a], [b]) => compare(a, b)));
  const after = fileState(dataFile({ format: RECORD_FORMAT, files }));
  return digestOf(before) === digestOf(after) ? changes : [...changes, { path, before, after }];
}
