import type { Declaration } from "../../config/schema.ts";
import type { Path } from "../../model/paths.ts";
import type { ItemRoot } from "./item-root.ts";

/** Where an item comes from, as far as its origin does not say. */
export interface Provenance {
  /** Its file, or a skill's folder. Its relative paths start there. */
  readonly home?: { readonly itemRoot: ItemRoot; readonly path: Path } | undefined;
  readonly offered?: Offered | undefined;
  /** For one that comes with a followed source: that source's settings for it. */
  readonly followed?: Declaration | undefined;
}

/** What a source calls an item, which is how its other items name it. */
export interface Offered {
  readonly name: string;
  readonly plugin?: string | undefined;
  /** Whether the same plugin, or else the same source, offers an item with this id. */
  hasSibling(id: string): boolean;
}
