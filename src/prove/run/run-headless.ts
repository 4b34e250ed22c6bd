import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Headless } from "../../harness/headless.ts";
import type { ModelRequest, Script, Step } from "../../model/stand-in.ts";
import { assetPath } from "../../system/assets.ts";
import { liveDisk, readBytes } from "../../system/disk.ts";
import type { Env } from "../../system/programs.ts";
import { type Exit, launch } from "./launch.ts";
import { fillDeep } from "./placeholders.ts";
import { lendFile, runFiles } from "./run-files.ts";
import type { Confinement } from "./sandbox.ts";
import { confined } from "./sandbox.ts";
import { type Keep, startStandin } from "./standin.ts";
import { type Conversation, scriptSteps } from "./steps.ts";

export interface HeadlessOptions {
  /** A path, or a name to find on `PATH`. */
  program: string;
  recipe: Headless;
  cwd: string;
  /** The folder that is trusted for this run. Default: `cwd`. */
  projectRoot?: string;
  /** A scratch home, never the user's own: the harness writes there. */
  home: string;
  /** Of this, only `PATH` and what Windows needs are passed on. Default: the process's environment. */
  inherits?: Env;
  /** Wins over the recipe's variables. */
  env?: Record<string, string>;
  prompt?: string;
  /** A custom command to invoke in place of a prompt. */
  command?: { name: string; args?: string };
  steps?: Step[];
  /** Called whenever the harness has answered a call, before it gets the next. */
  onAnswer?: (() => void) | undefined;
  /** Which of the requests the result has. Default: all. */
  keep?: Keep;
  /** Answers every request, side requests too, in place of `steps`. */
  script?: Script;
  /** These go after the recipe's arguments and before the prompt. */
  extraArgs?: string[];
  /** A folder that runs share, for a harness that unpacks itself. Default: one that lasts for this run. */
  cacheDir?: string;
  /** Runs it in a sandbox, in which it may also write to a folder of its own. */
  confinement?: Confinement | undefined;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** `turns` and `steps` describe the main conversation, and stay empty under a `script`. */
export interface HeadlessRun extends Exit, Conversation {
  requests: ModelRequest[];
  durationMs: number;
  /** Whether it was stopped before its time, as it kept asking the model after being told that all was done. */
  isEndless: boolean;
}

const PASSED_ON = ["PATH", "PATHEXT", "SystemRoot", "ComSpec"];

export function baseEnvironment(from: Env, home: string, cwd: string, temp: string): Record<string, string> {
  const inherited = PASSED_ON.flatMap((name) => (from[name] ? [[name, from[name]]] : []));
  const windows = {
    USERPROFILE: home,
    APPDATA: join(home, "AppData", "Roaming"),
    LOCALAPPDATA: join(home, "AppData", "Local"),
    TEMP: temp,
    TMP: temp,
  };
  return {
    ...Object.fromEntries(inherited),
    ...(process.platform === "win32" ? windows : {}),
    HOME: home,
    PWD: cwd,
    TMPDIR: temp,
    NO_COLOR: "1",
  };
}

function invocation({ recipe, command, prompt = "Say done." }: HeadlessOptions): { args: string[]; stdin: string } {
  if (command && !recipe.command) throw new Error("This harness cannot invoke a custom command in a headless run.");
  const custom = command && fillDeep(recipe.command, { name: command.name, args: command.args ?? "" });
  const text = custom ? custom.prompt.trim() : prompt;
  const args = custom?.args ?? [];
  if (recipe.prompt === "stdin") return { args, stdin: text };
  return { args: [...args, ...fillDeep(recipe.prompt, { prompt: text })], stdin: "" };
}

/**
 * Runs a harness once against a stand-in model. Throws on an abort, on an error in the script, and for a step or
 * command that the recipe lacks; whatever the harness itself does is an outcome.
 */
export async function runHeadless(options: HeadlessOptions): Promise<HeadlessRun> {
  const { program, recipe, signal } = options;
  // Harnesses key their trust by the real path.
  const cwd = realpathSync(options.cwd);
  const project = realpathSync(options.projectRoot ?? cwd);
  mkdirSync(options.home, { recursive: true });
  const home = realpathSync(options.home);
  const { args, stdin } = invocation(options);
  const isConfigured = (file: string, server: string): boolean =>
    [project, home].some((folder) =>
      readBytes(liveDisk, liveDisk.realPath(join(folder, file)))?.includes(`.${server}]`),
    );
  const { script, main, permits, endless } = scriptSteps(recipe, options.steps ?? [], cwd, options, isConfigured);

  const { confinement } = options;
  const run = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-")));
  const cleanUps: (() => unknown)[] = [() => rmSync(run, { recursive: true, force: true, maxRetries: 3 })];
  try {
    const socket = confinement && join(run, "model");
    const standin = await startStandin(recipe.api, options.script ?? script, { socket, keep: options.keep });
    cleanUps.push(standin.close);
    // Programs are unpacked into the cache, so a sandbox must not reach the shared one.
    const cache = resolve((!confinement && options.cacheDir) || run);
    const values = { url: standin.url, cwd, project, home, run, cache };
    for (const [path, text] of runFiles(recipe, values)) {
      const putBack = lendFile(path, text);
      // What ran in a sandbox may have left a link there.
      if (!confinement) cleanUps.push(putBack);
    }
    const env = {
      ...baseEnvironment(options.inherits ?? process.env, home, cwd, run),
      ...fillDeep(recipe.env ?? {}, values),
      ...options.env,
    };
    const started = performance.now();
    const words = [...fillDeep(recipe.args, values), ...permits, ...(options.extraArgs ?? []), ...args];
    const bridge = [assetPath("dist/runtime/bridge.cjs"), new URL(standin.url).port, socket ?? ""];
    const exit = await launch({
      ...(confinement
        ? confined(
            { ...confinement, writable: [...confinement.writable, run] },
            { program: process.execPath, args: [...bridge, liveDisk.realPath(program), ...words], env },
            cwd,
          )
        : { program, args: words, env }),
      cwd,
      stdin,
      timeoutMs: options.timeoutMs ?? recipe.timeout_seconds * 1000,
      mark: { folders: [cwd, project, home, run], variable: `TMPDIR=${run}` },
      signal,
      halt: endless,
    });
    if (standin.scriptErrors.length > 0) throw standin.scriptErrors[0];
    const durationMs = Math.round(performance.now() - started);
    return { ...exit, ...main, requests: standin.requests, durationMs, isEndless: endless.aborted };
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
