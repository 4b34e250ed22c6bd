import { dirname, resolve } from "node:path";
import {
  hasCapsule,
  isRegistry,
  type Registry,
  registryAt,
  requireRegistry,
  unknownCapsule,
} from "../../../capsules/registry.ts";
import { TackroomError } from "../../../model/errors.ts";
import { liveDisk } from "../../../system/disk.ts";
import { expandHome } from "../../../system/machine.ts";
import { shellWord } from "../../../system/shell.ts";
import type { Invocation } from "../../command.ts";

export type RegistryOption = { registry: string };

/** A command to suggest, which finds the registry as this one did. */
export function followUp({ options: { registry } }: Invocation<RegistryOption>, words: string): string {
  return `\`tackroom capsule ${words}${registry ? ` --registry ${shellWord(registry)}` : ""}\``;
}

export function registryAround(cwd: string): Registry | undefined {
  for (let folder = liveDisk.realPath(cwd); ; folder = dirname(folder)) {
    if (isRegistry(registryAt(folder))) return registryAt(folder);
    if (dirname(folder) === folder) return undefined;
  }
}

const couldNameSource = (text: string): boolean => /^\w[\w.-]*$/.test(text);

/** The one that `--registry` names, or that the command is run in; else all that the set-up declares. */
export async function findRegistries(invocation: Invocation<RegistryOption>): Promise<Registry[]> {
  const { options, cwd, machine } = invocation;
  const text = options.registry;
  const around = text === undefined ? registryAround(cwd) : undefined;
  if (around) return [around];
  const path = text ? liveDisk.realPath(resolve(cwd, expandHome(text, machine.home))) : undefined;
  const folder = path !== undefined && liveDisk.kind(path) === "folder" ? path : undefined;
  // A path needs no set-up, and so none of the code that reads one.
  if (text === undefined || folder === undefined || couldNameSource(text)) {
    const { registriesOf } = await import("./declared.ts");
    const declared = await registriesOf(invocation, folder !== undefined);
    if (declared) return declared;
  }
  return [requireRegistry(registryAt(folder as string), text as string)];
}

export function onlyOne<T extends Registry>(registries: readonly T[], what: string): T {
  const [first, second] = registries;
  if (first && !second) return first;
  const names = registries.map((each) => ("source" in each ? each.source : each.folder)).join(", ");
  throw new TackroomError("ambiguous_registry", `more than one registry ${what}: ${names}. Name one with --registry.`);
}

export function holderOf<T extends Registry>(registries: readonly T[], capsule: string): T {
  const holders = registries.filter((registry) => hasCapsule(registry, capsule));
  if (holders.length === 0) throw unknownCapsule(capsule, registries);
  return onlyOne(holders, `has a capsule "${capsule}"`);
}
