import { looksSecret } from "../../formats/secrets.ts";
import { pluginFilesOf } from "../plugin/item.ts";
import type { Found } from "../shared/found.ts";
import { type Auditable, loosePassages, programSettings, type Setting } from "../shared/passages.ts";
import { type ItemSite, type NativeRun, quoted, type Runnable, runnable, variableWords } from "../shared/runnable.ts";
import type { Server } from "./item.ts";
import { serverIn } from "./read.ts";

export function serverRunnable(server: Server, { items }: ItemSite): Runnable {
  const { url, command = "", args, env, headers } = server;
  const words =
    url === undefined
      ? [
          ...variableWords(env),
          ...[command, ...args].map(quoted),
          ...(server.cwd && !server.plugin ? [`(in ${server.cwd})`] : []),
        ]
      : [url, ...Object.entries(headers).map(([key, value]) => quoted(`${key}: ${value}`))];
  // A followed source's keys for one harness could replace the command.
  const native = server.native && server.via?.length ? [JSON.stringify(server.native)] : [];
  return runnable([...words, ...native], pluginFilesOf(server, items));
}

export function nativeServerRuns(found: Found): NativeRun {
  const [server, value] = [serverIn(found), found.value ?? null];
  if (!server) return { words: [JSON.stringify(value)], value };
  const pairs = (table: Readonly<Record<string, string>>, sign: string): string[] =>
    Object.entries(table).map(([key, text]) => `${key}${sign}${looksSecret(key, text) ? "…" : text}`);
  const { command, url = "", args, env, headers } = server;
  return { words: [...pairs(env, "="), command ?? url, ...args, ...pairs(headers, ": ")], value };
}

export function auditServer(server: Server): Auditable {
  const { command, args, env, url, headers } = server;
  const values = [...Object.entries(env), ...Object.entries(headers)].flat();
  return {
    passages: loosePassages(
      server,
      [command, ...args].join(" "),
      url,
      ...values,
      server.native && JSON.stringify(server.native),
    ),
    settings: [
      ...programSettings(env, args),
      ...Object.entries(headers).map(([key, value]): Setting => [`the header ${key}`, key, value]),
      ["the URL", "", url ?? ""],
    ],
  };
}
