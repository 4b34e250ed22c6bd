import type { Config } from "../../config/config.ts";
import type { Scope } from "../../config/scope.ts";
import type { ItemBase } from "../../model/item.ts";
import type { Path } from "../../model/paths.ts";
import type { Disk } from "../../system/disk.ts";
import type { ItemRoot } from "./item-root.ts";

/** What a kind reads the user's own items from, for one tackroom.toml. */
export interface OwnItems {
  readonly scope: Scope;
  readonly config: Config;
  readonly itemRoot: ItemRoot;
  readonly disk: Disk;
  /** Gives the folder back, or throws where a link leads it out of the project. */
  confined(folder: Path): Path;
  /** Adds what `read` yields. If it throws, the item is reported and the rest go on. */
  add(id: string, read: () => ItemBase): void;
}

/** Puts the user's `[extra-instructions]` for a whole kind before the item's own. */
export function withExtraInstructions<I extends ItemBase>(item: I, ...general: (string | undefined)[]): I {
  const extra = [...general, item.extra].flatMap((text) => text?.trim() || []).join("\n\n");
  return extra ? { ...item, extra } : item;
}
