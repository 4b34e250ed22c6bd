import type { Found } from "../../engine/scan.ts";
import type { JsonObject, KeyPath } from "../../formats/editor.ts";
import type { TreeFile } from "../../model/item.ts";

/** One harness's copy of an item, in tackroom's own form. */
export interface Version {
  readonly found: Found;
  /** By aspect, such as `text` or `command`. Copies that agree on all of it are one item. */
  readonly essence: Readonly<Record<string, string>>;
  /** The item's files, from the scope's item folder. */
  readonly files?: readonly TreeFile[];
  /** Its table in tackroom.toml. */
  readonly table?: JsonObject;
  /** What holds for its own harness alone, as further tables. `base` is the copy that becomes the item. */
  specifics?(base: Version): (readonly [KeyPath, JsonObject])[];
  /** Of copies that agree, the one with the highest rank becomes the item. */
  readonly rank?: number;
  readonly remarks?: readonly string[];
}

/** Why a copy cannot be taken over without losing something. */
export class Obstacle extends Error {}

export function notWrittenBack({ place }: Found, keys: readonly string[]): Obstacle {
  return new Obstacle(`${place} has "${keys.join('", "')}", which tackroom would not write back.`);
}
