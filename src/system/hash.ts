import { hash } from "node:crypto";
import { isObject, type Json } from "../formats/editor.ts";

/** An output is hashed for its record, and again for the journal. */
const digests = new WeakMap<Buffer, string>();

/** 128 bits of SHA-256: short enough to read in a lock's diff. */
export function digest(data: string | Buffer): string {
  const known = typeof data === "string" ? undefined : digests.get(data);
  const result = known ?? hash("sha256", data).slice(0, 32);
  if (typeof data !== "string") digests.set(data, result);
  return result;
}

/** Git converts line ends on checkout, and that is no edit. */
export function contentDigest(bytes: Buffer): string {
  if (!bytes.includes(13) || bytes.includes(0)) return digest(bytes);
  return digest(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

/** Harnesses reorder keys when they save their config, and that is no edit either. */
export function valueDigest(value: Json): string {
  return digest(
    JSON.stringify(value, (_key, inner: unknown) =>
      isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compare(a, b))) : inner,
    ),
  );
}

/** The same order in every locale. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
