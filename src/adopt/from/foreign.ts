// What each tool's reader yields. It is a value: `take-over.ts` turns it into edits.

import type { SourceSettings } from "../../config/schema.ts";
import type { JsonObject } from "../../formats/editor.ts";
import type { DeclaredKind } from "../../model/kinds.ts";
import type { Place } from "../../model/paths.ts";
import type { TreeFile } from "../../model/tree-file.ts";

/** Where the tool fetched an item from. */
export interface Upstream {
  /** The ways to name its catalog, to be tried in turn. */
  readonly sources: readonly SourceSettings[];
  /** Its name there. */
  readonly name: string;
  readonly commit?: string | undefined;
  /** The tool's lock shows that the copy here was edited. */
  readonly isEdited?: boolean;
}

/** One of the tool's items, in tackroom's form. */
export interface ForeignItem {
  readonly kind: DeclaredKind | "instructions";
  /** For instructions, the place of their AGENTS.md. */
  readonly name: string;
  /** The file or folder that it is written in. */
  readonly place: Place;
  /** That place is the tool's output, or its lock: the item has no source here. */
  readonly isFetched?: boolean;
  /** Undefined for all. */
  readonly harnesses?: readonly string[] | undefined;
  /** Its file's path below its kind's folder, without the ending. The tool names its output after that. */
  readonly stem?: string;
  readonly fields?: JsonObject;
  readonly body?: string;
  /** All that the tool may have put into its output's frontmatter. */
  readonly vocabulary?: string;
  /** A skill's files, or the one file of another kind. */
  readonly files?: readonly TreeFile[];
  /** Its table in tackroom.toml. */
  readonly table?: JsonObject;
  /** A server's or a hook's entry as the tool had it, secrets included. */
  readonly entry?: JsonObject;
  /** An agent's keys, by harness. */
  readonly overrides?: Readonly<Record<string, JsonObject>>;
  readonly upstream?: Upstream | undefined;
  /** Why the tool's config writes it nowhere. A flag can overrule that, so it counts where its output is found. */
  readonly dormant?: string | undefined;
  readonly remarks?: readonly string[];
}

/** Something that is not taken over. Its file stays. */
export interface Leftover {
  readonly place: Place;
  readonly item?: string;
  readonly why: string;
}

export interface ForeignSetup {
  /** The tool's own names of what it writes for; undefined where its config does not say. */
  readonly targets: readonly string[] | undefined;
  readonly items: readonly ForeignItem[];
  /** Its config and its lock, which go once nothing is left. */
  readonly manifests: readonly Place[];
  /** Further folders that it writes everything to. */
  readonly packages?: readonly Place[];
  /** Further folders that it writes instructions to. */
  readonly folders?: readonly Place[];
  /** What it adds to the instructions that it generates. */
  readonly boilerplate?: readonly RegExp[];
  /** Finds the block that it keeps in .gitignore. */
  readonly ignoreBlock?: RegExp;
  /** By its lock's hashes, whether an output is as it wrote it. */
  readonly pristine?: ReadonlyMap<Place, boolean>;
  /** Folders that it writes one kind to for one target, and that are in no manifest. */
  readonly oddFolders?: readonly {
    readonly target: string;
    readonly kind: "rule" | "command";
    readonly folder: Place;
  }[];
  /** Lists of files to load, in which it names the rules that it wrote. */
  readonly ruleLists?: readonly { readonly place: Place; readonly key: string }[];
  /** Code that it generated to run the hooks. */
  readonly hookRunners?: readonly Place[];
}
