import { join, relative } from "node:path";
import type { JsonObject } from "../../formats/editor.ts";
import { toPosix } from "../../system/machine.ts";
import { has, locate, objectAt, type SourceFolder } from "../catalog/files.ts";

export interface ManifestFormat {
  readonly file: string;
  /** The keys whose paths are read beside the usual place, not in its stead. */
  readonly adds?: readonly string[];
  /** The unit of a hook's timeout. */
  readonly milliseconds?: boolean;
  /** A file of instructions that is always loaded, unless the manifest names another. */
  readonly context?: string;
  /** A folder of rules that allow and deny tools. */
  readonly policies?: string;
}

const CLAUDE: ManifestFormat = { file: ".claude-plugin/plugin.json", adds: ["skills", "hooks", "mcpServers"] };

/** The first that a folder has decides. Claude Code's leads, as its dialect is the portable one. */
const FORMATS: readonly ManifestFormat[] = [
  CLAUDE,
  { file: ".codebuddy-plugin/plugin.json" },
  { file: ".workbuddy-plugin/plugin.json" },
  { file: ".codex-plugin/plugin.json" },
  { file: ".cursor-plugin/plugin.json" },
  { file: ".github/plugin/plugin.json" },
  { file: ".plugin/plugin.json" },
  { file: ".antigravity-plugin/plugin.json" },
  { file: "gemini-extension.json", milliseconds: true, context: "GEMINI.md", policies: "policies" },
  { file: "plugin.json" },
];

export interface PluginFolder extends SourceFolder {
  readonly format: ManifestFormat;
  readonly manifest: JsonObject;
  /** How messages name the manifest. */
  readonly origin: string;
}

export function manifestFormatOf(place: SourceFolder): ManifestFormat | undefined {
  return FORMATS.find(({ file }) => has(place, file));
}

/** A marketplace may name the manifest's own folder for the plugin's. */
function ownFolder({ itemRoot, folder }: SourceFolder): string {
  const path = `/${toPosix(relative(itemRoot.boundary ?? folder, folder))}/plugin.json`;
  const format = FORMATS.find(({ file }) => file.includes("/") && path.endsWith(`/${file}`));
  return format ? join(folder, ...format.file.split("/").slice(1).fill("..")) : folder;
}

/** A plugin needs no manifest: its folders say enough. */
export function openPlugin(named: SourceFolder): PluginFolder {
  const place = { itemRoot: named.itemRoot, folder: ownFolder(named) };
  const format = manifestFormatOf(place);
  if (format === undefined)
    return { ...place, format: CLAUDE, manifest: {}, origin: place.itemRoot.label(place.folder) };
  const path = locate(place, format.file);
  return { ...place, format, manifest: objectAt(place.itemRoot, path), origin: place.itemRoot.label(path) };
}
