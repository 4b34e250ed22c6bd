// The package does not export its types.
/// <reference path="../../node_modules/windows-1252/windows-1252.d.ts" />
import { Buffer, isUtf8 } from "node:buffer";
import { FormatError } from "./editor.ts";

/** "utf16le" and "utf16be" have a byte order mark. "latin1" is Windows-1252. */
export type Encoding = "utf8" | "utf8-bom" | "utf16le" | "utf16be" | "utf16le-no-bom" | "utf16be-no-bom" | "latin1";

const BOM = "\ufeff";
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells binary data from text
const BINARY = /[\x00-\x08\x0e-\x19\x1c-\x1f]/;

export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const encoding = detect(bytes);
  if (encoding === "utf8") return { text: bytes.toString("utf8"), encoding };
  if (encoding === "utf8-bom") return { text: bytes.toString("utf8", 3), encoding };
  const text = encoding === "latin1" ? windows1252().decode(bytes) : fromUtf16(bytes, encoding);
  if (BINARY.test(text)) throw notText();
  return { text, encoding };
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === "latin1") return toWindows1252(text);
  const marked = encoding === "utf8" || encoding.endsWith("no-bom") ? text : BOM + text;
  if (encoding.startsWith("utf16le")) return Buffer.from(marked, "utf16le");
  if (encoding.startsWith("utf16be")) return Buffer.from(marked, "utf16le").swap16();
  const half = text.search(/\p{Surrogate}/u);
  if (half >= 0) throw new FormatError("half of a character cannot be written as UTF-8", lineAt(text, half));
  return Buffer.from(marked, "utf8");
}

/** The line end that most lines have. */
export function lineEnding(text: string): "\n" | "\r\n" {
  if (!text.includes("\r\n")) return "\n";
  let lead = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lead += text[at - 1] === "\r" ? 1 : -1;
  return lead > 0 ? "\r\n" : "\n";
}

/** Lines count from 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function detect(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf16be";
  if (bytes.includes(0)) return unmarkedUtf16(bytes);
  if (!isUtf8(bytes)) return "latin1";
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? "utf8-bom" : "utf8";
}

/** Configuration is largely ASCII, so in UTF-16 one byte of most pairs is zero, and always the same one. */
function unmarkedUtf16(bytes: Buffer): Encoding {
  let lead = 0;
  for (let at = 0; at + 1 < bytes.length; at += 2) lead += Number(bytes[at + 1] === 0) - Number(bytes[at] === 0);
  if (Math.abs(lead) <= bytes.length / 6) throw notText();
  return lead > 0 ? "utf16le-no-bom" : "utf16be-no-bom";
}

function fromUtf16(bytes: Buffer, encoding: Encoding): string {
  if (bytes.length % 2 === 1) throw notText();
  const littleEndian = encoding.startsWith("utf16be") ? Buffer.from(bytes).swap16() : bytes;
  return littleEndian.toString("utf16le", encoding.endsWith("no-bom") ? 0 : 2);
}

/** The WHATWG table, in which every byte has a character and so comes back. Node 20's own decoder gets it wrong. */
function windows1252(): typeof import("windows-1252") {
  return require("windows-1252");
}

function toWindows1252(text: string): Buffer {
  const codes = windows1252().encode(text, { mode: "replacement" });
  const misfit = codes.indexOf(0xfffd);
  if (misfit < 0) return Buffer.from(codes);
  const character = String.fromCodePoint(text.codePointAt(misfit) ?? 0);
  const message = `"${character}" does not fit the file's encoding, Windows-1252; save the file as UTF-8`;
  throw new FormatError(message, lineAt(text, misfit));
}

function notText(): FormatError {
  return new FormatError("this is binary data, not text");
}
