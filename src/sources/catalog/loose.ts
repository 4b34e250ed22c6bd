import { basename } from "node:path";
import { CONFIG_FILE, ITEMS_FOLDER } from "../../config/scope.ts";
import { catalogLayouts } from "../../harness/catalog-layouts.ts";
import { FILE_KINDS } from "../../kinds/index.ts";
import { type FileKind, itemFilesIn } from "../../kinds/shared/item-files.ts";
import { TABLES } from "../../model/kinds.ts";
import {
  addEntries,
  type CatalogEntry,
  entriesIn,
  fileEntry,
  isSkill,
  type Listing,
  skillFields,
  skillsBelow,
  slug,
} from "./entries.ts";
import { attempt, has, locate, type SourceFolder, textOf } from "./files.ts";
import { configEntries, listHookScripts, listServerFiles } from "./tables.ts";

const PUBLISHED: readonly (readonly [FileKind, string])[] = [
  ...FILE_KINDS.map((kind) => [kind, TABLES[kind]] as const),
  ["rule", "instructions"],
  ["command", "prompts"],
];
/** Other files in these two are likely to be a program's own prompts. */
const TELLING_ENDINGS: Record<string, string> = { instructions: ".instructions.md", prompts: ".prompt.md" };

export function isOwnLayout(place: SourceFolder): boolean {
  return has(place, CONFIG_FILE) || has(place, ITEMS_FOLDER);
}

/** A project's or a home's set-up, read as tackroom reads its own. What it rendered for the harnesses is not offered. */
export function ownItems(place: SourceFolder): Listing {
  const listing: Listing = { entries: [], notices: [] };
  for (const kind of FILE_KINDS) {
    for (const folder of [`${ITEMS_FOLDER}/${TABLES[kind]}`, TABLES[kind]]) {
      addEntries(listing, () =>
        itemFilesIn(place.itemRoot, locate(place, folder), kind).map((each) => fileEntry(place.itemRoot, each)),
      );
    }
  }
  if (has(place, CONFIG_FILE)) addEntries(listing, () => configEntries(place, CONFIG_FILE));
  return listing;
}

/** The item folders at the top of a catalog. */
export function publishedItems(place: SourceFolder): Listing {
  const listing: Listing = { entries: [], notices: [] };
  for (const [kind, folder] of PUBLISHED) {
    const ending = TELLING_ENDINGS[folder] ?? "";
    addEntries(listing, () => entriesIn(place, folder, kind).filter(({ address }) => address.endsWith(ending)));
  }
  for (const list of [listHookScripts, listServerFiles]) {
    addEntries(listing, () => {
      list(listing, place);
      return [];
    });
  }
  return listing;
}

/** The skill that a whole source is. A repository's folder has no name of its own, so the skill's comes first there. */
export function rootSkill({ itemRoot, folder }: SourceFolder, fallback: string): CatalogEntry {
  const stated = (): string | undefined => textOf(skillFields(itemRoot, folder).name);
  const name = folder === itemRoot.boundary ? slug(attempt(stated, () => undefined) ?? "", fallback) : basename(folder);
  return fileEntry(itemRoot, { kind: "skill", name, path: folder });
}

/** A repository without a manifest of any kind. */
export function plainItems(place: SourceFolder, name: string): Listing {
  if (isSkill(place.itemRoot, place.folder)) {
    const listing: Listing = { entries: [rootSkill(place, name)], notices: [] };
    addEntries(listing, () => entriesIn(place, "skills", "skill"));
    return listing;
  }
  const listing = publishedItems(place);
  const publishes = listing.entries.length > 0;
  // A repository often keeps copies of one item for several harnesses.
  const addNew = (look: () => CatalogEntry[]): void =>
    addEntries(listing, () => {
      const taken = new Set(listing.entries.map((entry) => `${entry.kind}/${entry.name}`));
      return look().filter((entry) => !taken.has(`${entry.kind}/${entry.name}`));
    });
  if (!listing.entries.some(({ kind }) => kind === "skill"))
    addNew(() => skillsBelow(place.itemRoot, place.folder, publishes ? 1 : 3));
  for (const { kind, path } of catalogLayouts().folders) {
    if (kind === "skill" || !publishes) addNew(() => entriesIn(place, path, kind));
  }
  return listing;
}
