import type { Kind } from "./kinds.ts";

export type DeliveryState = "installed" | "enforced" | "advisory" | "unsupported";

export interface ItemCell {
  readonly state: DeliveryState | "missing" | "stale" | "conflict" | "disabled" | "held" | "unmanaged";
  readonly reason?: string | undefined;
  readonly installsAs?: Kind | undefined;
  readonly places: readonly string[];
}

export interface ItemRow {
  readonly kind: Kind;
  readonly name: string;
  /** For an item of one subfolder: that folder, from the project's root. */
  readonly dir?: string | undefined;
  readonly managed: boolean;
  readonly enabled: boolean;
  readonly source?: string | undefined;
  readonly personal?: boolean | undefined;
  /** By harness key; a harness that is not meant to get the item has none. */
  readonly harnesses: Record<string, ItemCell>;
}
