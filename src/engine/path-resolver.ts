import { dirname, relative, resolve, sep } from "node:path";
import { pathOf, placeOf, type Scope } from "../config/scope.ts";
import type { Path, Place } from "../model/paths.ts";
import type { Disk } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";

/** Where a place really is. `obstacle` says why nothing may be written there. */
export interface Location {
  readonly path: Path;
  readonly place: Place;
  readonly obstacle?: string | undefined;
  /** Set where not even its folder is there. */
  readonly isAbsent?: boolean | undefined;
}

/** Resolves places through linked folders, so that two names for one file are planned as one and none leaves a project. */
export interface PathResolver {
  /** For what tackroom owns: a link at the last step is the thing itself. */
  own(place: Place): Location;
  /** For a file shared with the user, which is written through a link. */
  through(place: Place): Location;
}

export function pathResolver(scope: Scope, disk: Disk): PathResolver {
  const folders = new Map<string, Location>();
  const locate = (path: string, named: string): Location => {
    const confined = scope.kind === "project";
    if (confined && !isInside(scope.root, path)) {
      return {
        path,
        place: placeOf(scope, named),
        obstacle: "leads out of the project through a link, and tackroom writes only inside it.",
      };
    }
    const inGit = confined && relative(scope.root, path).split(sep).includes(".git");
    return inGit
      ? { path, place: placeOf(scope, named), obstacle: "leads into .git through a link." }
      : { path, place: placeOf(scope, path) };
  };
  const folder = (place: Place): Location => {
    let found = folders.get(place);
    if (!found) {
      const named = resolve(pathOf(scope, place));
      found = locate(disk.realPath(named), named);
      let nearest = found.path;
      while (!disk.kind(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
      if (nearest !== found.path) found = { ...found, isAbsent: true };
      if (!found.obstacle && disk.kind(nearest) !== "folder") {
        found = {
          ...found,
          obstacle: `needs ${placeOf(scope, nearest)} to be a folder, and it is not. Move that aside.`,
        };
      }
      folders.set(place, found);
    }
    return found;
  };
  const own = (place: Place): Location => {
    const cut = place.lastIndexOf("/") + 1;
    const [parent, name] = [folder(place.slice(0, cut)), place.slice(cut)];
    return {
      path: parent.path.endsWith(sep) ? parent.path + name : parent.path + sep + name,
      place: parent.place === "" ? name : `${parent.place}/${name}`,
      obstacle: parent.obstacle,
      isAbsent: parent.isAbsent,
    };
  };
  return {
    own,
    through(place) {
      const location = own(place);
      return !location.obstacle && disk.kind(location.path) === "link"
        ? locate(disk.realPath(location.path), pathOf(scope, place))
        : location;
    },
  };
}
