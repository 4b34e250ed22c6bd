import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { valueAt } from "../../formats/editor.ts";
import { referencesIn, splitReferences } from "../../formats/references.ts";
import { parseObject } from "../../hooks/protocol.ts";
import type { ServerSpec } from "../../kinds/mcp/item.ts";
import { errorCode, messageOf, throwIfCancelled } from "../../model/errors.ts";
import { version } from "../../system/assets.ts";
import { type Env, findProgram } from "../../system/programs.ts";
import { textsOf } from "../run/environment.ts";
import { launch } from "../run/launch.ts";
import type { Fault } from "./faults.ts";

export interface Diagnosis extends Fault {
  /** Set where the server may well be sound, and a run just cannot show it. */
  readonly excused?: boolean;
}

const LIMIT_MS = 15_000;

function expand(text: string, env: Env): string {
  return splitReferences(text)
    .map((part) => (typeof part === "string" ? part : env[part.variable] || (part.fallback ?? "")))
    .join("");
}

export function unsetVariables(server: ServerSpec, env: Env): string[] {
  const needed = referencesIn(textsOf(server)).filter(({ fallback }) => fallback === undefined);
  const names = needed
    .map(({ variable }) => variable)
    .filter((name) => !/(PLUGIN_ROOT|_PROJECT_DIR|^extensionPath)$/.test(name));
  return [...new Set(names)].filter((name) => !env[name]);
}

/** The server's program, where it is not to be found from `cwd`. */
export function absentProgram({ command }: ServerSpec, env: Env, cwd: string): string | undefined {
  if (command === undefined || referencesIn([command]).some(({ variable, fallback }) => !env[variable] && !fallback))
    return undefined;
  const program = expand(command, env);
  return findProgram(/[\\/]/.test(program) ? resolve(cwd, program) : program, env) ? undefined : program;
}

function greeting(): object[] {
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "tackroom", version: version() },
  };
  const messages = [
    { id: 1, method: "initialize", params },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  return messages.map((message) => ({ jsonrpc: "2.0", ...message }));
}

export interface ServerRun {
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly signal: AbortSignal | undefined;
}

/** Tries a server alone, once a harness has offered none of its tools. Undefined where it is sound. */
export async function diagnose(server: ServerSpec, serverRun: ServerRun): Promise<Diagnosis | undefined> {
  const absent = absentProgram(server, serverRun.env, serverRun.cwd);
  if (absent !== undefined)
    return { cause: `its command, ${absent}, is not found.`, fix: "install it, or mend the server's command." };
  const found = server.transport === "stdio" ? await start(server, serverRun) : await call(server, serverRun);
  const unset = unsetVariables(server, serverRun.env);
  if (unset.length === 0) return found;
  const cause = `${unset.join(" and ")} ${unset.length === 1 ? "is" : "are"} not set${found ? `, and ${found.cause}` : "."}`;
  return { cause, fix: "set that in your environment." };
}

async function start(server: ServerSpec, { cwd, env, signal }: ServerRun): Promise<Diagnosis | undefined> {
  const own = Object.entries(server.env).map(([key, text]) => [key, expand(text, env)]);
  const answerIn = (stdout: string): ReturnType<typeof parseObject> =>
    stdout
      .split("\n")
      .map(parseObject)
      .find((message) => message?.id === 2);
  const exit = await launch({
    program: expand(server.command ?? "", env),
    args: server.args.map((text) => expand(text, env)),
    cwd,
    env: { ...env, ...Object.fromEntries(own) },
    stdin: greeting()
      .map((message) => `${JSON.stringify(message)}\n`)
      .join(""),
    until: (stdout) => answerIn(stdout) !== undefined,
    timeoutMs: LIMIT_MS,
    mark: { folders: [cwd], variable: `TMPDIR=${env.TMPDIR}` },
    signal,
  });
  const answer = answerIn(exit.stdout);
  if (answer) {
    const tools = valueAt(answer, ["result", "tools"]);
    return Array.isArray(tools) && tools.length > 0
      ? undefined
      : { cause: "it starts, but has no tools to show.", excused: true };
  }
  const fix = "run its command by hand, and mend what stops it.";
  if (exit.outcome === "timeout") return { cause: `it gives no answer within ${LIMIT_MS / 1000} s.`, fix };
  // What it prints may quote the secret that it was given.
  const secrets = referencesIn(textsOf(server)).flatMap(({ variable }) => env[variable] || []);
  const said = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), tellingLine(exit.stderr) ?? "");
  return { cause: `it dies at start with exit code ${exit.exitCode ?? "none"}${said ? `: ${said}` : ""}.`, fix };
}

/** The line of a program's error output that most likely says what went wrong. */
export function tellingLine(output: string): string | undefined {
  const lines = stripVTControlCharacters(output)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const isTelling = (line: string): boolean => /^\W*(\w*Error\b|error\b|fatal\b|invalid\b)/i.test(line);
  return (lines.find(isTelling) ?? lines.at(-1))?.slice(0, 300).replace(/[.:]$/, "");
}

async function call(server: ServerSpec, { env, signal }: ServerRun): Promise<Diagnosis | undefined> {
  const headers = Object.fromEntries(Object.entries(server.headers).map(([key, text]) => [key, expand(text, env)]));
  const fix = "start the server, or mend its address.";
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), LIMIT_MS);
  signal?.addEventListener("abort", () => over.abort(), { signal: over.signal });
  try {
    const { status, ok } = await fetch(expand(server.url ?? "", env), {
      headers: { accept: "application/json, text/event-stream", "content-type": "application/json", ...headers },
      ...(server.transport === "http" && { method: "POST", body: JSON.stringify(greeting()[0]) }),
      signal: over.signal,
    });
    if (ok) return undefined;
    const wantsLogin = status === 401 || status === 403;
    if (!wantsLogin) return { cause: `its address answers with status ${status}.`, fix };
    if (Object.keys(headers).length > 0)
      return { cause: `it refuses its headers with status ${status}.`, fix: "renew the token." };
    return { cause: "it wants a login, and prove carries none.", excused: true };
  } catch (error) {
    throwIfCancelled(signal);
    const why = over.signal.aborted
      ? "no answer"
      : (errorCode((error as Error).cause) ?? messageOf(error).split(":")[0]);
    return { cause: `its address cannot be reached (${why}).`, fix };
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
