// tackroom.toml and the records.

import { join } from "node:path";
import { type Config, configPath, declarationsOf } from "../config/config.ts";
import { CONFIG_FILE, LOCK_FILE, PERSONAL_FOLDER } from "../config/scope.ts";
import type { Change } from "../engine/changes.ts";
import { statePaths } from "../engine/journal.ts";
import { FORMER_CONFIG } from "../model/ejected.ts";
import { idOf } from "../model/item-id.ts";
import type { Path } from "../model/paths.ts";
import { fileState, readBytes } from "../system/disk.ts";
import type { Moves } from "./moves.ts";
import type { Site } from "./site.ts";

/** The tables that no native file holds. */
const UNWRITTEN = ["sources", "capsules", "capsule-agents", "model-classes", "prove", "fleet"] as const;

/** The paths of tackroom's own files, which go. */
export function ownFiles({ scope, from }: Site): Path[] {
  if (scope.kind === "global")
    return [join(from, CONFIG_FILE), join(from, LOCK_FILE), join(from, "runtime", ".gitignore")];
  const personal = [LOCK_FILE, ".gitignore"].map((name) => join(scope.root, PERSONAL_FOLDER, name));
  return [configPath(scope, false), configPath(scope, true), join(scope.root, LOCK_FILE), ...personal];
}

/** Keeps each config that says more than the native files do, and gives what that is by its new path. */
export function keepConfigs(site: Site, moves: Moves, isOutputIgnored: boolean): Map<Path, string[]> {
  const { scope, files, to } = site;
  const kept = new Map<Path, string[]>();
  for (const config of site.plan.setup.configs) {
    const bytes = readBytes(files.applied, configPath(scope, config.personal));
    const reasons = unwrittenIn(site, config);
    // Git has no copy of a personal file, nor of output that it ignores.
    if (!bytes || (reasons.length === 0 && !config.personal && !isOutputIgnored)) continue;
    const path = join(config.personal ? moves.of(join(scope.root, PERSONAL_FOLDER)) : to, FORMER_CONFIG);
    files.put(path, fileState(bytes, modeOf(site, configPath(scope, config.personal))));
    kept.set(path, reasons);
  }
  return kept;
}

function modeOf({ files }: Site, path: Path): number | undefined {
  const state = files.applied.state(files.applied.realPath(path));
  return state?.kind === "file" ? state.mode : undefined;
}

function unwrittenIn({ plan }: Site, { settings }: Config): string[] {
  const delivered = new Set(plan.outputs.flatMap(({ items }) => items));
  for (const { item, state } of plan.deliveries) if (state !== "unsupported") delivered.add(item);
  const items = declarationsOf(settings).map(idOf);
  const tables = UNWRITTEN.filter((key) => Object.keys(settings[key] ?? {}).length > 0);
  return [...items.filter((id) => !delivered.has(id)), ...tables.map((key) => `[${key}]`)];
}

/** With this machine's records, a later set-up would take the native files for its own output, and remove them. */
export function withoutRecords({ scope }: Site): Change[] {
  const { written, undone } = statePaths(scope);
  return [written, undone].flatMap((path): Change[] => {
    const before = scope.machine.disk.state(path);
    return before ? [{ path, before, after: undefined, internal: true }] : [];
  });
}
