import { basename, dirname } from "node:path";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import type { Harnesses } from "../../harness/load.ts";
import { FILE_KINDS } from "../../kinds/index.ts";
import type { FileKind } from "../../kinds/shared/item-files.ts";
import { refuse } from "../../kinds/shared/item-root.ts";
import { PLUGIN_ROOT } from "../../model/item.ts";
import { TABLES } from "../../model/kinds.ts";
import { shown } from "../address.ts";
import {
  addEntries,
  type CatalogEntry,
  entriesIn,
  fileEntry,
  isSkill,
  type Listing,
  skillsBelow,
  warn,
  withUsableNames,
} from "../catalog/entries.ts";
import { attempt, has, listOf, locate, objectAt, type SourceFolder, textOf, wordsOf } from "../catalog/files.ts";
import { submoduleRemarks } from "../catalog/incomplete.ts";
import { rootSkill } from "../catalog/loose.ts";
import { type Handler, hookEntries, pluginHandlers } from "./hooks.ts";
import { setupRemarks, unsupportedIn } from "./left-out.ts";
import type { PluginFolder } from "./manifest.ts";
import { serverEntries } from "./servers.ts";

const HOOK_FILES = ["hooks/hooks.json", "hooks.json"];
const SERVER_FILES = [".mcp.json", "mcp.json", "mcp_config.json"];

export interface Listed {
  readonly name: string;
  /** The marketplace's entry, whose lists add to those of the manifest. */
  readonly entry: JsonObject;
  /** The marketplace's folder, for a plugin that lies in it. */
  readonly catalog?: SourceFolder | undefined;
}

export interface PartListing extends Listing {
  /** Skills in its folder that its own harness would not load. */
  unlisted(): CatalogEntry[];
}

/** The parts of a plugin under their bare names, and what of it cannot be installed. */
export function listParts(plugin: PluginFolder, listed: Listed, harnesses: Harnesses): PartListing {
  const listing: Listing = { entries: [], notices: [] };
  const { manifest, format } = plugin;
  // The open plugin format keeps a publisher's own lists under a key of theirs.
  const vendors = isObject(manifest.extensions) ? Object.values(manifest.extensions).filter(isObject) : [];
  const stated = (key: string): Json | undefined =>
    [listed.entry, manifest, ...vendors].find((each) => each[key] !== undefined)?.[key];
  const placesOf = (key: string, usual: readonly string[]): Json[] => {
    const isMerged = format.adds !== undefined && listed.entry.strict !== false && manifest[key] !== undefined;
    const given = isMerged ? [...listOf(manifest[key]), ...listOf(listed.entry[key])] : stated(key);
    // Plugins at the top of a marketplace share its skills, and each lists its own.
    const selects = listed.entry.strict === false || (key === "skills" && listed.catalog?.folder === plugin.folder);
    const keepsUsual = given === undefined || (format.adds?.includes(key) && !selects);
    const found = keepsUsual ? usual.filter((path) => has(plugin, path)).slice(0, 1) : [];
    return [...new Set([...found, ...listOf(given)])];
  };
  for (const kind of FILE_KINDS) {
    for (const path of placesOf(TABLES[kind], [TABLES[kind]])) {
      if (typeof path === "string")
        addEntries(listing, () => entriesAt(plugin, listed, path, kind, stated("skills") !== undefined));
      else warn(listing, `${plugin.origin}: "${TABLES[kind]}" holds something other than paths, which is left out.`);
    }
  }
  if (stated("skills") === undefined && !has(plugin, "skills") && isSkill(plugin.itemRoot, plugin.folder)) {
    listing.entries.push(rootSkill(plugin, listed.name));
  }
  if (format.context)
    addEntries(listing, () => contextRules(plugin, listOf(manifest.contextFileName ?? format.context)));
  const documents = (
    key: string,
    usual: readonly string[],
    read: (document: JsonObject, origin: string) => CatalogEntry[],
  ): void => {
    const seen = new Set<string>();
    for (const given of placesOf(key, usual)) {
      addEntries(listing, () => {
        if (isObject(given)) return read(given, plugin.origin);
        const path = locate(plugin, relativePath(wordsOf(given)));
        if (seen.has(path)) return [];
        seen.add(path);
        if (!/\.(mcpb|dxt)$/.test(path)) return read(objectAt(plugin.itemRoot, path), plugin.itemRoot.label(path));
        warn(listing, `${plugin.origin}: a server bundle is left out, as tackroom does not unpack one.`);
        return [];
      });
    }
  };
  documents("mcpServers", SERVER_FILES, (document, origin) => serverEntries(listing, plugin, document, origin));
  let handlers: Handler[] = [];
  documents("hooks", HOOK_FILES, (document, origin) => {
    handlers = handlers.concat(pluginHandlers(listing, document, origin, harnesses));
    return [];
  });
  addEntries(listing, () => hookEntries(plugin, handlers));
  const lost = unsupportedIn(plugin, stated);
  for (const remark of setupRemarks(plugin)) warn(listing, `${plugin.origin}: ${remark}`);
  for (const remark of submoduleRemarks(plugin.itemRoot, plugin.folder)) warn(listing, remark);
  if (vendors.some((vendor) => vendor.extensions !== undefined)) lost.push("app extensions");
  if (lost.length > 0)
    warn(listing, `${plugin.origin}: its ${lost.join(" and ")} are left out, as tackroom has no such kind of item.`);
  else if (listing.entries.length + listing.notices.length === 0)
    warn(listing, `${plugin.origin}: the plugin has nothing to install.`);
  const entries = listing.entries.map((entry) => ({ ...entry, name: entry.name.replace("/", "-") }));
  const { entries: usable, notices } = withUsableNames({ entries, notices: listing.notices });
  return {
    entries: usable,
    notices: [...new Map(notices.map((notice) => [notice.message, notice])).values()],
    unlisted: () =>
      listed.entry.skills !== undefined
        ? []
        : attempt(
            () => entriesIn(plugin, "skills", "skill"),
            () => [],
          ).filter(({ address }) => !usable.some((each) => each.address === address)),
  };
}

function relativePath(path: string): string {
  return path.replace(PLUGIN_ROOT, ".").replace(/\/\*+(\/\*)?(\.\w+)?$/, "");
}

/** A path names one item or a folder of them. */
function entriesAt(
  plugin: PluginFolder,
  { name, catalog }: Listed,
  given: string,
  kind: FileKind,
  listsSkills: boolean,
): CatalogEntry[] {
  const path = relativePath(given);
  // Some marketplaces keep items at their top, and copy them into each plugin only when they publish.
  const spellings = [path, path.replace(/\.md$/, ".agent.md")];
  const candidates = [plugin, ...(catalog && /\w\/\w/.test(path) ? [catalog] : [])].flatMap((place) =>
    spellings.map((each) => ({ place, each })),
  );
  const found = candidates.find(({ place, each }) => has(place, each));
  const { itemRoot } = plugin;
  if (found === undefined) {
    if (/^(\.\/)?(skills|agents|commands|rules)\/?$/.test(path)) return [];
    throw refuse(itemRoot, plugin.folder, `lists the ${kind} "${shown(given)}", which is not there.`);
  }
  const real = locate(found.place, found.each);
  const isFile = itemRoot.disk.kind(real) !== "folder";
  if (kind === "skill" && (isFile || isSkill(itemRoot, real)))
    return [rootSkill({ itemRoot, folder: isFile ? dirname(real) : real }, name)];
  const flat = kind === "skill" && plugin.format.flat ? skillsBelow(itemRoot, real, 1) : undefined;
  // A publisher who sorts all skills into folders, and lists none, has another harness in mind.
  if (flat && (flat.length > 0 || (listsSkills && path === "skills"))) return flat;
  if (!isFile) return entriesIn(found.place, found.each, kind);
  return [
    fileEntry(itemRoot, {
      kind,
      name: basename(found.each).replace(/(\.(agent|prompt|instructions))?\.\w+$/, ""),
      path: real,
    }),
  ];
}

function contextRules(plugin: PluginFolder, files: readonly Json[]): CatalogEntry[] {
  const present = files.flatMap((file) => textOf(file) ?? []).filter((file) => has(plugin, file));
  return present.map((file, index) => {
    const name = index === 0 ? "context" : `context-${index + 1}`;
    return fileEntry(plugin.itemRoot, { kind: "rule", name, path: locate(plugin, file) });
  });
}
