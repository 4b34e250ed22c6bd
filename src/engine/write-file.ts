import { constants } from "node:buffer";
import {
  chmodSync,
  chownSync,
  closeSync,
  fchmodSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  opendirSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { errorCode } from "../model/errors.ts";
import type { Path } from "../model/paths.ts";
import { type FileState, liveDisk } from "../system/disk.ts";
import { makeLink } from "../system/links.ts";
import { type Change, sameState } from "./changes.ts";

// How the writer puts one file in place. No other module may call this.

/** One write of this size leaves a new file empty or whole, so it needs no temporary one. */
const SMALL = 64 << 10;

/** Thrown where a file is no longer as the plan found it. */
export const CHANGED = new Error("changed");

/** Why a file that may be written cannot be replaced: it is mounted, or its folder is not this user's. */
const CANNOT_REPLACE = /^E(BUSY|XDEV|ACCES|PERM|ROFS)$/;

type StoredFile = Extract<FileState, { kind: "file" }>;

export interface Writing {
  /** The ending of temporary files. */
  readonly ending: string;
  /** Called before a file is overwritten in place, where a crash can leave it half written. */
  beforeOverwrite(path: Path, bytes: Buffer): void;
}

export function recheck({ path, before }: Change): void {
  if (!sameState(liveDisk.state(path), before)) throw CHANGED;
}

export function putFile(change: Change, writing: Writing, inNewFolder = false): void {
  const { path, before, after, care } = change;
  if (!after) return;
  if (before?.kind === "file" && after.kind === "file") {
    if (!replaceFile(change, before, after, writing.ending)) overwrite(change, after, writing);
    return;
  }
  if (!before && !inNewFolder && liveDisk.kind(path) === "folder") removeEmptyTree(path);
  const direct = !before && (after.kind === "link" || (after.bytes.length <= SMALL && !care));
  const file = direct ? path : path + writing.ending;
  if (after.kind === "link") makeLink(file, after.target, after.target.endsWith(".md") ? "file" : "dir");
  else {
    const usual = !before && (after.mode === 0o644 || after.mode === 0o755);
    writeNew(file, [after.bytes], usual ? after.mode | 0o22 : after.mode, care !== undefined);
    if (!usual) chmodSync(file, after.mode);
  }
  if (direct) return;
  if (!sameState(liveDisk.state(path), before)) {
    unlinkSync(file);
    throw CHANGED;
  }
  renameSync(file, path);
}

/** By a rename. False, with nothing changed, where that cannot be done or would lose the file's owner or other names. */
function replaceFile(change: Change, before: StoredFile, after: StoredFile, ending: string): boolean {
  const { path, care } = change;
  const { nlink, uid, gid } = lstatSync(path, { throwIfNoEntry: false }) ?? {};
  if (nlink === undefined || uid === undefined || gid === undefined) throw CHANGED;
  // The other name of a generated file may be its source's, which must not change with it.
  if (nlink > 1 && (change.shared || care === "flush")) return false;
  const temporary = path + ending;
  const stage = (bytes: Buffer): void => {
    writeNew(temporary, [bytes], after.mode, care !== undefined);
    const made = lstatSync(temporary);
    if (made.uid !== uid || made.gid !== gid) chownSync(temporary, uid, gid);
    chmodSync(temporary, after.mode);
  };
  // Windows cannot replace a file that is open.
  const old = care && process.platform !== "win32" ? openSync(path, "r") : undefined;
  try {
    try {
      stage(after.bytes);
      // A flush takes long enough for a harness to save.
      recheck(change);
      renameSync(temporary, path);
    } catch (error) {
      if (liveDisk.kind(temporary)) unlinkSync(temporary);
      if (!CANNOT_REPLACE.test(errorCode(error) ?? "")) throw error;
      return false;
    }
    const saved = old === undefined ? before.bytes : readFileSync(old);
    if (saved.equals(before.bytes)) return true;
    // A save came between the last look and the rename, and went to the file that was just replaced.
    stage(saved);
    renameSync(temporary, path);
    throw CHANGED;
  } finally {
    if (old !== undefined) closeSync(old);
  }
}

function overwrite(change: Change, { bytes, mode }: StoredFile, writing: Writing): void {
  writing.beforeOverwrite(change.path, bytes);
  const descriptor = openSync(change.path, "r+");
  try {
    recheck(change);
    // Cut only afterwards, so that a reader never finds the file empty.
    writeFileSync(descriptor, bytes);
    ftruncateSync(descriptor, bytes.length);
    if (change.before?.kind === "file" && change.before.mode !== mode) fchmodSync(descriptor, mode);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Whether `found` is what a write of one of these over the other leaves when it is cut short. */
export function isHalfWritten(found: Buffer, a: Buffer, b: Buffer): boolean {
  return (
    found.length >= Math.min(a.length, b.length) && found.every((byte, index) => byte === a[index] || byte === b[index])
  );
}

function writeNew(path: string, pieces: Iterable<Buffer | string>, mode: number, flush: boolean): void {
  const descriptor = openSync(path, "wx", mode);
  try {
    for (const piece of pieces) writeFileSync(descriptor, piece);
    if (flush) fsyncSync(descriptor);
  } catch (error) {
    // A full disk leaves half a file, which a rollback would take for the user's.
    unlinkSync(path);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

export function saveState(path: string, value: unknown): void {
  saveText(path, [JSON.stringify(value)]);
}

export function saveText(path: string, pieces: Iterable<string>): void {
  rmSync(`${path}.tmp`, { force: true });
  writeNew(`${path}.tmp`, readableWhole(pieces), 0o600, true);
  renameSync(`${path}.tmp`, path);
}

/** State is read back as one string, so a journal that is longer could not roll its change back. */
function* readableWhole(pieces: Iterable<string>): Generator<string> {
  let bytes = 0;
  for (const piece of pieces) {
    bytes += Buffer.byteLength(piece);
    if (bytes > constants.MAX_STRING_LENGTH)
      throw new RangeError("the change is too large to be undone. Make it in smaller steps");
    yield piece;
  }
}

export function removeIfEmpty(folder: string): boolean {
  if (liveDisk.kind(folder) !== "folder") return false;
  // A folder is asked once for each child that goes, so it is not listed whole.
  const entries = opendirSync(folder, { bufferSize: 1 });
  const isEmpty = entries.readSync() === null;
  entries.closeSync();
  if (isEmpty) rmdirSync(folder);
  return isEmpty;
}

function removeEmptyTree(folder: string): void {
  for (const { name, kind } of liveDisk.list(folder)) if (kind === "folder") removeEmptyTree(join(folder, name));
  removeIfEmpty(folder);
}
