// Which of a source's offers `add` takes, and the tables that declare them.

import { declarationsOf } from "../config/config.ts";
import type { Setup } from "../engine/setup.ts";
import type { JsonObject, KeyPath } from "../formats/editor.ts";
import { harnessesNamed } from "../harness/load.ts";
import { installKey } from "../harness/names.ts";
import type { Selection } from "../model/adding.ts";
import { messageOf, TackroomError } from "../model/errors.ts";
import { idOf, named, parseId, singular } from "../model/item-id.ts";
import { TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Catalog, Offer } from "../sources/catalog/catalog.ts";

export type Table = readonly [KeyPath, JsonObject];

interface Choice {
  readonly offer: Offer;
  /** The name that it was asked for by: a plugin's part may go by its own. */
  readonly name: string;
  /** Of a plugin's parts, those that another plugin brings too, and whether that is all of them. */
  readonly doubles?: readonly Offer[];
  readonly isDouble?: boolean;
}

export function choose(options: Selection, texts: readonly string[], catalog: Catalog): Choice[] {
  if (texts.length === 0 && catalog.offers.length === 0) throw emptySource(options, catalog.notices);
  if (options.all && texts.length > 0) throw new TackroomError("usage", "give either --all or items, not both.");
  if (options.all) return catalog.everything().map((each) => ({ ...each, name: each.offer.name }));
  return texts.map((text) => {
    const id = parseId(singular(text));
    const direct = id && id.kind !== "instructions" ? catalog.find(id.kind, id.name) : undefined;
    if (id && direct) return { offer: direct, name: id.name };
    const parts = catalog.offers.filter((offer) => offer.name === `${offer.plugin}/${text}`);
    const whole = catalog.offers.some((offer) => offer.name === text);
    return { offer: (!whole && parts.length === 1 ? parts[0] : named(text, catalog.offers)[0]) as Offer, name: text };
  });
}

/** The tables to add. Asked for by name, a clash or a bad item refuses the command; among many, it is reported and skipped. */
export function declarations(
  options: Selection,
  setup: Setup,
  source: { readonly name: string; readonly catalog: Catalog },
  choices: readonly Choice[],
): { tables: Table[]; added: string[]; present: string[]; notices: Notice[] } {
  if (options.as !== undefined && choices.length !== 1)
    throw new TackroomError("usage", "--as takes exactly one item.");
  const harnesses = options.harnesses && harnessesNamed(setup.known, options.harnesses).map(({ key }) => key);
  const declared = setup.configs.flatMap(({ settings }) => declarationsOf(settings));
  const holders = new Map<string, { id: string; source: string | undefined }>([
    ...declared.map((each) => [installKey(each), { id: idOf(each), source: each.declared.source }] as const),
    ...setup.items.map((item) => [installKey(item), { id: idOf(item), source: item.source }] as const),
  ]);
  const [tables, added, present, notices]: [Table[], string[], string[], Notice[]] = [[], [], [], []];
  // A plugin adds those that it depends on to the queue.
  const queue = [...choices];
  for (const { offer, name: asked, doubles = [], isDouble } of queue) {
    const name = offer === choices[0]?.offer ? (options.as ?? asked) : asked;
    const id = idOf({ kind: offer.kind, name });
    if (isDouble) {
      notices.push({
        level: "warning",
        item: id,
        message: "is left out, as all of its parts come with another plugin.",
      });
      continue;
    }
    const holder = holders.get(installKey({ kind: offer.kind, name }));
    if (holder?.id === id && holder.source === source.name) {
      if (!options.all) present.push(id);
      continue;
    }
    try {
      if (holder) {
        const whose = holder.source === undefined ? "your own" : `from "${holder.source}"`;
        throw new TackroomError(
          "name_taken",
          `${id}: the name is taken by ${holder.id}, ${whose}. Add it under an alias, with --as NAME.`,
        );
      }
      const faults: Notice[] = [];
      const parts = offer.read(name, (notice) => faults.push(notice));
      for (const part of parts) {
        const rival = part.kind === "plugin" || idOf(part) === id ? undefined : holders.get(installKey(part));
        if (rival && rival.id !== idOf(part))
          faults.push({ level: "error", item: idOf(part), message: `the name is taken by ${rival.id}.` });
        else if (part.kind !== "plugin" || idOf(part) === id)
          holders.set(installKey(part), { id: idOf(part), source: source.name });
      }
      tables.push([
        [TABLES[offer.kind], name],
        { source: source.name, ...(name !== offer.name && { from: offer.name }), ...(harnesses && { harnesses }) },
      ]);
      added.push(id);
      for (const double of doubles) tables.push([[TABLES[double.kind], double.name], { enabled: false }]);
      for (const needed of parts.flatMap(
        (part) => (part.kind === "plugin" && offer.kind === "plugin" && part.needs) || [],
      )) {
        const other = source.catalog.find("plugin", needed);
        const isThere =
          queue.some((each) => each.offer === other) || holders.has(installKey({ kind: "plugin", name: needed }));
        if (other && !isThere) queue.push({ offer: other, name: needed });
      }
      // A part that cannot be installed is switched off, or it would fail every later apply.
      for (const fault of faults) {
        const part = parseId(fault.item);
        if (
          fault.level !== "error" ||
          doubles.some((each) => idOf(each) === fault.item) ||
          !part?.name.startsWith(`${name}/`) ||
          part.kind === "instructions"
        )
          continue;
        tables.push([[TABLES[part.kind], part.name], { enabled: false }]);
        notices.push(fault);
      }
    } catch (error) {
      if (!(error instanceof TackroomError) || choices.length === 1 || (!options.all && error.code === "name_taken"))
        throw error;
      notices.push({ level: "error", item: id, message: messageOf(error).replace(`${id}: `, "") });
    }
  }
  for (const item of present) notices.push({ level: "info", item, message: "is installed already." });
  return { tables, added, present, notices };
}

export function emptySource({ source }: Selection, notices: readonly Notice[]): TackroomError {
  const cause = notices[0]?.message ?? "It has no SKILL.md, plugin or catalog folder.";
  return new TackroomError("empty_source", `${source}: offers no items. ${cause}`);
}
