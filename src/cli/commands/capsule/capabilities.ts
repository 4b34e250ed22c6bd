import { soundCapabilities } from "../../../capsules/capabilities.ts";
import { readCapsule, variablesOf } from "../../../capsules/capsule.ts";
import { loadHarnesses } from "../../../harness/load.ts";
import { idOf } from "../../../model/item-id.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { findRegistries, holderOf, type RegistryOption } from "./find.ts";

export async function capabilities(invocation: Invocation<RegistryOption>): Promise<Outcome> {
  const [name = ""] = invocation.args;
  const registry = holderOf(await findRegistries(invocation), name);
  const capsule = readCapsule(registry, name);
  const { servers, skills, plugins, remotes } = soundCapabilities(capsule, await loadHarnesses(invocation.machine));
  const described = servers.map(
    ({ key, path, item: { name: as, transport: type, command, args, env, url, headers } }) => [
      key,
      { name: as, path, type, ...(type === "stdio" ? { command, args, env } : { url, headers }) },
    ],
  );
  const data = {
    capsule: name,
    registry: registry.onDisk ? registry.folder : null,
    env: variablesOf(capsule),
    mcp: Object.fromEntries(described),
    skills: skills.map(({ path, item }) => ({ name: item.name, path, description: item.description })),
    plugins: [
      ...plugins.map(({ items, ...plugin }) => ({
        ...plugin,
        items: items.filter(({ kind }) => kind !== "plugin").map(idOf),
      })),
      ...remotes.map(({ plugin }) => plugin),
    ],
  };
  return { data, lines: () => [JSON.stringify({ ok: true, ...data }, null, 2)] };
}
