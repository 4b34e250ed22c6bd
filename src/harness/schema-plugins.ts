import * as z from "zod/mini";
import { bundle, flag, json, maybe, template, text, texts } from "./schema-values.ts";

// The sections of a manifest that describe a harness's plugins: those that `pack` writes, and those that `add` reads.

export const pack = z.strictObject({
  root: maybe(text),
  root_in_text: flag,
  mcp_tool: maybe(text),
  parts: z.partialRecord(
    z.enum(["rules", "skills", "agents", "commands", "mcp", "hooks"]),
    z.union([text, z.looseObject({ path: text })]),
  ),
  context_file: maybe(text),
  context_chars: maybe(z.number()),
  launcher: maybe(z.strictObject({ args: z.array(json), entry: maybe(template) })),
  files: z.record(text, json),
  marketplace: maybe(text),
  loader: maybe(z.strictObject({ bundle, path: text })),
  install: texts,
  validate: maybe(texts),
});

export const pluginFormat = z.strictObject({
  file: text,
  rank: z.number(),
  /** The keys whose paths are read beside the usual place, not in its stead. */
  adds: maybe(texts),
  /** Whether it finds only the skills that lie right in a folder. */
  flat: flag,
  /** Where its harness installs the plugin `{plugin}`. A text that names that folder means the plugin's own. */
  installed_at: maybe(text),
  /** The unit of a hook's timeout. */
  milliseconds: flag,
  /** A file of instructions that is always loaded, unless the manifest names another. */
  context: maybe(text),
  /** A folder of rules that allow and deny tools. */
  policies: maybe(text),
  /** Other programs have a file of this name too. */
  ambiguous: flag,
});

export const catalogFolderKind = z.enum(["skill", "agent", "command", "rule"]);
export const catalog = z.strictObject({
  folders: maybe(z.array(z.strictObject({ kind: catalogFolderKind, path: text }))),
  marketplaces: maybe(z.array(z.strictObject({ file: text, rank: z.number() }))),
  plugins: maybe(z.array(pluginFormat)),
});
