import { roster } from "../../fleet/agents.ts";
import { knownWorkspaces } from "../../fleet/names.ts";
import { profileNames } from "../../fleet/profiles.ts";
import { targetWords } from "../../fleet/target.ts";
import { listWorktrees } from "../../fleet/worktrees.ts";
import { loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { MODEL_CLASSES } from "../../model/vocabulary.ts";
import type { Machine } from "../../system/machine.ts";

async function offered(machine: Machine, pick: (harness: Harness) => string[]): Promise<string[]> {
  return [...new Set([...(await loadHarnesses(machine)).values()].flatMap(pick))];
}

export const agents = (machine: Machine): string[] => roster(machine).agents.map(({ record }) => record.name);
export const stopped = (machine: Machine): string[] => roster(machine).stopped.map(({ name }) => name);
export const profiles = profileNames;
export const workspaces = (machine: Machine): string[] => knownWorkspaces(machine).map(({ name }) => name);
export const worktrees = (machine: Machine): string[] => listWorktrees(machine, process.cwd()).map(({ name }) => name);

export async function targets(machine: Machine): Promise<string[]> {
  return [...targetWords(await loadHarnesses(machine)), ...profileNames(machine).map((name) => `@${name}`)];
}

export async function models(machine: Machine): Promise<string[]> {
  return [...(await offered(machine, ({ run }) => run?.models ?? [])), ...MODEL_CLASSES];
}

export function efforts(machine: Machine): Promise<string[]> {
  return offered(machine, ({ run }) => Object.keys(run?.effort_values ?? {}));
}
