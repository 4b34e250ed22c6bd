import { type Config, declarationsOf, readConfigs } from "../config/config.ts";
import { CONFIG_FILE, type Scope } from "../config/scope.ts";
import { type Harnesses, loadHarnesses } from "../harness/load.ts";
import { installKey } from "../harness/names.ts";
import type { Harness } from "../harness/schema.ts";
import type { Item } from "../kinds/index.ts";
import { located } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import { TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Fetcher } from "../sources/fetcher.ts";
import { gather } from "../sources/gather.ts";
import type { Pins, Provider, ProviderContext } from "../sources/provider.ts";
import { type Disk, type FileState, overlay } from "../system/disk.ts";
import { invalid } from "../system/validate.ts";
import { hasConsent, readingOf } from "./consent.ts";
import { type Ledger, readLedger } from "./records.ts";

/** Changes to the user's own files, such as tackroom.toml, that go with a plan. Undefined removes a file. */
export type Edits = ReadonlyMap<string, FileState | undefined>;

export interface SetupOptions {
  readonly providers: readonly Provider[];
  readonly edits?: Edits | undefined;
  readonly frozen?: boolean | undefined;
  /** Which sources to move to their newest commit. */
  readonly refreshes?: ((source: string) => boolean) | undefined;
  /** Pins that a command has just resolved, and that count as locked. */
  readonly pins?: Pins | undefined;
  /** Asked about a folder outside the project that has no consent yet. */
  readonly mayRead?: ((folder: string) => boolean) | undefined;
  readonly fetcher?: Fetcher | undefined;
}

/** All that a plan starts from. */
export interface Setup {
  readonly scope: Scope;
  /** With `edits` laid over it. */
  readonly disk: Disk;
  readonly edits: Edits;
  readonly known: Harnesses;
  readonly configs: readonly Config[];
  /** The harnesses of tackroom.toml, and those that only the personal layer adds. */
  readonly selected: readonly Harness[];
  readonly extra: readonly Harness[];
  readonly items: readonly Item[];
  readonly notices: readonly Notice[];
  readonly ledger: Ledger;
  readonly pins: { readonly shared: Pins; readonly personal: Pins };
}

/** A set-up that wants nothing. Removing what was installed must work even where tackroom.toml is broken or gone. */
export function emptySetup(scope: Scope, known: Harnesses = new Map(), edits: Edits = new Map()): Setup {
  const disk = overlay(scope.machine.disk, edits);
  const ledger = readLedger(scope, disk);
  return {
    scope,
    disk,
    edits,
    known,
    configs: [],
    selected: [],
    extra: [],
    items: [],
    notices: [],
    ledger,
    pins: { shared: {}, personal: {} },
  };
}

export function providerContext(
  setup: Setup,
  config: Config,
  options: Omit<SetupOptions, "providers">,
): ProviderContext {
  const { scope, disk, known, configs, ledger } = setup;
  return {
    scope,
    disk,
    harnesses: known,
    config,
    configs,
    pins: {
      ...(config.personal && ledger.local?.sources),
      ...(ledger.committed ?? ledger.global)?.sources,
      ...options.pins,
    },
    frozen: options.frozen ?? false,
    refreshes: options.refreshes ?? (() => false),
    mayRead: (folder) =>
      scope.kind === "global" || hasConsent(scope, readingOf(folder)) || (options.mayRead?.(folder) ?? false),
    fetcher: options.fetcher,
  };
}

/** The set-up's configs and harnesses, without its items. */
export async function loadConfigs(scope: Scope, edits?: Edits): Promise<Setup> {
  const empty = emptySetup(scope, await loadHarnesses(scope.machine), edits);
  const configs = readConfigs(scope, empty.disk, empty.known);
  const [shared, personal] = configs as [Config, Config?];
  if (shared.settings.harnesses === undefined) {
    throw invalid(
      { ...shared, lineOf: () => undefined },
      [],
      'names no harnesses. Put a line such as harnesses = ["claude", "codex"] at its top.',
    );
  }

  const chosen = (config?: Config): Harness[] =>
    [...empty.known.values()].filter(({ key }) => config?.settings.harnesses?.includes(key));
  const selected = chosen(shared);
  return { ...empty, configs, selected, extra: chosen(personal).filter((harness) => !selected.includes(harness)) };
}

export async function loadSetup(scope: Scope, options: SetupOptions): Promise<Setup> {
  const setup = await loadConfigs(scope, options.edits);
  const [shared, personal = { ...shared, personal: true, settings: {} }] = setup.configs as [Config, Config?];
  const team = await gather(options.providers, providerContext(setup, shared, options));
  const notices = [...team.notices];
  if (scope.kind === "global")
    return { ...setup, items: team.items, notices, pins: { shared: team.pins, personal: {} } };

  // One checkout must not hold two versions of a source, so the personal layer follows the pins just chosen.
  const refreshes = (source: string): boolean => !(source in team.pins) && (options.refreshes?.(source) ?? false);
  const context = providerContext(setup, personal, {
    ...options,
    refreshes,
    frozen: false,
    pins: { ...options.pins, ...team.pins },
  });
  const own = await gather(options.providers, context);
  const taken = new Set(team.items.map((item) => installKey(item)));
  const mine = own.items.filter((item) => !taken.has(installKey(item)));
  notices.push(...own.notices, ...overreach(personal, mine, own, taken));
  return { ...setup, items: [...team.items, ...mine], notices, pins: { shared: team.pins, personal: own.pins } };
}

/** The personal layer can add, but cannot change what is committed. */
function overreach(
  config: Config,
  mine: readonly Item[],
  own: { items: Item[]; notices: Notice[] },
  taken: ReadonlySet<string>,
): Notice[] {
  const handled = new Set([...own.items.map(idOf), ...own.notices.map(({ item }) => item)]);
  const clashes = own.items
    .filter((item) => !mine.includes(item))
    .map((item): Notice => {
      return {
        level: "warning",
        item: idOf(item),
        message: `${item.origin} is not installed, as ${CONFIG_FILE} has an item of that name. Rename yours.`,
      };
    });
  const strays = declarationsOf(config.settings)
    .filter((each) => !handled.has(idOf(each)))
    .map((each): Notice => {
      const cause = taken.has(installKey(each))
        ? "is shared, and its committed output has no personal switch"
        : "does not exist";
      return {
        level: "warning",
        message: located(
          config.file,
          config.lineOf([TABLES[each.kind], each.name]),
          `has no effect: ${idOf(each)} ${cause}.`,
        ),
      };
    });
  return [...clashes, ...strays];
}
