import { posix } from "node:path";
import * as z from "zod/mini";
import { serverSchema } from "../config/schema.ts";
import { auditItem } from "../engine/audit.ts";
import { isObject } from "../formats/editor.ts";
import { nodeAt, readSyntaxTree, valueOfNode } from "../formats/json-read.ts";
import { referencesIn } from "../formats/references.ts";
import { lineAt } from "../formats/text.ts";
import type { Harnesses } from "../harness/load.ts";
import { installKey, nameFault } from "../harness/names.ts";
import type { Item } from "../kinds/index.ts";
import { type Server, serverFrom } from "../kinds/mcp/item.ts";
import { readSkill, type Skill } from "../kinds/skill/item.ts";
import { TackroomError } from "../model/errors.ts";
import { PLUGIN_ROOT } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import { checkAddress, isUrl } from "../sources/address.ts";
import { attempt, textAt, textOf } from "../sources/catalog/files.ts";
import { pluginName } from "../sources/catalog/marketplace.ts";
import { pluginOffer } from "../sources/catalog/offers.ts";
import { openPlugin } from "../sources/plugins/manifest.ts";
import { inFile } from "../system/read.ts";
import { type FieldPath, invalid, type SourceFile, validate } from "../system/validate.ts";
import { type Capsule, locateIn, type RemotePlugin, variablesOf } from "./capsule.ts";

/** In a server's descriptor, the folder that holds the capsule's own files. */
export const CAPSULE_ROOT = "${CAPSULE_ROOT}";

const { command, args, env, url, headers, type } = serverSchema.shape;
const descriptorSchema = z.strictObject({ type, command, args, env, url, headers });

/** Paths are relative to the registry. */
export interface Capabilities {
  readonly servers: { readonly key: string; readonly path: string; readonly item: Server }[];
  readonly skills: { readonly path: string; readonly item: Skill }[];
  readonly plugins: { readonly name: string; readonly path: string; readonly items: readonly Item[] }[];
  /** Plugins in other repositories, which are fetched only to be attached. */
  readonly remotes: { readonly plugin: RemotePlugin; readonly at: FieldPath }[];
  /** What of its plugins cannot be installed. */
  readonly warnings: Notice[];
  /** Each starts with the file and, where there is one, the line. */
  readonly faults: string[];
}

export function capabilitiesOf(capsule: Capsule, harnesses: Harnesses): Capabilities {
  const found: Capabilities = { servers: [], skills: [], plugins: [], remotes: [], warnings: [], faults: [] };
  const { mcp = {}, skills = [], plugins = [] } = capsule.manifest.capabilities ?? {};
  const names = new Set<string>();
  const claim = (item: Pick<Item, "kind" | "name">, at: FieldPath): void => {
    const fault = names.has(installKey(item)) ? "is taken by another in this capsule" : nameFault(item.name);
    if (fault) throw invalid(capsule, at, `the name of ${idOf(item)} ${fault}.`);
    names.add(installKey(item));
  };
  const take = (list: string, key: string | number, read: (at: FieldPath) => void): void =>
    attempt(
      () => read(["capabilities", list, key]),
      (message) => void found.faults.push(message),
    );
  for (const [key, given] of Object.entries(mcp)) {
    take("mcp", key, (at) => {
      const { path, real } = locateIn(capsule, given, at, "file");
      const item = readServer(capsule, `${capsule.name}-${key}`, real);
      claim(item, at);
      found.servers.push({ key, path, item });
    });
  }
  for (const [index, given] of skills.entries()) {
    take("skills", index, (at) => {
      const { path, real } = locateIn(capsule, given, at, "folder");
      claim({ kind: "skill", name: posix.basename(path) }, at);
      found.skills.push({ path, item: readSkill(capsule.registry.itemRoot, real, posix.basename(path)) });
    });
  }
  for (const [index, given] of plugins.entries()) {
    take("plugins", index, (at) => {
      if (typeof given === "string")
        claim({ kind: "plugin", name: addPlugin(found, capsule, given, at, harnesses) }, at);
      else {
        claim({ kind: "plugin", name: given.name }, at);
        checkAddress(`${capsule.file}:${capsule.lineOf(at)}`, given);
        if (!isUrl(given.git)) throw invalid(capsule, [...at, "git"], '"git" must be a URL.');
        found.remotes.push({ plugin: given, at });
      }
    });
  }
  return found;
}

/** Throws on the first fault: half of a capsule is never given out. */
export function soundCapabilities(capsule: Capsule, harnesses: Harnesses): Capabilities {
  const found = capabilitiesOf(capsule, harnesses);
  if (found.faults[0] !== undefined) throw new TackroomError(capsule.code, found.faults[0]);
  return found;
}

function readServer(capsule: Capsule, name: string, real: string): Server {
  const { itemRoot } = capsule.registry;
  const text = textAt(itemRoot, real);
  const file = itemRoot.label(real);
  const tree = inFile(file, capsule.code, () => readSyntaxTree(text, "jsonc"));
  const lineOf = (path: FieldPath): number => {
    const node = nodeAt(tree, path);
    return node ? lineAt(text, node.offset) : path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  const sourceFile: SourceFile = { file, code: capsule.code, lineOf };
  const value = valueOfNode(tree);
  if (!isObject(value))
    throw invalid(sourceFile, [], "must hold a JSON object: {command, args, env} or {type, url, headers}.");
  if ("mcpServers" in value)
    throw invalid(sourceFile, ["mcpServers"], 'must hold one server alone. Keep only its entry of "mcpServers".');
  const descriptor = validate(descriptorSchema, value, sourceFile);
  const server = serverFrom(name, descriptor, sourceFile, []);
  if (server.command?.trim() === "") throw invalid(sourceFile, ["command"], '"command" cannot be empty.');
  if (server.url !== undefined && descriptor.type === undefined)
    throw invalid(sourceFile, ["url"], 'a server with a "url" needs a "type" of "http" or "sse".');
  for (const [at, part] of partsOf(server)) {
    const fault = secretFault(capsule, part);
    if (fault) throw invalid(sourceFile, at, fault);
  }
  return server;
}

/** The server cut into servers with one value each, so that a fault has a line. A flag's value keeps its flag. */
function partsOf(server: Server): [FieldPath, Server][] {
  const bare: Server = { ...server, command: undefined, url: undefined, args: [], env: {}, headers: {} };
  const parts: [FieldPath, Partial<Server>][] = [
    [["command"], { command: server.command }],
    [["url"], { url: server.url }],
  ];
  for (const index of server.args.keys())
    parts.push([["args", index], { args: server.args.slice(Math.max(0, index - 1), index + 1) }]);
  for (const table of ["env", "headers"] as const) {
    for (const [key, value] of Object.entries(server[table])) parts.push([[table, key], { [table]: { [key]: value } }]);
  }
  return parts.map(([at, part]) => [at, { ...bare, ...part }]);
}

export function textsOf({ command, args, env, url, headers }: Server): string[] {
  return [command ?? "", ...args, ...Object.values(env), url ?? "", ...Object.values(headers)];
}

/** A secret written out, or a variable that is not declared. One with a default is optional, and needs no declaration. */
function secretFault(capsule: Capsule, server: Server): string | undefined {
  const literal = auditItem(server).find(({ rule }) => rule === "literal-secret");
  if (literal) return literal.message;
  const own = server.plugin === undefined ? CAPSULE_ROOT : PLUGIN_ROOT;
  const texts = textsOf(server).map((text) => (server.transport === "stdio" ? text.replaceAll(own, "") : text));
  const stray = referencesIn(texts).find(
    ({ variable, fallback }) => fallback === undefined && !variablesOf(capsule).includes(variable),
  );
  return stray && `\${${stray.variable}} is used but not declared. Add it to "permissions.env" in ${capsule.path}.`;
}

function addPlugin(found: Capabilities, capsule: Capsule, given: string, at: FieldPath, harnesses: Harnesses): string {
  if (/^[\w.-]+@[\w./-]+$/.test(given)) {
    const way = `Write { name: ${given.split("@")[0]}, git: URL }, with the URL of its marketplace or its own repository.`;
    throw invalid(capsule, at, `"${given}" does not say where the plugin is. ${way}`);
  }
  const { path, real } = locateIn(capsule, given, at, "folder");
  const plugin = openPlugin({ itemRoot: capsule.registry.itemRoot, folder: real });
  const name = pluginName(textOf(plugin.manifest.name) ?? posix.basename(path));
  const items = pluginOffer({ source: capsule.name, name, entry: {}, open: () => plugin }, harnesses).read(
    name,
    (notice) => (notice.level === "error" ? found.faults.push(notice.message) : found.warnings.push(notice)),
  );
  for (const server of items.filter((item) => item.kind === "mcp")) {
    const fault = secretFault(capsule, server);
    if (fault) throw invalid(capsule, at, `in ${server.origin}, ${fault}`);
  }
  found.plugins.push({ name, path, items });
  return name;
}
