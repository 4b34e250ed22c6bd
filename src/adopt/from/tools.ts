import { join } from "node:path";
import type { Path } from "../../model/paths.ts";
import type { DiskFiles } from "../../system/disk.ts";

/** The tools that `adopt --from` reads, each with the files that show that a project uses it. */
export const TOOL_MARKERS = {
  rulesync: ["rulesync.jsonc", ".rulesync/rules", ".rulesync/skills", ".rulesync/commands", ".rulesync/subagents"],
  ruler: [".ruler"],
  apm: ["apm.yml"],
  skills: ["skills-lock.json"],
} as const;

export type Tool = keyof typeof TOOL_MARKERS;
export const TOOLS = Object.keys(TOOL_MARKERS) as Tool[];

export function toolsUsedIn(disk: DiskFiles, root: Path): Tool[] {
  return TOOLS.filter((tool) => TOOL_MARKERS[tool].some((place) => disk.kind(join(root, place))));
}
