import { join, relative } from "node:path";
import { nameFault } from "../harness/names.ts";
import { isLitter } from "../kinds/shared/item-root.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import { kindAt, locate, type SourceFolder } from "../sources/catalog/files.ts";
import { liveDisk } from "../system/disk.ts";
import { toPosix } from "../system/paths.ts";

export const INDEX_FILE = "INDEX.md";
export const CAPSULES = "capsules";
export const COMMONS = "commons";
export const MANIFEST_FILE = "capsule.md";

/** A registry's files, to be read through `itemRoot.disk`. No link in it is followed out of it. */
export interface Registry extends SourceFolder {
  /** Whether `folder` is a folder on this machine, and not a git source's cached commit. */
  readonly onDisk: boolean;
}

/** The name of the rule that sends agents to a registry. */
export const pointerName = (source: string): string => `capsules-${source}`;

export function registryAt(path: string): Registry {
  const folder = liveDisk.realPath(path);
  const label = (file: string): string => toPosix(relative(folder, file)) || ".";
  return { itemRoot: { disk: liveDisk, boundary: folder, label }, folder, onDisk: true };
}

export function isRegistry(place: SourceFolder): boolean {
  return kindAt(place, INDEX_FILE) === "file" && kindAt(place, CAPSULES) === "folder";
}

/** For a place that the user called a registry. It may still lack its index, which `capsule index` writes. */
export function requireRegistry<T extends SourceFolder>(place: T, name: string): T {
  if (kindAt(place, CAPSULES) === "folder" || kindAt(place, INDEX_FILE) === "file") return place;
  const message = `${name}: is no registry, as it has no ${CAPSULES}/ folder. \`tackroom capsule init\` makes one.`;
  throw new TackroomError("not_a_registry", message);
}

/** Names of capsules, their servers and agents become parts of file names, keys and commands. */
export function wordFault(name: string): string | undefined {
  if (!/^[a-z0-9]+([-_][a-z0-9]+)*$/.test(name)) return "must be lower-case letters and digits, joined by - or _";
  return name.length > 48 ? "is longer than 48 characters" : nameFault(name);
}

export function checkWord(name: string, what: string): void {
  const fault = wordFault(name);
  if (fault) throw new TackroomError("invalid_name", `the ${what} name ${JSON.stringify(name)} ${fault}.`);
}

/** A folder with no file in it is what git or an editor left of a capsule, and no clone has it. */
export function capsuleNames(registry: Registry): string[] {
  const { disk } = registry.itemRoot;
  const holdsFile = (path: string): boolean =>
    disk.list(path).some(({ name, kind }) => !isLitter(name) && (kind !== "folder" || holdsFile(join(path, name))));
  const folder = locate(registry, CAPSULES);
  return disk
    .list(folder)
    .filter(({ name }) => !name.startsWith("."))
    .filter(({ name, kind }) => kind === "link" || (kind === "folder" && holdsFile(join(folder, name))))
    .map(({ name }) => name);
}

export function hasCapsule({ itemRoot, folder }: Registry, name: string): boolean {
  const kind = wordFault(name) ? undefined : itemRoot.disk.kind(join(folder, CAPSULES, name));
  return kind === "folder" || kind === "link";
}

export function unknownCapsule(name: string, registries: readonly Registry[]): TackroomError {
  const way = suggestion(name, registries.flatMap(capsuleNames));
  return new TackroomError("unknown_capsule", `there is no capsule ${JSON.stringify(name)}. ${way}`);
}
