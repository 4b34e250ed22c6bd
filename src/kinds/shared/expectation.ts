import type { Harness } from "../../harness/schema.ts";
import type { ItemBase } from "../../model/item.ts";
import type { Kind } from "../../model/kinds.ts";
import type { Path } from "../../model/paths.ts";
import type { ScopeKind } from "../../model/vocabulary.ts";
import type { ServerSpec } from "../mcp/item.ts";
import type { Found, Hold } from "./found.ts";
import { BLANK, documentAt, type NativeDocument } from "./native-document.ts";
import type { ParsedFiles } from "./parsed-files.ts";

/** One file, or entry in a file, through which a harness should get an item. */
export interface Copy {
  /** Absolute. For a skill, its SKILL.md. */
  readonly path: string;
  /** What should arrive: for a managed item that is what tackroom would write, whatever the disk holds. */
  readonly document: NativeDocument;
  /** Set where tackroom did not write it. */
  readonly found?: Found;
}

/** One item as one harness should get it. */
export interface Expectation {
  readonly kind: Kind;
  readonly name: string;
  readonly scope: ScopeKind;
  readonly harness: Harness;
  /** Undefined for an unmanaged item. */
  readonly item: ItemBase | undefined;
  /** The name and the kind that the harness knows it by. */
  readonly alias: string;
  readonly storedAs: Kind;
  readonly copies: readonly Copy[];
  readonly server?: ServerSpec | undefined;
  readonly unsupported?: string | undefined;
  readonly hold?: Hold | undefined;
  /** The subfolder whose use should bring it, from the project's root. One that holds the start needs no use. */
  readonly dir?: string | undefined;
  /** In a place that the harness need not read, so it is reported only if it arrives. */
  readonly incidental?: boolean;
}

/** The copies whose arrival counts as the subject's: a stranger under a managed item's name does not. */
export function ownCopies({ item, copies }: Expectation): readonly Copy[] {
  return item ? copies.filter(({ found }) => !found) : copies;
}

/** What a kind makes of something that was found. Where it is silent, the name and the path are those found. */
export type NativeExpectation = Partial<
  Pick<Expectation, "alias" | "server" | "unsupported"> & Pick<Copy, "path" | "document">
>;

/** For a file that the harness knows by the `name` in it. */
export function namedDocument({ name, at }: Found, path: Path, files: ParsedFiles): NativeExpectation {
  const document = (at === undefined && documentAt(files, path)) || BLANK;
  return { path, document, alias: typeof document.fields.name === "string" ? document.fields.name : name };
}

/** The text that an item adds to every request, and the text that it adds once it is used. */
export interface CostTexts {
  readonly always: string;
  readonly onUse: string;
}

export interface CostSite {
  readonly files: ParsedFiles;
  readonly home: Path;
}
