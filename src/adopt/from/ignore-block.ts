// The tools keep their output out of git. tackroom's is committed, and AGENTS.md is now a source.

import ignore from "ignore";
import { pathOf, type Scope } from "../../config/scope.ts";
import type { EditSet } from "../../engine/edits.ts";
import { ignoredAmong } from "../../engine/git-ignored.ts";
import { decode, encode, lineEnding } from "../../formats/text.ts";
import type { Place } from "../../model/paths.ts";
import { fileState, readBytes } from "../../system/disk.ts";
import { inFile, withLf } from "../../system/read.ts";

const FILE = ".gitignore";

export interface Sharing {
  /** Must reach git, whoever ignores them. */
  readonly sources: readonly Place[];
  /** Should reach git, unless the same line guards one of `kept`. */
  readonly outputs: readonly Place[];
  readonly kept: readonly Place[];
}

function matches(patterns: string, places: readonly Place[]): Place[] {
  const rules = ignore({ allowRelativePaths: true }).add(patterns);
  return places.filter((place) => rules.ignores(place));
}

function readIgnoreFile(scope: Scope): ReturnType<typeof decode> {
  const bytes = readBytes(scope.machine.disk, pathOf(scope, FILE)) ?? Buffer.alloc(0);
  return inFile(FILE, "unreadable_file", () => decode(bytes));
}

/** Those of the places that git would ignore even without the tool's block. */
export function ignoredByUser(scope: Scope, block: RegExp | undefined, places: readonly Place[]): Set<Place> {
  const text = withLf(readIgnoreFile(scope).text);
  const byUser = matches(block ? text.replace(block, "") : text, places);
  const byTool = matches(text, places).filter((place) => !byUser.includes(place));
  return new Set([...ignoredAmong(scope, places, "throw")].filter((place) => !byTool.includes(place)));
}

export function stopIgnoring(edits: EditSet, scope: Scope, block: RegExp | undefined, sharing: Sharing): void {
  const { text: before, encoding } = readIgnoreFile(scope);
  const { sources, outputs, kept } = sharing;
  const stays = (line: string): boolean =>
    matches(line, sources).length === 0 && (matches(line, outputs).length === 0 || matches(line, kept).length > 0);
  const trimmed = withLf(before).replace(block ?? /(?!)/, (whole) => {
    const lines = whole.split("\n").filter(stays);
    return lines.some((line) => /^[^#\s]/.test(line)) ? lines.join("\n") : "";
  });
  const exceptions = [...ignoredByUser(scope, block, sources)].map((place) => `!/${place}\n`).join("");
  const text = trimmed + (exceptions && /[^\n]$/.test(trimmed) ? "\n" : "") + exceptions;
  if (text !== withLf(before))
    edits.put(pathOf(scope, FILE), fileState(encode(text.replaceAll("\n", lineEnding(before)), encoding)));
}
