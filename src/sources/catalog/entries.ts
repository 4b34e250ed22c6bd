import { basename, join } from "node:path";
import { isObject, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter, parseFrontmatter } from "../../formats/frontmatter.ts";
import { tomlEditor } from "../../formats/toml.ts";
import { fold, nameFault } from "../../harness/names.ts";
import { type Command, commandFrom } from "../../kinds/command/item.ts";
import { portableBody, withEscapes } from "../../kinds/command/placeholders.ts";
import { type Item, readItemFile } from "../../kinds/index.ts";
import { type FileKind, type ItemFile, itemFilesIn } from "../../kinds/shared/item-files.ts";
import { follow, type ItemRoot, isLitter, refuse } from "../../kinds/shared/item-root.ts";
import { SKILL_FILE } from "../../kinds/skill/item.ts";
import type { DeclaredKind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import { inFile } from "../../system/read.ts";
import { shown } from "../address.ts";
import { attempt, locate, type SourceFolder, textAt, textOf } from "./files.ts";

/** One item of a catalog, seen but not yet read. */
export interface CatalogEntry {
  readonly kind: Exclude<DeclaredKind, "plugin">;
  readonly name: string;
  /** Where it is. Two entries with one address are one item. */
  readonly address: string;
  describe(): string;
  read(name: string): Item;
}

export interface Listing {
  readonly entries: CatalogEntry[];
  readonly notices: Notice[];
}

export function warn(listing: Listing, message: string): void {
  listing.notices.push({ level: "warning", message });
}

/** Adds the entries that `look` finds, or else its fault. */
export function addEntries(listing: Listing, look: () => readonly CatalogEntry[]): void {
  const failed = (message: string): CatalogEntry[] => {
    listing.notices.push({ level: "error", message });
    return [];
  };
  for (const entry of attempt(look, failed)) listing.entries.push(entry);
}

/** A name that every harness takes, made from any text. */
export function slug(text: string, fallback: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  const name = words.slice(0, 48).replace(/^-|-$/g, "");
  return name === "" ? fallback : nameFault(name) ? `${name}-${fallback}` : name;
}

export function fileEntry(itemRoot: ItemRoot, itemFile: ItemFile): CatalogEntry {
  const { kind, name, path } = itemFile;
  const toml = kind === "command" && path.endsWith(".toml");
  const read = (as: string): Item =>
    toml ? tomlCommand(itemRoot, path, as) : readItemFile(itemRoot, { ...itemFile, name: as });
  return {
    kind,
    name,
    address: itemRoot.label(itemRoot.disk.realPath(path)),
    read,
    describe() {
      if (kind !== "skill") return (read(name) as Command).description;
      return textOf(skillFields(itemRoot, follow(itemRoot, path).path).description) ?? "";
    },
  };
}

export function skillFields(itemRoot: ItemRoot, folder: string): JsonObject {
  const path = join(folder, SKILL_FILE);
  return inFile(itemRoot.label(path), "invalid_item", () => parseFrontmatter(textAt(itemRoot, path))).fields;
}

const TOML_PLACEHOLDERS = { all: "{{args}}", shell: "!{{command}}" };

/** A command as extensions ship it in TOML. */
function tomlCommand(itemRoot: ItemRoot, path: string, name: string): Item {
  const origin = itemRoot.label(path);
  const table = inFile(origin, "invalid_item", () => tomlEditor.parse(textAt(itemRoot, path)));
  const prompt = isObject(table) ? textOf(table.prompt) : undefined;
  if (!isObject(table) || prompt === undefined) throw refuse(itemRoot, path, 'has no "prompt".');
  const body = portableBody(withEscapes(prompt), TOML_PLACEHOLDERS).replace(/@\{([^{}\s]+)\}/g, "@$1");
  const description = textOf(table.description);
  const text = formatFrontmatter(description ? { description } : {}, body);
  return { ...commandFrom(name, Buffer.from(text), origin), home: { itemRoot, path } };
}

export function isSkill(itemRoot: ItemRoot, folder: string): boolean {
  return itemRoot.disk.list(folder).some(({ name }) => /^skill\.md$/i.test(name));
}

/** Skills up to three folders down. Publishers sort them into categories, which are no part of a name until two clash. */
export function skillsBelow(itemRoot: ItemRoot, root: string, depth = 3): CatalogEntry[] {
  const found: { steps: string[]; path: string }[] = [];
  const walk = (folder: string, above: readonly string[]): void => {
    for (const { name, kind } of itemRoot.disk.list(folder)) {
      const hidden = name.startsWith(".") && !/^\.(curated|experimental|system)$/.test(name);
      if (hidden || isLitter(name) || (kind !== "folder" && kind !== "link")) continue;
      const path = join(folder, name);
      const steps = [...above, name.replace(/^\./, "")];
      // A link that cannot be followed is offered all the same, so that reading it says why.
      const real = attempt(
        () => follow(itemRoot, path, kind).path,
        () => undefined,
      );
      if (real === undefined ? depth > 1 : isSkill(itemRoot, real)) found.push({ steps, path });
      else if (kind === "folder" && steps.length < depth) walk(path, steps);
    }
  };
  walk(root, []);
  const places = new Map<string, Set<string>>();
  const lastOf = (steps: readonly string[]): string => steps.at(-1) ?? "";
  for (const { steps, path } of found) {
    places.set(lastOf(steps), (places.get(lastOf(steps)) ?? new Set()).add(itemRoot.disk.realPath(path)));
  }
  return found.map(({ steps, path }) => {
    const name = places.get(lastOf(steps))?.size === 1 ? lastOf(steps) : steps.join("-");
    return fileEntry(itemRoot, { kind: "skill", name, path });
  });
}

function tomlCommandsBelow(itemRoot: ItemRoot, folder: string, above: readonly string[] = []): ItemFile[] {
  return itemRoot.disk.list(folder).flatMap(({ name, kind }): ItemFile[] => {
    const path = join(folder, name);
    if (name.startsWith(".")) return [];
    if (kind === "folder") return above.length < 3 ? tomlCommandsBelow(itemRoot, path, [...above, name]) : [];
    const space = above.length > 0 ? `${above.join("-")}/` : "";
    return name.endsWith(".toml") ? [{ kind: "command", name: space + basename(name, ".toml"), path }] : [];
  });
}

/** The items of one kind in a folder that someone else laid out. */
export function entriesIn(place: SourceFolder, path: string, kind: FileKind): CatalogEntry[] {
  const { itemRoot } = place;
  const folder = locate(place, path);
  if (kind === "skill") return skillsBelow(itemRoot, folder);
  const itemFiles = itemFilesIn(itemRoot, folder, kind);
  const taken = new Set(itemFiles.map(({ name }) => name));
  const toml = kind === "command" ? tomlCommandsBelow(itemRoot, folder).filter(({ name }) => !taken.has(name)) : [];
  return [...itemFiles, ...toml].map((itemFile) => fileEntry(itemRoot, itemFile));
}

/** Without the entries whose name cannot be installed, or belongs to an earlier one. */
export function withUsableNames({ entries, notices }: Listing): Listing {
  const result: Listing = { entries: [], notices: [...notices] };
  const seen = new Map<string, CatalogEntry>();
  for (const entry of entries) {
    const key = `${entry.kind}/${fold(entry.name).replace(/\/|__/g, "-")}`;
    const first = seen.get(key);
    const fault = nameFault(entry.name);
    if (fault) warn(result, `${entry.address}: is left out, as the name "${shown(entry.name)}" ${fault}.`);
    else if (first === undefined) result.entries.push(entry);
    else if (first.address !== entry.address)
      warn(result, `${entry.address}: is left out, as ${first.address} has its name.`);
    if (!fault && first === undefined) seen.set(key, entry);
  }
  return result;
}
