import { pathOf, type Scope } from "../config/scope.ts";
import { errorCode } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { Path, Place } from "../model/paths.ts";
import { ignoredPaths, trackedPaths } from "../system/git-files.ts";
import { parentResolver } from "../system/real-paths.ts";
import type { Edits } from "./setup-disk.ts";

function realPathsOf(scope: Scope, places: readonly Place[]): Map<Place, Path> {
  const realOf = parentResolver(scope.machine.disk);
  return new Map(places.map((place) => [place, realOf(pathOf(scope, place))]));
}

function orElse<T>(ask: () => T, fallback: T): T {
  try {
    return ask();
  } catch (error) {
    if (errorCode(error) === "git_failed") return fallback;
    throw error;
  }
}

/** Those of a project's places that git ignores. Where git cannot say, this throws, or takes it that there are `none`. */
export function ignoredAmong(scope: Scope, places: readonly Place[], otherwise: "throw" | "none"): Set<Place> {
  const paths = realPathsOf(scope, scope.kind === "project" ? places : []);
  const ask = (): Set<Path> => ignoredPaths(scope.machine.env, [...paths.values()]);
  const ignored = otherwise === "throw" ? ask() : orElse(ask, new Set());
  return new Set([...paths].flatMap(([place, path]) => (ignored.has(path) ? [place] : [])));
}

/** Like `ignoredAmong`, without what the project's .gitignore lets through once it is edited. Git reads only the old one. */
export function ignoredAfter(scope: Scope, edits: Edits, places: readonly Place[]): Set<Place> {
  const ignored = ignoredAmong(scope, places, "none");
  const path = pathOf(scope, ".gitignore");
  if (!edits.has(path)) return ignored;
  const ignore = require("ignore") as typeof import("ignore");
  const [before, after] = [scope.machine.disk.state(path), edits.get(path)].map((state) =>
    ignore().add(state?.kind === "file" ? state.bytes.toString() : ""),
  );
  return new Set([...ignored].filter((place) => !before?.ignores(place) || after?.ignores(place)));
}

/** Those of a project's places that git tracks. Where git cannot say, it is taken to be `all` or `none`. */
export function trackedAmong(scope: Scope, places: readonly Place[], otherwise: "all" | "none" = "all"): Set<Place> {
  const paths = realPathsOf(scope, places);
  const tracked = orElse(
    () => trackedPaths(scope.machine.env, [...paths.values()]),
    new Set(otherwise === "all" ? paths.values() : []),
  );
  return new Set([...paths].flatMap(([place, path]) => (tracked.has(path) ? [place] : [])));
}

/** What is meant to be committed, and that git ignores, is absent from every other clone and work tree, guard hooks included. */
export function ignoredOutputs(scope: Scope, places: readonly string[]): Notice[] {
  const ignored = [...ignoredAmong(scope, places, "none")];
  const named = `${ignored.slice(0, 3).join(", ")}${ignored.length > 3 ? ` and ${ignored.length - 3} more` : ""}`;
  const message = `git ignores ${named}, so other clones and worktrees lack that until \`tackroom apply\` runs there.`;
  return ignored.length > 0 ? [{ level: "warning", message, aboutGit: true }] : [];
}
