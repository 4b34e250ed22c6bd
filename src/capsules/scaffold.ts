import { join } from "node:path";
import { setFrontmatterField } from "../formats/frontmatter.ts";
import { decode, encode } from "../formats/text.ts";
import { readTree } from "../kinds/shared/item-root.ts";
import { locate } from "../sources/catalog/files.ts";
import { assetPath } from "../system/assets.ts";
import { type FileState, fileState } from "../system/disk.ts";
import { inFile } from "../system/read.ts";
import { CAPSULES, COMMONS, MANIFEST_FILE, type Registry, registryAt } from "./registry.ts";

const BUILTIN = "builtin/registry";
const TEMPLATE = "_system/templates/capsule";

/** By absolute path; undefined removes a file. */
export type Files = Map<string, FileState | undefined>;

/** What a registry starts with, without what it has already. */
export function scaffoldOf(registry: Registry): Files {
  const { itemRoot, folder } = registryAt(assetPath(BUILTIN));
  const files = new Map(readTree(itemRoot, folder).map(({ path, bytes }) => [path, fileState(bytes)]));
  // Git keeps no empty folder, and npm would not ship a .gitignore.
  for (const name of [CAPSULES, COMMONS]) files.set(`${name}/.gitkeep`, fileState(""));
  files.set("ledger/transcripts/.gitignore", fileState("*\n!.gitignore\n"));
  const located = [...files].map(([path, state]) => [locate(registry, path), state] as const);
  return new Map(located.filter(([path]) => !registry.itemRoot.disk.kind(path)));
}

/** From the registry's own template where it has one. */
export function newCapsule(registry: Registry, name: string): Files {
  const own = registry.itemRoot.disk.kind(locate(registry, `${TEMPLATE}/${MANIFEST_FILE}`));
  const origin = own ? registry : registryAt(assetPath(BUILTIN));
  const folder = locate(registry, `${CAPSULES}/${name}`);
  const named = (bytes: Buffer): Buffer =>
    inFile(`${TEMPLATE}/${MANIFEST_FILE}`, "invalid_capsule", () => {
      const { text, encoding } = decode(bytes);
      return encode(setFrontmatterField(text, "name", name), encoding);
    });
  return new Map(
    readTree(origin.itemRoot, locate(origin, TEMPLATE)).map(({ path, bytes, executable }) => [
      join(folder, path),
      fileState(path === MANIFEST_FILE ? named(bytes) : bytes, executable ? 0o755 : 0o644),
    ]),
  );
}

/** A link goes itself, and what it names stays. */
export function withoutCapsule(registry: Registry, name: string): Files {
  const { disk } = registry.itemRoot;
  const below = (path: string): string[] =>
    disk.kind(path) === "folder" ? disk.list(path).flatMap((entry) => below(join(path, entry.name))) : [path];
  return new Map(below(join(locate(registry, CAPSULES), name)).map((path) => [path, undefined]));
}
