import {
  chmodSync,
  closeSync,
  copyFileSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { decode } from "../formats/text.ts";
import type { ErrorCode } from "../model/error-codes.ts";
import { messageOf, TackroomError } from "../model/errors.ts";
import { byId, emptyState, type State } from "../model/memory.ts";
import { acquire } from "../system/mutex.ts";
import { CACHE_FOLDER, hasCache, openCache, plain, STATE_FILE } from "./places.ts";
import { readState } from "./read.ts";
import { stampIn, VIEWS, type View } from "./views.ts";

const PATIENCE_MS = 60_000;
/** A write takes milliseconds, so a ticket this old is a dead writer's, even one in another sandbox. */
const LONGEST_HOLD_MS = 15_000;

export interface Updated<T> {
  readonly state: State;
  readonly result: T;
  readonly changed: boolean;
}

/** A project's memory, as one call reaches it. */
export interface MemoryAt {
  readonly root: string;
  /** Ends the wait for the lock. */
  readonly signal?: AbortSignal | undefined;
}

export function requireState(root: string): State {
  const state = readState(root);
  if (state) return state;
  throw new TackroomError(
    "state_not_initialized",
    `${root} has no project memory. The user can start one with \`memory enable\`.`,
  );
}

/**
 * Under the lock it reads the state anew, lets `change` work on it, and saves it with its views. Only
 * `create` starts a memory where there is none.
 */
export async function update<T>(
  { root, signal }: MemoryAt,
  change: (state: State) => T,
  create = false,
): Promise<Updated<T>> {
  // Where the state is absent or broken, not even the lock's folder is made.
  (create ? readState : requireState)(root);
  const release = await lock(root, signal);
  try {
    const found = create ? readState(root) : requireState(root);
    const before = found && JSON.stringify(found);
    const state = found ?? emptyState();
    const result = change(state);
    const changed = JSON.stringify(state) !== before;
    if (found && changed) state.revision++;
    for (const records of [state.tasks, state.decisions, state.project_model]) records.sort(byId);
    save(root, [...(changed ? [stateWrite(state)] : []), ...outdatedViews(root, state)]);
    return { state, result, changed };
  } finally {
    release();
  }
}

/** For the result of a merge. The file as it was, with any edits of the user's, stays in the cache. */
export async function replaceUnreadable({ root, signal }: MemoryAt, state: State): Promise<void> {
  const release = await lock(root, signal);
  try {
    const kept = join(root, CACHE_FOLDER, "state.unmerged.json");
    rmSync(kept, { force: true });
    copyFileSync(join(root, STATE_FILE), kept);
    save(root, [stateWrite(state), ...outdatedViews(root, state)]);
  } finally {
    release();
  }
}

async function lock(root: string, signal: AbortSignal | undefined): Promise<() => void> {
  try {
    const folder = join(openCache(root), "lock");
    plain(root, `${CACHE_FOLDER}/lock`, "folder");
    return await acquire(folder, { patienceMs: PATIENCE_MS, longestHoldMs: LONGEST_HOLD_MS, signal });
  } catch (error) {
    throw failure("state_write_failed", STATE_FILE, error);
  }
}

interface Write {
  readonly place: string;
  readonly code: ErrorCode;
  readonly text: string;
}

function stateWrite(state: State): Write {
  return { place: STATE_FILE, code: "state_write_failed", text: `${JSON.stringify(state, null, 2)}\n` };
}

function viewText(root: string, { place }: View): string | undefined {
  if (!plain(root, place, "file")) return undefined;
  const bytes = readFileSync(join(root, place));
  try {
    return decode(bytes).text.replaceAll("\r\n", "\n");
  } catch {
    return bytes.toString();
  }
}

/** The views that differ from what the state and its evidence give now. */
function outdatedViews(root: string, state: State): Write[] {
  return VIEWS.flatMap((view) => {
    const found = viewText(root, view);
    if (found?.trim() && stampIn(found) === undefined) {
      throw new TackroomError(view.code, `${view.place}: is not a view that tackroom wrote. Move it aside.`);
    }
    const text = view.render(state, root);
    return text === found ? [] : [{ place: view.place, code: view.code, text }];
  });
}

/** Throws where something stands in a write's way, for a command that has other changes to make first. */
export function checkWritable(root: string, state: State | undefined): void {
  hasCache(root);
  outdatedViews(root, state ?? emptyState());
}

/** For a verb that only reads, and so must answer even where the views cannot be written. */
export async function refreshViews(at: MemoryAt, state: State): Promise<void> {
  try {
    if (state.enabled && outdatedViews(at.root, state).length > 0) await update(at, () => {});
  } catch (error) {
    if (!(error instanceof TackroomError) || error.code === "cancelled") throw error;
  }
}

/** Whether a view is of another revision, as after a merge, or a writer that was killed. */
export function renderRequired(root: string, state: State): boolean {
  return VIEWS.some((view) => stampIn(viewText(root, view) ?? "") !== state.revision);
}

/** All are written aside before any is put in place, so a full disk changes nothing. */
function save(root: string, writes: readonly Write[]): void {
  const aside = ({ place }: Write): string => join(root, CACHE_FOLDER, `${basename(place)}.tmp`);
  const forEach = (step: (write: Write) => void): void => {
    for (const write of writes) {
      try {
        step(write);
      } catch (error) {
        for (const each of writes) rmSync(aside(each), { force: true });
        throw failure(write.code, write.place, error);
      }
    }
  };
  forEach((write) => {
    rmSync(aside(write), { force: true });
    const descriptor = openSync(aside(write), "wx");
    try {
      writeFileSync(descriptor, write.text);
      if (write.place === STATE_FILE) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    const mode = plain(root, write.place, "file")?.mode;
    if (mode !== undefined) chmodSync(aside(write), mode);
  });
  forEach((write) => replace(aside(write), join(root, write.place)));
}

/** Windows refuses for as long as a reader has the file open. */
function replace(from: string, to: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (process.platform !== "win32" || attempt === 50) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
}

function failure(code: ErrorCode, place: string, error: unknown): TackroomError {
  if (error instanceof TackroomError) return error;
  return new TackroomError(code, `${place}: cannot be written (${messageOf(error)}).`);
}
