import { ITEMS_FOLDER } from "../../config/scope.ts";
import { isObject } from "../../formats/editor.ts";
import type { Harnesses } from "../../harness/load.ts";
import { nameFault } from "../../harness/names.ts";
import type { Item } from "../../kinds/index.ts";
import type { Plugin } from "../../kinds/plugin/item.ts";
import { type ItemRoot, readTree } from "../../kinds/shared/item-root.ts";
import type { Offered, Provenance } from "../../kinds/shared/provenance.ts";
import { TackroomError } from "../../model/errors.ts";
import { idOf } from "../../model/item-id.ts";
import type { DeclaredKind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { shown } from "../address.ts";
import type { PluginFolder } from "../plugins/manifest.ts";
import { type Listed, listParts } from "../plugins/parts.ts";
import { usesRoot, withPluginText } from "../plugins/root.ts";
import type { CatalogEntry } from "./entries.ts";
import { attempt, listOf, textOf } from "./files.ts";
import { withGapsNamed } from "./incomplete.ts";

export interface Offer {
  readonly kind: DeclaredKind;
  /** `plugin/item` for a plugin's part. */
  readonly name: string;
  readonly plugin?: string;
  /** For a plugin in another repository, the URL that reading it fetches. */
  readonly remote?: string;
  /** One line, safe to print. It never throws and never fetches. */
  describe(): string;
  /** Throws where the offer itself is unreadable. A plugin's bad or unsupported parts go to `report`. */
  read(as: string, report?: (notice: Notice) => void): Item[];
}

/** An offer with the place of its item, which tells two ways to one item from two items. */
export interface Located extends Offer {
  readonly address: string;
}

export function once<T>(make: () => T): () => T {
  let outcome: { value: T } | { error: unknown } | undefined;
  return () => {
    try {
      outcome ??= { value: make() };
    } catch (error) {
      outcome = { error };
    }
    if ("error" in outcome) throw outcome.error;
    return outcome.value;
  };
}

function oneLine(describe: () => string): () => string {
  return () =>
    attempt(
      () => shown(describe().slice(0, 1024)),
      () => "",
    );
}

function checkName(name: string, plain = false): void {
  const fault = plain && name.includes("/") ? "has a /, which a plugin's cannot" : nameFault(name);
  if (fault) throw new TackroomError("invalid_item", `the name "${shown(name)}" ${fault}.`);
}

/** Tells whether one of these has an id. */
export function siblingTest(entries: readonly CatalogEntry[]): Offered["hasSibling"] {
  const ids = once(() => new Set(entries.map(idOf)));
  return (id) => ids().has(id);
}

export function itemOffer(source: string, entry: CatalogEntry, among: Omit<Offered, "name">): Located {
  const { kind, name, address } = entry;
  const read = (as: string): Item[] => {
    checkName(as);
    return [withGapsNamed({ ...entry.read(as), source, offered: { ...among, name } })];
  };
  return { kind, name, address, describe: oneLine(entry.describe), read };
}

export interface PluginOffer extends Offer {
  /** Opens the plugin, and so fetches a remote one. */
  parts(): readonly Located[];
  /** Skills that do not come with it, and can be asked for by name. */
  unlisted(): readonly Located[];
}

interface PluginSource extends Listed {
  readonly source: string;
  readonly remote?: string | undefined;
  open(): PluginFolder;
}

export function pluginOffer(given: PluginSource, harnesses: Harnesses): PluginOffer {
  const { source, name, entry, remote } = given;
  const open = once(given.open);
  const listing = once(() => listParts(open(), given, harnesses));
  const among = once(() => ({ plugin: name, hasSibling: siblingTest(listing().entries) }));
  const readPart = (part: CatalogEntry, as: string): Item =>
    withPluginText(itemOffer(source, part, among()).read(as)[0] as Item, open());
  const files = once(() => filesOf(open()));
  const description = (): string => textOf(entry.description) ?? textOf(open().manifest.description) ?? "";
  const holder = (as: string, needed: boolean): Plugin & Provenance => {
    const { itemRoot, folder, manifest } = open();
    const needs = listOf(entry.dependencies ?? manifest.dependencies).flatMap(
      (each) => textOf(isObject(each) ? each.name : each)?.replace(/@.*/, "") ?? [],
    );
    return withGapsNamed({
      kind: "plugin",
      name: as,
      source,
      origin: itemRoot.label(folder),
      description: description(),
      files: needed ? files() : [],
      home: { itemRoot, path: folder },
      offeredAs: name,
      needs,
    });
  };
  const readWhole: Offer["read"] = (as, report = () => {}) => {
    checkName(as, true);
    for (const notice of listing().notices) report({ ...notice, item: `plugin/${as}` });
    const orReport = (item: string, read: () => Item): Item[] =>
      attempt(
        () => [read()],
        (message) => {
          report({ level: "error", item, message });
          return [];
        },
      );
    let needed = false;
    const parts = listing().entries.flatMap((part) =>
      orReport(idOf({ kind: part.kind, name: `${as}/${part.name}` }), () => {
        const item = { ...readPart(part, `${as}/${part.name}`), plugin: as };
        if (!usesRoot(item)) return item;
        needed = true;
        files();
        return item;
      }),
    );
    return [...orReport(`plugin/${as}`, () => holder(as, needed)), ...parts];
  };
  const partOffer = (part: CatalogEntry): Located => {
    const alone = itemOffer(source, part, among());
    const read = (as: string): Item[] => {
      const items = [readPart(part, as)];
      const plugin = as.includes("/") ? as.slice(0, as.indexOf("/")) : name;
      return items.some(usesRoot) ? [...items.map((item) => ({ ...item, plugin })), holder(plugin, true)] : items;
    };
    return { ...alone, name: `${name}/${part.name}`, plugin: name, read };
  };
  return {
    kind: "plugin",
    name,
    ...(remote !== undefined && { remote }),
    describe: oneLine(() => (remote === undefined ? description() : (textOf(entry.description) ?? remote))),
    read: readWhole,
    parts: once(() => listing().entries.map(partOffer)),
    unlisted: once(() => listing().unlisted().map(partOffer)),
  };
}

/** A plugin at the top of a project would otherwise hold the copy of itself that the last run made. */
function filesOf({ itemRoot, folder }: PluginFolder): TreeFile[] {
  const list: ItemRoot["disk"]["list"] = (path) =>
    itemRoot.disk.list(path).filter(({ name }) => path !== folder || name !== ITEMS_FOLDER);
  return readTree({ ...itemRoot, disk: { ...itemRoot.disk, list } }, folder);
}
