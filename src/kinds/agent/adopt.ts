import { join } from "node:path";
import { TABLES } from "../../config/schema.ts";
import { pathOf } from "../../config/scope.ts";
import type { Found } from "../../engine/scan.ts";
import type { Setup } from "../../engine/setup.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter, parseFrontmatter } from "../../formats/frontmatter.ts";
import { extract } from "../../formats/template.ts";
import { decode } from "../../formats/text.ts";
import { tomlEditor } from "../../formats/toml.ts";
import type { Harness } from "../../harness/schema.ts";
import type { TreeFile } from "../../model/item.ts";
import { trimLines } from "../../render/prose.ts";
import { shelfOf } from "../../sources/local.ts";
import { contentDigest } from "../../system/hash.ts";
import { inFile, withLf } from "../../system/read.ts";
import { agentFrom, commandFrom, readSkill, ruleFrom, SKILL_FILE } from "../shared/item-document.ts";
import { LITTER, readFile, readTree } from "../shared/item-root.ts";
import { notWrittenBack, Obstacle, type Version } from "../shared/native-copy.ts";
import { DEFAULT_AGENT_FIELDS, modelFault, valueFault } from "./settings.ts";
import { portableTool } from "./tools.ts";

const RULE_KEYS = new Set(["description", "paths", "globs", "applyTo", "alwaysApply", "trigger", "enabled"]);

function fileOf({ kind, name }: Found, content: Buffer | string): TreeFile[] {
  return [{ path: `${TABLES[kind as "agent"]}/${name}.md`, bytes: Buffer.from(content), executable: false }];
}

function bytesOf({ scope, disk }: Setup, { place }: Found): Buffer {
  return readFile(shelfOf(scope, disk), pathOf(scope, place)).bytes;
}

function documentOf(bytes: Buffer, place: string, format: string | undefined): { fields: JsonObject; body: string } {
  return inFile(place, "invalid_item", () => {
    const text = withLf(decode(bytes).text);
    return format === "toml" ? { fields: tomlEditor.parse(text) as JsonObject, body: "" } : parseFrontmatter(text);
  });
}

export function skillVersion({ scope, disk }: Setup, found: Found): Version {
  const shelf = shelfOf(scope, disk);
  const folder = disk.realPath(pathOf(scope, found.place));
  const odd = (path: string): string | undefined =>
    disk.list(path).flatMap(({ name, kind }) => {
      if (LITTER.has(name)) return /^(\.git|node_modules)$/.test(name) ? [name] : [];
      return kind === "folder" ? (odd(join(path, name)) ?? []) : kind === "file" ? [] : [name];
    })[0];
  const skill = readSkill(shelf, pathOf(scope, found.place), found.name);
  const stray = odd(folder);
  if (stray)
    throw new Obstacle(
      `${found.place} holds ${stray}, which a copy would lose. Declare it with in-place = true, or move that out.`,
    );
  const tree = readTree(shelf, folder);
  const others = tree
    .filter(({ path }) => path !== SKILL_FILE)
    .map(({ path, bytes }) => `${path} ${contentDigest(bytes)}`);
  return {
    found,
    essence: {
      text: trimLines(skill.body),
      frontmatter: JSON.stringify(Object.entries({ ...skill.fields, name: "" }).sort()),
      files: others.join(),
    },
    files: tree.map((file) => ({ ...file, path: `skills/${found.name}/${file.path}` })),
  };
}

export function ruleVersion(setup: Setup, found: Found): Version {
  const bytes = bytesOf(setup, found);
  const { body, paths, description, remarks = [], fields } = ruleFrom(found.name, bytes, found.place);
  if (remarks.length > 0 || fields.enabled === false)
    throw new Obstacle(`${found.place} loads only on request, and tackroom's rules are always on or scoped by paths.`);
  const lost = Object.keys(fields).filter((key) => !RULE_KEYS.has(key));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const head = withLf(decode(bytes).text).slice(0, -body.length);
  const text = /(^|\s)#/.test(head)
    ? bytes
    : formatFrontmatter({ ...(description && { description }), ...(paths.length > 0 && { paths: [...paths] }) }, body);
  return {
    found,
    essence: { text: trimLines(body), paths: paths.join() },
    files: fileOf(found, text),
    rank: description.length,
  };
}

export function commandVersion(setup: Setup, found: Found): Version {
  const { format, keeps, body_key: bodyKey = "prompt", arguments: given } = found.surface.harness.commands ?? {};
  const bytes = bytesOf(setup, found);
  const {
    fields: { [bodyKey]: prompt, ...fields },
    body: native,
  } = documentOf(bytes, found.place, format);
  let body = format === "toml" ? `${trimLines(String(prompt ?? ""))}\n` : native;
  if (given && keeps !== "all") {
    const [open = "", close = ""] = (given.shell ?? "").split("{command}");
    const literally = (text: string): string => text.replace(/\W/g, "\\$&");
    body = body.replaceAll(given.all, "$$ARGUMENTS");
    if (given.shell) body = body.replace(new RegExp(`${literally(open)}([^\\n]+?)${literally(close)}`, "g"), "!`$1`");
    if (given.first)
      body = body.replace(/\$([1-9])\b/g, (_whole, digit: string) => `$${Number(digit) - (given.first ?? 0)}`);
    if (given.special && new RegExp(given.special).test(body))
      throw new Obstacle(`${found.place} uses a placeholder that no other harness has.`);
  }
  const lost = Object.keys(fields).filter((key) => keeps !== "all" && key !== "description" && !keeps?.includes(key));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const text = keeps === "all" ? bytes : Buffer.from(formatFrontmatter(fields, body));
  const command = commandFrom(found.name, text, found.place);
  const remarks = found.name.includes("/")
    ? [`is now invoked as /${found.name.replace("/", "__")}, since not every harness has folders of commands.`]
    : [];
  return {
    found,
    essence: { text: trimLines(command.body) },
    files: fileOf(found, text),
    rank: Object.keys(fields).length,
    remarks,
  };
}

export function agentVersion(setup: Setup, found: Found): Version {
  const { harness } = found.surface;
  const { fields: template = DEFAULT_AGENT_FIELDS, format, accepts = {}, tools: toolShape } = harness.agents ?? {};
  if (found.at)
    throw new Obstacle(
      `it is a row in ${found.place}, which has no description to go by. Write it in agents/ yourself.`,
    );
  const bytes = bytesOf(setup, found);
  // The harness whose dialect is tackroom's own.
  if (harness.agents?.model?.classes && toolShape?.verbatim) {
    const agent = agentFrom(found.name, bytes, found.place);
    const renamed = typeof agent.fields.name === "string" && agent.fields.name !== found.name;
    const remarks = renamed
      ? [`is now called "${found.name.replace("/", "__")}", after its file, and no longer "${agent.fields.name}".`]
      : [];
    return { found, essence: { text: trimLines(agent.body) }, files: fileOf(found, bytes), rank: 1, remarks };
  }
  const { fields, body: prose } = documentOf(bytes, found.place, format);
  const { description, model, effort, tools, denied, body = prose } = extract(template, fields);
  const listed = toolShape?.style === "permissions" ? undefined : portableTools(tools, setup, harness);
  const own = Object.entries(fields).filter(([key, value]) => {
    const shape = (template as JsonObject)[key];
    return shape === undefined ? key !== "name" : key in accepts && shape !== value;
  });
  const lost = own.filter(([key, value]) => !accepts[key] || valueFault(accepts[key], value)).map(([key]) => key);
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const common = Object.entries({
    description,
    effort,
    tools: listed,
    disallowedTools: portableTools(denied, setup, harness),
  }).filter(([, value]) => value !== undefined);
  const text = formatFrontmatter(Object.fromEntries(common) as JsonObject, `${trimLines(String(body))}\n`);
  agentFrom(found.name, Buffer.from(text), found.place);
  const restricted = own.some(([key]) => /permission|sandbox|readonly/.test(key));
  const version: Version = {
    found,
    essence: { text: trimLines(String(body)) },
    files: fileOf(found, text),
    remarks: restricted
      ? [`its limits in ${found.place} hold for ${harness.key} alone. Give it "tools" to limit it everywhere.`]
      : [],
    specifics(base) {
      const shared = parseFrontmatter(decode(base.files?.[0]?.bytes ?? Buffer.alloc(0)).text).fields;
      const differing = common.filter(([key, value]) => base !== version && !sameNames(value, shared[key]));
      const pinned = model !== undefined && !modelFault(harness, model) ? [["model", model]] : [];
      const overrides = Object.fromEntries([...differing, ...pinned, ...own]) as JsonObject;
      return Object.keys(overrides).length > 0 ? [[["agent-frontmatter", harness.key, found.name], overrides]] : [];
    },
  };
  return version;
}

function namesIn(value: Json | undefined): string[] | undefined {
  if (value === undefined || isObject(value)) return undefined;
  return Array.isArray(value) ? value.map(String) : String(value).split(/\s*,\s*/);
}

function sameNames(a: Json | undefined, b: Json | undefined): boolean {
  return namesIn(a)?.sort().join() === namesIn(b)?.sort().join();
}

function portableTools(value: Json | undefined, { known }: Setup, harness: Harness): string[] | undefined {
  return namesIn(value)?.map((name) => {
    const portable = portableTool(name, [harness, ...known.values()]);
    if (portable === undefined)
      throw new Obstacle(`its tool "${name}" has no name that tackroom could write back for ${harness.key}.`);
    return portable;
  });
}
