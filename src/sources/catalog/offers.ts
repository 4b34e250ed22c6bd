import { ITEMS_FOLDER } from "../../config/scope.ts";
import type { Harnesses } from "../../harness/load.ts";
import { nameFault } from "../../harness/names.ts";
import type { Item } from "../../kinds/index.ts";
import type { Plugin } from "../../kinds/plugin/item.ts";
import { type ItemRoot, readTree } from "../../kinds/shared/item-root.ts";
import { TackroomError } from "../../model/errors.ts";
import type { TreeFile } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import type { DeclaredKind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import { shown } from "../address.ts";
import type { PluginFolder } from "../plugins/manifest.ts";
import { type Listed, listParts } from "../plugins/parts.ts";
import { usesRoot } from "../plugins/root.ts";
import type { CatalogEntry, Listing } from "./entries.ts";
import { attempt, textOf } from "./files.ts";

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

export function itemOffer(source: string, entry: CatalogEntry): Located {
  const { kind, name, address } = entry;
  const read = (as: string): Item[] => {
    checkName(as);
    return [{ ...entry.read(as), source }];
  };
  return { kind, name, address, describe: oneLine(entry.describe), read };
}

export interface PluginOffer extends Offer {
  /** Opens the plugin, and so fetches a remote one. */
  parts(): readonly Located[];
}

interface PluginSource extends Listed {
  readonly source: string;
  readonly remote?: string | undefined;
  open(): PluginFolder;
}

export function pluginOffer(given: PluginSource, harnesses: Harnesses): PluginOffer {
  const { source, name, entry, remote } = given;
  const open = once(given.open);
  const listing = once((): Listing => listParts(open(), given, harnesses));
  const files = once(() => filesOf(open()));
  const description = (): string => textOf(entry.description) ?? textOf(open().manifest.description) ?? "";
  const holder = (as: string, needed: boolean): Plugin => {
    const { itemRoot, folder } = open();
    return {
      kind: "plugin",
      name: as,
      source,
      origin: itemRoot.label(folder),
      description: description(),
      files: needed ? files() : [],
    };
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
        const item = { ...part.read(`${as}/${part.name}`), source, plugin: as };
        if (!usesRoot(item)) return item;
        needed = true;
        files();
        return item;
      }),
    );
    return [...orReport(`plugin/${as}`, () => holder(as, needed)), ...parts];
  };
  const partOffer = (part: CatalogEntry): Located => {
    const alone = itemOffer(source, part);
    const read = (as: string): Item[] => {
      const items = alone.read(as);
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
  };
}

/** A plugin at the top of a project would otherwise hold the copy of itself that the last run made. */
function filesOf({ itemRoot, folder }: PluginFolder): TreeFile[] {
  const list: ItemRoot["disk"]["list"] = (path) =>
    itemRoot.disk.list(path).filter(({ name }) => path !== folder || name !== ITEMS_FOLDER);
  return readTree({ ...itemRoot, disk: { ...itemRoot.disk, list } }, folder);
}
