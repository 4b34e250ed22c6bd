import { pathOf, type Scope } from "../config/scope.ts";
import { FormatError, type Json } from "../formats/editor.ts";
import type { Harness } from "../harness/schema.ts";
import { findSetting, settingsSyntax } from "../harness/settings.ts";
import { resolvePath } from "../harness/surfaces.ts";
import { type Hold, readDocument } from "../kinds/shared/found.ts";
import { errorCode } from "../model/errors.ts";
import type { Kind } from "../model/kinds.ts";
import type { Disk } from "../system/disk.ts";

export type HoldFinder = (harness: Harness, kind: Kind, name: string) => Hold | undefined;

export function holdFinder(scope: Scope, disk: Disk): HoldFinder {
  const documents = new Map<string, Json | undefined>();
  const read = (place: string): Json | undefined => {
    if (documents.has(place)) return documents.get(place);
    try {
      documents.set(place, readDocument(disk, pathOf(scope, place), settingsSyntax(place)));
    } catch (error) {
      if (!(error instanceof FormatError) && errorCode(error) === undefined) throw error;
      documents.set(place, undefined);
    }
    return documents.get(place);
  };
  return (harness, kind, name) => {
    for (const hold of (harness.holds ?? []).filter((each) => each.kind === kind)) {
      const places = hold.in
        .filter((path) => (/^[$~]/.test(path) ? scope.kind === "global" || !hold.own_scope : scope.kind === "project"))
        .map((path) => resolvePath(harness, path, scope.machine));
      const found = findSetting({ ...hold, in: places }, { name, project: scope.root }, read);
      if (found) return { place: found.file, setting: `${found.at.join(".")} in ${found.file}` };
    }
    return undefined;
  };
}
