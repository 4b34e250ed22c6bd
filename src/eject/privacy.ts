// What was out of git stays out of it.

import { join } from "node:path";
import { PERSONAL_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import type { Change } from "../engine/changes.ts";
import { gitFolders, planExclude } from "../engine/git-exclude.ts";
import { ignoredAmong, trackedAmong } from "../engine/git-ignored.ts";
import type { Path } from "../model/paths.ts";
import { fileState } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import { upwards } from "../system/real-paths.ts";
import type { Moves } from "./moves.ts";
import type { Site } from "./site.ts";
import { withoutMarkers } from "./wording.ts";

/** Those of some real paths that git ignores. */
export function ignoredOf({ scope }: Site, paths: readonly Path[]): Set<Path> {
  const places = [...new Set(paths)].map((path) => placeOf(scope, path));
  return new Set([...ignoredAmong(scope, places, "throw")].map((place) => pathOf(scope, place)));
}

/** Copies that stand in for links which git does not have. With no `apply` to make them, other clones need these. */
export function copiesToShare({ scope, plan }: Site): Set<Path> {
  const { local, committed } = plan.ledger;
  const places = Object.keys(local?.owned ?? {}).filter((place) => committed?.owned[place]?.link);
  const tracked = trackedAmong(scope, places);
  return new Set(places.flatMap((place) => (tracked.has(place) ? [] : pathOf(scope, place))));
}

/** tackroom's block in `info/exclude` becomes plain lines, with the new names of all that git ignored. */
export function keepPrivate(site: Site, moves: Moves, moved: readonly Path[], shares: ReadonlySet<Path>): void {
  const { scope, plan, files, from } = site;
  if (scope.kind !== "project") return;
  const personal = join(scope.root, PERSONAL_FOLDER);
  const ownRule = join(moves.of(personal), ".gitignore");
  if (files.touched().some((path) => isInside(moves.of(personal), path))) files.put(ownRule, fileState("*\n"));

  const { owned = {}, shared = {}, exclude } = plan.ledger.local ?? {};
  const local = [...Object.keys(owned), ...Object.keys(shared)].map((place) => pathOf(scope, place));
  const localOutputs = site.outputs.filter(({ layer }) => layer === "local").map(({ path }) => path);
  const inFolder = new Set(scope.machine.disk.kind(from) ? scope.machine.disk.ignored(from) : []);
  const ignored = moved.flatMap((path) => {
    const top = [...upwards(path)].findLast((each) => inFolder.has(each));
    // A folder's rule covers the file only if they move together.
    return top === undefined ? [] : isInside(moves.of(top), moves.of(path)) ? top : path;
  });
  const paths = [...local, ...localOutputs, ...ignored, ...ignoredOf(site, [...moves.renamed.keys()])]
    .filter((path) => !isInside(personal, path) && !shares.has(path))
    .map((path) => placeOf(scope, moves.of(path)));

  const changes: Change[] = [];
  const block = planExclude(scope, files.applied, [...new Set(paths)], exclude, changes);
  for (const { path, after } of changes) files.put(path, after);
  const git = gitFolders(scope.root, files.applied);
  if (block && git)
    files.rewrite(files.applied.realPath(join(git.common, "info", "exclude")), (text) =>
      withoutMarkers(text, [block.id]),
    );
}
