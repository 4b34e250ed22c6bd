import { isObject, type JsonObject } from "../formats/editor.ts";
import { frontmatterLine } from "../formats/frontmatter.ts";
import { merge } from "../formats/template.ts";
import { parseYaml } from "../formats/yaml.ts";
import { inFile } from "../system/read.ts";
import { invalid, type SourceFile, validate } from "../system/validate.ts";
import { checkPaths } from "./check-paths.ts";
import { checkSlots } from "./check-slots.ts";
import { type Manifest, manifestSchema } from "./schema.ts";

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
  checkPaths(manifest, base, sourceFile);
  checkSlots(manifest, sourceFile);
  checkRequiredWords(manifest, sourceFile);
  return manifest;
}

/** Without these words, a command's shell line or a server's variable would be lost. */
function checkRequiredWords({ commands, mcp }: Manifest, sourceFile: SourceFile): void {
  const required = [
    [["commands", "arguments", "shell"], commands?.arguments?.shell, "{command}"],
    [["mcp", "references", "syntax"], mcp?.references?.syntax, "NAME"],
  ] as const;
  for (const [at, text, word] of required) {
    if (text && !text.includes(word)) throw invalid(sourceFile, at, `"${at.join(".")}" must hold ${word}.`);
  }
}
