import { type Config, declarationsOf, parseConfig } from "../../config/config.ts";
import { type DeclaredKind, type SourceSettings, TABLES } from "../../config/schema.ts";
import { findScope, projectScope } from "../../config/scope.ts";
import { giveConsent } from "../../engine/consent.ts";
import { EditSet } from "../../engine/edits.ts";
import { emptySetup, providerContext, type Setup } from "../../engine/setup.ts";
import type { JsonObject, KeyPath } from "../../formats/editor.ts";
import { loadHarnesses } from "../../harness/load.ts";
import { installKey } from "../../harness/names.ts";
import { messageOf, TackroomError } from "../../model/errors.ts";
import { idOf } from "../../model/item.ts";
import type { Notice } from "../../model/notice.ts";
import { type Catalog, type Offer, openCatalog } from "../../sources/catalog/catalog.ts";
import { parseSourceSpec } from "../../sources/spec.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named, singular } from "../item-names.ts";
import { count, pad, shorten } from "../layout.ts";
import { noticeLines, paragraphs, reportPlan } from "../plan-report.ts";
import { pick } from "../prompts.ts";
import { alter, harnessList, load, scopeOf } from "../session.ts";
import { columns, dim, progress } from "../terminal.ts";

type Options = {
  list: boolean;
  all: boolean;
  as: string;
  name: string;
  harness: string;
  local: boolean;
  dryRun: boolean;
};
type Table = readonly [KeyPath, JsonObject];

interface Source {
  readonly name: string;
  readonly settings: SourceSettings;
  readonly isNew: boolean;
}

export async function add(invocation: Invocation<Options>): Promise<Outcome> {
  const { list, local = false, dryRun } = invocation.options;
  if (local && invocation.global)
    throw new TackroomError("usage", "--local is for a project; the global scope is personal already.");
  const setup =
    list && !findScope(invocation.cwd, invocation.global, invocation.machine)
      ? await withoutProject(invocation)
      : await load(invocation, scopeOf(invocation));
  const { scope } = setup;
  const source = sourceFor(invocation, setup);
  // Naming a folder is consent to read it.
  const folders = new Set<string>();
  const mayRead = (folder: string): boolean => folders.add(folder).has(folder);
  const config = (local ? setup.configs.at(-1) : setup.configs[0]) as Config;
  const catalog = openCatalog(source.name, source.settings, providerContext(setup, config, { mayRead, progress }));
  if (list) return listing(source, catalog);

  const notices: Notice[] = [];
  const tables = declarations(invocation, setup, source, await choose(invocation, catalog), notices);
  const added = tables.filter(([, table]) => table.source).map(([[table, name]]) => `${kindOf(table)}/${name}`);
  const edit = (): EditSet["edits"] => {
    const edits = new EditSet(scope);
    const head: Table[] =
      source.isNew && tables.length > 0 ? [[["sources", source.name], { ...source.settings } as JsonObject]] : [];
    edits.declare([...head, ...tables], local);
    return edits.edits;
  };
  const plan = await alter(invocation, scope, {
    edit,
    dryRun,
    pins: catalog.pins(),
    mayRead: (folder) => folders.has(folder),
  });
  if (!dryRun)
    giveConsent(
      scope,
      [...folders].map((folder) => `read ${folder}`),
    );
  const lead =
    added.length > 0 ? [`${dryRun ? "Would add" : "Added"} ${count(added.length, "item")} from "${source.name}".`] : [];
  return reportPlan(plan, {
    dryRun,
    lead,
    notices: [...(invocation.options.all ? catalog.notices : []), ...notices],
    data: { source: source.name, added },
  });
}

function kindOf(table: string | undefined): DeclaredKind {
  return (Object.keys(TABLES) as DeclaredKind[]).find((kind) => TABLES[kind] === table) as DeclaredKind;
}

/** A source can be looked at before there is any set-up. */
async function withoutProject({ cwd, machine }: Invocation): Promise<Setup> {
  return { ...emptySetup(projectScope(cwd, machine), await loadHarnesses(machine)), configs: [parseConfig("", "")] };
}

function sourceFor({ args: [text = ""], options, cwd }: Invocation<Options>, { configs, scope }: Setup): Source {
  const tables = (list: readonly Config[]): [string, SourceSettings][] =>
    list.flatMap(({ settings }) => Object.entries(settings.sources ?? {}));
  const usable = tables(options.local || options.list ? configs : configs.slice(0, 1));
  const byName = usable.find(([name]) => name === text);
  if (byName) return { name: byName[0], settings: byName[1], isNew: false };
  const { name, settings } = parseSourceSpec(text, { cwd, scope });
  const same = usable.find(([, each]) =>
    (["git", "path", "rev", "subdir"] as const).every((key) => each[key] === settings[key]),
  );
  if (same && (options.name ?? same[0]) === same[0]) return { name: same[0], settings, isNew: false };
  const taken = new Set(tables(configs).map(([each]) => each));
  if (options.name !== undefined && taken.has(options.name))
    throw new TackroomError("name_taken", `there is a source "${options.name}" already. Choose another --name.`);
  let free = options.name ?? name;
  for (let number = 2; taken.has(free); number++) free = `${name}-${number}`;
  return { name: free, settings, isNew: true };
}

function listing(source: Source, { offers, layout, notices }: Catalog): Outcome {
  const items = offers.map((offer) => ({
    kind: offer.kind,
    name: offer.name,
    description: offer.describe(),
    plugin: offer.plugin,
    remote: offer.remote,
  }));
  const label = (item: (typeof items)[number]): string => (item.plugin ? "  " : "") + idOf(item);
  const width =
    Math.min(
      44,
      items.reduce((most, item) => Math.max(most, label(item).length), 0),
    ) + 2;
  const row = (item: (typeof items)[number]): string => {
    const start = pad(`${label(item)}  `, width);
    return (
      start + (columns() - start.length > 10 ? dim(shorten(item.description, columns() - start.length)) : "")
    ).trimEnd();
  };
  return {
    data: { source: source.name, layout, items, notices },
    lines: () => paragraphs(items.map(row), noticeLines(notices), [`${count(items.length, "item")}.`]),
  };
}

interface Choice {
  readonly offer: Offer;
  /** The name that it was asked for by: a plugin's part may go by its own. */
  readonly name: string;
}

async function choose({ args, options, interactive }: Invocation<Options>, catalog: Catalog): Promise<Choice[]> {
  let texts = args.slice(1);
  if (texts.length === 0 && catalog.offers.length === 0) {
    throw new TackroomError(
      "empty_source",
      `${args[0]}: offers no items. ${catalog.notices[0]?.message ?? "It has no SKILL.md, plugin or catalog folder."}`,
    );
  }
  if (options.all && texts.length > 0) throw new TackroomError("usage", "give either --all or items, not both.");
  if (options.all) return catalog.offers.filter((offer) => !offer.plugin).map((offer) => ({ offer, name: offer.name }));
  if (texts.length === 0 && !interactive)
    throw new TackroomError("usage", "name the items to add, or pass --all. --list shows what the source offers.");
  if (texts.length === 0) {
    texts = await pick(
      "Type to search, Tab to select, Enter to add",
      catalog.offers.map((offer) => ({
        value: idOf(offer),
        hint: shorten(offer.describe(), columns() - idOf(offer).length - 14),
      })),
    );
  }
  return texts.map((text) => {
    const [, kind = "", name = text] = /^([a-z]+)\/(.+)$/.exec(singular(text)) ?? [];
    const direct = Object.hasOwn(TABLES, kind) ? catalog.find(kind as DeclaredKind, name) : undefined;
    if (direct) return { offer: direct, name };
    const parts = catalog.offers.filter((offer) => offer.name === `${offer.plugin}/${text}`);
    const whole = catalog.offers.some((offer) => offer.name === text);
    return { offer: (!whole && parts.length === 1 ? parts[0] : named(text, catalog.offers)[0]) as Offer, name: text };
  });
}

/** The tables to add. Asked for by name, a clash or a bad item refuses the command; among many, it is reported and skipped. */
function declarations(
  { options }: Invocation<Options>,
  setup: Setup,
  source: Source,
  choices: readonly Choice[],
  notices: Notice[],
): Table[] {
  if (options.as !== undefined && choices.length !== 1)
    throw new TackroomError("usage", "--as takes exactly one item.");
  const harnesses =
    options.harness === undefined ? undefined : harnessList(setup.known, options.harness).map(({ key }) => key);
  const declared = setup.configs.flatMap(({ settings }) => declarationsOf(settings));
  const holders = new Map<string, { id: string; source: string | undefined }>([
    ...declared.map((each) => [installKey(each), { id: idOf(each), source: each.declared.source }] as const),
    ...setup.items.map((item) => [installKey(item), { id: idOf(item), source: item.source }] as const),
  ]);
  const tables: Table[] = [];
  for (const { offer, name: asked } of choices) {
    const name = options.as ?? asked;
    const id = idOf({ kind: offer.kind, name });
    const holder = holders.get(installKey({ kind: offer.kind, name }));
    if (holder?.id === id && holder.source === source.name) {
      if (!options.all) notices.push({ level: "info", item: id, message: "is installed already." });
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
      // A part that cannot be installed is switched off, or it would fail every later apply.
      for (const fault of faults.filter(({ level, item }) => level === "error" && item?.includes(`/${name}/`))) {
        const [kind, ...rest] = (fault.item ?? "").split("/");
        tables.push([[TABLES[kind as DeclaredKind], rest.join("/")], { enabled: false }]);
        notices.push(fault);
      }
    } catch (error) {
      if (!(error instanceof TackroomError) || choices.length === 1 || (!options.all && error.code === "name_taken"))
        throw error;
      notices.push({ level: "error", item: id, message: messageOf(error).replace(`${id}: `, "") });
    }
  }
  return tables;
}
