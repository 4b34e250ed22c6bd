import type { ServerSettings } from "../../config/schema.ts";
import { referenceFault } from "../../formats/references.ts";
import type { ItemBase } from "../../model/item.ts";
import type { Transport } from "../../model/vocabulary.ts";
import { type FieldPath, invalid, type SourceFile } from "../../system/validate.ts";

/** Every string may hold `${VAR}` or `${VAR:-default}` references. */
export interface Server extends ItemBase {
  readonly kind: "mcp";
  readonly transport: Transport;
  readonly command?: string | undefined;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** The folder of its plugin that it starts in. */
  readonly cwd?: string | undefined;
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
}

export function serverFrom(name: string, settings: ServerSettings, sourceFile: SourceFile, at: FieldPath): Server {
  const { command, url, args = [], env = {}, headers = {} } = settings;
  const fail = (key: string, cause: string): Error => invalid(sourceFile, [...at, key], `server "${name}" ${cause}.`);
  if ((command === undefined) === (url === undefined)) throw fail("url", 'needs either "command" or "url"');
  const given = settings.transport ?? (settings.type === "streamable-http" ? "http" : settings.type);
  const transport = given ?? (url === undefined ? "stdio" : "http");
  if ((transport === "stdio") !== (url === undefined)) {
    throw fail("transport", `speaks ${transport}, so it needs "${url === undefined ? "url" : "command"}"`);
  }
  const stray = (url === undefined ? (["headers"] as const) : (["args", "env"] as const)).find((key) => settings[key]);
  if (stray) throw fail(stray, `has "${stray}", which only a server with a "${url ? "command" : "url"}" takes`);
  if (url !== undefined && !/^(https?:\/\/|\$\{)/i.test(url)) throw fail("url", "needs a URL that starts with http");
  const texts = { command: [command], url: [url], args, env: Object.values(env), headers: Object.values(headers) };
  for (const [key, values] of Object.entries(texts)) {
    const fault = values.map((value) => referenceFault(value ?? "")).find(Boolean);
    if (fault) throw fail(key, fault);
  }
  return { kind: "mcp", name, origin: sourceFile.file, transport, command, args, env, url, headers };
}

export type ServerSpec = Pick<Server, "transport" | "command" | "args" | "env" | "url" | "headers">;
