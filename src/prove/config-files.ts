import { pathOf, type Scope } from "../config/scope.ts";
import { FormatError, type Json } from "../formats/editor.ts";
import { decode } from "../formats/text.ts";
import { editorFor } from "../harness/editors.ts";
import type { Harness } from "../harness/schema.ts";
import { resolvePath, type Surface, type Syntax } from "../harness/surfaces.ts";
import { locationsOf } from "../kinds/shared/found.ts";
import { bytesAt } from "../kinds/shared/native-document.ts";
import type { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import { liveDisk } from "../system/disk.ts";

/** A structured file that a harness reads. */
export interface ConfigFile {
  readonly path: string;
  readonly syntax: Syntax;
  readonly rejectsBom: boolean;
  /** The kinds whose entries it holds. */
  readonly kinds: readonly Kind[];
  /** Key paths, where `*` stands for any text. Of a file in the home, a run gets only `keep`; of any file, never `drop`. */
  readonly keep: readonly (readonly string[])[];
  readonly drop: readonly (readonly string[])[];
}

export function isStructured({ kind, shape }: Surface): boolean {
  return kind !== "instructions" && shape.startsWith("structured");
}

/** Those of one scope, present or not. A file that the manifest names only for a hold is taken to be lenient. */
export function configFilesOf(harness: Harness, scope: Scope): ConfigFile[] {
  const files = new Map<string, ConfigFile>();
  const add = (place: string, { kinds = [], keep = [], drop = [], ...form }: Partial<ConfigFile>): void => {
    if (/^([$~/]|[A-Za-z]:)/.test(place) !== (scope.kind === "global")) return;
    const path = pathOf(scope, resolvePath(harness, place, scope.machine));
    const last = files.get(path);
    files.set(path, {
      path,
      syntax: form.syntax ?? last?.syntax ?? (path.endsWith(".toml") ? "toml" : "jsonc"),
      rejectsBom: Boolean(form.rejectsBom || last?.rejectsBom),
      kinds: [...new Set([...(last?.kinds ?? []), ...kinds])],
      keep: [...(last?.keep ?? []), ...keep],
      drop: [...(last?.drop ?? []), ...drop],
    });
  };
  for (const kind of KINDS) {
    for (const surface of locationsOf(harness, kind, scope).filter(isStructured)) {
      const { syntax, rejectsBom, key, seed = {} } = surface;
      const keep = kind === "plugin" ? [] : [key, ...Object.keys(seed).map((name) => [name])];
      for (const place of filesAt(surface, scope)) add(place, { syntax, rejectsBom, kinds: [kind], keep });
    }
  }
  if (harness.context?.setting) add(harness.context.setting.path, { kinds: ["instructions", "rule"] });
  if (harness.mcp?.per_project) add(harness.mcp.per_project.path, { keep: [harness.mcp.per_project.key] });
  for (const hold of harness.holds ?? []) {
    const keep = [hold.at.map((step) => (step === "$name" ? "*" : step))];
    for (const place of hold.in) add(place, { keep });
  }
  const split = (keys: string[] = []): string[][] => keys.map((key) => key.split("."));
  for (const { path, syntax, rejects_bom: rejectsBom, keep, drop } of harness.config_files ?? [])
    add(path, { ...(syntax && { syntax }), ...(rejectsBom && { rejectsBom }), keep: split(keep), drop: split(drop) });
  return [...files.values()];
}

function filesAt({ path, shape }: Surface, scope: Scope): string[] {
  if (shape === "structured") return [path];
  const folder = path.slice(0, path.lastIndexOf("/"));
  const names = liveDisk.list(pathOf(scope, folder)).map(({ name }) => name);
  return names.filter((name) => name.endsWith(".json")).map((name) => `${folder}/${name}`);
}

export interface ConfigReading {
  readonly value: Json | undefined;
  readonly bom: boolean;
  readonly fault: FormatError | undefined;
}

/** Undefined where there is no file. */
export function readConfig(files: ParsedFiles, path: string, syntax: Syntax): ConfigReading | undefined {
  const bytes = bytesAt(path);
  return bytes && files.parse(syntax, bytes, () => parseConfigFile(bytes, syntax));
}

export function parseConfigFile(bytes: Buffer, syntax: Syntax): ConfigReading {
  try {
    const { text, encoding } = decode(bytes);
    if (encoding.startsWith("utf16"))
      throw new FormatError("it is saved as UTF-16, not as UTF-8", undefined, "save it as plain UTF-8.");
    return { value: editorFor(syntax).parse(text), bom: encoding === "utf8-bom", fault: undefined };
  } catch (error) {
    if (error instanceof FormatError) return { value: undefined, bom: false, fault: error };
    throw error;
  }
}
