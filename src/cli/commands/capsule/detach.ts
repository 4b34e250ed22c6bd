import { capsuleSources, itemSources, sourcesOf } from "../../../capsules/sources.ts";
import { type Config, readConfigs } from "../../../config/config.ts";
import { EditSet } from "../../../engine/edits.ts";
import { loadConfigs } from "../../../engine/setup.ts";
import { suggestion, TackroomError } from "../../../model/errors.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { alter, reportPlan } from "../../session.ts";
import type { RegistryOption } from "./find.ts";
import { folderOf, keepOut, TABLES, type Table, targetOf } from "./target.ts";

type Options = RegistryOption & { dryRun: boolean };

export const remove = (invocation: Invocation<Options>): Promise<Outcome> => detach(invocation, "capsules");
export const removeAgent = (invocation: Invocation<Options>): Promise<Outcome> => detach(invocation, "capsule-agents");

async function detach(invocation: Invocation<Options>, table: Table): Promise<Outcome> {
  const [name = ""] = invocation.args;
  const { dryRun } = invocation.options;
  const { scope, configs, known } = await loadConfigs(targetOf(invocation));
  const holder = configs.find(({ settings }) => Object.hasOwn(settings[table] ?? {}, name));
  const source = holder?.settings[table]?.[name]?.source;
  if (holder === undefined || source === undefined) throw notAttached(configs, table, name);
  const edit = (): EditSet["edits"] => {
    const edits = new EditSet(scope);
    edits.unset([table, name], holder.personal);
    const left = readConfigs(scope, edits.disk, known);
    const isUsed = capsuleSources(left).has(source) || itemSources(left).has(source);
    for (const config of left) {
      if (!isUsed && sourcesOf([config]).get(source)?.auto) edits.unset(["sources", source], config.personal);
      for (const key of table === "capsules" ? [] : Object.keys(config.settings["agent-frontmatter"] ?? {}))
        edits.unset(["agent-frontmatter", key, name], config.personal);
    }
    return edits.edits;
  };
  const preview = await alter(invocation, scope, { edit, dryRun: true });
  keepOut(folderOf(scope, sourcesOf(configs).get(source) ?? {}), preview);
  const plan = dryRun ? preview : await alter(invocation, scope, { edit });
  return reportPlan(plan, { dryRun, data: { removed: [TABLES[table].id(name)] } });
}

function notAttached(configs: readonly Config[], table: Table, name: string): TackroomError {
  const agents = configs.flatMap(({ settings }) => Object.entries(settings["capsule-agents"] ?? {}));
  const agent = table === "capsules" && agents.find(([, { capsules }]) => capsules.includes(name))?.[0];
  const attached = configs.flatMap(({ settings }) => Object.keys(settings[table] ?? {}));
  const message = agent
    ? `capsule "${name}" is here only for agent/${agent}. \`tackroom capsule remove-agent ${agent}\` takes that away.`
    : `no ${TABLES[table].noun} ${JSON.stringify(name)} is attached here. ${suggestion(name, attached)}`;
  return new TackroomError("not_attached", message);
}
