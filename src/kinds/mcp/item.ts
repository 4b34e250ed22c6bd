import type { ServerSettings } from "../../config/schema.ts";
import type { JsonObject } from "../../formats/editor.ts";
import { referenceFault, withProjectRoot } from "../../formats/references.ts";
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
  /** The folder that it starts in, from the project's root. */
  readonly cwd?: string | undefined;
  /** By harness, the keys that a followed source adds to its entry. */
  readonly native?: Readonly<Record<string, JsonObject>> | undefined;
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
}

export function serverFrom(name: string, settings: ServerSettings, sourceFile: SourceFile, at: FieldPath): Server {
  const { url, headers = {} } = settings;
  const [command, cwd] = [settings.command, settings.cwd].map((text) => text && withProjectRoot(text));
  const args = settings.args?.map(withProjectRoot) ?? [];
  const env = Object.fromEntries(Object.entries(settings.env ?? {}).map(([key, text]) => [key, withProjectRoot(text)]));
  const fail = (key: string, cause: string): Error => invalid(sourceFile, [...at, key], `server "${name}" ${cause}.`);
  if ((command === undefined) === (url === undefined)) throw fail("url", 'needs either "command" or "url"');
  const given = settings.transport ?? (settings.type === "streamable-http" ? "http" : settings.type);
  const transport = given ?? (url === undefined ? "stdio" : "http");
  if ((transport === "stdio") !== (url === undefined)) {
    throw fail("transport", `speaks ${transport}, so it needs "${url === undefined ? "url" : "command"}"`);
  }
  const stray = (url === undefined ? (["headers"] as const) : (["args", "env", "cwd"] as const)).find(
    (key) => settings[key],
  );
  if (stray) throw fail(stray, `has "${stray}", which only a server with a "${url ? "command" : "url"}" takes`);
  if (url !== undefined && !/^(https?:\/\/|\$\{)/i.test(url)) throw fail("url", "needs a URL that starts with http");
  const texts = {
    command: [command],
    cwd: [cwd],
    url: [url],
    args,
    env: Object.values(env),
    headers: Object.values(headers),
  };
  for (const [key, values] of Object.entries(texts)) {
    const fault = values.map((value) => referenceFault(value ?? "")).find(Boolean);
    if (fault) throw fail(key, fault);
  }
  return { kind: "mcp", name, origin: sourceFile.file, transport, command, args, env, cwd, url, headers };
}

export type ServerSpec = Pick<Server, "transport" | "command" | "args" | "env" | "cwd" | "url" | "headers">;
