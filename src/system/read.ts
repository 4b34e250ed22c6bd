import { FormatError } from "../formats/editor.ts";
import { decode } from "../formats/text.ts";
import type { ErrorCode } from "../model/error-codes.ts";
import { located, TackroomError } from "../model/errors.ts";
import { type DiskFiles, readBytes } from "./disk.ts";

/** Runs a parser, and gives its complaint the file's name. */
export function inFile<T>(file: string, code: ErrorCode, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof FormatError) throw new TackroomError(code, located(file, error.line, error.message));
    throw error;
  }
}

/** A text file in whatever encoding it was saved, with its line ends as they are. */
export function readText(disk: DiskFiles, path: string, label = path): string | undefined {
  const bytes = readBytes(disk, path);
  return bytes && inFile(label, "unreadable_file", () => decode(bytes).text);
}

/** A lone CR is a line end only in a text that has no other. */
export function withLf(text: string): string {
  return text.includes("\r") ? text.replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n") : text;
}
