import type { ItemBase } from "../../model/item.ts";
import type { TreeFile } from "../../model/tree-file.ts";

/** A plugin's parts are items of their own. This one holds the folder that their root variable names. */
export interface Plugin extends ItemBase {
  readonly kind: "plugin";
  readonly description: string;
  /** Empty where no part uses the root variable. */
  readonly files: readonly TreeFile[];
  /** Its name at its source, and those of the plugins that it depends on. */
  readonly offeredAs?: string;
  readonly needs?: readonly string[];
}

/** The files of the plugin that an item is a part of. */
export function pluginFilesOf({ plugin }: ItemBase, items: readonly ItemBase[]): readonly TreeFile[] {
  return items.find((each): each is Plugin => each.kind === "plugin" && each.name === plugin)?.files ?? [];
}
