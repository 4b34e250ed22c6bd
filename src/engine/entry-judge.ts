import { isMergeOf } from "../formats/conflicts.ts";
import { FormatError, type Json } from "../formats/editor.ts";
import { decode } from "../formats/text.ts";
import { editorFor, lenient } from "../harness/editors.ts";
import type { Syntax } from "../harness/surfaces.ts";
import type { Entry, Output } from "../render/context.ts";
import { valueDigest } from "../system/hash.ts";
import { compareText, essenceDigest, type Texts } from "./compare-text.ts";
import { type Address, addressKey, EntryEditor } from "./entry-editor.ts";
import type { Location } from "./path-resolver.ts";
import type { Planning } from "./planning.ts";
import type { EntryRecord, SharedRecord } from "./records.ts";

export type EntryOutput = Extract<Output, Entry>;

/** A file shared with the user, and what tackroom wants and had in it. */
export interface SharedFile {
  readonly at: Location;
  readonly wanted: readonly EntryOutput[];
  /** A difference from this is an edit. */
  readonly last: SharedRecord | undefined;
  /** These vouch only for entries that are still as they have them. */
  readonly others: readonly SharedRecord[];
}

const BLOCK = "block.md";

export function entryRecordOf({ items, at, member, value, format }: EntryOutput): EntryRecord {
  const essence = format.syntax === "markdown" ? essenceDigest(BLOCK, Buffer.from(String(value))) : undefined;
  return { items, at, ...(member && { member }), hash: valueDigest(value), ...(essence && { essence }) };
}

/** Tells tackroom's entries in one file from the user's. */
export class EntryJudge {
  readonly #planning: Planning;
  readonly #file: SharedFile;
  readonly #syntax: Syntax;
  readonly #known = new Map<string, EntryRecord[]>();

  readonly #hasConflict: boolean;

  constructor(planning: Planning, file: SharedFile, syntax: Syntax, hasConflict: boolean) {
    this.#hasConflict = hasConflict;
    this.#planning = planning;
    this.#file = file;
    this.#syntax = syntax;
    for (const record of [file.last, ...file.others].flatMap((each) => each?.entries ?? []))
      this.#known.set(addressKey(record), [...(this.#known.get(addressKey(record)) ?? []), record]);
  }

  /** One record for each address at which tackroom may have an entry. */
  get recorded(): EntryRecord[] {
    return [...this.#known.values()].flatMap((records) => records.slice(0, 1));
  }

  /** What an entry that is not the wanted one is. With `deep`, git's history is asked before it counts as the user's. */
  standing(address: Address, found: Json, wanted: Json | undefined, deep: boolean): ReturnType<typeof compareText> {
    const committed = (): Json | undefined => {
      const bytes = this.#planning.past.committed(this.#file.at.path);
      return bytes && this.#valuesIn(bytes, [address])[0];
    };
    const standing = this.#compare(found, wanted, this.#known.get(addressKey(address)) ?? [], committed);
    if (standing !== "users" || !deep) return standing;
    const records = this.#everyRecord(address);
    const earlier = this.#compare(found, wanted, records, committed);
    return earlier === "users" && this.#isMerged(address, found, records) ? "outdated" : earlier;
  }

  /** Whether an entry that is just as wanted was written by tackroom, and not by the user. */
  wrote(record: EntryRecord): boolean {
    return this.#known.has(addressKey(record)) || this.#everyRecord(record).some(({ hash }) => hash === record.hash);
  }

  #everyRecord(address?: Address): EntryRecord[] {
    const entries = this.#planning.past.everyRecord("shared", this.#file.at.place).flatMap((record) => record.entries);
    return entries.filter((entry) => !address || addressKey(entry) === addressKey(address));
  }

  #compare(
    found: Json,
    wanted: Json | undefined,
    records: readonly EntryRecord[],
    committed: () => Json | undefined,
  ): ReturnType<typeof compareText> {
    if (this.#syntax !== "markdown")
      return records.some(({ hash }) => hash === valueDigest(found)) ? "written" : "users";
    const texts: Texts = {
      name: BLOCK,
      found: Buffer.from(String(found)),
      wanted: wanted === undefined ? undefined : Buffer.from(String(wanted)),
      hashOf: (bytes) => valueDigest(bytes.toString()),
      generated: () => this.#planning.past.generatedTexts(),
      committed: () => Buffer.from(String(committed() ?? "")),
    };
    return compareText(
      texts,
      records.map(({ hash, essence }) => ({ hash, essence })),
    );
  }

  /** The entries at some addresses in another version of the file; none where that does not parse. */
  #valuesIn(bytes: Buffer, addresses: readonly Address[]): (Json | undefined)[] {
    try {
      const entries = new EntryEditor(editorFor(lenient(this.#syntax)), decode(bytes).text);
      return addresses.map((address) => entries.found(address));
    } catch (error) {
      if (error instanceof FormatError) return [];
      throw error;
    }
  }

  /** Whether git has merged it from two versions that tackroom wrote. */
  #isMerged(address: Address, found: Json, records: readonly EntryRecord[]): boolean {
    const textOf = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value, null, 1));
    // Git aligns lines, so within a conflict it may have mixed one entry with a neighbour that looks alike.
    const addresses = this.#hasConflict
      ? [...new Map(this.#everyRecord().map((each) => [addressKey(each), each])).values()]
      : [address];
    const generatedIn = (bytes: Buffer): string[] =>
      this.#valuesIn(bytes, addresses).flatMap((value, index) =>
        value !== undefined &&
        this.#compare(value, undefined, this.#everyRecord(addresses[index]), () => value) !== "users"
          ? [textOf(value)]
          : [],
      );
    if (records.length === 0) return false;
    return this.#planning.past.isMerged(this.#file.at.path, valueDigest(found), ([oursFile, theirsFile]) => {
      const [ours, theirs] = [generatedIn(oursFile), generatedIn(theirsFile)];
      return ours.some((a) => theirs.some((b) => isMergeOf(textOf(found), a, b)));
    });
  }
}
