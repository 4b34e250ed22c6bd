import { ITEMS_FOLDER, nearestWith, type Scope } from "../config/scope.ts";
import type { Notice } from "../model/notice.ts";
import { askGit } from "../system/git.ts";

/** Those of a project's places that git ignores. */
export function ignoredAmong(scope: Scope, places: readonly string[]): string[] {
  const inGit = places.length > 0 && scope.kind === "project" && nearestWith(scope.root, ".git");
  const ignored = inGit && askGit(scope.root, scope.machine.env, ["check-ignore", "-z", "--stdin"], places.join("\0"));
  return (ignored || "").split("\0").filter(Boolean);
}

/** What is meant to be committed, and that git ignores, is absent from every other clone and work tree, guard hooks included. */
export function ignoredOutputs(scope: Scope, places: readonly string[]): Notice[] {
  const ignored = ignoredAmong(scope, places);
  const sources = ignored.filter((place) => place.startsWith(`${ITEMS_FOLDER}/skills/`));
  const warning = (list: readonly string[], effect: string): Notice[] => {
    const named = `${list.slice(0, 3).join(", ")}${list.length > 3 ? ` and ${list.length - 3} more` : ""}`;
    return list.length > 0 ? [{ level: "warning", message: `git ignores ${named}, ${effect}.` }] : [];
  };
  return [
    ...warning(sources, "but that is copied to the harnesses with its skill. Move it out of the skill's folder"),
    ...warning(
      ignored.filter((place) => !sources.includes(place)),
      "so other clones and worktrees lack that until `tackroom apply` runs there",
    ),
  ];
}
