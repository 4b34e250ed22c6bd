import type { SourceSettings } from "../../config/schema.ts";
import { refuse } from "../../kinds/shared/item-root.ts";
import { TackroomError } from "../../model/errors.ts";
import type { DeclaredKind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import { badSource, isUrl, shown } from "../address.ts";
import { type Opened, openSource, type Request, type SourceContext } from "../open.ts";
import { manifestFormatOf, openPlugin } from "../plugins/manifest.ts";
import type { Pin, Pins } from "../provider.ts";
import { type CatalogEntry, type Listing, withUsableNames } from "./entries.ts";
import { attempt, kindAt, locate, type SourceFolder, textOf } from "./files.ts";
import { submoduleRemarks } from "./incomplete.ts";
import { isOwnLayout, ownItems, plainItems, publishedItems } from "./loose.ts";
import { type Marketplace, type MarketplaceEntry, pluginName, readMarketplace } from "./marketplace.ts";
import { itemOffer, type Located, type Offer, once, type PluginOffer, pluginOffer, siblingTest } from "./offers.ts";

export type { Offer } from "./offers.ts";

const MAX_OFFERS = 20_000;

export interface Catalog {
  /** `marketplace`, `plugin`, `tackroom`, `catalog` or `skills`. */
  readonly layout: string;
  readonly root: Opened;
  /** Whether it is a folder of the project that git ignores. */
  readonly ignored: boolean;
  /** Items, then each plugin followed by its parts. A remote plugin's parts are not known until it is fetched. */
  readonly offers: readonly Offer[];
  /** What the catalog holds but cannot offer. */
  readonly notices: readonly Notice[];
  /** The items and plugins that make up all of it. `doubles` are a plugin's parts that an earlier plugin has too. */
  everything(): { readonly offer: Offer; readonly doubles: readonly Offer[]; readonly isDouble: boolean }[];
  /** Takes a part's bare name too, and throws where that could mean several. */
  find(kind: DeclaredKind, name: string): Offer | undefined;
  /** The commits of all that has been opened so far. */
  pins(): Pins;
}

interface CatalogContents {
  readonly layout: string;
  readonly plugins: readonly PluginOffer[];
  /** The items that belong to no plugin. */
  loose(): Listing;
  /** Items that are not offered, and can be asked for by name. */
  unlisted?(): Listing;
}

/** `key` names the source's pin, and starts those of its remote plugins. */
export function openCatalog(
  name: string,
  settings: SourceSettings,
  context: SourceContext,
  key = name,
  { label = name, secondhand = false } = {},
): Catalog {
  const pins = new Map<string, Pin>();
  const open = (request: Omit<Request, "source">): Opened => {
    const opened = openSource({ ...request, source: name }, context);
    if (opened.pin) pins.set(request.key, opened.pin);
    return opened;
  };
  const root = open({ label, key, settings, secondhand });
  const marketplace = readMarketplace(root);
  const contents = marketplace
    ? marketplaceContents(name, root, marketplace, context, (listed, remote) =>
        open({ label: `${label}/${listed.name}`, key: `${key}/${listed.name}`, settings: remote, secondhand: true }),
      )
    : contentsOf(name, root, context);
  const loose = once(() => withUsableNames(contents.loose()));
  const offersOf = (entries: readonly CatalogEntry[]): Located[] => {
    const among = { hasSibling: siblingTest(entries) };
    return entries.map((entry) => itemOffer(name, entry, among));
  };
  const items = once(() => offersOf(loose().entries));
  const offers = once(() => {
    const all: Offer[] = [...items()];
    for (const plugin of contents.plugins) {
      if (all.length <= MAX_OFFERS) for (const offer of [plugin, ...localParts(plugin)]) all.push(offer);
    }
    if (all.length > MAX_OFFERS) throw refuse(root.itemRoot, root.folder, `is over the limit of ${MAX_OFFERS} items.`);
    return all;
  });
  return {
    layout: contents.layout,
    root,
    ignored: root.ignored ?? false,
    get offers() {
      return offers();
    },
    get notices() {
      const gaps = submoduleRemarks(root.itemRoot, root.folder).map(
        (message): Notice => ({ level: "warning", message }),
      );
      return [...loose().notices, ...gaps];
    },
    everything() {
      const seen = new Set<string>();
      return offers()
        .filter(({ plugin }) => !plugin)
        .map((offer) => {
          const parts = offer.kind === "plugin" ? localParts(offer as PluginOffer) : [];
          const doubles = parts.filter(({ address }) => seen.has(address));
          for (const { address } of parts) seen.add(address);
          return { offer, doubles, isDouble: parts.length > 0 && doubles.length === parts.length };
        });
    },
    pins: () => Object.fromEntries(pins),
    find(kind, wanted) {
      const is = (offer: Offer): boolean => offer.kind === kind && offer.name === wanted;
      if (kind === "plugin") return contents.plugins.find(is);
      const owner = contents.plugins.find((plugin) => wanted.startsWith(`${plugin.name}/`));
      const unlisted = (): Offer | undefined =>
        owner?.unlisted().find(is) ??
        offersOf(contents.unlisted?.().entries ?? []).find(is) ??
        onlyPart(
          name,
          contents.plugins.flatMap((plugin) => (plugin.remote ? [] : attempt(plugin.unlisted, () => []))),
          kind,
          wanted,
        );
      return owner?.parts().find(is) ?? items().find(is) ?? onlyPart(name, offers(), kind, wanted) ?? unlisted();
    },
  };
}

/** An unreadable plugin has none to show; reading it says why. */
function localParts(plugin: PluginOffer): readonly Located[] {
  return plugin.remote === undefined ? attempt(plugin.parts, () => []) : [];
}

function onlyPart(source: string, offers: readonly Offer[], kind: DeclaredKind, name: string): Offer | undefined {
  const matches = offers.filter(
    (offer) => offer.kind === kind && offer.name === `${offer.plugin}/${name}` && offer.plugin,
  );
  if (new Set(matches.map((offer) => (offer as Located).address)).size <= 1) return matches[0];
  const choices = matches.map((offer) => `${kind}/${offer.name}`);
  const message = `source "${source}" has more than one ${kind} "${name}". Name one of: ${choices.join(", ")}.`;
  throw new TackroomError("ambiguous_item", message, { choices });
}

function contentsOf(source: string, root: SourceFolder, context: SourceContext): CatalogContents {
  const format = manifestFormatOf(root);
  // Many programs have such a file of their own, and no skills or agents to go with it.
  const unrelated = format?.ambiguous && isOwnLayout(root);
  if (format !== undefined && !unrelated) {
    const plugin = openPlugin(root);
    const name = pluginName(textOf(plugin.manifest.name) ?? source);
    const offer = pluginOffer({ source, name, entry: {}, open: () => plugin }, context.harnesses);
    if (!format.ambiguous || offer.parts().length > 0) {
      return { layout: "plugin", plugins: [offer], loose: () => ({ entries: [], notices: [] }) };
    }
  }
  if (isOwnLayout(root)) return { layout: "tackroom", plugins: [], loose: () => ownItems(root) };
  const listing = plainItems(root, pluginName(source));
  const layout = listing.entries.every(({ kind }) => kind === "skill") ? "skills" : "catalog";
  return { layout, plugins: [], loose: () => listing };
}

function marketplaceContents(
  source: string,
  root: Opened,
  { origin, entries: given, notices }: Marketplace,
  context: SourceContext,
  fetch: (listed: MarketplaceEntry, remote: SourceSettings) => SourceFolder,
): CatalogContents {
  const folderOf = (listed: MarketplaceEntry): SourceFolder => {
    const sourceFile = `${origin}: plugin "${listed.name}"`;
    if (typeof listed.source === "string") {
      const folder = locate(root, listed.source);
      if (root.itemRoot.disk.kind(folder) !== "folder")
        throw badSource(sourceFile, `has no folder "${shown(listed.source)}"`);
      return { itemRoot: root.itemRoot, folder };
    }
    const git = listed.source.git ?? "";
    if (git.startsWith("file:") ? !root.local : !isUrl(git)) {
      throw badSource(
        sourceFile,
        "names a repository on this machine, which only a local catalog may, and only by a file:// URL",
      );
    }
    return fetch(listed, listed.source);
  };
  const topName = pluginAtTop(root);
  const entries = given.map((listed) =>
    isThisRepository(root, topName, listed) ? { ...listed, source: "." } : listed,
  );
  const plugins = entries.map((listed) => {
    const { name, entry } = listed;
    const remote = typeof listed.source === "string" ? undefined : shown(listed.source.git ?? "");
    const catalog = remote === undefined ? root : undefined;
    return pluginOffer(
      { source, name, entry, remote, catalog, open: () => openPlugin(folderOf(listed)) },
      context.harnesses,
    );
  });
  const loose = (): Listing => {
    // Where the top is itself a plugin, what that plugin does not list is not published.
    const atTop = ({ name, source: path }: MarketplaceEntry): boolean =>
      typeof path === "string" ? !!kindAt(root, path) && locate(root, path) === root.folder : name === topName;
    const published = entries.some(atTop) ? { entries: [], notices: [] } : publishedItems(root);
    const claimed = new Set<string>();
    for (const plugin of published.entries.length > 0 ? plugins : []) {
      for (const { address } of localParts(plugin)) claimed.add(address);
    }
    return {
      entries: published.entries.filter(({ address }) => !claimed.has(address)),
      notices: [...notices, ...published.notices],
    };
  };
  return {
    layout: "marketplace",
    plugins,
    loose,
    unlisted: () =>
      given.some((each, at) => each !== entries[at])
        ? withUsableNames(publishedItems(root))
        : { entries: [], notices: [] },
  };
}

function pluginAtTop(root: SourceFolder): string | undefined {
  return attempt(
    () => textOf(openPlugin(root).manifest.name),
    () => undefined,
  );
}

/** Whether an entry names, by its URL and with no revision, the plugin that is at the top of this very catalog. */
function isThisRepository(root: Opened, topName: string | undefined, { name, source }: MarketplaceEntry): boolean {
  if (typeof source === "string" || source.rev !== undefined || source.subdir) return false;
  const plain = (url = ""): string =>
    url
      .toLowerCase()
      .replace(/^\w+:\/\/|^git@|(\.git)?\/?$/g, "")
      .replace(":", "/");
  return (
    (root.pin !== undefined && plain(source.git) === plain(root.pin.git) && root.folder === root.itemRoot.boundary) ||
    name === topName
  );
}
