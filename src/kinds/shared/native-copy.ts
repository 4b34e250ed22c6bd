import { pathOf } from "../../config/scope.ts";
import type { Json, JsonObject, KeyPath } from "../../formats/editor.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { tomlEditor } from "../../formats/toml.ts";
import { TABLES } from "../../model/kinds.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { inFile, withLf } from "../../system/read.ts";
import type { Found, NativeSite } from "./found.ts";
import { itemRootOf, readFile } from "./item-root.ts";

/** One harness's copy of an item, in tackroom's own form. */
export interface NativeCopy {
  readonly found: Found;
  /** By aspect, such as `text` or `command`. Copies that agree on all of it are one item. */
  readonly essence: Readonly<Record<string, string>>;
  /** The item's files, from the scope's item folder. */
  readonly files?: readonly TreeFile[];
  /** Its table in tackroom.toml. */
  readonly table?: JsonObject;
  /** What holds for its own harness alone, as further tables. `base` is the copy that becomes the item. */
  specifics?(base: NativeCopy): (readonly [KeyPath, JsonObject])[];
  /** Whether `specifics` holds all in which this aspect differs from that of `base`. */
  keepsApart?(aspect: string, base: NativeCopy): boolean;
  /** For copies that add up to one item, which may be there already: the values to set in `config`. `only` limits its harnesses. */
  join?(copies: readonly NativeCopy[], config: Json, only: readonly string[] | undefined): (readonly [KeyPath, Json])[];
  /** It is where tackroom would write it, so it can be its own source there. */
  readonly staysInPlace?: boolean;
  /** Of copies that agree, the one with the highest rank becomes the item. */
  readonly rank?: number;
  /** Why it would not mean the same in other harnesses. As the item, it is kept to those that have it now. */
  readonly alone?: string | undefined;
  readonly remarks?: readonly string[];
}

/** Why a copy cannot be taken over without losing something. */
export class NotAdoptable extends Error {}

export function notWrittenBack({ place }: Found, keys: readonly string[]): NotAdoptable {
  return new NotAdoptable(`${place} has "${keys.join('", "')}", which tackroom would not write back.`);
}

export function itemFileFor({ kind, name }: Found, content: Buffer | string): TreeFile[] {
  return [{ path: `${TABLES[kind as "agent"]}/${name}.md`, bytes: Buffer.from(content), executable: false }];
}

export function bytesOf({ scope, disk }: NativeSite, { place }: Found): Buffer {
  return readFile(itemRootOf(scope, disk), pathOf(scope, place)).bytes;
}

export function parseNative(
  bytes: Buffer,
  place: string,
  format: string | undefined,
): { fields: JsonObject; body: string } {
  return inFile(place, "invalid_item", () => {
    const text = withLf(decode(bytes).text);
    return format === "toml" ? { fields: tomlEditor.parse(text) as JsonObject, body: "" } : parseFrontmatter(text);
  });
}
