import type { ItemBase } from "../../model/item.ts";

export interface Instructions extends ItemBase {
  readonly kind: "instructions";
  readonly body: string;
}
