import { essenceOf, sameMeaning } from "../formats/formatting/index.ts";
import { digest } from "../system/hash.ts";

/** What a record keeps of one text. */
export interface TextRecord {
  readonly hash: string | undefined;
  /** The same for the text after a formatter has been over it. */
  readonly essence: string | undefined;
}

export function essenceDigest(name: string, bytes: Buffer): string | undefined {
  const essence = essenceOf(name, bytes);
  return essence && digest(essence).slice(0, 12);
}

export interface Texts {
  /** Its extension says how it may be formatted. */
  readonly name: string;
  readonly found: Buffer;
  readonly wanted: Buffer | undefined;
  hashOf(bytes: Buffer): string;
  /** Whether the file is as git has it, and so holds no fresh edit. */
  isCommitted(): boolean;
}

/**
 * What a text that is not the wanted one is: as it was `written`; the wanted one `reformatted`; an `outdated` one that was
 * reformatted; or the `users`.
 */
export function compareText(
  texts: Texts,
  records: readonly TextRecord[],
): "written" | "reformatted" | "outdated" | "users" {
  const { name, found, wanted, hashOf } = texts;
  const hash = hashOf(found);
  if (records.some((record) => record.hash === hash)) return "written";
  const essence = records.length > 0 ? essenceDigest(name, found) : undefined;
  if (essence === undefined) return "users";
  const isNearlyWanted = wanted !== undefined && essenceDigest(name, wanted) === essence;
  if (isNearlyWanted && sameMeaning(name, found, wanted)) return "reformatted";
  if (!records.some((record) => record.essence === essence)) return "users";
  if (!isNearlyWanted) return "outdated";
  // They differ in what the essence leaves out, such as a list's nesting. That may be an edit here, or one of the source.
  return records[0]?.hash !== hashOf(wanted) && texts.isCommitted() ? "outdated" : "users";
}

/** Whether only formatting tells the two apart. */
export function isReformatted(name: string, a: Buffer, b: Buffer): boolean {
  const essence = essenceDigest(name, a);
  return essence !== undefined && essence === essenceDigest(name, b) && sameMeaning(name, a, b);
}
