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
  /** The texts that this machine last generated in the scope. */
  generated(): readonly Buffer[];
  /** The text as git's last commit has it. */
  committed(): Buffer | undefined;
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
  if (wanted && essenceDigest(name, wanted) === essence && sameMeaning(name, found, wanted)) return "reformatted";
  if (!records.some((record) => record.essence === essence)) return "users";
  // The essence leaves out such things as a list's nesting, so only the earlier text can show that there was no edit.
  const hashes = new Set(records.map((record) => record.hash));
  if (wanted && hashes.size === 1 && hashes.has(hashOf(wanted))) return "users";
  const written = texts.generated().filter((text) => hashes.has(hashOf(text)));
  const earlier = written.length > 0 ? written : [texts.committed() ?? []].flat();
  return earlier.some((text) => isReformatted(name, found, text)) ? "outdated" : "users";
}

/** Whether only formatting tells the two apart. */
export function isReformatted(name: string, a: Buffer, b: Buffer): boolean {
  const essence = essenceDigest(name, a);
  return essence !== undefined && essence === essenceDigest(name, b) && sameMeaning(name, a, b);
}
