// Where a link cannot be made, a copy stands in for it.

import { SKILL_FILE } from "../kinds/skill/item.ts";
import type { Place } from "../model/paths.ts";
import type { Layer } from "../model/vocabulary.ts";
import { gitFolders } from "./git-exclude.ts";
import { trackedAmong } from "./git-ignored.ts";
import type { Location } from "./path-resolver.ts";
import { type OwnOutput, recordOf } from "./plan-owned.ts";
import type { Planning } from "./planning.ts";
import type { OwnRecord } from "./records.ts";

const FLATTENED =
  "git checked its link out as text, so a copy takes its place, and git shows the link as deleted. Do not commit that; `git update-index --skip-worktree PATH` hides it.";
const UNSHARED =
  'a copy that stays out of git takes the place of its link, so other clones lack that until `tackroom apply` runs there. Commit the link from a machine that has links, or for skills set method = "copy" in tackroom.toml.';

/** Gives the function that records a copy of committed output. It asks git once, and only if there is such a copy. */
export function copyRecorder(
  { scope, disk, notices }: Planning,
  next: Record<Layer, { readonly owned: Record<Place, OwnRecord> }>,
  outputs: readonly OwnOutput[],
): (at: Location, output: OwnOutput, record: OwnRecord, locked: OwnRecord | undefined) => void {
  let tracked: Set<Place> | undefined;
  let isInGit: boolean | undefined;
  const isTracked = (place: Place): boolean => {
    const links = (): Place[] => outputs.flatMap((each) => (each.kind === "link" ? each.place : []));
    tracked ??= trackedAmong(
      scope,
      links().flatMap((link) => [link, `${link}/${SKILL_FILE}`]),
      "none",
    );
    return tracked.has(place);
  };
  return (at, output, record, locked) => {
    // A copy that git tracks reaches every clone, so the lock must have it as a copy. Any other is this checkout's own.
    const isShared = locked?.standsIn || isTracked(`${output.place}/${SKILL_FILE}`);
    next.committed.owned[at.place] = isShared ? record : recordOf(output, false);
    if (isShared) return;
    next.local.owned[at.place] = record;
    isInGit ??= gitFolders(scope.root, disk) !== undefined;
    const item = output.items[0] ?? "";
    if (isTracked(output.place) && disk.kind(at.path) === "file")
      notices.push({ level: "warning", item, message: FLATTENED });
    else if (!isTracked(output.place) && isInGit) notices.push({ level: "warning", item, message: UNSHARED });
  };
}
