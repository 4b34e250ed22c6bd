import { compileManifest } from "../harness/compile.ts";
import type { Harnesses } from "../harness/load.ts";
import { type Harness, manifestSchema, type PackShape } from "../harness/schema.ts";
import { SECTIONS } from "../model/kinds.ts";
import { readAsset } from "../system/assets.ts";
import { leavesFolder } from "../system/paths.ts";
import { invalid, type SourceFile, validate } from "../system/validate.ts";

export type PackTarget = Harness & { readonly pack: PackShape };

const PORTABLE = "builtin/pack/portable.yaml";

/** The harnesses that have plugins, then the form that several of them share. */
export function targetsAmong(known: Harnesses): Map<string, PackTarget> {
  const portable: Harness = { ...compileManifest(readAsset(PORTABLE), PORTABLE), key: "portable", origin: "built-in" };
  const all = [...known.values(), portable].filter((harness): harness is PackTarget => harness.pack !== undefined);
  return new Map(all.map((target) => [target.key, target]));
}

/**
 * The harness as seen from inside one plugin: a project whose only places are the plugin's parts. Rendering for it gives
 * the plugin's files, in the formats and the hook dialect that the manifest has for a project.
 */
export function insidePlugin({ key, origin, ...manifest }: PackTarget, plugin: string): PackTarget {
  // A row's id must differ from those of the project's own set-up, and of every other plugin.
  const named = JSON.stringify(manifest).replaceAll("{scope}", "plugin-{plugin}").replaceAll("{plugin}", plugin);
  const view = JSON.parse(named) as PackTarget;
  const { parts, mcp_tool: mcpTool, files, loader, context_file: contextFile } = view.pack;
  const sections = SECTIONS.map((name) => {
    const part = parts[name as keyof typeof parts];
    const { project: _project, local: _local, global: _global, ...rest } = view[name] ?? {};
    const { path, ...own } = typeof part === "string" ? { path: part } : (part ?? { path: undefined });
    return [name, { ...rest, ...own, project: path === undefined ? [] : [path] }];
  });
  const sourceFile: SourceFile = {
    file: `the manifest of ${key}, in "pack"`,
    code: "invalid_manifest",
    lineOf: () => undefined,
  };
  const paths = Object.values(parts).map((part) => (typeof part === "string" ? part : part.path));
  const stray = [...paths, ...Object.keys(files), loader?.path, contextFile].find((path) => path && leavesFolder(path));
  if (stray) throw invalid(sourceFile, [], `"${stray}" must be relative to the plugin, with no "..".`);
  const hasContext = contextFile !== undefined || parts.hooks !== undefined;
  const seen = {
    ...view,
    ...Object.fromEntries(sections),
    context: hasContext && parts.rules === undefined ? { mode: "native" } : undefined,
    commands: { ...Object.fromEntries(sections).commands, ...(parts.commands === undefined && { as_skill: "only" }) },
    mcp_tool: mcpTool ?? view.mcp_tool,
  };
  return { ...validate(manifestSchema, seen, sourceFile), pack: view.pack, key, origin };
}
