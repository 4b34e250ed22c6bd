import { isObject, type JsonObject } from "../formats/editor.ts";
import { frontmatterLine } from "../formats/frontmatter.ts";
import { merge } from "../formats/template.ts";
import { parseYaml } from "../formats/yaml.ts";
import { inFile } from "../system/read.ts";
import { invalid, type SourceFile, validate } from "../system/validate.ts";
import { type Manifest, manifestSchema } from "./schema.ts";
import { SECTIONS } from "./surfaces.ts";

/** Reads a manifest's YAML. Laid over `base`, it needs only the fields that differ. */
export function compileManifest(text: string, file: string, base?: Manifest): Manifest {
  const sourceFile: SourceFile = {
    file,
    code: "invalid_manifest",
    lineOf(path) {
      const line = frontmatterLine(`---\n${text.replace(/^---.*/, "")}\n---\n`, path);
      return line === undefined ? undefined : line - 1;
    },
  };
  const fields = inFile(file, sourceFile.code, () => parseYaml(text));
  if (!isObject(fields)) throw invalid(sourceFile, [], 'a manifest is a table of keys, with at least "name".');
  const manifest = validate(manifestSchema, merge((base ?? {}) as JsonObject, fields), sourceFile);
  if (manifest.context?.mode === "pointer" && !manifest.context.file) {
    throw invalid(sourceFile, ["context"], '"context.file" is missing: name the file that points to AGENTS.md.');
  }
  if (manifest.context?.mode === "setting" && !manifest.context.setting?.key) {
    throw invalid(sourceFile, ["context"], '"context.setting" needs a "path" and a "key".');
  }
  const target = manifest.skills?.target;
  if (manifest.skills && target !== undefined) manifest.skills.project = target === "" ? [] : [target];
  checkPaths(manifest, sourceFile);
  return manifest;
}

function checkPaths(manifest: Manifest, sourceFile: SourceFile): void {
  const roots: string[] = [];
  const check = (path: string, at: string[], global: boolean): void => {
    const root = /^\$(\w+)/.exec(path)?.[1];
    if (root !== undefined && !roots.includes(root)) throw invalid(sourceFile, at, `"$${root}" is not among "roots".`);
    if (global !== /^([$~/]|[A-Za-z]:)/.test(path) || path.split(/[\\/]/).includes("..")) {
      const form = global ? "start with ~, a root or /" : "be relative to the project";
      throw invalid(sourceFile, at, `"${path}" must ${form}, with no "..".`);
    }
  };
  for (const [name, root] of Object.entries(manifest.roots ?? {})) {
    check(root.default, ["roots", name], true);
    roots.push(name);
  }
  if (manifest.context?.file) check(manifest.context.file, ["context", "file"], false);
  for (const name of Object.values(SECTIONS)) {
    for (const list of ["project", "local", "global"] as const) {
      for (const surface of manifest[name]?.[list] ?? []) {
        check(typeof surface === "string" ? surface : surface.path, [name, list], list === "global");
      }
    }
  }
}
