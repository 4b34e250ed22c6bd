import { capsuleSources, itemSources, sourcesOf } from "../../capsules/sources.ts";
import { type Config, readConfigs } from "../../config/config.ts";
import { loadConfigs } from "../../engine/setup.ts";
import type { CapsuleOptions, RegistryOptions } from "../../model/capsules.ts";
import { suggestion, TackroomError } from "../../model/errors.ts";
import type { ChangeOptions } from "../../model/options.ts";
import type { SetupChanged } from "../../model/plan-view.ts";
import type { Result } from "../../model/result.ts";
import { changeSetup } from "../change-setup.ts";
import { contextOf } from "../context.ts";
import { changedResult } from "../views.ts";
import { CAPSULE_TABLES, folderOf, keepOut, type Table, targetOf } from "./target.ts";

export interface CapsuleRemoveOptions extends CapsuleOptions, ChangeOptions {}

export interface CapsuleRemoveAgentOptions extends RegistryOptions, ChangeOptions {
  readonly name: string;
}

export type CapsuleRemoveResult = Result<SetupChanged & { readonly removed: readonly string[] }>;

export function capsuleRemove(options: CapsuleRemoveOptions): Promise<CapsuleRemoveResult> {
  return detachEntry(options, "capsules", options.capsule);
}

export function capsuleRemoveAgent(options: CapsuleRemoveAgentOptions): Promise<CapsuleRemoveResult> {
  return detachEntry(options, "capsule-agents", options.name);
}

async function detachEntry(
  options: RegistryOptions & ChangeOptions,
  table: Table,
  name: string,
): Promise<CapsuleRemoveResult> {
  const context = contextOf(options);
  const scope = targetOf(context, options.registry);
  const { id, remover } = CAPSULE_TABLES[table];
  const { plan } = await changeSetup(context, scope, {
    words: [`capsule ${remover}`, name],
    async edit(edits) {
      const { configs, known } = await loadConfigs(scope);
      const holder = configs.find(({ settings }) => Object.hasOwn(settings[table] ?? {}, name));
      const source = holder?.settings[table]?.[name]?.source;
      if (holder === undefined || source === undefined) throw notAttached(configs, table, name);
      edits.unset([table, name], holder.personal);
      const left = readConfigs(scope, edits.disk, known);
      const isUsed = capsuleSources(left).has(source) || itemSources(left).has(source);
      for (const config of left) {
        if (!isUsed && sourcesOf([config]).get(source)?.auto) edits.unset(["sources", source], config.personal);
        for (const key of table === "capsules" ? [] : Object.keys(config.settings["agent-frontmatter"] ?? {}))
          edits.unset(["agent-frontmatter", key, name], config.personal);
      }
      return { registryFolder: folderOf(scope, sourcesOf(configs).get(source) ?? {}) };
    },
    check: (plan, { registryFolder }) => keepOut(registryFolder, plan),
  });
  return changedResult(context, plan, { removed: [id(name)] });
}

function notAttached(configs: readonly Config[], table: Table, name: string): TackroomError {
  const agents = configs.flatMap(({ settings }) => Object.entries(settings["capsule-agents"] ?? {}));
  const agent = table === "capsules" && agents.find(([, { capsules }]) => capsules.includes(name))?.[0];
  const attached = configs.flatMap(({ settings }) => Object.keys(settings[table] ?? {}));
  const message = agent
    ? `capsule "${name}" is here only for agent/${agent}. \`tackroom capsule remove-agent ${agent}\` takes that away.`
    : `no ${CAPSULE_TABLES[table].noun} ${JSON.stringify(name)} is attached here. ${suggestion(name, attached)}`;
  return new TackroomError("not_attached", message);
}
