import { isObject, type Json, valueAt } from "../formats/editor.ts";
import { fill } from "../formats/template.ts";

/** A manifest's question about a harness's own settings, as in `holds` and `trust_records`. */
export interface SettingQuery {
  /** The files to look in, as the manifest names them. */
  readonly in?: readonly string[] | undefined;
  readonly at?: readonly string[] | undefined;
  readonly equals?: Json | undefined;
  readonly contains?: Json | undefined;
}

export interface SettingMatch {
  /** One of the query's `in`. */
  readonly file: string;
  /** With its slots filled. */
  readonly at: readonly string[];
}

/** A settings file is only read, so any JSON will do. */
export function settingsSyntax(file: string): "toml" | "jsonc" {
  return file.endsWith(".toml") ? "toml" : "jsonc";
}

/** The first file whose value `at` those keys `equals` the query's, or is a list that `contains` it. */
export function findSetting(
  query: SettingQuery,
  slots: { readonly name: string; readonly project: string },
  read: (file: string) => Json | undefined,
): SettingMatch | undefined {
  const at = fill([...(query.at ?? [])], slots) as string[];
  const member = fill(query.contains ?? null, slots);
  const file = query.in?.find((each) => {
    const value = valueAt(read(each), at);
    if (query.contains === undefined) return value === query.equals;
    return Array.isArray(value) && value.some((candidate) => matchesMember(candidate, member));
  });
  return file === undefined ? undefined : { file, at };
}

/** A table matches any member that has its keys, among others. */
function matchesMember(value: Json, wanted: Json | undefined): boolean {
  return isObject(wanted)
    ? Object.entries(wanted).every(([key, each]) => valueAt(value, [key]) === each)
    : value === wanted;
}
