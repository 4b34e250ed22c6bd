import { CONFIG_FILE, pathOf, placeOf } from "../config/scope.ts";
import { ignoredAmong, trackedAmong } from "../engine/git-ignored.ts";
import type { Setup } from "../engine/setup.ts";
import type { Found } from "../kinds/shared/found.ts";
import { type NativeCopy, NotAdoptable } from "../kinds/shared/native-copy.ts";
import type { Place } from "../model/paths.ts";

/** A file that the harness itself keeps out of git. */
export const isLocal = ({ place }: Found): boolean => /\.local\.\w+$/.test(place);

/** Whether a copy is kept out of git. Where git ignores tackroom.toml too, the whole set-up is private, and no copy is more so. */
export function privacyTest({ scope, disk }: Setup, found: readonly Found[]): (copy: Found) => boolean {
  const placesOf = ({ place, surface }: Found): Place[] => {
    const named = surface.shape === "subdir" ? [place, `${place}/${surface.marker}`] : [place];
    return named.flatMap((each) => [each, placeOf(scope, disk.realPath(pathOf(scope, each)))]);
  };
  const asked = found.length > 0 ? [CONFIG_FILE, ...new Set(found.flatMap(placesOf))] : [];
  const ignored = ignoredAmong(scope, asked, "throw");
  const locals = found.filter(isLocal).map(({ place }) => place);
  // A file of that name that was committed all the same is the team's.
  const committed = scope.kind === "project" && locals.length > 0 ? trackedAmong(scope, locals) : new Set<Place>();
  return (copy) =>
    (isLocal(copy) && !(copy.kind === "instructions" && committed.has(copy.place))) ||
    (!ignored.has(CONFIG_FILE) && placesOf(copy).some((place) => ignored.has(place)));
}

/** A private copy may go with a shared item only where it adds nothing to it. */
export function checkPublic(versions: readonly NativeCopy[], isPrivate: (copy: Found) => boolean): void {
  const [base] = versions;
  const contents = ({ files, table }: NativeCopy): string => JSON.stringify([files, table]);
  const shared = versions.filter(({ found }) => !isPrivate(found));
  const adds = (version: NativeCopy): boolean =>
    (version === base && !shared.some((each) => contents(each) === contents(version))) ||
    (base !== undefined && Boolean(version.specifics?.(base).length));
  const leak = versions.find((version) => isPrivate(version.found) && adds(version));
  if (leak)
    throw new NotAdoptable(
      `${leak.found.place} is kept out of git, and has more to it than the shared copy. Make them agree, or remove one.`,
    );
}
