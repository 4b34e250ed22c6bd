export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}
export type KeyPath = readonly string[];

/** Text that cannot be read, or cannot be edited as asked. The caller adds the file's name. */
export class FormatError extends Error {
  readonly line: number | undefined;

  /** How to mend it, where that is known. */
  readonly fix: string | undefined;

  constructor(message: string, line?: number, fix?: string) {
    super(message);
    this.line = line;
    this.fix = fix;
  }
}

export interface Draft {
  readonly text: string;
  /**
   * What edits did beyond the entries themselves, such as making a container, so that removing the entries gives the
   * original bytes back. Marks are stored in the lock: they are small, and hold whitespace but none of the user's values.
   */
  readonly marks: readonly JsonObject[];
}

/** Lossless edits: every byte outside the entry stays, and removing all that was added restores the text. */
export interface Editor {
  /** A new document with these entries, where that is quicker than one edit for each. */
  writeAll?(entries: readonly NewEntry[]): Draft;
  /** Several edits to one list or set of keys, where that is quicker than making each alone. */
  editMany?(draft: Draft, container: KeyPath, edits: readonly MemberEdit[]): Draft;
  /** Leaves out what lies under other top-level keys than these. Undefined where that would not pay. */
  fold?(text: string, keys: ReadonlySet<string>): Folded | undefined;
  /** For a format in which a table can hold one key twice. */
  repeatTest?(text: string): (path: KeyPath) => boolean;
  /** Blank text reads as the empty document. */
  parse(text: string): Json;
  /** Adds or replaces the value at `path`, making the containers that lead to it. */
  set(draft: Draft, path: KeyPath, value: Json): Draft;
  /** Removes the value at `path`, then each container that `set` or `append` made and that is now empty. */
  unset(draft: Draft, path: KeyPath): Draft;
  /** Adds a last member to the list at `path`. A lone string there becomes a list until the member is removed. */
  append(draft: Draft, path: KeyPath, value: Json): Draft;
  replaceAt(draft: Draft, path: KeyPath, index: number, value: Json): Draft;
  removeAt(draft: Draft, path: KeyPath, index: number): Draft;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(root: Json | undefined, path: KeyPath): Json | undefined {
  let value = root;
  for (const key of path) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** A value at a key, or a member of the list there. */
export interface NewEntry {
  readonly at: KeyPath;
  readonly isMember: boolean;
  readonly value: Json;
}

/** Sets or, without a value, removes the member at a key or position. Without a step, it adds a last one to a list. */
export interface MemberEdit {
  readonly step: string | number | undefined;
  readonly value: Json | undefined;
}

/** A short form of a text, to edit in its place. */
export interface Folded {
  readonly text: string;
  unfold(edited: string): string;
}
