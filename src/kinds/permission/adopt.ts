import { posix } from "node:path";
import { ownPolicyName } from "../../config/policies.ts";
import type { Scope } from "../../config/scope.ts";
import type { Json, KeyPath } from "../../formats/editor.ts";
import { valueAt } from "../../formats/editor.ts";
import { sameValue } from "../../formats/values.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { DECISIONS } from "../../hooks/protocol.ts";
import { valueDigest } from "../../system/hash.ts";
import type { Found, NativeEntry, NativeSite } from "../shared/found.ts";
import type { NativeCopy } from "../shared/native-copy.ts";
import { NotAdoptable } from "../shared/native-copy.ts";
import type { Scanner } from "../shared/scanner.ts";
import { ruleFault } from "./item.ts";

/** One for each rule, so that each can be taken or left by itself. Those of one file share the name of their policy. */
export function scanRules(surface: Surface, scanner: Scanner): NativeEntry[] {
  if (surface.harness.permissions?.style !== "portable") return [];
  return scanner.documents(surface).flatMap(({ place, document }) =>
    DECISIONS.flatMap((decision) => {
      const at = [...surface.key, decision];
      const list = valueAt(document, at);
      return (Array.isArray(list) ? list : []).map((value, index): NativeEntry => {
        const isSound =
          typeof value === "string" &&
          !ruleFault(portable(value, surface, scanner.scope), decision, scanner.scope.kind);
        const name = isSound
          ? ownPolicyName(/\.local\.\w+$/.test(place))
          : `unreadable-${valueDigest(value).slice(0, 6)}`;
        return { name, place, at, index, value };
      });
    }),
  );
}

/** In the home, `/path` starts at the harness's own folder. */
function portable(text: string, { path }: Surface, { kind }: Scope): string {
  const folder = posix.dirname(path).replace(/^\//, "//");
  return kind === "global"
    ? text.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(${folder}/`)
    : text;
}

export function adoptPermission(found: Found, { scope }: NativeSite): NativeCopy {
  const decision = DECISIONS.find((each) => each === found.at?.at(-1)) ?? "deny";
  const text = typeof found.value === "string" ? portable(found.value, found.surface, scope) : undefined;
  const fault = text === undefined ? "is no text" : ruleFault(text, decision, scope.kind);
  if (text === undefined || fault)
    throw new NotAdoptable(`the ${decision} rule ${JSON.stringify(found.value)} in ${found.place} ${fault}.`);
  return { found, essence: {}, table: { [decision]: [text] }, join: joinRules };
}

/** Adds the rules to the scope's own policy. An allow rule must reach no more harnesses than it did. */
function joinRules(
  copies: readonly NativeCopy[],
  config: Json,
  only: readonly string[] | undefined,
): [KeyPath, Json][] {
  const edits = new Map<string, [KeyPath, Json]>();
  const get = (path: KeyPath): Json | undefined => edits.get(path.join("\n"))?.[1] ?? valueAt(config, path);
  const set = (path: KeyPath, value: Json): unknown => edits.set(path.join("\n"), [path, value]);
  const listAt = (path: KeyPath): Json[] => [get(path) ?? []].flat();
  const isNew = DECISIONS.every((decision) => get(["permissions", decision]) === undefined);
  if (isNew && only) set(["permissions", "harnesses"], [...only]);

  for (const decision of DECISIONS) {
    for (const { found, table } of copies) {
      const [rule] = [table?.[decision] ?? []].flat();
      const own = ["permissions", decision];
      if (rule === undefined) continue;
      const { key } = found.surface.harness;
      const reach = get(["permissions", "harnesses"]);
      if (decision === "allow" && listAt(own).length === 0) set(["permissions", "allow-in"], [key]);
      const allowIn = get(["permissions", "allow-in"]);
      const reachesIt = [reach, decision === "allow" ? allowIn : undefined].every(
        (keys) => !Array.isArray(keys) || keys.includes(key),
      );
      if (reachesIt && listAt(own).includes(rule)) continue;
      const limit = decision === "allow" ? (allowIn ?? reach) : reach;
      const reachesNoMore =
        decision === "allow" || only ? sameValue(limit, decision === "allow" ? [key] : [...(only ?? [])]) : true;
      // Otherwise it gets a policy that is named after its harness.
      const into =
        reachesIt && reachesNoMore
          ? ["permissions"]
          : ["permissions", `${key}${found.name === ownPolicyName(true) ? "-personal" : ""}`];
      if (into.length > 1 && get([...into, "harnesses"]) === undefined) set([...into, "harnesses"], [key]);
      if (!listAt([...into, decision]).includes(rule)) set([...into, decision], [...listAt([...into, decision]), rule]);
    }
  }
  return [...edits.values()];
}
