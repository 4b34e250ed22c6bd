import { pointerName } from "../capsules/registry.ts";
import type { Scope } from "../config/scope.ts";
import { auditItem } from "../engine/audit.ts";
import { type Item, kindModule } from "../kinds/index.ts";
import { Packing } from "../kinds/shared/packing.ts";
import { located, TackroomError } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import { withReferences } from "../sources/references/index.ts";
import type { Disk } from "../system/disk.ts";

export interface Prepared {
  readonly items: Item[];
  readonly notices: Notice[];
}

/** Status hooks report to this user's fleet, and a registry's pointer names a source that only this set-up has. */
export function travels(item: Item): boolean {
  const isStatusHook = item.kind === "hook" && (item.wiring !== undefined || item.anySelection);
  const isPointer = item.kind === "rule" && item.source !== undefined && item.name === pointerName(item.source);
  return !item.personal && !item.ignored && !item.disabled && !isStatusHook && !isPointer;
}

function refuseSecrets(item: Item): void {
  const found = auditItem(item).find(({ rule }) => rule === "literal-secret");
  if (!found) return;
  const message = `${idOf(item)} cannot be packed, as a plugin is handed to others: ${found.message}`;
  throw new TackroomError("literal_secret", located(found.file, found.line, message));
}

export function standalone(items: readonly Item[], scope: Scope, disk: Disk): Prepared {
  const packing = new Packing(scope, disk);
  const packed = items.flatMap((item) => kindModule(item.kind).pack(item, packing) as Item[]);
  const freed = withReferences(scope, packed, () => {}, { isPacked: true });
  for (const item of freed) refuseSecrets(item);
  return { items: freed, notices: packing.notices };
}
