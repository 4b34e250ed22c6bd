import * as z from "zod/mini";
import type { Json, JsonObject } from "../formats/editor.ts";
import { KINDS, type Kind, type KindRows, SECTIONS } from "../model/kinds.ts";
import { HOOK_EVENTS, MODEL_CLASSES, TRANSPORTS } from "../model/vocabulary.ts";
import { headlessSchema } from "./headless.ts";
import { patternSchema } from "./pattern.ts";

// docs/harness-manifests.md explains every field.

const maybe = z.optional;
const text = z.string();
const pattern = patternSchema;
const flag = maybe(z.boolean());
const texts = z.array(text);
const textMap = z.record(text, text);
const json = z.custom<Json>();
const template = z.record(text, json) as z.ZodMiniType<JsonObject>;
/** Files of the runtime that a harness can import. */
const bundle = z.enum(["opencode", "pi", "dsh", "opencode-plugin", "pi-plugin"]);

/** Given for a whole kind, and overridden by a single surface. */
const storage = {
  shape: maybe(z.enum(["file-dir", "subdir", "structured", "structured-dir"])),
  ext: maybe(text),
  marker: maybe(text),
  syntax: maybe(z.enum(["json", "json-comments", "jsonc", "toml", "yaml-list"])),
  rejects_bom: flag,
  key: maybe(texts),
  seed: maybe(template),
};

const surfaceObject = z.strictObject({
  path: text,
  ...storage,
  cross: maybe(z.enum(["serves", "sees"])),
  local: flag,
  instead: maybe(texts),
  hides: maybe(texts),
  masks: maybe(texts),
  if_env: maybe(text),
  unless_env: maybe(text),
  caveat: maybe(text),
});
const surfaces = maybe(z.array(z.union([text, surfaceObject])));

/** What makes the harness leave out a skill or an agent. */
const drops = maybe(
  z.array(
    z.enum([
      "no-name",
      "no-description",
      "no-body",
      "long-description",
      "loose-yaml",
      "bom",
      "link",
      "unknown-key",
      "bad-value",
    ]),
  ),
);

const section = {
  project: surfaces,
  local: surfaces,
  global: surfaces,
  ...storage,
  dedupes: flag,
  namesakes: maybe(z.enum(["global-wins", "neither", "merge"])),
  names: maybe(z.strictObject({ rule: maybe(z.enum(["any", "word", "slug", "kebab"])), max: maybe(z.number()) })),
};
const documentFormat = maybe(z.enum(["markdown", "toml", "plain"]));

const context = z.strictObject({
  ...section,
  mode: z.enum(["native", "pointer", "setting"]),
  file: maybe(text),
  setting: maybe(surfaceObject),
  reads: maybe(texts),
  imports: flag,
  no_imports_in: maybe(texts),
  hidden_by: maybe(texts),
  hidden_by_local: maybe(texts),
  hidden_by_ancestors: flag,
  import_in: maybe(text),
  max_bytes: maybe(z.number()),
  max_setting: maybe(z.strictObject({ in: texts, at: texts })),
  max_omits_file: flag,
  nested: maybe(z.enum(["on-use", "at-start"])),
  max_is_per_file: flag,
});

const valueRule = z.union([
  z.enum(["string", "number", "boolean", "list", "map", "any"]),
  texts,
  z.strictObject({ pattern: maybe(pattern), leaves: maybe(texts) }),
]);

const agents = z.strictObject({
  ...section,
  format: documentFormat,
  fields: maybe(template),
  special: maybe(pattern),
  carried: flag,
  portable: flag,
  drops,
  model: maybe(
    z.strictObject({
      pattern,
      inherit: maybe(text),
      classes: maybe(z.partialRecord(z.enum(MODEL_CLASSES), text)),
      explicit_only: flag,
      effort_suffix: maybe(text),
    }),
  ),
  efforts: maybe(texts),
  tools: maybe(
    z.strictObject({
      style: z.enum(["comma", "list", "permissions", "none"]),
      verbatim: flag,
      names: maybe(textMap),
      without: maybe(texts),
      implies: maybe(textMap),
      exact: flag,
      known: maybe(pattern),
      mcp: maybe(text),
      caveat: maybe(text),
    }),
  ),
  accepts: maybe(z.record(text, valueRule)),
  refuses: maybe(z.array(z.strictObject({ key: pattern, value: maybe(valueRule) }))),
  renames: maybe(textMap),
});

const commands = z.strictObject({
  ...section,
  format: documentFormat,
  keeps: maybe(z.union([z.literal("all"), texts])),
  body_key: maybe(text),
  arguments: maybe(
    z.strictObject({ all: text, first: maybe(z.number()), shell: maybe(text), special: maybe(pattern) }),
  ),
  as_skill: maybe(z.enum(["only", "also"])),
  skill_files: maybe(textMap),
  skill_labels: maybe(textMap),
  yields_to_skill: flag,
  listed: flag,
  separator: maybe(text),
  keeps_file: flag,
  own_text: maybe(pattern),
  limits: maybe(z.record(text, pattern)),
});

const mcp = z.strictObject({
  ...section,
  entries: maybe(z.partialRecord(z.enum(TRANSPORTS), template)),
  refuses: maybe(z.array(z.strictObject({ name: maybe(pattern), has: maybe(texts), lacks: maybe(texts) }))),
  per_project: maybe(z.strictObject({ path: text, key: texts })),
  references: maybe(
    z.strictObject({
      style: maybe(z.enum(["forward", "js"])),
      syntax: maybe(text),
      defaults: flag,
      fields: maybe(z.array(z.enum(["command", "args", "env", "url", "headers"]))),
      variables: maybe(pattern),
      expands: maybe(pattern),
      own: maybe(pattern),
      project_root: maybe(text),
      inherits: flag,
    }),
  ),
});

const reply = maybe(z.union([z.literal(true), template]));
const eventDialect = z.strictObject({
  name: maybe(text),
  entry: maybe(template),
  grouped: flag,
  when: maybe(z.record(text, z.array(json))),
  unless: maybe(text),
  once_per_prompt: maybe(text),
  adds: maybe(z.record(text, json)),
  context: reply,
  deny: reply,
  ask: reply,
  allow: reply,
  rewrite: reply,
  rewrite_merges: flag,
  stop: reply,
  output: reply,
  output_hides_context: flag,
  holds_context: flag,
  ignores_exit: flag,
  verbatim: flag,
  pass: reply,
  caveat: maybe(text),
});

const dialect = z.strictObject({
  entry: maybe(template),
  project_env: maybe(text),
  caller_env: maybe(text),
  caller_fields: maybe(texts),
  failure_denies: flag,
  verbatim: flag,
  fields: maybe(textMap),
  values: maybe(z.record(text, textMap)),
  arguments: maybe(textMap),
  aliases: maybe(textMap),
  patch_tools: maybe(textMap),
  batch_tools: maybe(textMap),
  tool_modes: maybe(z.record(text, z.strictObject({ argument: text, tools: textMap }))),
  mcp_call: maybe(z.strictObject({ tool: text, server: text, name: text, input: text })),
  context: maybe(template),
  warn: maybe(template),
  events: z.partialRecord(z.enum(HOOK_EVENTS), eventDialect),
});

const statusEvent = maybe(z.union([text, z.looseObject({ event: text, matcher: maybe(text) })]));
const hooks = z.strictObject({
  ...section,
  any_key: flag,
  portable: flag,
  top_keys: maybe(texts),
  known_events: maybe(texts),
  event_aliases: maybe(z.record(text, z.enum(HOOK_EVENTS))),
  carrier: maybe(z.strictObject({ bundle, row: maybe(template), registers_skills: flag })),
  dialect: maybe(dialect),
  config: maybe(text),
  install: maybe(z.enum(["settings-json", "cursor-json", "copilot-json", "codex-toml", ""])),
  docs: maybe(text),
  notes: maybe(text),
  events: maybe(z.strictObject({ working: statusEvent, waiting: statusEvent, idle: statusEvent })),
});

const permissions = z.strictObject({
  ...section,
  style: maybe(z.enum(["portable", "prefix-rules"])),
  server_key: maybe(text),
  allows_by_hook: flag,
  no_allow: maybe(text),
});

const hold = z.strictObject({
  kind: z.enum(KINDS),
  in: texts,
  own_scope: flag,
  at: texts,
  equals: maybe(json),
  contains: maybe(json),
});

const skillListing = z.strictObject({
  description_chars: maybe(z.number()),
  budget_chars: maybe(z.number()),
  entry_chars: maybe(z.number()),
  lists_manual: flag,
});

const configFile = z.strictObject({
  path: text,
  syntax: storage.syntax,
  rejects_bom: flag,
  keep: maybe(texts),
  drop: maybe(texts),
});

const trustRecord = z.strictObject({
  topic: z.enum(["project", "mcp", "agent", "hook"]),
  gates: maybe(z.array(z.enum(KINDS))),
  env: maybe(text),
  in: maybe(texts),
  at: maybe(texts),
  equals: maybe(json),
  contains: maybe(json),
  ancestors: flag,
  digest: maybe(z.enum(["file", "handler"])),
});

const run = z.strictObject({
  vendor: maybe(text),
  default_for: maybe(texts),
  model_flag: maybe(text),
  effort_flag: maybe(text),
  effort_values: maybe(textMap),
  models: maybe(texts),
  prompt: maybe(text),
  args: maybe(texts),
  commands: maybe(texts),
  resume: maybe(z.strictObject({ id: maybe(texts), last: maybe(texts) })),
});

const account = z.strictObject({
  config_dir_env: text,
  default_dir: maybe(text),
  share: maybe(texts),
  share_state: maybe(texts),
  credentials: maybe(texts),
});

const readinessCheck = z.strictObject({
  id: text,
  label: text,
  kind: z.enum(["file-exists", "dir-exists", "git-tracked"]),
  path: text,
  fix: maybe(text),
  optional: flag,
});

const pack = z.strictObject({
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

const pluginFormat = z.strictObject({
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

const catalogFolderKind = z.enum(["skill", "agent", "command", "rule"]);
const catalog = z.strictObject({
  folders: maybe(z.array(z.strictObject({ kind: catalogFolderKind, path: text }))),
  marketplaces: maybe(z.array(z.strictObject({ file: text, rank: z.number() }))),
  plugins: maybe(z.array(pluginFormat)),
});

/** Every kind has a section with the common keys. A kind that has more replaces it below. */
const commonSection = maybe(z.strictObject(section));
const sections = Object.fromEntries(SECTIONS.map((name) => [name, commonSection])) as Record<
  KindRows[Kind]["section"],
  typeof commonSection
>;

export const manifestSchema = z.strictObject({
  ...sections,
  name: text,
  detect: maybe(text),
  launch: maybe(text),
  editor: flag,
  launch_files: maybe(z.array(z.strictObject({ flag: text, path: text }))),
  evidence: maybe(z.strictObject({ observed: maybe(text), docs: maybe(text) })),
  roots: maybe(z.record(text, z.strictObject({ env: maybe(text), default: text }))),
  markers: maybe(texts),
  scaffold: maybe(texts),
  trust: maybe(z.partialRecord(z.enum(["project", ...KINDS]), text)),
  tools: maybe(textMap),
  mcp_tool: maybe(text),
  context: maybe(context),
  rules: maybe(
    z.strictObject({
      ...section,
      format: documentFormat,
      always: maybe(template),
      scoped: maybe(template),
      on_request: maybe(template),
      manual: maybe(template),
    }),
  ),
  skills: maybe(
    z.strictObject({
      ...section,
      target: maybe(text),
      drops,
      text_keys: maybe(texts),
      expands: flag,
      any_copy: flag,
      listing: maybe(skillListing),
    }),
  ),
  agents: maybe(agents),
  commands: maybe(commands),
  mcp: maybe(mcp),
  hooks: maybe(hooks),
  permissions: maybe(permissions),
  plugins: maybe(z.strictObject({ ...section, switch: maybe(texts) })),
  pack: maybe(pack),
  catalog: maybe(catalog),
  holds: maybe(z.array(hold)),
  config_files: maybe(z.array(configFile)),
  trust_records: maybe(z.array(trustRecord)),
  root_only: maybe(z.array(z.enum(KINDS))),
  package_files: maybe(
    z.array(z.strictObject({ path: text, to: maybe(text), list: maybe(z.strictObject({ path: text, key: texts })) })),
  ),
  first_checkout: maybe(z.array(z.enum(KINDS))),
  run: maybe(run),
  account: maybe(account),
  heuristics: maybe(z.strictObject({ waiting: maybe(texts), working: maybe(texts), idle: maybe(texts) })),
  readiness: maybe(z.strictObject({ docs: maybe(text), checks: maybe(z.array(readinessCheck)) })),
  headless: maybe(headlessSchema),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type Harness = Manifest & { readonly key: string; readonly origin: "built-in" | "user" };
export type Section = z.infer<z.ZodMiniObject<typeof section>>;
export type SurfaceSpec = z.infer<typeof surfaceObject>;
export type ValueRule = z.infer<typeof valueRule>;
export type HookDialect = z.infer<typeof dialect>;
export type EventDialect = z.infer<typeof eventDialect>;
export type TrustRecord = z.infer<typeof trustRecord>;
export type PluginFormat = z.infer<typeof pluginFormat>;
export type CatalogFolderKind = z.infer<typeof catalogFolderKind>;
export type PackShape = z.infer<typeof pack>;
