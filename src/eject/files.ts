import { join } from "node:path";
import { type Change, sameState } from "../engine/changes.ts";
import { FormatError } from "../formats/editor.ts";
import { decode, encode } from "../formats/text.ts";
import type { Path } from "../model/paths.ts";
import { type Disk, type FileState, fileState, overlay } from "../system/disk.ts";
import { compare } from "../system/hash.ts";
import { upwards } from "../system/real-paths.ts";

/** The files as `eject` is to leave them, by real path. */
export class Files {
  /** The disk once the set-up is applied, which is what `eject` starts from. */
  readonly applied: Disk;
  readonly #live: Disk;
  readonly #next: Map<Path, FileState | undefined>;

  constructor(live: Disk, pending: readonly Change[]) {
    this.#live = live;
    this.#next = new Map(pending.map(({ path, after }) => [path, after]));
    this.applied = overlay(live, new Map(this.#next));
  }

  /** The files and links at or below a path once the set-up is applied, and with `empty` the folders that hold nothing. */
  below(path: Path, empty: Path[] = []): Path[] {
    const kind = this.applied.kind(path);
    if (kind !== "folder") return kind === "file" || kind === "link" ? [path] : [];
    const entries = this.applied.list(path);
    if (entries.length === 0) empty.push(path);
    return entries.flatMap(({ name }) => this.below(join(path, name), empty));
  }

  get(path: Path): FileState | undefined {
    return this.#next.has(path) ? this.#next.get(path) : this.#stored(path);
  }

  put(path: Path, state: FileState | undefined): void {
    this.#next.set(path, state);
  }

  /** Leaves a path as it is on disk. */
  leave(path: Path): void {
    this.#next.delete(path);
  }

  /** Undefined for a link and for binary data. */
  text(path: Path): string | undefined {
    return decoded(this.get(path))?.text;
  }

  /** Edits a text in its own encoding. */
  rewrite(path: Path, edit: (text: string) => string): void {
    const state = this.get(path);
    const found = decoded(state);
    if (!found || state?.kind !== "file") return;
    const text = edit(found.text);
    if (text !== found.text) this.put(path, fileState(encode(text, found.encoding), state.mode));
  }

  /** The paths that are written, removed or both. */
  touched(): Path[] {
    return [...this.#next.keys()];
  }

  changes(): Change[] {
    return [...this.#next]
      .map(([path, after]): Change => ({ path, before: this.#stored(path), after, care: "flush" }))
      .filter(({ before, after }) => !sameState(before, after))
      .sort((a, b) => compare(a.path, b.path));
  }

  /** Where a link gives way to a folder, what it led to is not there. */
  #stored(path: Path): FileState | undefined {
    const goes = (each: Path): boolean => each !== path && this.#next.has(each) && this.#live.kind(each) === "link";
    return [...upwards(path)].some(goes) ? undefined : this.#live.state(path);
  }
}

function decoded(state: FileState | undefined): ReturnType<typeof decode> | undefined {
  try {
    return state?.kind === "file" ? decode(state.bytes) : undefined;
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}
