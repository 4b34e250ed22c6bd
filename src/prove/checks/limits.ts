import { join } from "node:path";
import { placeOf } from "../../config/scope.ts";
import type { Harness } from "../../harness/schema.ts";
import { listedDescription } from "../../kinds/shared/listing.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import { amountOf, type Limit } from "../../model/checks.ts";
import { errorCode } from "../../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { factsOf } from "../../render/facts.ts";
import { liveDisk } from "../../system/disk.ts";
import { type CheckInput, expectationsFor, mainScope } from "../input.ts";

const NEAR = 0.8;
const MOST_FOLDERS = 20_000;
const NOT_SOURCE = /^(\.|(node_modules|vendor|target|dist|build|venv|__pycache__)$)/;

function limitOf(harness: Harness, of: Limit["of"], used: number, limit: number): Limit {
  return {
    harness: harness.key,
    of,
    used,
    limit,
    state: used > limit ? "over" : used >= limit * NEAR ? "near" : "within",
  };
}

export function limitsIn(input: CheckInput): Limit[] {
  const needsWalk = input.harnesses.some(({ context }) => context?.max_bytes !== undefined);
  const folders = needsWalk ? foldersWithInstructions(input) : [];
  return input.harnesses.flatMap((harness) => [...chains(input, harness, folders), ...skillBudget(input, harness)]);
}

/** Each as the list of folders that leads to it, nearest to the root first. */
function foldersWithInstructions({ folders, harnesses }: CheckInput): string[][] {
  const names = new Set([INSTRUCTIONS_FILE, ...harnesses.flatMap(({ context }) => context?.reads ?? [])]);
  const found: string[][] = [];
  const queue = folders.length > 0 ? [[...folders]] : [];
  for (const [index, chain] of queue.entries()) {
    const folder = chain.at(-1) ?? "";
    const entries = index < MOST_FOLDERS ? entriesOf(folder) : [];
    if (index === 0 || entries.some(({ name }) => names.has(name))) found.push(chain);
    for (const { name, kind } of entries)
      if (kind === "folder" && !NOT_SOURCE.test(name)) queue.push([...chain, join(folder, name)]);
  }
  return found;
}

function entriesOf(folder: string): ReturnType<typeof liveDisk.list> {
  try {
    return liveDisk.list(folder);
  } catch (error) {
    if (errorCode(error) === "EACCES" || errorCode(error) === "EPERM") return [];
    throw error;
  }
}

export function instructionsLimit(input: CheckInput, harness: Harness): number {
  return factsOf(mainScope(input), input.machine.disk).instructionsLimit(harness);
}

/** Every chain that is near the limit or over it, else the longest. */
function chains(input: CheckInput, harness: Harness, folders: readonly string[][]): Limit[] {
  const { max_bytes: usual, max_is_per_file: isPerFile, hidden_by: instead = [], reads = [] } = harness.context ?? {};
  if (usual === undefined) return [];
  const limit = instructionsLimit(input, harness);
  const filesIn = (folder: string): { path: string; bytes: Buffer }[] => {
    const read = (names: readonly string[]): { path: string; bytes: Buffer }[] =>
      names.flatMap((name) => {
        const bytes = bytesAt(join(folder, name));
        return bytes?.length ? [{ path: join(folder, name), bytes }] : [];
      });
    const [replacement] = read(instead);
    const all = replacement ? [replacement] : read([INSTRUCTIONS_FILE, ...reads]);
    return all.filter(({ bytes }, index) => all.findIndex((other) => other.bytes.equals(bytes)) === index);
  };
  const byFiles = new Map<string, Limit>();
  const sets = folders.map((chain) => chain.flatMap(filesIn));
  for (const read of isPerFile ? sets.flat().map((file) => [file]) : sets) {
    const files = read.map(({ path }) => placeOf(mainScope(input), path));
    const used = read.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (used > 0) byFiles.set(files.join("\n"), { ...limitOf(harness, "instructions", used, limit), files });
  }
  const all = [...byFiles.values()].sort((a, b) => b.used - a.used);
  return all.filter(({ state }, index) => index === 0 || state !== "within");
}

/** Whether this file passes the harness's limit, alone or with those that are read together with it at the start. */
export function isCut(input: CheckInput, harness: Harness, path: string): boolean {
  const place = placeOf(mainScope(input), path);
  return (
    (bytesAt(path)?.length ?? 0) > instructionsLimit(input, harness) ||
    chains(input, harness, [[...input.folders]]).some(({ state, files }) => state === "over" && files?.includes(place))
  );
}

function skillBudget(input: CheckInput, harness: Harness): Limit[] {
  const { budget_chars: budget, entry_chars: markup = 0 } = harness.skills?.listing ?? {};
  const entries = new Map<string, number>();
  for (const expected of expectationsFor(input, harness)) {
    const description = listedDescription(expected);
    if (description !== undefined) entries.set(expected.alias, expected.alias.length + description.length + markup);
  }
  const used = [...entries.values()].reduce((sum, length) => sum + length, 0);
  return budget === undefined || used === 0 ? [] : [limitOf(harness, "skills", used, budget)];
}

/** For a limit that is near or passed. */
export function warningOf(limit: Limit): { cause: string; fix: string } {
  const { of, state, files = [] } = limit;
  const when = state === "over" ? "so" : "and beyond that";
  return of === "instructions"
    ? {
        cause: `${files.join(" + ")} ${files.length > 1 ? "take" : "takes"} ${amountOf(limit)}, ${when} the rest is cut.`,
        fix: "shorten the instructions, or move parts into skills.",
      }
    : {
        cause: `the skill listing takes ${amountOf(limit)}, ${when} some skills are listed without their descriptions.`,
        fix: "shorten the descriptions, or remove skills.",
      };
}
