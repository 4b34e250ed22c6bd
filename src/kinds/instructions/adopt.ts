import { posix } from "node:path";
import { pathOf } from "../../config/scope.ts";
import { factsOf } from "../../render/facts.ts";
import { rebased, trimLines } from "../../render/prose.ts";
import { isInside } from "../../system/paths.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { type NativeCopy, NotAdoptable } from "../shared/native-copy.ts";
import { withoutSharedImport } from "./imports.ts";

export function adoptInstructions(found: Found, { scope, disk }: NativeSite): NativeCopy {
  const { place } = found;
  if (/\.override\./.test(place)) throw new NotAdoptable("it is personal, and AGENTS.md is shared.");
  if (scope.kind === "project" && !isInside(scope.root, disk.realPath(pathOf(scope, place))))
    throw new NotAdoptable("it is a link to a file outside the project.");
  const { usersText, exists } = factsOf(scope, disk);
  const own = trimLines(withoutSharedImport(usersText(place)));
  if (own === `(${place})`) throw new NotAdoptable("it cannot be read as text.");
  if (scope.kind === "global" && /(^|\s)@\.{0,2}\/?[\w./-]+\.md\b/.test(own))
    throw new NotAdoptable("it imports files by paths that would no longer hold. Merge it by hand.");
  const text = scope.kind === "global" ? own : rebased(own, posix.dirname(place), found.dir ?? ".", exists);
  return { found, essence: { text } };
}
