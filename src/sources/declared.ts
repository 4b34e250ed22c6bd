import { declarationsOf } from "../config/config.ts";
import type { Item } from "../kinds/index.ts";
import { errorCode, suggestion, TackroomError } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import { type Catalog, openCatalog } from "./catalog/catalog.ts";
import { attempt } from "./catalog/files.ts";
import { once } from "./catalog/offers.ts";
import type { SourceContext } from "./open.ts";
import type { Pin, Provided, ProviderContext } from "./provider.ts";

type Declared = ReturnType<typeof declarationsOf>[number];

interface Reading {
  readonly item: Item;
  /** The pin's key, which tells one commit of a source from another. */
  readonly key: string;
  /** Declared by its own name, and not only brought along. */
  readonly direct: boolean;
}

/** The items that tackroom.toml takes from its sources. */
export function sourcesProvider(context: ProviderContext): Provided {
  const all = declarationsOf(context.config.settings);
  const sourced = all.filter(({ declared }) => declared.source !== undefined);
  const isOff = ({ declared }: Declared): boolean => declared.enabled === false;
  const switchedOff = new Set(all.filter(isOff).map(idOf));
  const readings: Reading[] = [];
  const notices: Notice[] = [];
  const report = (notice: Notice): void => {
    if (!switchedOff.has(notice.item ?? "")) notices.push(notice);
  };

  const reader = readerOf(context);
  const unread = sourced.filter(isOff);
  for (const each of sourced.filter((declared) => !isOff(declared))) {
    const failed = (message: string): Reading[] => {
      report({ level: "error", item: idOf(each), message });
      unread.push(each);
      return [];
    };
    for (const reading of attempt(() => reader.read(each, report), failed)) readings.push(reading);
  }
  const pins = new Map(unread.flatMap((each) => existingPins(each, context)));
  for (const [key, pin] of reader.pins()) pins.set(key, pin);

  // A disabled item is listed where it is at hand, and is no reason to fetch, to ask or to fail.
  const atHand = readerOf({ ...context, pins: Object.fromEntries(pins), frozen: true, offline: true });
  for (const each of sourced.filter(isOff)) {
    try {
      const own = atHand.read(each, () => {}).filter(({ direct }) => direct || each.kind === "plugin");
      for (const reading of own) readings.push(reading);
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
    }
  }
  return { items: merged(readings), notices, pins: Object.fromEntries(pins) };
}

function keyOf({ declared }: Declared): string {
  return declared.rev === undefined ? `${declared.source}` : `${declared.source}@${declared.rev}`;
}

function existingPins(each: Declared, { pins }: ProviderContext): [string, Pin][] {
  const keys = [keyOf(each), `${keyOf(each)}/${(each.declared.from ?? each.name).split("/")[0]}`];
  return Object.entries(pins).filter(([key]) => keys.includes(key));
}

interface Reader {
  read(each: Declared, report: (notice: Notice) => void): Reading[];
  pins(): [string, Pin][];
}

/** Opens each source once, whether that succeeds or not. */
function readerOf(context: SourceContext): Reader {
  const openers = new Map<string, () => Catalog>();
  const opened: Catalog[] = [];
  const open = (each: Declared): Catalog => {
    const { source = "", rev } = each.declared;
    const tables = context.configs.flatMap(({ settings }) => Object.entries(settings.sources ?? {}));
    const settings = tables.find(([name]) => name === source)?.[1];
    if (settings === undefined) throw new TackroomError("invalid_config", `unknown source "${source}".`);
    const catalog = openCatalog(source, rev === undefined ? settings : { ...settings, rev }, context, keyOf(each));
    opened.push(catalog);
    return catalog;
  };
  return {
    pins: () => opened.flatMap((catalog) => Object.entries(catalog.pins())),
    read(each, report) {
      const key = keyOf(each);
      const opener = openers.get(key) ?? once(() => open(each));
      openers.set(key, opener);
      const catalog = opener();
      const offer = catalog.find(each.kind, each.declared.from ?? each.name);
      if (offer === undefined) throw gone(each, catalog);
      const items = offer
        .read(each.name, report)
        .map((item): Item => (catalog.ignored ? { ...item, ignored: true } : item));
      return items.map((item) => ({ item, key, direct: idOf(item) === idOf(each) }));
    },
  };
}

function gone(each: Declared, catalog: Catalog): TackroomError {
  const wanted = each.declared.from ?? each.name;
  const others = catalog.offers.filter(({ kind }) => kind === each.kind).map(({ name }) => name);
  const cause = catalog.notices.find(({ level, message }) => level === "error" || message.includes(wanted))?.message;
  const way = `${cause ?? suggestion(wanted, others)} To drop it, run \`tackroom remove ${idOf(each)}\`.`;
  return new TackroomError("invalid_item", `source "${each.declared.source}" has no ${each.kind} "${wanted}". ${way}`);
}

/** One item may be reached twice: a plugin's folder through several parts, or a part both alone and with its plugin. */
function merged(readings: readonly Reading[]): Item[] {
  const kept = new Map<string, Reading>();
  for (const reading of readings) {
    const { item, key, direct } = reading;
    const identity = [idOf(item), item.source, item.origin, item.kind === "plugin" ? key : ""].join("\n");
    const earlier = kept.get(identity);
    const better = item.kind === "plugin" ? item.files.length > 0 : direct;
    if (earlier === undefined || better) kept.set(identity, reading);
  }
  return [...kept.values()].map(({ item }) => item);
}
