import type { Json, JsonObject } from "../../formats/editor.ts";
import { slotPath } from "../../formats/template.ts";
import type { Harness } from "../../harness/schema.ts";
import { membersOf } from "../shared/item-document.ts";

// The one reader of when a rule loads.

const PATH_KEYS = ["paths", "globs", "applyTo"];

export interface RuleLoading {
  /** As written. */
  readonly globs: readonly string[];
  /** Those that it is scoped to; none for a rule that is always on. */
  readonly paths: readonly string[];
  readonly onRequest: boolean;
}

/**
 * With `owner`, as that harness reads a rule in its own folder: it heeds only the keys of its templates. Without one,
 * every harness's keys count, as they do among the user's items and in a source.
 */
export function ruleLoading(fields: JsonObject, owner?: Harness): RuleLoading {
  const { always = {}, scoped = {} } = owner?.rules ?? {};
  const own = ["paths", "globs"].flatMap((slot) => slotPath(scoped, slot)?.[0] ?? []);
  const heeded = (key: string): Json | undefined =>
    !owner || key in always || key in scoped ? fields[key] : undefined;
  const key = (owner ? own : PATH_KEYS).find((each) => (fields[each] ?? null) !== null);
  const globs = membersOf(key && fields[key]) ?? [];
  // Under any other key, `**/*` waits for the first file that is read.
  const isEverywhere = globs.includes("**") || (key === "applyTo" && globs.includes("**/*"));
  const [applies, trigger] = [heeded("alwaysApply"), heeded("trigger")];
  const isAlways = applies === true || trigger === "always_on" || isEverywhere;
  const onRequest = globs.length === 0 && (applies === false || trigger === "manual" || trigger === "model_decision");
  return { globs, paths: isAlways ? [] : globs, onRequest };
}

/** The key that a rule names its paths by, whoever reads it. */
export function pathsKey(fields: JsonObject): string | undefined {
  return PATH_KEYS.find((key) => (fields[key] ?? null) !== null);
}
