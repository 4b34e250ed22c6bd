import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Scope } from "../config/scope.ts";
import { TackroomError } from "../model/errors.ts";
import { type FileState, fileState } from "../system/disk.ts";
import { digest } from "../system/hash.ts";
import { type Change, signature } from "./changes.ts";
import type { Ledger } from "./records.ts";

type StoredState = { readonly base64: string; readonly mode: number } | { readonly target: string };

export interface JournalStep {
  readonly path: string;
  readonly before: StoredState | null;
  /** The signature of what is written. */
  readonly after: string | null;
}

/** Written before a change starts, so that it can be rolled back after a crash; kept afterwards, so that it can be undone. */
export interface Journal {
  readonly format: 1;
  /** The command and its arguments, with spaces between. */
  readonly label: string;
  /** The ending of this change's temporary files. */
  readonly temporary: string;
  readonly steps: readonly JournalStep[];
  readonly newFolders: readonly string[];
  /** Empty folders that it removes. */
  readonly oldFolders?: readonly string[] | undefined;
  /** The records of shared files as they will be. */
  readonly claims: Ledger;
  /** For an undo: the history entry that it reverts. */
  readonly reverts?: string | undefined;
}

export interface StatePaths {
  readonly folder: string;
  readonly journal: string;
  readonly history: string;
  readonly claims: string;
  /** This machine's own record of what it wrote. */
  readonly written: string;
  /** That record as it was before the last `undo`. Output that was right already is still as it has it. */
  readonly undone: string;
  /** Digests of merged output that was replaced. `undo` can bring that back after git has forgotten the merge. */
  readonly merges: string;
  /** The texts that were last generated. */
  readonly generated: string;
  /** Names the file that is being overwritten in place, with its new content. */
  readonly overwriting: string;
  readonly mutex: string;
  readonly trash: string;
}

export function statePaths(scope: Scope): StatePaths {
  const { stateDir } = scope.machine;
  const id = digest(scope.base);
  const folder = join(stateDir, "scopes", id);
  return {
    folder,
    journal: join(folder, "journal.json"),
    history: join(folder, "history"),
    claims: join(folder, "claims.json"),
    undone: join(folder, "undone.json"),
    merges: join(folder, "merges.json"),
    generated: join(folder, "generated.bin"),
    written: join(folder, "written.json"),
    overwriting: join(folder, "overwriting.json"),
    mutex: join(stateDir, "locks", id),
    trash: join(stateDir, "trash"),
  };
}

/** A multiple of three, so that the pieces of a file in base64 need no padding between them. */
const PIECE = 3 << 16;

/** A journal's JSON, a piece at a time. It holds each file that the changes replace, which may be many megabytes. */
export function* journalText(head: Omit<Journal, "steps">, changes: readonly Change[]): Generator<string> {
  let text = `${JSON.stringify(head).slice(0, -1)},"steps":[`;
  for (const [index, { path, before, after }] of changes.entries()) {
    text += `${index > 0 ? "," : ""}{"path":${JSON.stringify(path)},"after":${JSON.stringify(signature(after))},"before":`;
    if (before?.kind !== "file") {
      text += `${JSON.stringify(before ? { target: before.target } : null)}}`;
      continue;
    }
    text += `{"mode":${before.mode},"base64":"`;
    for (let start = 0; start < before.bytes.length; start += PIECE) {
      text += before.bytes.toString("base64", start, start + PIECE);
      if (text.length < PIECE) continue;
      yield text;
      text = "";
    }
    text += '"}}';
  }
  yield `${text}]}`;
}

export function restore(stored: StoredState | null): FileState | undefined {
  if (!stored) return undefined;
  return "target" in stored
    ? { kind: "link", target: stored.target }
    : fileState(Buffer.from(stored.base64, "base64"), stored.mode);
}

export function readState<T>(path: string): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8")) as T;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new TackroomError("invalid_state", `${path}: is damaged. Move it aside, and run \`tackroom status\`.`);
  }
}

export function knownMerges(paths: StatePaths): string[] {
  return readState<string[]>(paths.merges) ?? [];
}

/** The names of the changes that can be undone, oldest first. */
export function historyOf(paths: StatePaths): string[] {
  return existsSync(paths.history) ? readdirSync(paths.history).sort() : [];
}

/** Differs whenever another process has begun a change; undefined while one is under way, or was cut short. */
export function generationOf(paths: StatePaths): string | undefined {
  if (existsSync(paths.journal)) return undefined;
  const touched = statSync(paths.folder, { bigint: true, throwIfNoEntry: false })?.mtimeNs;
  return `${touched} ${historyOf(paths).at(-1)}`;
}

export interface Transaction {
  /** The command and its arguments. */
  readonly words: readonly string[];
  readonly changes: readonly Change[];
  readonly ledger?: Ledger;
  /** Whether a folder may go once a removal has emptied it. */
  mayPrune(folder: string): boolean;
  readonly reverts?: string;
  readonly merges?: readonly string[];
  /** The new content of `StatePaths.generated`. */
  generated?(): Buffer;
  /** Empty folders to remove, and to make. Any other folder follows from the files in it. */
  readonly folders?: { readonly remove?: readonly string[]; readonly make?: readonly string[] | undefined };
}
