import { serverSchema } from "../../config/schema.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { PROJECT_ROOT, withProjectRoot } from "../../formats/references.ts";
import { type Server, serverFrom } from "../../kinds/mcp/item.ts";
import { isSwitchedOff, readServerEntry, type ServerEntry, unknownType } from "../../kinds/mcp/read.ts";
import { type SourceFile, validate } from "../../system/validate.ts";
import { shown } from "../address.ts";
import { type CatalogEntry, type Listing, slug, warn } from "../catalog/entries.ts";
import { textOf, wordsOf } from "../catalog/files.ts";
import type { PluginFolder } from "./manifest.ts";
import { absentProgram, anchored, portable, settingDefaults, stringsOf, withDefaults, workingFolder } from "./root.ts";

const CARRIED =
  /^(\$\w+|_\w+|type|transport|command|args|env|env_vars|cwd|url|httpUrl|serverUrl|headers|http_headers|bearer_token_env_var|description|name|title|note|icons?|disabled|enabled)$/;

/** The servers of one `.mcp.json` or its like, with or without the key around them. */
export function serverEntries(
  listing: Listing,
  plugin: PluginFolder,
  document: JsonObject,
  origin: string,
): CatalogEntry[] {
  const servers = [document.mcpServers, document.mcp_servers, document.servers, document].find(isObject) ?? {};
  return Object.entries(servers).flatMap(([key, server]): CatalogEntry[] => {
    if (!isObject(server) || isSwitchedOff(server)) return [];
    const type = unknownType(server);
    if (type !== undefined) {
      warn(listing, `${origin}: server "${shown(key)}" is left out, as tackroom has no transport "${shown(type)}".`);
      return [];
    }
    const entry = readServerEntry(server);
    return [
      {
        kind: "mcp",
        name: slug(key, "server"),
        address: `${origin} (${shown(key)})`,
        describe: () => textOf(server.description) ?? wordsOf(entry.url, [...entry.words]),
        read: (name) => readServer(plugin, name, server, entry, origin),
      },
    ];
  });
}

function projectFolder(cwd: Json | undefined): string | undefined {
  const folder = withProjectRoot(textOf(cwd) ?? "");
  return folder.startsWith(PROJECT_ROOT) ? folder : undefined;
}

function readServer(
  plugin: PluginFolder,
  name: string,
  server: JsonObject,
  entry: ServerEntry,
  origin: string,
): Server {
  const remarks: string[] = [];
  const defaults = settingDefaults(plugin.manifest);
  // Not every harness can fall back on a default in a URL or a header.
  const convert = (text: string): string =>
    portable(entry.url === undefined ? text : withDefaults(text, defaults), defaults, remarks);
  const reference = (text: string): string => convert(text).replace(/^((?:Bearer )?)\$([A-Z_][A-Z0-9_]*)$/, "$1${$2}");
  const url = textOf(entry.url);
  const table: JsonObject = {};
  if (url !== undefined) {
    Object.assign(table, {
      transport: entry.transport,
      url: convert(url),
      headers: stringsOf(entry.headers, reference),
    });
  } else if (server.command !== undefined) {
    const words = entry.words.map((word) => (typeof word === "object" ? word : convert(String(word))));
    const [command = "", ...args] = words.map((word) => (typeof word === "string" && anchored(plugin, word)) || word);
    const absent = absentProgram(
      plugin,
      [command, ...args.slice(0, 1)].map((word) => wordsOf(word)),
    );
    if (absent) remarks.push(`runs ${shown(absent)}, which is not in the source. It may need a build.`);
    Object.assign(table, { command, args, env: stringsOf(entry.env, reference) });
  }
  const lost = Object.keys(server).filter(
    (key) => !CARRIED.test(key) && !(key === "tools" && wordsOf(server[key]) === "*"),
  );
  if (lost.length > 0) {
    const widened = lost.some((key) => /tools$/i.test(key)) ? ", so all of its tools are offered" : "";
    remarks.push(`is installed without its ${lost.map((key) => `"${shown(key)}"`).join(", ")}${widened}.`);
  }
  const sourceFile: SourceFile = { file: origin, code: "invalid_item", lineOf: () => undefined };
  const read = serverFrom(name, validate(serverSchema, table, sourceFile), sourceFile, []);
  const cwd = url === undefined ? (workingFolder(plugin, server.cwd) ?? projectFolder(server.cwd)) : undefined;
  return { ...read, cwd, remarks: [...new Set(remarks)].map((remark) => `${origin}: server "${name}" ${remark}`) };
}
