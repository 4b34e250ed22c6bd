// A fetched item becomes a source's only where that source gives what is installed. Otherwise the copy here is kept.

import { posix } from "node:path";
import type { SourceSettings } from "../../config/schema.ts";
import { sameValue } from "../../formats/values.ts";
import type { Item } from "../../kinds/index.ts";
import { errorCode, messageOf } from "../../model/errors.ts";
import { shown } from "../../sources/address.ts";
import { openCatalog } from "../../sources/catalog/catalog.ts";
import type { Pins, ProviderContext } from "../../sources/provider.ts";
import { filesBeyond, isSameText } from "./copies.ts";
import type { ForeignItem, Upstream } from "./foreign.ts";
import { without } from "./reader.ts";

export interface Pinned {
  readonly source: string;
  readonly settings: SourceSettings;
  /** The item's name in the source. */
  readonly from: string;
  readonly pins: Pins;
}

/** For each fetched item, its source, or why it cannot have one. */
export type Pinning = ReadonlyMap<ForeignItem, Pinned | string>;

/** Installers leave these out of a skill. */
const NOT_INSTALLED = /(^|\/)(README\.md$|metadata\.json$|[._])/;

function isSame(item: ForeignItem, offered: Item | undefined): boolean {
  if (!offered || !("body" in offered)) return false;
  if (item.files === undefined) return true;
  if (!isSameText(offered.body, item.body ?? "")) return false;
  if (offered.kind !== "skill") return true;
  const [ours, theirs] = [item.fields ?? {}, offered.fields].map((fields) => without(fields, ["name", "targets"]));
  return (
    sameValue(ours, theirs) &&
    filesBeyond(item.files, offered.files).length === 0 &&
    filesBeyond(offered.files, item.files).every(({ path }) => NOT_INSTALLED.test(path))
  );
}

/** `mayAsk` lets a source on this machine ask for consent, where it would otherwise count as unreadable. */
export function pinningOf(items: readonly ForeignItem[], context: ProviderContext, mayAsk: boolean): Pinning {
  const used = new Map<string, Omit<Pinned, "from">>();
  for (const [source, settings] of context.configs.flatMap(({ settings }) => Object.entries(settings.sources ?? {})))
    used.set(source, { source, settings, pins: context.pins });

  const nameFor = (settings: SourceSettings, commit: string | undefined): string => {
    const fits = (each: Omit<Pinned, "from">): boolean =>
      sameValue({ ...each.settings } as never, { ...settings } as never) &&
      (commit === undefined || each.pins[each.source]?.commit === commit);
    const steps = (settings.git ?? settings.path ?? "").replace(/\.git$/, "").split(/[/:]/);
    // Half of all repositories of skills are called "skills", so the owner is part of the name.
    const name =
      posix
        .join(...steps.slice(-2))
        .replace(/[^\w-]+/g, "-")
        .replace(/^-+|-+$/g, "") || "source";
    let free = name;
    for (let number = 2; used.has(free); number++) free = `${name}-${number}`;
    return [...used.values()].find(fits)?.source ?? free;
  };
  const pin = (item: ForeignItem, { sources, name, commit, isEdited }: Upstream): Pinned | string => {
    const address = shown(sources[0]?.git ?? sources[0]?.path ?? "");
    if (isEdited) return `it was edited since it came from ${address}.`;
    let cause = `${address} does not offer it.`;
    for (const settings of sources) {
      const source = nameFor(settings, commit);
      const { git, rev } = settings;
      const held = git && commit ? { [source]: { git, ...(rev && { rev }), commit } } : used.get(source)?.pins;
      try {
        const catalog = openCatalog(source, settings, { ...context, pins: held ?? {} });
        const skills = catalog.offers.filter(({ kind }) => kind === item.kind);
        // A repository that is one skill goes by the repository's name.
        const offer =
          catalog.find(item.kind as "skill", name) ?? (skills.length === 1 && item.files ? skills[0] : undefined);
        if (!offer) continue;
        if (
          isSame(
            item,
            offer.read(item.name).find(({ kind }) => kind === item.kind),
          )
        ) {
          used.set(source, { source, settings, pins: catalog.pins() });
          return { source, settings, from: offer.name, pins: catalog.pins() };
        }
        cause = `it differs from what ${address} has ${commit ? "at the locked commit" : "now, and the lock names no commit"}.`;
      } catch (error) {
        const code = errorCode(error);
        if (code === undefined || (code === "consent_required" && mayAsk)) throw error;
        if (code !== "invalid_source" && code !== "invalid_item") return messageOf(error);
      }
    }
    return cause;
  };
  return new Map(items.flatMap((item) => (item.upstream ? [[item, pin(item, item.upstream)] as const] : [])));
}
