import { type Config, declarationsOf } from "../config/config.ts";
import type { SourceSettings } from "../config/schema.ts";
import { TackroomError } from "../model/errors.ts";
import { localFolder } from "../sources/address.ts";
import { openSource, type SourceContext } from "../sources/open.ts";
import type { Pin } from "../sources/provider.ts";
import { liveDisk } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import type { Registry } from "./registry.ts";

/** A registry that is, or could be, a source of tackroom.toml. */
export interface SourcedRegistry extends Registry {
  readonly source: string;
  readonly settings: SourceSettings;
  readonly pin?: Pin | undefined;
  /** Where it lies on this machine: its folder, or that of its git repository. */
  readonly home: string | undefined;
}

export function openRegistry(source: string, settings: SourceSettings, context: SourceContext): SourcedRegistry {
  const { itemRoot, folder, pin } = openSource({ source, label: source, key: source, settings }, context);
  const repository = settings.git === undefined ? undefined : localFolder(settings.git, context.scope);
  const home = pin === undefined ? folder : repository && liveDisk.realPath(`${repository}/${settings.subdir ?? ""}`);
  return {
    itemRoot: { ...itemRoot, boundary: folder },
    folder,
    onDisk: pin === undefined,
    source,
    settings,
    pin,
    home,
  };
}

export function sourcesOf(configs: readonly Config[]): Map<string, SourceSettings> {
  return new Map(configs.flatMap(({ settings }) => Object.entries(settings.sources ?? {})));
}

/** The sources that `[capsules]` and `[capsule-agents]` name. */
export function capsuleSources(configs: readonly Config[]): Set<string> {
  const tables = configs.flatMap(({ settings }) => [settings.capsules ?? {}, settings["capsule-agents"] ?? {}]);
  return new Set(tables.flatMap((table) => Object.values(table).map(({ source }) => source)));
}

/** The sources that skills and other items are taken from. */
export function itemSources(configs: readonly Config[]): Set<string> {
  return new Set(
    configs.flatMap(({ settings }) => [
      ...declarationsOf(settings).flatMap((each) => each.declared.source ?? []),
      ...Object.entries(settings.sources ?? {}).flatMap(([name, { follow }]) => (follow ? name : [])),
    ]),
  );
}

/** `path` must be a real one. */
export function refuseInside(home: string | undefined, path: string): void {
  if (home === undefined || !isInside(home, path)) return;
  const message = `${path}: is inside the registry, which stays unchanged. Attach capsules to a project outside it.`;
  throw new TackroomError("inside_registry", message);
}
