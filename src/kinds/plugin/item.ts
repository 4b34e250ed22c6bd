import type { ItemBase, TreeFile } from "../../model/item.ts";

/** A plugin's parts are items of their own. This one holds the folder that their root variable names. */
export interface Plugin extends ItemBase {
  readonly kind: "plugin";
  readonly description: string;
  /** Empty where no part uses the root variable. */
  readonly files: readonly TreeFile[];
}

/** The files of the plugin that an item is a part of. */
export function pluginFilesOf({ plugin }: ItemBase, items: readonly ItemBase[]): readonly TreeFile[] {
  return items.find((each): each is Plugin => each.kind === "plugin" && each.name === plugin)?.files ?? [];
}
