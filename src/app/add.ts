import { type Config, declarationsOf, parseConfig } from "../config/config.ts";
import type { SourceSettings } from "../config/schema.ts";
import { findScope, projectScope } from "../config/scope.ts";
import { emptySetup, loadConfigs, providerContext, type Setup } from "../engine/setup.ts";
import type { JsonObject, KeyPath } from "../formats/editor.ts";
import { harnessesNamed, loadHarnesses } from "../harness/load.ts";
import { installKey } from "../harness/names.ts";
import { messageOf, TackroomError } from "../model/errors.ts";
import { idOf, named, parseId, singular } from "../model/item-id.ts";
import { type Kind, TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { Path } from "../model/paths.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { type Catalog, type Offer, openCatalog } from "../sources/catalog/catalog.ts";
import type { Fetcher } from "../sources/fetcher.ts";
import { parseSourceSpec } from "../sources/spec.ts";
import { changeSetup } from "./change-setup.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { asNamed, currentSetup, rememberFolders, withSources } from "./load.ts";
import { changedResult } from "./views.ts";

type Table = readonly [KeyPath, JsonObject];

interface Source {
  readonly name: string;
  readonly settings: SourceSettings;
  readonly isNew: boolean;
}

function sourceFor(options: AddOptions, cwd: Path, { configs, scope }: Setup, fetcher: Fetcher): Source {
  const text = options.source;
  const tables = (list: readonly Config[]): [string, SourceSettings][] =>
    list.flatMap(({ settings }) => Object.entries(settings.sources ?? {}));
  const usable = tables(options.local || options.list ? configs : configs.slice(0, 1));
  const byName = usable.find(([name]) => name === text);
  if (byName) return { name: byName[0], settings: byName[1], isNew: false };
  const { name, settings } = parseSourceSpec(text, { cwd, scope, fetcher });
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

interface Choice {
  readonly offer: Offer;
  /** The name that it was asked for by: a plugin's part may go by its own. */
  readonly name: string;
}

function choose(options: AddOptions, texts: readonly string[], catalog: Catalog): Choice[] {
  if (texts.length === 0 && catalog.offers.length === 0) throw emptySource(options, catalog.notices);
  if (options.all && texts.length > 0) throw new TackroomError("usage", "give either --all or items, not both.");
  if (options.all) return catalog.offers.filter((offer) => !offer.plugin).map((offer) => ({ offer, name: offer.name }));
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
function declarations(
  options: AddOptions,
  setup: Setup,
  source: Source,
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
  for (const { offer, name: asked } of choices) {
    const name = options.as ?? asked;
    const id = idOf({ kind: offer.kind, name });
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
      // A part that cannot be installed is switched off, or it would fail every later apply.
      for (const fault of faults) {
        const part = parseId(fault.item);
        if (fault.level !== "error" || !part?.name.startsWith(`${name}/`) || part.kind === "instructions") continue;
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

export interface AddOptions extends ChangeOptions {
  /** `owner/repo`, a git URL, a folder, or the name of a declared source. */
  readonly source: string;
  readonly items?: readonly string[] | undefined;
  readonly all?: boolean | undefined;
  /** Only say what the source offers. */
  readonly list?: boolean | undefined;
  /** Install the one item under this name. */
  readonly as?: string | undefined;
  /** What to call the source in tackroom.toml. */
  readonly name?: string | undefined;
  /** Install for these harnesses only. */
  readonly harnesses?: readonly string[] | undefined;
  /** Install in the personal layer. */
  readonly local?: boolean | undefined;
}

export interface Added extends SetupChanged {
  readonly source: string;
  readonly added: readonly string[];
  /** Those that were asked for by name, and were installed already. */
  readonly present: readonly string[];
}

export interface Offered {
  readonly source: string;
  readonly layout: string;
  readonly items: readonly {
    readonly kind: Kind;
    readonly name: string;
    readonly description: string;
    /** For a plugin's part. */
    readonly plugin?: string | undefined;
    /** For a plugin that lies in another repository. */
    readonly remote?: string | undefined;
  }[];
  readonly notices: readonly Notice[];
}

/** `Offered` with `list`. */
export type AddResult = Result<Added | Offered>;

export async function add(options: AddOptions): Promise<AddResult> {
  const context = contextOf(options);
  const { cwd, global, machine } = context;
  const { local = false, all, items = [] } = options;
  if (local && global)
    throw new TackroomError("usage", "--local is for a project; the global scope is personal already.");
  const withCatalog = async <T>(setup: Setup, work: (source: Source, catalog: Catalog) => T): Promise<T> =>
    withSources(context, setup.scope, (access) => {
      const source = sourceFor(options, cwd, setup, access.fetcher);
      const config = (local ? setup.configs.at(-1) : setup.configs[0]) as Config;
      const reading = providerContext(setup, config, asNamed(context, access));
      return work(source, openCatalog(source.name, source.settings, reading));
    });

  // A source can be looked at before there is any set-up.
  if (options.list && !findScope(cwd, global, machine)) {
    const empty = emptySetup(projectScope(cwd, machine), await loadHarnesses(machine));
    return resultOf(await withCatalog({ ...empty, configs: [parseConfig("", "")] }, offered));
  }
  const scope = scopeOf(context);
  if (options.list) return resultOf(await withCatalog(await loadConfigs(scope), offered));
  const texts =
    all || items.length > 0
      ? items
      : await askForItems(context, options, await withCatalog(await loadConfigs(scope), offered));

  const { plan, edited } = await changeSetup(context, scope, {
    words: ["add", options.source, ...items],
    async edit(edits) {
      const setup = await currentSetup(context, scope);
      const { source, pins, tables, ...said } = await withCatalog(setup, (source, catalog) => {
        const found = declarations(options, setup, source, choose(options, texts, catalog));
        return { ...found, source, pins: catalog.pins(), notices: [...(all ? catalog.notices : []), ...found.notices] };
      });
      const head: Table[] =
        source.isNew && tables.length > 0 ? [[["sources", source.name], { ...source.settings } as JsonObject]] : [];
      edits.declare([...head, ...tables], local);
      edits.pins = pins;
      return { source: source.name, ...said };
    },
  });
  rememberFolders(context, scope);
  const { notices, ...fields } = edited;
  return changedResult(context, plan, fields, notices);
}

function offered(source: Source, { offers, layout, notices }: Catalog): Offered {
  const items = offers.map(({ kind, name, describe, plugin, remote }) => ({
    kind,
    name,
    description: describe(),
    plugin,
    remote,
  }));
  return { source: source.name, layout, items, notices };
}

async function askForItems(
  { choose }: Context,
  options: AddOptions,
  { items, notices }: Offered,
): Promise<readonly string[]> {
  if (items.length === 0) throw emptySource(options, notices);
  if (!choose)
    throw new TackroomError("usage", "name the items to add, or pass --all. --list shows what the source offers.");
  const choices = items.map((item) => ({ value: idOf(item), hint: item.description }));
  return choose({ message: "Type to search, Tab to select, Enter to add", choices, several: true });
}

function emptySource({ source }: AddOptions, notices: readonly Notice[]): TackroomError {
  const cause = notices[0]?.message ?? "It has no SKILL.md, plugin or catalog folder.";
  return new TackroomError("empty_source", `${source}: offers no items. ${cause}`);
}
