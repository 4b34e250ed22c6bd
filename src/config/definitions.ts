import { isAbsolute } from "node:path";
import { referenceFault } from "../formats/references.ts";
import type { Hook, Server } from "../model/item.ts";
import { type FieldPath, invalid, type Subject } from "../system/validate.ts";
import type { HookSettings, ServerSettings } from "./schema.ts";

const SWITCHES = ["harnesses", "enabled", "native"];

/** Whether a table defines an item, rather than naming a source's or only switching one. */
export function defines(name: string, settings: ServerSettings | HookSettings): boolean {
  if (settings.source !== undefined) return false;
  const keys = Object.keys(settings);
  return keys.some((key) => !SWITCHES.includes(key)) || (keys.length === 0 && !name.includes("/"));
}

export function serverFrom(name: string, settings: ServerSettings, subject: Subject, at: FieldPath): Server {
  const { command, url, args = [], env = {}, headers = {} } = settings;
  const fail = (key: string, cause: string): Error => invalid(subject, [...at, key], `server "${name}" ${cause}.`);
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
  return { kind: "mcp", name, origin: subject.file, transport, command, args, env, url, headers };
}

export function hookFrom(name: string, settings: HookSettings, subject: Subject, at: FieldPath): Hook {
  const { event, script, command, description, timeout, env = {} } = settings;
  const fail = (key: string, cause: string): Error => invalid(subject, [...at, key], `hook "${name}" ${cause}.`);
  if (event === undefined) throw fail("event", 'needs an "event"');
  if ((script === undefined) === (command === undefined)) throw fail("command", 'needs either "script" or "command"');
  const matcher = matcherFrom(settings.matcher?.trim() ?? "");
  try {
    new RegExp(matcher ?? "");
  } catch {
    throw fail("matcher", "has a matcher that is neither tool names joined by | nor a regular expression");
  }
  const failClosed = settings["fail-closed"] ?? false;
  const path = script?.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
  return {
    kind: "hook",
    name,
    origin: subject.file,
    event,
    description,
    matcher,
    script: path,
    command,
    timeout,
    env,
    failClosed,
    ...(PERMISSION_RULE.test(matcher ?? "") && {
      remarks: [
        `its matcher "${matcher}" never matches: a matcher sees only the tool's name. Test the arguments in the hook.`,
      ],
    }),
  };
}

/** Such as `Bash(git push*)`. */
const PERMISSION_RULE = /^\w+\([^|]*([\s:]|[^.]\*)[^|]*\)$/;

/** Claude Code also takes names with commas or spaces between. */
function matcherFrom(text: string): string | undefined {
  if (text === "" || text === "*") return undefined;
  return /^[\w-]+(\s*[|,]\s*[\w-]+)*$/.test(text) ? text.replace(/\s*[|,]\s*/g, "|") : text;
}

export function leavesFolder(path: string): boolean {
  return isAbsolute(path) || /^(~|[A-Za-z]:)/.test(path) || path.split(/[\\/]/).includes("..");
}
