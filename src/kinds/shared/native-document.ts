import { FormatError, type JsonObject } from "../../formats/editor.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { tomlEditor } from "../../formats/toml.ts";
import { errorCode } from "../../model/errors.ts";
import { liveDisk, readBytes } from "../../system/disk.ts";
import { withLf } from "../../system/read.ts";
import type { ParsedFiles } from "./parsed-files.ts";

/** An item's file in a harness's own form, read as leniently as can be. */
export interface NativeDocument {
  readonly fields: JsonObject;
  readonly description: string;
  readonly body: string;
  readonly bom: boolean;
  readonly strict: boolean;
  /** Why it could not be read at all. */
  readonly fault?: FormatError;
}

export const BLANK: NativeDocument = { fields: {}, description: "", body: "", bom: false, strict: true };

function parse(bytes: Buffer, isToml: boolean): NativeDocument {
  try {
    const { text, encoding } = decode(bytes);
    const { fields, body, strict } = isToml ? fromToml(text) : parseFrontmatter(withLf(text));
    const description = typeof fields.description === "string" ? fields.description.trim() : "";
    return { fields, description, body, strict, bom: encoding === "utf8-bom" };
  } catch (error) {
    if (error instanceof FormatError) return { ...BLANK, fault: error };
    throw error;
  }
}

function fromToml(text: string): Pick<NativeDocument, "fields" | "body" | "strict"> {
  const fields = tomlEditor.parse(text) as JsonObject;
  return { fields, body: String(fields.prompt ?? fields.developer_instructions ?? ""), strict: true };
}

/** Undefined for a file that is absent, or that this user may not read. */
export function bytesAt(path: string): Buffer | undefined {
  try {
    return readBytes(liveDisk, path);
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}

export function isManual({ fields }: NativeDocument): boolean {
  return fields["disable-model-invocation"] === true;
}

export function documentOf(files: ParsedFiles, bytes: Buffer, file: string): NativeDocument {
  const isToml = file.endsWith(".toml");
  return files.parse(isToml ? "TOML document" : "Markdown document", bytes, () => parse(bytes, isToml));
}

export function documentAt(files: ParsedFiles, path: string): NativeDocument | undefined {
  const bytes = bytesAt(path);
  return bytes && documentOf(files, bytes, path);
}
