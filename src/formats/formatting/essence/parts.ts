/** For each byte, the byte that stands for it in an essence, or 0 if it is left out. */
export type ByteTable = Uint8Array;

/** A stretch of a file, decoded as Latin-1, which is quick and keeps every byte of UTF-8 apart. */
export interface Part {
  readonly text: string;
  readonly table: ByteTable;
}

/** A table that leaves out whitespace and the given characters. */
export function tableWithout(characters: string): ByteTable {
  const table = new Uint8Array(256);
  for (let byte = 0; byte < 256; byte++) table[byte] = byte;
  for (const character of ` \t\n\v\f\r${characters}`) table[character.charCodeAt(0)] = 0;
  return table;
}

export function joinParts(parts: readonly Part[]): Buffer {
  const bytes = Buffer.allocUnsafe(parts.reduce((sum, part) => sum + part.text.length, 0));
  let length = 0;
  for (const { text, table } of parts) {
    length = filterInPlace(bytes, length, length + bytes.write(text, length, "latin1"), table);
  }
  return bytes.subarray(0, length);
}

/** This sees every byte that tackroom generates. It is kept small so that V8 optimises it early. */
function filterInPlace(bytes: Uint8Array, start: number, end: number, table: ByteTable): number {
  let length = start;
  for (let at = start; at < end; at++) {
    const byte = table[bytes[at] as number] as number;
    bytes[length] = byte;
    // Adds 1 unless the byte is 0. A branch here would be mispredicted at every space.
    length += (byte + 255) >> 8;
  }
  return length;
}
