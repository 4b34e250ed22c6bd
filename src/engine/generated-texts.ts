// This machine's copy of the texts that it last generated. A formatted output is compared with it once its source has changed.

import { languageOfFile } from "../formats/formatting/languages.ts";
import type { Output } from "../render/context.ts";
import { liveDisk, readBytes } from "../system/disk.ts";

const NUL = Buffer.of(0);

function textsOf(output: Output): Buffer[] {
  if (output.kind === "entry") return output.format.syntax === "markdown" ? [Buffer.from(String(output.value))] : [];
  if (output.kind === "link") return [];
  const files = output.kind === "file" ? [{ path: output.place, bytes: output.bytes }] : output.files;
  return files.filter(({ path, bytes }) => languageOfFile(path) && !bytes.includes(0)).map(({ bytes }) => bytes);
}

/** Each text that a formatter could change, and a NUL byte after it. */
export function packTexts(outputs: readonly Output[]): Buffer {
  const texts: Buffer[] = [];
  for (const output of outputs) for (const text of textsOf(output)) texts.push(text, NUL);
  return Buffer.concat(texts);
}

export function readTexts(path: string): Buffer[] {
  const packed = readBytes(liveDisk, path)?.toString("latin1") ?? "";
  return packed.split("\0").map((text) => Buffer.from(text, "latin1"));
}
