import { pathOf, type Scope } from "../config/scope.ts";
import { FormatError, isObject, type Json, valueAt } from "../formats/editor.ts";
import { fill } from "../formats/template.ts";
import type { Harness } from "../harness/schema.ts";
import { resolvePath } from "../harness/surfaces.ts";
import { readDocument } from "../kinds/shared/found.ts";
import { errorCode } from "../model/errors.ts";
import type { Kind } from "../model/kinds.ts";
import type { Disk } from "../system/disk.ts";

/** The setting, such as `skills.disabled in ~/.gemini/settings.json`, by which a harness's own config switches an item off. */
export type HoldFinder = (harness: Harness, kind: Kind, name: string) => string | undefined;

export function holdFinder(scope: Scope, disk: Disk): HoldFinder {
  const documents = new Map<string, Json | undefined>();
  const read = (place: string): Json | undefined => {
    if (documents.has(place)) return documents.get(place);
    try {
      documents.set(place, readDocument(disk, pathOf(scope, place), place.endsWith(".toml") ? "toml" : "jsonc"));
    } catch (error) {
      if (!(error instanceof FormatError) && errorCode(error) === undefined) throw error;
      documents.set(place, undefined);
    }
    return documents.get(place);
  };
  return (harness, kind, name) => {
    const values = { name, project: scope.root };
    for (const hold of (harness.holds ?? []).filter((each) => each.kind === kind)) {
      const at = fill(hold.at, values) as string[];
      const places = hold.in.filter((path) =>
        /^[$~]/.test(path) ? scope.kind === "global" || !hold.own_scope : scope.kind === "project",
      );
      const holder = places
        .map((path) => resolvePath(harness, path, scope.machine))
        .find((place) => {
          const value = valueAt(read(place), at);
          if (hold.contains === undefined) return value === hold.equals;
          return Array.isArray(value) && value.some((member) => covers(member, fill(hold.contains ?? null, values)));
        });
      if (holder !== undefined) return `${at.join(".")} in ${holder}`;
    }
    return undefined;
  };
}

function covers(value: Json, pattern: Json | undefined): boolean {
  return isObject(pattern)
    ? Object.entries(pattern).every(([key, each]) => valueAt(value, [key]) === each)
    : value === pattern;
}
