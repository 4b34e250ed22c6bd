import type { Json, JsonObject } from "../../formats/editor.ts";
import { slotPath } from "../../formats/template.ts";
import type { Harness } from "../../harness/schema.ts";
import { membersOf } from "../shared/item-document.ts";

// The one reader of when a rule loads.

const PATH_KEYS = ["paths", "globs", "applyTo"];

export type RuleWhen = "on-request" | "manual";

export interface RuleLoading {
  /** As written. */
  readonly globs: readonly string[];
  /** Those that it is scoped to; none for a rule that is always on. */
  readonly paths: readonly string[];
  /** For a rule that neither is always on nor has paths. */
  readonly when: RuleWhen | undefined;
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
  // `**/*` is not the same: it waits for the first file that is read.
  const isEverywhere = globs.includes("**");
  const [applies, trigger] = [heeded("alwaysApply"), heeded("trigger")];
  const isAlways = applies === true || trigger === "always_on" || isEverywhere;
  if (isAlways || globs.length > 0) return { globs, paths: isAlways ? [] : globs, when: undefined };
  const given = owner ? undefined : fields.when;
  if (given === "on-request" || given === "manual") return { globs, paths: [], when: given };
  // A key that is left out counts as false, so a file with no frontmatter may be a manual rule.
  const manual = owner?.rules?.manual;
  const waits = manual && Object.entries(manual).every(([name, value]) => (fields[name] ?? false) === value);
  const isDescribed = typeof fields.description === "string" && fields.description.trim() !== "";
  const isOnRequest = trigger === "model_decision" || (isDescribed && trigger !== "manual");
  const isWaiting = waits || applies === false || trigger === "manual" || trigger === "model_decision";
  return { globs, paths: [], when: !isWaiting ? undefined : isOnRequest ? "on-request" : "manual" };
}

/** The key that a rule names its paths by, whoever reads it. */
export function pathsKey(fields: JsonObject): string | undefined {
  return PATH_KEYS.find((key) => (fields[key] ?? null) !== null);
}
