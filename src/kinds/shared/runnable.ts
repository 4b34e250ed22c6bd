import type { Scope } from "../../config/scope.ts";
import type { Json } from "../../formats/editor.ts";
import type { ItemBase } from "../../model/item.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import type { Disk } from "../../system/disk.ts";
import { contentDigest } from "../../system/hash.ts";

/** Something that would run on the user's machine. */
export interface Runnable {
  /** The exact command, for the user to read. */
  readonly command: string;
  /** What consent is given to: the command, and the content of the files that come with it. */
  readonly subject: string;
  /** It runs nothing itself, but lets a harness do more unasked. That needs consent even where the user wrote it. */
  readonly widens?: boolean;
}

export const quoted = (word: string): string => (/^[\w@%+=:,./${}-]+$/.test(word) ? word : JSON.stringify(word));

/** The set-up that an item is part of. */
export interface ItemSite {
  readonly items: readonly ItemBase[];
  readonly scope: Scope;
  readonly disk: Disk;
}

/** What an entry that tackroom did not write would run: in words for the user, and as it is written. */
export interface NativeRun {
  readonly words: readonly string[];
  readonly value: Json;
}

export function variableWords(env: Readonly<Record<string, string>>): string[] {
  return Object.entries(env).map(([key, value]) => `${key}=${quoted(value)}`);
}

/** `script` is a file that it runs, and that does not come with it. */
export function runnable(
  words: readonly (string | undefined)[],
  files: readonly TreeFile[],
  script?: Buffer,
): Runnable {
  const contents = files.map(({ path, bytes }) => `${path} ${contentDigest(bytes)}`);
  const command = words.filter((word) => word !== undefined).join(" ");
  return { command, subject: ["run", command, ...contents, ...(script ? [contentDigest(script)] : [])].join("\n") };
}
