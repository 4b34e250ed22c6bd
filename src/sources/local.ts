import { join } from "node:path";
import { PERSONAL_FOLDER } from "../config/scope.ts";
import { FILE_KINDS, type Item, kindModule, readItemFile } from "../kinds/index.ts";
import { itemFilesIn } from "../kinds/shared/item-files.ts";
import { itemRootOf, refuse } from "../kinds/shared/item-root.ts";
import type { OwnItems } from "../kinds/shared/own-items.ts";
import { idOf } from "../model/item-id.ts";
import { KINDS, TABLES } from "../model/kinds.ts";
import { isInside } from "../system/machine.ts";
import { misplacedFiles } from "./misplaced.ts";
import { collect, type Provided, type ProviderContext } from "./provider.ts";

/** The user's own items: AGENTS.md, the item folders, in-place skills, and the servers and hooks of tackroom.toml. */
export function localProvider({ scope, disk, config }: ProviderContext): Provided {
  const provided: Provided = { items: [], notices: [] };
  const itemRoot = itemRootOf(scope, disk);
  const confined = (folder: string): string => {
    if (itemRoot.boundary === undefined || isInside(itemRoot.boundary, disk.realPath(folder))) return folder;
    throw refuse(itemRoot, folder, "leads out of the project through a link. Declare that folder as a path source.");
  };

  const items = config.personal ? join(scope.root, PERSONAL_FOLDER) : scope.items;
  for (const kind of FILE_KINDS) {
    for (const itemFile of itemFilesIn(itemRoot, confined(join(items, TABLES[kind])), kind)) {
      collect(provided, idOf(itemFile), () => readItemFile(itemRoot, itemFile));
    }
  }
  const add: OwnItems["add"] = (id, read) => collect(provided, id, read as () => Item);
  for (const kind of KINDS) kindModule(kind).readOwn?.({ scope, config, itemRoot, confined, add });
  provided.notices.push(...misplacedFiles(itemRoot, items, config.settings.hooks ?? {}));
  return provided;
}
