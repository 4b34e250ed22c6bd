/** Most files are read for every harness, and parsing is most of what a check takes. One of these lasts for one check. */
export class ParsedFiles {
  readonly #parsed = new Map<string, { bytes: Buffer; value: unknown }>();

  /** `key` names the file and the parser. */
  parse<T>(key: string, bytes: Buffer, parser: () => T): T {
    const last = this.#parsed.get(key);
    const value = last?.bytes.equals(bytes) ? (last.value as T) : parser();
    this.#parsed.set(key, { bytes, value });
    return value;
  }
}
