import { dirname } from "node:path";
import { TackroomError } from "../model/errors.ts";
import { liveDisk } from "../system/disk.ts";
import { hasCapsule, isRegistry, type Registry, registryAt, unknownCapsule } from "./registry.ts";

export function registryAround(cwd: string): Registry | undefined {
  for (let folder = liveDisk.realPath(cwd); ; folder = dirname(folder)) {
    if (isRegistry(registryAt(folder))) return registryAt(folder);
    if (dirname(folder) === folder) return undefined;
  }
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
