import { type Config, configPath, declarationsOf, parseConfig, readConfigs } from "../config/config.ts";
import { CONFIG_FILE, type Scope } from "../config/scope.ts";
import { type Harnesses, loadHarnesses } from "../harness/load.ts";
import { installKey } from "../harness/names.ts";
import type { Harness } from "../harness/schema.ts";
import type { Item } from "../kinds/index.ts";
import { errorCode, located } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import { TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Path } from "../model/paths.ts";
import type { Fetcher } from "../sources/fetcher.ts";
import { gather } from "../sources/gather.ts";
import type { Pins, Provider, ProviderContext } from "../sources/provider.ts";
import type { Disk } from "../system/disk.ts";
import { readText } from "../system/read.ts";
import { invalid } from "../system/validate.ts";
import { hasConsent, readingOf } from "./consent.ts";
import { readRecords, type StoredRecords } from "./ledger.ts";
import { type Edits, type SetupDisk, setupDisk } from "./setup-disk.ts";
import { type SourceTest, sourceTest } from "./source-files.ts";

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
export interface Setup extends SetupDisk, StoredRecords {
  readonly scope: Scope;
  readonly isSource: SourceTest;
  readonly edits: Edits;
  readonly known: Harnesses;
  readonly configs: readonly Config[];
  /** The harnesses of tackroom.toml, and those that only the personal layer adds. */
  readonly selected: readonly Harness[];
  readonly extra: readonly Harness[];
  readonly items: readonly Item[];
  readonly notices: readonly Notice[];

  readonly pins: { readonly shared: Pins; readonly personal: Pins };
}

/** A set-up that wants nothing. Removing what was installed must work even where tackroom.toml is broken or gone. */
export function emptySetup(scope: Scope, known: Harnesses = new Map(), edits: Edits = new Map()): Setup {
  const disks = setupDisk(scope, edits);
  let test: SourceTest | undefined;
  return {
    scope,
    ...disks,
    ...readRecords(scope, disks.stored),
    isSource(path) {
      test ??= sourceTest(scope, disks.unedited, readableConfigs(scope, disks.disk));
      return test(path);
    },
    edits,
    known,
    configs: [],
    selected: [],
    extra: [],
    items: [],
    notices: [],
    pins: { shared: {}, personal: {} },
  };
}

function readableConfigs(scope: Scope, disk: Disk): Config[] {
  return [false, true].flatMap((personal) => {
    try {
      return [parseConfig(readText(disk, configPath(scope, personal)) ?? "", CONFIG_FILE, personal)];
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      return [];
    }
  });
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
  const loaded = await loadConfigs(scope, options.edits);
  // A path source may be the project itself, so only the files that were read tell where its items are.
  const read = new Set<Path>();
  const hasPaths = loaded.configs.some(({ settings }) =>
    Object.values(settings.sources ?? {}).some(({ path }) => path),
  );
  const state: Disk["state"] = (path, limit) => {
    if (hasPaths) read.add(path);
    return loaded.disk.state(path, limit);
  };
  const { items, notices, pins } = await gatherLayers({ ...loaded, disk: { ...loaded.disk, state } }, options);
  const failure = loaded.gitFailure();
  if (failure)
    notices.push({ level: "warning", message: failure.message.replace(/ Nothing was changed\.$/, ""), aboutGit: true });
  return { ...loaded, items, notices, pins, isSource: sourceTest(scope, loaded.unedited, loaded.configs, read) };
}

async function gatherLayers(
  setup: Setup,
  options: SetupOptions,
): Promise<Pick<Setup, "items" | "pins"> & { notices: Notice[] }> {
  const [shared, personal = { ...shared, personal: true, settings: {} }] = setup.configs as [Config, Config?];
  const team = await gather(options.providers, providerContext(setup, shared, options));
  const notices = [...team.notices];
  if (setup.scope.kind === "global") return { items: team.items, notices, pins: { shared: team.pins, personal: {} } };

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
  return { items: [...team.items, ...mine], notices, pins: { shared: team.pins, personal: own.pins } };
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
