import { type Config, parseConfig } from "../config/config.ts";
import type { SourceSettings } from "../config/schema.ts";
import { findScope, projectScope } from "../config/scope.ts";
import type { Plan } from "../engine/plan.ts";
import { emptySetup, loadConfigs, providerContext, type Setup } from "../engine/setup.ts";
import type { JsonObject } from "../formats/editor.ts";
import { loadHarnesses } from "../harness/load.ts";
import type { Item } from "../kinds/index.ts";
import type { InstallCost, Selection } from "../model/adding.ts";
import { TackroomError } from "../model/errors.ts";
import { idOf, sourceId } from "../model/item-id.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { Path } from "../model/paths.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { type Catalog, openCatalog } from "../sources/catalog/catalog.ts";
import type { Fetcher } from "../sources/fetcher.ts";
import { parseSourceSpec } from "../sources/spec.ts";
import { choose, declarations, emptySource } from "./add-choices.ts";
import { changeSetup } from "./change-setup.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { installCost } from "./install-cost.ts";
import { asNamed, currentSetup, rememberFolders, withSources } from "./load.ts";
import { changedResult } from "./views.ts";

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

export interface AddOptions extends ChangeOptions, Selection {
  readonly items?: readonly string[] | undefined;
  /** Take all that the source offers, now and at each `update`. */
  readonly follow?: boolean | undefined;
  /** Only say what the source offers. */
  readonly list?: boolean | undefined;
  /** What to call the source in tackroom.toml. */
  readonly name?: string | undefined;
  /** Install in the personal layer. */
  readonly local?: boolean | undefined;
}

export interface Added extends SetupChanged {
  readonly source: string;
  readonly added: readonly string[];
  /** Those that were asked for by name, and were installed already. */
  readonly present: readonly string[];
  /** What the added items put in each harness's every request. */
  readonly cost: readonly InstallCost[];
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
  const { local = false, all, follow, items = [] } = options;
  if (follow && (items.length > 0 || (options.as ?? options.harnesses) !== undefined))
    throw new TackroomError(
      "usage",
      "--follow takes all of a source as it is, so it goes with no items, --as or --harness.",
    );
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
    all || follow || items.length > 0
      ? items
      : await askForItems(context, options, await withCatalog(await loadConfigs(scope), offered));

  let [added, cost, limits]: [readonly string[], readonly InstallCost[], readonly Notice[]] = [[], [], []];
  const { plan, edited } = await changeSetup(context, scope, {
    words: ["add", options.source, ...items],
    async edit(edits) {
      const setup = await currentSetup(context, scope);
      const { source, pins, tables, ...said } = await withCatalog(setup, (source, catalog) => {
        const choices = follow ? [] : choose(options, texts, catalog);
        const found = declarations(options, setup, { name: source.name, catalog }, choices);
        return {
          ...found,
          source,
          pins: catalog.pins(),
          notices: [...(all && !follow ? catalog.notices : []), ...found.notices],
        };
      });
      const isUsed = follow || tables.length > 0;
      const settings = { ...source.settings, ...(follow && { follow }) } as JsonObject;
      edits.declare(
        [...(source.isNew && isUsed ? [[["sources", source.name], settings] as const] : []), ...tables],
        local,
      );
      if (follow && !source.isNew)
        edits.set(["sources", source.name, "follow"], true, !setup.configs[0]?.settings.sources?.[source.name]);
      edits.pins = pins;
      return { source: source.name, had: new Set(setup.items.map(idOf)), ...said };
    },
    check(planned, { source, had, added: declared }) {
      const isAdded = (item: Item): boolean => item.source === source && !had.has(idOf(item));
      added = follow ? followedIn(planned, options, source).filter(isAdded).map(idOf) : declared;
      ({ cost, notices: limits } = installCost(planned, isAdded));
      const most = Math.max(0, ...cost.map(({ tokens }) => tokens));
      if (most > 0 && !context.dryRun)
        context.progress({ message: `This adds up to ${most.toLocaleString("en")} tokens to every request.` });
    },
  });
  rememberFolders(context, scope);
  const { source, present, notices } = edited;
  return changedResult(context, plan, { source, added, present, cost }, [...notices, ...limits]);
}

/** What a followed source brings, apart from its plugins' parts. Nothing is written for one that cannot be followed. */
function followedIn({ setup }: Plan, options: AddOptions, source: string): Item[] {
  const fault = setup.notices.find(({ level, item }) => level === "error" && item === sourceId(source));
  if (fault) throw new TackroomError("invalid_source", fault.message);
  if (!setup.items.some((item) => item.source === source) && !setup.notices.some(({ level }) => level === "error"))
    throw emptySource(options, []);
  return setup.items.filter(({ followed, plugin }) => followed && plugin === undefined);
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
