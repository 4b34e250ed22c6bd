import { declarationsOf } from "../config/config.ts";
import { globalScope, projectScope } from "../config/scope.ts";
import type { Plan } from "../engine/plan.ts";
import { layersOf, recordsPath } from "../engine/records.ts";
import { loadConfigs, providerContext } from "../engine/setup.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import { idOf, sourceId } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { Path } from "../model/paths.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { withFetches } from "../sources/fetcher.ts";
import { pruneSnapshots } from "../sources/git/cache.ts";
import { openSource } from "../sources/open.ts";
import { readBytes } from "../system/disk.ts";
import type { Machine } from "../system/machine.ts";
import { changeSetup } from "./change-setup.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { changedResult } from "./views.ts";

function changedItems({ drift, setup }: Plan): { item: string; change: "added" | "changed" | "removed" }[] {
  const had = new Set(
    Object.values(setup.ledger)
      .flatMap(({ owned, shared }) => [
        ...Object.values(owned),
        ...Object.values(shared).flatMap(({ entries }) => entries),
      ])
      .flatMap(({ items }) => items),
  );
  const has = new Set(setup.items.flatMap(({ kind, name, via = [] }) => [`${kind}/${name}`, ...via]));
  // A file that several items share, such as the relay, changes none of them.
  const isShared = ({ place, items }: Plan["drift"][number]): boolean =>
    items.length > 1 && /\/runtime\/([^/]+|dialects\/.+)$/.test(place);
  const touched = [...new Set(drift.flatMap((each) => (isShared(each) ? [] : each.items)))]
    .filter((id) => !id.startsWith(sourceId("")))
    .sort();
  return touched.map((item) => ({ item, change: !has.has(item) ? "removed" : had.has(item) ? "changed" : "added" }));
}

export interface UpdateOptions extends ChangeOptions {
  /** The default is every source. */
  readonly sources?: readonly string[] | undefined;
  /** Change nothing, and fail if there is something to update. */
  readonly check?: boolean | undefined;
}

export type UpdateResult = Result<
  SetupChanged & {
    /** The pins that moved, with their commits. */
    readonly sources: readonly { readonly name: string; readonly from?: string | undefined; readonly to: string }[];
    readonly items: readonly { readonly item: string; readonly change: "added" | "changed" | "removed" }[];
  }
>;

export async function update(options: UpdateOptions = {}): Promise<UpdateResult> {
  const context = contextOf(options.check ? { ...options, dryRun: true } : options);
  const scope = scopeOf(context);
  const names = options.sources ?? [];
  const { plan } = await changeSetup(context, scope, {
    words: ["update", ...names],
    refreshes: (source) => names.length === 0 || names.includes(source),
    async edit() {
      const known = (await loadConfigs(scope)).configs.flatMap(({ settings }) => Object.keys(settings.sources ?? {}));
      const unknown = names.find((name) => !known.includes(name));
      if (unknown !== undefined)
        throw new TackroomError("unknown_source", `there is no source "${unknown}". ${suggestion(unknown, known)}`);
    },
  });
  const { ledger, pins } = plan.setup;
  const before = Object.fromEntries(Object.values(ledger).flatMap(({ sources }) => Object.entries(sources)));
  const sources = Object.entries({ ...pins.personal, ...pins.shared })
    .map(([name, { commit }]) => ({ name, from: before[name]?.commit, to: commit }))
    .filter(({ from, to }) => from !== to);
  const items = changedItems(plan);
  const result = await changedResult(context, plan, { sources, items }, await unreachable(context, plan, names));
  if (!context.dryRun && result.ok && sources.length > 0) {
    // `undo` needs the commits from before.
    const kept = Object.values(before).map(({ commit }) => commit);
    pruneSnapshots(scope.machine, scope.base, kept, (base) => locksAt(base, scope.machine));
  }
  const isFromSource = ({ item }: { item: string }): boolean =>
    !plan.setup.items.some((each) => idOf(each) === item && each.source === undefined);
  if (!options.check || !result.ok || (sources.length === 0 && !items.some(isFromSource))) return result;
  return {
    ...result,
    ok: false,
    error: { code: "behind", message: "The set-up is behind its sources. Run `tackroom update`." },
  };
}

/** A source whose items are all switched off is not read for the plan, and must not pass for up to date. */
async function unreachable({ signal }: Context, { setup }: Plan, names: readonly string[]): Promise<Notice[]> {
  const used = setup.configs.flatMap(({ settings }) => declarationsOf(settings).map(({ declared }) => declared));
  const isIdle = (name: string): boolean => {
    const own = used.filter(({ source }) => source === name);
    return (
      own.length > 0 && own.every(({ enabled }) => enabled === false) && (names.length === 0 || names.includes(name))
    );
  };
  const notices: Notice[] = [];
  for (const config of setup.configs)
    for (const [name, settings] of Object.entries(config.settings.sources ?? {})) {
      if (settings.follow || !isIdle(name)) continue;
      try {
        await withFetches({ signal }, (fetcher) =>
          openSource(
            { source: name, label: name, key: name, settings },
            providerContext(setup, config, { fetcher, refreshes: () => true }),
          ),
        );
      } catch (error) {
        if (!(error instanceof TackroomError) || error.code === "cancelled") throw error;
        if (error.code !== "consent_required")
          notices.push({ level: "error", item: sourceId(name), message: error.message });
      }
    }
  return notices;
}

/** The text of a scope's locks, which holds each commit that it pins, even in the midst of a merge. */
function locksAt(base: Path, machine: Machine): string {
  const scope = base === machine.configDir ? globalScope(machine) : projectScope(base, machine);
  return layersOf(scope)
    .map((layer) => readBytes(machine.disk, recordsPath(scope, layer)) ?? "")
    .join("\n");
}
