import { dirname } from "node:path";
import { declarationsOf } from "../../config/config.ts";
import { TABLES } from "../../config/schema.ts";
import { pathOf } from "../../config/scope.ts";
import { EditSet } from "../../engine/edits.ts";
import { unmanagedIn } from "../../engine/inventory.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { TackroomError } from "../../model/errors.ts";
import { idOf } from "../../model/item.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { reportPlan } from "../plan-report.ts";
import { alter, currentPlan, scopeOf } from "../session.ts";

export async function remove(invocation: Invocation<{ dryRun: boolean }>): Promise<Outcome> {
  const scope = scopeOf(invocation);
  const { dryRun } = invocation.options;
  const plan = await currentPlan(invocation, scope);
  const { items, configs } = plan.setup;
  const candidates = [...items, ...configs.flatMap(({ settings }) => declarationsOf(settings))];
  const { found } = unmanagedIn(plan);
  const targets = invocation.args.flatMap((text) => named(text, [...candidates, ...found]).slice(0, 1));
  const foreign = found.find((each) => targets.includes(each));
  if (foreign) {
    const way = "Delete it yourself, or `tackroom disable` it.";
    throw new TackroomError("unmanaged_item", `${idOf(foreign)}: tackroom does not manage ${foreign.place}. ${way}`);
  }
  const removed = targets.map(idOf);

  const edit = async (): Promise<EditSet["edits"]> => {
    const edits = new EditSet(scope);
    const declared = (await loadConfigs(scope)).configs.flatMap((config) =>
      declarationsOf(config.settings).map((each) => ({ ...each, config })),
    );
    const isPart = (name: string): boolean =>
      targets.some((target) => target.kind === "plugin" && name.startsWith(`${target.name}/`));
    const going = declared.filter(
      (each) => removed.includes(idOf(each)) || (isPart(each.name) && !each.declared.source),
    );
    for (const { kind, name, config } of going) edits.unset([TABLES[kind], name], config.personal);
    for (const { kind, name } of targets) {
      const item = items.find((each) => idOf(each) === idOf({ kind, name }));
      if (kind === "instructions")
        throw new TackroomError("usage", `${name} is your own file. Delete it yourself, and run \`tackroom apply\`.`);
      const viaPlugin = declared.some(
        (each) => each.kind === "plugin" && each.name === item?.plugin && !going.includes(each),
      );
      if (kind !== "plugin" && viaPlugin) edits.set([TABLES[kind], name, "enabled"], false, item?.personal);
      else if (item?.source !== undefined && !isPart(name) && !going.some((each) => idOf(each) === idOf(item))) {
        throw new TackroomError(
          "usage",
          `${idOf(item)} comes with "${item.source}". Switch it off with \`tackroom disable\` instead.`,
        );
      } else if (item && item.source === undefined && "body" in item && !("inPlace" in item)) {
        edits.remove(kind === "skill" ? dirname(pathOf(scope, item.origin)) : pathOf(scope, item.origin));
      }
      for (const config of kind === "agent" ? configs : []) {
        for (const key of Object.keys(config.settings["agent-frontmatter"] ?? {}))
          edits.unset(["agent-frontmatter", key, name], config.personal);
      }
    }
    for (const source of new Set(going.flatMap((each) => each.declared.source ?? []))) {
      const others = items.some(
        (item) =>
          item.source === source && !removed.includes(idOf(item)) && !isPart(item.name) && item.kind !== "plugin",
      );
      if (others || declared.some((each) => each.declared.source === source && !going.includes(each))) continue;
      for (const config of configs) edits.unset(["sources", source], config.personal);
    }
    return edits.edits;
  };
  return reportPlan(await alter(invocation, scope, { edit, dryRun }), { dryRun, data: { removed } });
}
