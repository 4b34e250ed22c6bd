import { suggestion } from "../model/errors.ts";
import { SECTIONS } from "../model/kinds.ts";
import { invalid, type SourceFile } from "../system/validate.ts";
import type { Manifest } from "./schema.ts";
import { PLUGIN_SLOTS } from "./slots.ts";
import { type FieldAt, fieldsAt, stringsIn } from "./walk.ts";

const LISTS = SECTIONS.flatMap((name) => ["project", "local", "global"].map((list) => `${name}.${list}`));

/** Paths that may lie in either scope. */
const OTHER_PATHS = [
  ...LISTS.flatMap((list) => ["instead", "hides", "masks"].map((key) => `${list}.*.${key}`)),
  "context.setting.path",
  "mcp.per_project.path",
  "hooks.config",
  "holds.*.in",
  "trust_records.*.in",
  "config_files.*.path",
];

/** `base` is the manifest that this one is laid over, whose other paths may name a root that this one removes. */
export function checkPaths(manifest: Manifest, base: Manifest | undefined, sourceFile: SourceFile): void {
  const fail = ({ at }: FieldAt<string>, fault: string): never => {
    throw invalid(sourceFile, at, `"${at.join(".")}" ${fault}`);
  };
  const checkSyntax = (path: FieldAt<string>, roots: readonly string[]): void => {
    const root = /^\$(\w+|\{\w+\})/.exec(path.value)?.[0];
    const known = roots.map((name) => `$${name}`);
    if (root !== undefined && !known.includes(root))
      fail(path, `starts with "${root}", which is not among "roots". ${suggestion(root, known)}`);
    const [slot, word = ""] = /(?<!\{)\{([a-z_]+)\}/.exec(path.value) ?? [];
    if (slot !== undefined && !(manifest.pack && PLUGIN_SLOTS.includes(word)))
      fail(path, `has no slot "${slot}". A path may only start with ~ or a root, such as $config.`);
  };
  const roots: string[] = [];
  const checkInScope = (path: FieldAt<string>, global: boolean): void => {
    checkSyntax(path, roots);
    if (global !== /^([$~/]|[A-Za-z]:)/.test(path.value) || path.value.split(/[\\/]/).includes("..")) {
      const form = global ? "start with ~, a root or /" : "be relative to the project";
      fail(path, `is "${path.value}", but must ${form}, with no "..".`);
    }
  };
  const pathsAt = (pattern: string): FieldAt<string>[] => fieldsAt(manifest, pattern).flatMap(stringsIn);

  // A root may start with an earlier one.
  for (const [name, root] of Object.entries(manifest.roots ?? {})) {
    checkInScope({ at: ["roots", name, "default"], value: root.default }, true);
    roots.push(name);
  }
  for (const path of pathsAt("context.file")) checkInScope(path, false);
  for (const list of LISTS) {
    for (const { at, value } of fieldsAt(manifest, `${list}.*`)) {
      const path = typeof value === "string" ? value : (value as { path: string }).path;
      checkInScope({ at, value: path }, list.endsWith(".global"));
    }
  }
  const anyRoots = Object.keys({ ...base?.roots, ...manifest.roots });
  for (const path of OTHER_PATHS.flatMap(pathsAt)) checkSyntax(path, anyRoots);
}
