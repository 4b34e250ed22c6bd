import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { splitReferences } from "../formats/references.ts";

type Table = Record<string, unknown>;
interface Config {
  skills?: { paths?: string[] };
  agent?: Table;
  command?: Table;
  mcp?: Table;
}

const root = dirname(fileURLToPath(import.meta.url));

/** OpenCode reads no folder of a plugin's, so this adds them to its config. It must stay the file's only export. */
export default async function plugin(host: unknown): Promise<Table> {
  const carrier = join(root, "hooks.mjs");
  const hooks = existsSync(carrier) ? await (await import(pathToFileURL(carrier).href)).default(host) : {};
  return { ...hooks, config: async (config: Config) => extend(config) };
}

/** The user's own entries win over the plugin's of the same name. */
function extend(config: Config): void {
  const file = join(root, "config.json");
  const { agent, mcp } = (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}) as Config;
  const skills = join(root, "skills");
  if (existsSync(skills)) config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), skills] };
  config.agent = { ...agent, ...config.agent };
  config.command = { ...commands(), ...config.command };
  config.mcp = {
    ...JSON.parse(JSON.stringify(mcp ?? {}), (_key, value) => (typeof value === "string" ? filled(value) : value)),
    ...config.mcp,
  };
}

function filled(text: string): string {
  const env: NodeJS.ProcessEnv = { ...process.env, PLUGIN_ROOT: root };
  return splitReferences(text)
    .map((part) => (typeof part === "string" ? part : env[part.variable] || (part.fallback ?? "")))
    .join("");
}

function commands(): Table {
  const folder = join(root, "commands");
  const entries = (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
    const text = file.endsWith(".md") ? readFileSync(join(folder, file), "utf8") : "";
    const [, description, template] = /^---\r?\ndescription: (.*)\r?\n---\r?\n([\s\S]*)$/.exec(text) ?? [];
    return template === undefined ? [] : [[basename(file, ".md"), { description, template: template.trim() }]];
  });
  return Object.fromEntries(entries);
}
