import { digest } from "../../system/hash.ts";

/** Most texts are read for every harness, and parsing is most of what a check takes. One of these lasts for one check. */
export class ParsedFiles {
  readonly #parsed = new Map<string, unknown>();

  /** `parserName` tells apart the ways to read the same bytes. */
  parse<T>(parserName: string, bytes: Buffer, parser: () => T): T {
    const key = `${parserName} ${digest(bytes)}`;
    if (!this.#parsed.has(key)) this.#parsed.set(key, parser());
    return this.#parsed.get(key) as T;
  }
}
