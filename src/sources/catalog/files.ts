import { join, relative } from "node:path";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { jsonEditor } from "../../formats/json.ts";
import { decode } from "../../formats/text.ts";
import { type ItemRoot, isIgnored, readFile, refuse } from "../../kinds/shared/item-root.ts";
import { errorCode, messageOf, TackroomError } from "../../model/errors.ts";
import { isInside } from "../../system/paths.ts";
import { inFile, withLf } from "../../system/read.ts";
import { shown } from "../address.ts";

/** A folder of a source. */
export interface SourceFolder {
  readonly itemRoot: ItemRoot;
  /** A real path. */
  readonly folder: string;
}

/** The real path of a file that a catalog names. Neither `..` nor a link at any step may lead out of the source. */
export function locate({ itemRoot, folder }: SourceFolder, path: string): string {
  const named = join(folder, path.replaceAll("\\", "/"));
  const boundary = itemRoot.boundary ?? folder;
  const plain = !/^([\\/]|~\/|[A-Za-z]:)|\0/.test(path) && isInside(boundary, named);
  const real = plain ? itemRoot.disk.realPath(named) : undefined;
  if (real !== undefined && isInside(boundary, real) && !/(^|[\\/])\.git([\\/]|$)/i.test(relative(boundary, real)))
    return real;
  throw refuse(itemRoot, folder, `"${shown(path)}" leads out of the source, which tackroom does not follow.`);
}

/** False for what git ignores, as in any other clone. True for a path that leads out as well, so that reading it is refused and not passed over. */
export function has(place: SourceFolder, path: string): boolean {
  return attempt(
    () =>
      place.itemRoot.disk.kind(locate(place, path)) !== undefined && !isIgnored(place.itemRoot, locate(place, path)),
    () => true,
  );
}

export function kindAt(place: SourceFolder, path: string): string | undefined {
  return attempt(
    () => place.itemRoot.disk.kind(locate(place, path)),
    () => undefined,
  );
}

/** A file whose content goes into shared output. */
export function readShared(itemRoot: ItemRoot, path: string): ReturnType<typeof readFile> {
  if (isIgnored(itemRoot, path))
    throw refuse(itemRoot, path, "is ignored by git, so it is not read. Stop ignoring it, or move it out.");
  return readFile(itemRoot, path);
}

export function textAt(itemRoot: ItemRoot, path: string): string {
  const { bytes } = readShared(itemRoot, path);
  return withLf(inFile(itemRoot.label(path), "invalid_item", () => decode(bytes).text));
}

export function objectAt(itemRoot: ItemRoot, path: string): JsonObject {
  const text = textAt(itemRoot, path);
  const value = inFile(itemRoot.label(path), "invalid_item", () => jsonEditor("jsonc").parse(text));
  if (!isObject(value)) throw refuse(itemRoot, path, "must hold a JSON object.");
  return value;
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

/** Any values as one line. `String` would throw on an object with a "toString" key of its own. */
export function wordsOf(...values: (Json | undefined)[]): string {
  return values
    .flatMap(listOf)
    .map((value) => (typeof value === "object" ? JSON.stringify(value) : value))
    .join(" ");
}

export function listOf(value: Json | undefined): Json[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

/** These stop the whole run, as only the user can settle them. */
function isFatal(error: unknown): boolean {
  return error instanceof TackroomError && (error.code === "consent_required" || error.code === "lock_outdated");
}

/** Runs `read`, and hands a fault of the catalog's to `failed`, so that one bad thing does not stop the rest. */
export function attempt<T>(read: () => T, failed: (message: string) => T): T {
  try {
    return read();
  } catch (error) {
    if (isFatal(error) || errorCode(error) === undefined) throw error;
    return failed(messageOf(error));
  }
}
