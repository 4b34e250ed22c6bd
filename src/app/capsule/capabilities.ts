import { soundCapabilities } from "../../capsules/capabilities.ts";
import { readCapsule, variablesOf } from "../../capsules/capsule.ts";
import { holderOf } from "../../capsules/find.ts";
import { loadHarnesses } from "../../harness/load.ts";
import type { Server } from "../../kinds/mcp/item.ts";
import type { CapsuleOptions } from "../../model/capsules.ts";
import { idOf } from "../../model/item-id.ts";
import { type Result, resultOf } from "../../model/result.ts";
import type { Transport } from "../../model/vocabulary.ts";
import { contextOf } from "../context.ts";
import { findRegistries } from "./registries.ts";

/** Paths are relative to the registry, and variables are left as `${NAME}`. */
export interface CapsuleServer {
  /** The name that it is installed under. */
  readonly name: string;
  readonly path: string;
  readonly type: Transport;
  readonly command?: string | undefined;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly url?: string | undefined;
  readonly headers?: Readonly<Record<string, string>>;
}

/** One in the registry, with the ids of its items, or one in another repository. */
export type CapsulePlugin =
  | { readonly name: string; readonly path: string; readonly items: readonly string[] }
  | {
      readonly name: string;
      readonly git: string;
      readonly rev?: string | undefined;
      readonly subdir?: string | undefined;
    };

export type CapsuleCapabilitiesResult = Result<{
  readonly capsule: string;
  /** Its folder, or null for a git source. */
  readonly registry: string | null;
  /** The names of the variables that it needs. */
  readonly env: readonly string[];
  readonly mcp: Readonly<Record<string, CapsuleServer>>;
  readonly skills: readonly { readonly name: string; readonly path: string; readonly description: string }[];
  readonly plugins: readonly CapsulePlugin[];
}>;

export async function capsuleCapabilities(options: CapsuleOptions): Promise<CapsuleCapabilitiesResult> {
  const context = contextOf(options);
  const registry = holderOf(await findRegistries(context, options.registry), options.capsule);
  const capsule = readCapsule(registry, options.capsule);
  const { servers, skills, plugins, remotes } = soundCapabilities(capsule, await loadHarnesses(context.machine));
  return resultOf({
    capsule: capsule.name,
    registry: registry.onDisk ? registry.folder : null,
    env: variablesOf(capsule),
    mcp: Object.fromEntries(servers.map(({ key, path, item }) => [key, serverView(item, path)])),
    skills: skills.map(({ path, item }) => ({ name: item.name, path, description: item.description })),
    plugins: [
      ...plugins.map(({ items, ...plugin }) => ({
        ...plugin,
        items: items.filter(({ kind }) => kind !== "plugin").map(idOf),
      })),
      ...remotes.map(({ plugin }) => plugin),
    ],
  });
}

function serverView({ name, transport: type, command, args, env, url, headers }: Server, path: string): CapsuleServer {
  return { name, path, type, ...(type === "stdio" ? { command, args, env } : { url, headers }) };
}
