import type { Place } from "./paths.ts";
import type { TreeFile } from "./tree-file.ts";

/** What a path in a text leads to at the source. */
export interface Target {
  /** The item of the set-up that it is, and for a skill the path inside that. */
  readonly item?: string | undefined;
  readonly inner?: string | undefined;
  /** Where it lies among the user's own files. */
  readonly place?: Place | undefined;
  /** Else its path among the linked files, and the files that must be copied there. */
  readonly copy?: string | undefined;
  readonly files?: readonly LinkedFile[] | undefined;
  /** Why it cannot be copied. */
  readonly loss?: string | undefined;
}

/** By the path as the text has it. */
export type Targets = ReadonlyMap<string, Target>;

/** A file of a source that is no item, and that one points at. Its path starts with a folder for the source. */
export interface LinkedFile extends TreeFile {
  readonly targets: Targets;
}

/** What an item points at. */
export interface References {
  /** By the file's path in a skill; "" is the item's own text. */
  readonly paths: ReadonlyMap<string, Targets>;
  /** The ids of the items that it names, by `nameKey`. */
  readonly names: ReadonlyMap<string, string>;
  /** All that its links lead to, and theirs. */
  readonly linked: readonly LinkedFile[];
}

export function nameKey({ kind, written }: { readonly kind: string; readonly written: string }): string {
  return `${kind} ${written}`;
}

export function isMarkdown(path: string): boolean {
  return /\.(md|mdc|mdx|markdown)$/i.test(path);
}

/** The ids of the items that these lead to. */
export function itemsIn({ paths, names, linked }: References): string[] {
  const targets = [...paths.values(), ...linked.map((file) => file.targets)].flatMap((each) => [...each.values()]);
  return [...names.values(), ...targets.flatMap(({ item }) => item ?? [])];
}
