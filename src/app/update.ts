import type { Plan } from "../engine/plan.ts";
import { loadConfigs } from "../engine/setup.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { changeSetup } from "./change-setup.ts";
import { contextOf, scopeOf } from "./context.ts";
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
  const touched = [...new Set(drift.flatMap(({ items }) => items))].sort();
  return touched.map((item) => ({ item, change: !has.has(item) ? "removed" : had.has(item) ? "changed" : "added" }));
}

export interface UpdateOptions extends ChangeOptions {
  /** The default is every source. */
  readonly sources?: readonly string[] | undefined;
}

export type UpdateResult = Result<
  SetupChanged & {
    /** The pins that moved, with their commits. */
    readonly sources: readonly { readonly name: string; readonly from?: string | undefined; readonly to: string }[];
    readonly items: readonly { readonly item: string; readonly change: "added" | "changed" | "removed" }[];
  }
>;

export async function update(options: UpdateOptions = {}): Promise<UpdateResult> {
  const context = contextOf(options);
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
  return changedResult(context, plan, { sources, items: changedItems(plan) });
}
