import { dirname, resolve } from "node:path";
import { FormatError, type JsonObject } from "../../formats/editor.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { tomlEditor } from "../../formats/toml.ts";
import { errorCode } from "../../model/errors.ts";
import { outsideCode } from "../../render/prose.ts";
import { liveDisk, readBytes } from "../../system/disk.ts";
import { expandHome } from "../../system/machine.ts";
import { withLf } from "../../system/read.ts";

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

/** Most files are read for every harness, and parsing their frontmatter is most of what a check takes. */
const parsed = new Map<string, { bytes: Buffer; document: NativeDocument }>();

export function documentOf(bytes: Buffer, file: string): NativeDocument {
  const last = parsed.get(file);
  const document = last?.bytes.equals(bytes) ? last.document : parse(bytes, file);
  parsed.set(file, { bytes, document });
  return document;
}

function parse(bytes: Buffer, file: string): NativeDocument {
  try {
    const { text, encoding } = decode(bytes);
    const { fields, body, strict } = file.endsWith(".toml") ? fromToml(text) : parseFrontmatter(withLf(text));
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

export function documentAt(path: string): NativeDocument | undefined {
  const bytes = bytesAt(path);
  return bytes && documentOf(bytes, path);
}

/** The globs that a rule is scoped to; none for one that is always on. */
export function globsOf({ fields }: NativeDocument): string[] {
  const given = fields.paths ?? fields.applyTo ?? (fields.alwaysApply === false ? fields.globs : undefined) ?? [];
  const globs = (Array.isArray(given) ? given.map(String) : String(given).split(/,(?![^{]*\})/))
    .map((glob) => glob.trim())
    .filter(Boolean);
  return globs.some((glob) => glob === "**" || glob === "**/*") ? [] : globs;
}

export function isManual({ fields }: NativeDocument): boolean {
  return fields["disable-model-invocation"] === true;
}

/** The Markdown and text files that a file pulls in with `@path`, and those that they pull in. */
export function importsOf(path: string, home: string, found = new Set([path])): string[] {
  outsideCode(documentAt(path)?.body ?? "", (prose) => {
    for (const [, target = ""] of prose.matchAll(/(?:^|\s)@(\S*[^\s.,;:)])/g)) {
      const file = resolve(dirname(path), expandHome(target, home));
      const isText = /\.(md|mdx|markdown|txt)$|[\\/]README$/i.test(file) || !target.startsWith("~");
      if (!isText || found.has(file) || found.size > 200 || bytesAt(file) === undefined) continue;
      importsOf(file, home, found.add(file));
    }
    return prose;
  });
  return [...found].slice(1);
}
