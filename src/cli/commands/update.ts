import type { Plan } from "../../engine/plan.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { suggestion, TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table } from "../layout.ts";
import { reportPlan } from "../plan-report.ts";
import { alter, scopeOf } from "../session.ts";
import { bold, dim } from "../terminal.ts";

export async function update(invocation: Invocation<{ dryRun: boolean }>): Promise<Outcome> {
  const scope = scopeOf(invocation);
  const { args, options } = invocation;
  const { configs, ledger } = await loadConfigs(scope);
  const known = configs.flatMap(({ settings }) => Object.keys(settings.sources ?? {}));
  const unknown = args.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new TackroomError("unknown_source", `there is no source "${unknown}". ${suggestion(unknown, known)}`);

  const plan = await alter(invocation, scope, {
    dryRun: options.dryRun,
    refreshes: (source) => args.length === 0 || args.includes(source),
  });
  const before = Object.fromEntries(Object.values(ledger).flatMap(({ sources }) => Object.entries(sources)));
  const sources = Object.entries({ ...plan.setup.pins.personal, ...plan.setup.pins.shared })
    .map(([name, { commit }]) => ({ name, from: before[name]?.commit, to: commit }))
    .filter(({ from, to }) => from !== to);
  const items = changedItems(plan);
  const lead = [
    ...sources.map(({ name, from, to }) => `${bold(name)}: ${from?.slice(0, 7) ?? "new"} → ${to.slice(0, 7)}`),
    ...table(items.map(({ item, change }) => [`  ${item}`, dim(change)])),
  ];
  return reportPlan(plan, { dryRun: options.dryRun, lead, data: { sources, items } });
}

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
