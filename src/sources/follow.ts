// A source with `follow = true` gives all that it offers, with no table for each item.

import { posix } from "node:path";
import { declarationsOf, parseConfig } from "../config/config.ts";
import type { Declaration, Settings, SourceSettings } from "../config/schema.ts";
import { CONFIG_FILE, LOCK_FILE } from "../config/scope.ts";
import { type JsonObject, valueAt } from "../formats/editor.ts";
import type { Item } from "../kinds/index.ts";
import { readInstructions } from "../kinds/instructions/item.ts";
import { TackroomError } from "../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf, sourceId } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import { leavesFolder } from "../system/paths.ts";
import { isUrl } from "./address.ts";
import { type Catalog, type Offer, openCatalog } from "./catalog/catalog.ts";
import { attempt, has, locate, objectAt, textAt, textOf } from "./catalog/files.ts";
import { once } from "./catalog/offers.ts";
import type { Pin, Provided, ProviderContext } from "./provider.ts";

/** A set-up may follow another that follows a third, and so in a circle. */
const MOST_STEPS = 4;

/** One catalog: the followed source, or one that its set-up takes items from. */
interface Upstream {
  readonly settings: SourceSettings;
  readonly key: string;
  readonly label: string;
  readonly steps: number;
}

export function followProvider(context: ProviderContext): Provided {
  const { settings } = context.config;
  const switchedOff = new Set(
    declarationsOf(settings).flatMap((each) => (each.declared.enabled === false ? idOf(each) : [])),
  );
  const followers = Object.entries(settings.sources ?? {}).flatMap(([name, source]) =>
    source.follow ? new Follower(name, source, context) : [],
  );
  return {
    items: followers.flatMap((follower) => follower.items),
    notices: followers.flatMap(({ notices }) => notices.filter(({ item = "" }) => !switchedOff.has(item))),
    pins: Object.assign({}, ...followers.map((follower) => follower.pins())),
  };
}

class Follower {
  readonly items: Item[];
  readonly notices: Notice[] = [];
  readonly #source: string;
  readonly #context: ProviderContext;
  readonly #opened: Catalog[] = [];

  constructor(source: string, settings: SourceSettings, context: ProviderContext) {
    this.#source = source;
    this.#context = context;
    const all = this.#orReport(sourceId(source), () =>
      this.#everything({ settings, key: source, label: source, steps: 0 }),
    );
    // Half of a set-up may lack its guards, so a source that cannot be read whole stays as it is.
    if (this.notices.some(({ level, item }) => level === "error" && item === sourceId(source))) {
      all.length = 0;
      this.#opened.length = 0;
    }
    this.items = all.map((item) => ({ ...item, via: [sourceId(source)], followed: item.followed ?? {} }));
  }

  /** What cannot be read just now keeps its pin. */
  pins(): Record<string, Pin> {
    const isIncomplete = this.notices.some(({ level }) => level === "error");
    const kept = Object.entries(this.#context.pins).filter(
      ([key]) => isIncomplete && `${key}/`.startsWith(`${this.#source}/`),
    );
    return Object.assign(Object.fromEntries(kept), ...this.#opened.map((catalog) => catalog.pins()));
  }

  /** An error about an item, or about the source, keeps what is installed of it. */
  #orReport(item: string, read: () => Item[]): Item[] {
    return attempt(read, (message) => {
      this.notices.push({ level: "error", item, message });
      return [];
    });
  }

  #open({ settings, key, label, steps }: Upstream): Catalog {
    const resolved: Record<string, Pin> = Object.assign({}, ...this.#opened.map((catalog) => catalog.pins()));
    const context: ProviderContext = {
      ...this.#context,
      pins: { ...this.#context.pins, ...resolved },
      refreshes: (source, pin = source) => !Object.hasOwn(resolved, pin) && this.#context.refreshes(source, pin),
    };
    const catalog = openCatalog(this.#source, settings, context, key, {
      label,
      secondhand: steps > 0 && key !== this.#source,
    });
    this.#opened.push(catalog);
    return catalog;
  }

  #read(catalog: Catalog, offer: Offer, name: string): Item[] {
    const id = idOf({ kind: offer.kind, name });
    const items = this.#orReport(id, () => offer.read(name, (notice) => this.notices.push(notice)));
    return catalog.ignored ? items.map((item) => ({ ...item, ignored: true })) : items;
  }

  #everything(upstream: Upstream): Item[] {
    const catalog = this.#open(upstream);
    const { root } = catalog;
    const file = catalog.layout === "tackroom" && has(root, CONFIG_FILE) ? locate(root, CONFIG_FILE) : undefined;
    const settings = file && parseConfig(textAt(root.itemRoot, file), root.itemRoot.label(file)).settings;
    for (const notice of catalog.notices) this.notices.push({ ...notice, item: sourceId(this.#source) });
    const offered = catalog
      .everything()
      .flatMap(({ offer, doubles, isDouble }) =>
        isDouble
          ? []
          : this.#read(catalog, offer, offer.name).filter((item) => !doubles.some((each) => idOf(each) === idOf(item))),
      );
    if (!settings) return offered;
    const instructions = this.#orReport(`rule/${this.#ruleName(upstream)}`, () =>
      this.#instructions(catalog, upstream),
    );
    const own = [...instructions, ...offered, ...this.#sourced(catalog, upstream, settings)];
    const followed = this.#followedBy(catalog, upstream, settings).filter(
      (item) => !own.some((each) => idOf(each) === idOf(item)),
    );
    return withSettings([...own, ...followed], settings);
  }

  #ruleName({ label }: Upstream): string {
    return `${label.replaceAll("/", "-")}-instructions`;
  }

  /** AGENTS.md is each project's own, so the upstream's becomes a rule that is always on. */
  #instructions({ root, ignored }: Catalog, upstream: Upstream): Item[] {
    if (!has(root, INSTRUCTIONS_FILE)) return [];
    const read = readInstructions(root.itemRoot, locate(root, INSTRUCTIONS_FILE));
    const rule = { kind: "rule", name: this.#ruleName(upstream), description: "", fields: {}, paths: [] } as const;
    return read.body.trim() === "" ? [] : [{ ...read, ...rule, source: this.#source, ignored }];
  }

  /** The items that the upstream takes from sources of its own. */
  #sourced(catalog: Catalog, upstream: Upstream, settings: Settings): Item[] {
    const openers = new Map<string, () => Catalog>();
    const sourced = declarationsOf(settings).filter(
      ({ declared }) => declared.source !== undefined && declared.enabled !== false,
    );
    const items = sourced.flatMap(({ kind, name, declared: { source = "", from = name, rev } }) =>
      this.#orReport(idOf({ kind, name }), () => {
        const key = rev === undefined ? source : `${source}@${rev}`;
        const given = { ...settings.sources?.[source], ...(rev !== undefined && { rev }) };
        const open = openers.get(key) ?? once(() => this.#open(inner(catalog, upstream, key, given)));
        openers.set(key, open);
        const offer = open().find(kind, from);
        if (!offer)
          throw new TackroomError("invalid_item", `source "${upstream.label}/${source}" has no ${kind} "${from}".`);
        return this.#read(open(), offer, name);
      }),
    );
    // A part may be declared beside its plugin, and several parts may bring the plugin's folder.
    const isFuller = (item: Item): number => Number(item.kind === "plugin" && item.files.length > 0);
    return [...new Map(items.toSorted((a, b) => isFuller(a) - isFuller(b)).map((item) => [idOf(item), item])).values()];
  }

  #followedBy(catalog: Catalog, upstream: Upstream, { sources = {} }: Settings): Item[] {
    return Object.entries(sources).flatMap(([name, given]) => {
      if (!given.follow) return [];
      if (upstream.steps < MOST_STEPS) return this.#everything(inner(catalog, upstream, name, given));
      throw new TackroomError(
        "invalid_source",
        `source "${upstream.label}" follows in a circle, or through more than ${MOST_STEPS} set-ups.`,
      );
    });
  }
}

/** A source of the upstream's own, held at the commit that the upstream's lock has for it. */
function inner(
  { root }: Catalog,
  outer: Upstream,
  name: string,
  { git, path, rev, subdir = "" }: SourceSettings,
): Upstream {
  const [label, steps] = [`${outer.label}/${name.replace(/@.*/, "")}`, outer.steps + 1];
  const refuse = (what: string): TackroomError =>
    new TackroomError("invalid_source", `source "${label}" is ${what}, so it cannot be followed from here.`);
  if (git === undefined) {
    const folder = posix.join(outer.settings.subdir ?? "", path ?? "", subdir);
    if (path === undefined || /^[/~]/.test(path) || leavesFolder(folder))
      throw refuse(`a folder outside "${outer.label}"`);
    return { settings: { ...outer.settings, subdir: folder }, key: outer.key, label: outer.label, steps };
  }
  if (git.startsWith("file:") ? !root.local : !isUrl(git)) throw refuse("a repository on another machine's disk");
  const lock = has(root, LOCK_FILE) ? objectAt(root.itemRoot, locate(root, LOCK_FILE)) : {};
  const pin = (key: string): string | undefined => textOf(valueAt(lock, ["sources", name, key]));
  const commit = pin("git") === git && pin("rev") === rev ? pin("commit") : undefined;
  return { settings: { git, rev: commit ?? rev, subdir }, key: `${outer.key}/${name}`, label, steps };
}

/** The items as the upstream's tackroom.toml has them: without those that are off, and with its settings for the rest. */
function withSettings(items: readonly Item[], settings: Settings): Item[] {
  const tables = new Map(declarationsOf(settings).map((each) => [idOf(each), each.declared]));
  const { all, skills, agents } = settings["extra-instructions"] ?? {};
  return items.flatMap((item): Item[] => {
    const [own = {}, plugin = {}] = [tables.get(idOf(item)), tables.get(`plugin/${item.plugin}`)];
    if (own.enabled === false || plugin.enabled === false) return [];
    const general = item.kind === "skill" ? [all, skills] : item.kind === "agent" ? [all, agents] : [];
    const overrides = Object.entries(item.kind === "agent" ? (settings["agent-frontmatter"] ?? {}) : {}).flatMap(
      ([key, byAgent]): [string, JsonObject][] => (byAgent[item.name] ? [[key, byAgent[item.name] as JsonObject]] : []),
    );
    const given: Declaration = {
      harnesses: own.harnesses ?? plugin.harnesses,
      instructions: [...general, own.instructions].flatMap((text) => text?.trim() || []).join("\n\n") || undefined,
      native: overrides.length > 0 ? Object.fromEntries(overrides) : own.native,
      "keep-folder": own["keep-folder"],
      verbatim: own.verbatim,
    };
    const set = Object.entries(given).filter(([, value]) => value !== undefined);
    return [{ ...item, followed: { ...item.followed, ...Object.fromEntries(set) } }];
  });
}
