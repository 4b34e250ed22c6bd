import { posix } from "node:path";
import type { SourceSettings } from "../../config/schema.ts";
import { isObject, type JsonObject, valueAt } from "../../formats/editor.ts";
import { catalogLayouts } from "../../harness/catalog-layouts.ts";
import { fold, nameFault } from "../../harness/names.ts";
import { refuse } from "../../kinds/shared/item-root.ts";
import type { Notice } from "../../model/notice.ts";
import { githubUrl, isUrl, OWNER_AND_REPO, shown } from "../address.ts";
import { slug } from "./entries.ts";
import { has, kindAt, locate, objectAt, type SourceFolder, textOf } from "./files.ts";

const MAX_PLUGINS = 5000;

export interface MarketplaceEntry {
  readonly name: string;
  readonly entry: JsonObject;
  /** A folder of the catalog, or another repository. */
  readonly source: string | SourceSettings;
}

export interface Marketplace {
  readonly origin: string;
  readonly entries: readonly MarketplaceEntry[];
  readonly notices: readonly Notice[];
}

export function pluginName(name: string): string {
  return /^[\w.-]+$/.test(name) && !nameFault(name) ? name : slug(name, "plugin");
}

export function readMarketplace(place: SourceFolder): Marketplace | undefined {
  // The first that a catalog has decides; publishers who keep several list the same plugins in each.
  const file = catalogLayouts().marketplaces.find((each) => has(place, each));
  if (file === undefined) return undefined;
  const path = locate(place, file);
  const origin = place.itemRoot.label(path);
  const document = objectAt(place.itemRoot, path);
  const { plugins } = document;
  if (!Array.isArray(plugins)) throw refuse(place.itemRoot, path, 'has no list of "plugins".');
  if (plugins.length > MAX_PLUGINS) throw refuse(place.itemRoot, path, `is over the limit of ${MAX_PLUGINS} plugins.`);
  const base = textOf(valueAt(document, ["metadata", "pluginRoot"]));
  const entries = new Map<string, MarketplaceEntry>();
  const notices: Notice[] = [];
  for (const [index, entry] of plugins.entries()) {
    const given = isObject(entry) ? textOf(entry.name) : undefined;
    const leaveOut = (cause: string): void => {
      const which = given === undefined ? `entry ${index + 1}` : `plugin "${shown(given)}"`;
      notices.push({ level: "warning", message: `${origin}: ${which} is left out, as ${cause}.` });
    };
    if (!isObject(entry) || given === undefined) {
      leaveOut('it has no "name"');
      continue;
    }
    const name = pluginName(given);
    const source = sourceOf(entry);
    if (source === undefined) leaveOut('its "source" is neither a folder nor a git repository');
    else if (entries.has(fold(name))) leaveOut("an earlier one has its name");
    else {
      const based = typeof source === "string" && base !== undefined && kindAt(place, posix.join(base, source));
      entries.set(fold(name), { name, entry, source: based ? posix.join(base, source) : source });
    }
  }
  return { origin, entries: [...entries.values()], notices };
}

function sourceOf({ source }: JsonObject): MarketplaceEntry["source"] | undefined {
  if (typeof source === "string") return isUrl(source) ? { git: source } : source;
  if (!isObject(source)) return undefined;
  const type = source.source ?? source.type;
  const path = textOf(source.path);
  if (type === "local" || type === "directory") return path;
  const address = textOf(source.url ?? source.repo);
  if (address === undefined || !["url", "git", "git-subdir", "github"].includes(textOf(type) ?? "")) return undefined;
  if (/^\.(\/|$)/.test(address)) return posix.join(address, path ?? "");
  const git = OWNER_AND_REPO.test(address) ? githubUrl(address) : address;
  return { git, rev: textOf(source.sha ?? source.commit ?? source.ref), subdir: path?.replace(/^\/+/, "") };
}
