import { basename, join } from "node:path";
import type { DeclaredKind } from "../../config/schema.ts";
import { isObject, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter, parseFrontmatter } from "../../formats/frontmatter.ts";
import { tomlEditor } from "../../formats/toml.ts";
import { fold, nameFault } from "../../harness/names.ts";
import { commandFrom, SKILL_FILE } from "../../kinds/shared/item-document.ts";
import { follow, LITTER, refuse, type Shelf } from "../../kinds/shared/item-root.ts";
import type { Command, Item, Notice } from "../../model/item.ts";
import { inFile } from "../../system/read.ts";
import { shown } from "../address.ts";
import { type FileKind, readSighting, type Sighting, sightItems } from "../item-files.ts";
import { attempt, locate, type Place, textAt, textOf } from "./files.ts";

/** One item of a catalog, seen but not yet read. */
export interface Entry {
  readonly kind: Exclude<DeclaredKind, "plugin">;
  readonly name: string;
  /** Where it is. Two entries with one address are one item. */
  readonly address: string;
  describe(): string;
  read(name: string): Item;
}

export interface Listing {
  readonly entries: Entry[];
  readonly notices: Notice[];
}

export function warn(listing: Listing, message: string): void {
  listing.notices.push({ level: "warning", message });
}

/** Adds the entries that `look` finds, or else its fault. */
export function survey(listing: Listing, look: () => readonly Entry[]): void {
  const failed = (message: string): Entry[] => {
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

export function fileEntry(shelf: Shelf, sighting: Sighting): Entry {
  const { kind, name, path } = sighting;
  const toml = kind === "command" && path.endsWith(".toml");
  const read = (as: string): Item =>
    toml ? tomlCommand(shelf, path, as) : readSighting(shelf, { ...sighting, name: as });
  return {
    kind,
    name,
    address: shelf.label(shelf.disk.realPath(path)),
    read,
    describe() {
      if (kind !== "skill") return (read(name) as Command).description;
      return textOf(skillFields(shelf, follow(shelf, path).path).description) ?? "";
    },
  };
}

export function skillFields(shelf: Shelf, folder: string): JsonObject {
  const path = join(folder, SKILL_FILE);
  return inFile(shelf.label(path), "invalid_item", () => parseFrontmatter(textAt(shelf, path))).fields;
}

/** Gemini CLI's form of a command. */
function tomlCommand(shelf: Shelf, path: string, name: string): Command {
  const origin = shelf.label(path);
  const table = inFile(origin, "invalid_item", () => tomlEditor.parse(textAt(shelf, path)));
  const prompt = isObject(table) ? textOf(table.prompt) : undefined;
  if (!isObject(table) || prompt === undefined) throw refuse(shelf, path, 'has no "prompt".');
  const body = prompt
    .replaceAll("{{args}}", () => "$ARGUMENTS")
    .replace(/!\{((?:[^{}`\n]|\{[^{}`\n]*\})+)\}/g, "!`$1`")
    .replace(/@\{([^{}\s]+)\}/g, "@$1");
  const description = textOf(table.description);
  return commandFrom(name, Buffer.from(formatFrontmatter(description ? { description } : {}, body)), origin);
}

export function isSkill(shelf: Shelf, folder: string): boolean {
  return shelf.disk.list(folder).some(({ name }) => /^skill\.md$/i.test(name));
}

/** Skills up to three folders down. Publishers sort them into categories, which are no part of a name until two clash. */
export function skillsBelow(shelf: Shelf, root: string, depth = 3): Entry[] {
  const found: { steps: string[]; path: string }[] = [];
  const walk = (folder: string, above: readonly string[]): void => {
    for (const { name, kind } of shelf.disk.list(folder)) {
      const hidden = name.startsWith(".") && !/^\.(curated|experimental|system)$/.test(name);
      if (hidden || LITTER.has(name) || (kind !== "folder" && kind !== "link")) continue;
      const path = join(folder, name);
      const steps = [...above, name.replace(/^\./, "")];
      // A link that cannot be followed is offered all the same, so that reading it says why.
      const real = attempt(
        () => follow(shelf, path, kind).path,
        () => undefined,
      );
      if (real === undefined ? depth > 1 : isSkill(shelf, real)) found.push({ steps, path });
      else if (kind === "folder" && steps.length < depth) walk(path, steps);
    }
  };
  walk(root, []);
  const places = new Map<string, Set<string>>();
  const lastOf = (steps: readonly string[]): string => steps.at(-1) ?? "";
  for (const { steps, path } of found) {
    places.set(lastOf(steps), (places.get(lastOf(steps)) ?? new Set()).add(shelf.disk.realPath(path)));
  }
  return found.map(({ steps, path }) => {
    const name = places.get(lastOf(steps))?.size === 1 ? lastOf(steps) : steps.join("-");
    return fileEntry(shelf, { kind: "skill", name, path });
  });
}

function tomlCommandsBelow(shelf: Shelf, folder: string, above: readonly string[] = []): Sighting[] {
  return shelf.disk.list(folder).flatMap(({ name, kind }): Sighting[] => {
    const path = join(folder, name);
    if (name.startsWith(".")) return [];
    if (kind === "folder") return above.length < 3 ? tomlCommandsBelow(shelf, path, [...above, name]) : [];
    const space = above.length > 0 ? `${above.join("-")}/` : "";
    return name.endsWith(".toml") ? [{ kind: "command", name: space + basename(name, ".toml"), path }] : [];
  });
}

/** The items of one kind in a folder that someone else laid out. */
export function entriesIn(place: Place, path: string, kind: FileKind): Entry[] {
  const { shelf } = place;
  const folder = locate(place, path);
  if (kind === "skill") return skillsBelow(shelf, folder);
  const sightings = sightItems(shelf, folder, kind);
  const taken = new Set(sightings.map(({ name }) => name));
  const toml = kind === "command" ? tomlCommandsBelow(shelf, folder).filter(({ name }) => !taken.has(name)) : [];
  return [...sightings, ...toml].map((sighting) => fileEntry(shelf, sighting));
}

/** Without the entries whose name cannot be installed, or belongs to an earlier one. */
export function withUsableNames({ entries, notices }: Listing): Listing {
  const result: Listing = { entries: [], notices: [...notices] };
  const seen = new Map<string, Entry>();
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
