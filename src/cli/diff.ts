import { structuredPatch } from "diff";
import { placeOf, type Scope } from "../config/scope.ts";
import type { Change } from "../engine/changes.ts";
import { FormatError } from "../formats/editor.ts";
import { decode } from "../formats/text.ts";
import type { FileState } from "../system/disk.ts";
import { bold, cyan, dim, green, red } from "./terminal.ts";

/** Generated code and the lock say nothing that the rest of the diff does not. */
const UNREAD = /(^|\/)(tackroom\.lock|runtime\/\w+\.[cm]js|tackroom(\.local)?\.js)$/;

function textOf(state: FileState | undefined): string | undefined {
  if (state?.kind !== "file") return state ? `link to ${state.target}\n` : "";
  try {
    return decode(state.bytes).text.replaceAll("\r\n", "\n");
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}

export function diffLines(scope: Scope, changes: readonly Change[]): string[] {
  return changes.flatMap(({ path, before, after }) => {
    const place = placeOf(scope, path);
    const head = [bold(`--- ${before ? place : "/dev/null"}`), bold(`+++ ${after ? place : "/dev/null"}`)];
    const [old, next] = [textOf(before), textOf(after)];
    if (old === undefined || next === undefined) return [...head, dim("(binary)")];
    if (UNREAD.test(place)) return [...head, dim("(generated)")];
    // A home's config can hold account data, which has no place in a diff's context.
    const patch = structuredPatch(place, place, old, next, "", "", {
      context: scope.kind === "global" ? 0 : 2,
      timeout: 2000,
    });
    const hunks = (patch?.hunks ?? []).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      cyan(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`),
      ...lines.map((line) => (line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : line)),
    ]);
    return [...head, ...(hunks.length > 0 ? hunks : [dim(patch ? "(mode or line ends)" : "(too large to compare)")])];
  });
}
