import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, extname, join, resolve } from "node:path";
import { runChild } from "./child.ts";
import { DEFAULT_TIMEOUT, type Ending, type HookSpec, type PortableEvent } from "./protocol.ts";

/** Where a hook runs. */
export interface HookLocation {
  /** The runtime folder. */
  readonly runtime: string;
  /** The project's root, or the global scope's folder. */
  readonly base: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** What a hook's `module` exports. Its result is read as a script's stdout would be. */
export type HookHandler = (event: PortableEvent, project: string) => string | undefined | Promise<string | undefined>;

/** One of the `commands` that a SessionStart hook's module may export, for a harness whose plugins answer commands. */
export interface NativeCommand {
  readonly name: string;
  readonly description: string;
  readonly hint: string;
  /** `cwd` is undefined for a session that has no folder. */
  run(input: string, cwd: string | undefined): Promise<{ readonly ok: boolean; readonly text: string }>;
}

interface HookModule {
  readonly handle: HookHandler;
  readonly commands?: readonly NativeCommand[];
}

const INTERPRETERS: Record<string, string[]> = {
  ".js": ["node"],
  ".mjs": ["node"],
  ".cjs": ["node"],
  ".ts": ["node"],
  ".mts": ["node"],
  ".pl": ["perl"],
  ".py": ["python3"],
  ".rb": ["ruby"],
  ".ps1": ["pwsh", "-File"],
};

function folderOf(spec: HookSpec, location: HookLocation): string {
  return spec.folder === undefined ? location.base : join(location.runtime, spec.folder);
}

/** Undefined for a hook that is a script or a command. */
export function moduleOf(spec: HookSpec, location: HookLocation): HookModule | undefined {
  if (spec.module === undefined) return undefined;
  const file = resolve(folderOf(spec, location), spec.module);
  return process.getBuiltinModule("node:module").createRequire(file)(file) as HookModule;
}

/** Runs one hook on one event. It never throws. */
export async function execute(spec: HookSpec, event: PortableEvent, location: HookLocation): Promise<Ending> {
  const folder = folderOf(spec, location);
  const project = spec.layer === "global" ? event.cwd : location.base;
  try {
    const module = moduleOf(spec, location);
    if (module) return { code: 0, stdout: (await module.handle(event, project)) ?? "", stderr: "" };
    const script = spec.script === undefined ? undefined : resolve(folder, spec.script);
    if (script !== undefined && !existsSync(script)) {
      return { failure: `found no ${spec.script} in ${folder}`, stdout: "", stderr: "" };
    }
    const plugin = spec.plugin && join(location.runtime, spec.plugin);
    const env = {
      ...location.env,
      CLAUDE_PROJECT_DIR: project,
      TACKROOM_PROJECT_DIR: project,
      TACKROOM_HARNESS: event.harness,
      ...(plugin && { CLAUDE_PLUGIN_ROOT: plugin, PLUGIN_ROOT: plugin }),
      ...spec.env,
    };
    const argv = script === undefined ? shellFor(spec.command ?? "", location) : interpreterFor(script, location);
    const cwd = existsSync(project) ? project : location.base;
    return await runChild({ argv, cwd, env, input: JSON.stringify(event), seconds: spec.timeout ?? DEFAULT_TIMEOUT });
  } catch (error) {
    return { failure: "failed", stdout: "", stderr: error instanceof Error ? error.message : String(error) };
  }
}

/** Looked up before the hook's own `env` applies, so that a declared PATH cannot hide it. */
function locate(program: string, { env }: HookLocation): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  for (const folder of folders) {
    const found = endings.map((ending) => join(folder, program + ending)).find(existsSync);
    if (found) return found;
  }
  return program === "node" && /^node(\.exe)?$/.test(basename(process.execPath)) ? process.execPath : undefined;
}

function posixShell(location: HookLocation): string | undefined {
  return locate("bash", location) ?? locate("sh", location) ?? (process.platform === "win32" ? undefined : "/bin/sh");
}

function shellFor(command: string, location: HookLocation): string[] {
  const shell = posixShell(location);
  return shell === undefined ? ["powershell.exe", "-NoProfile", "-Command", command] : [shell, "-c", command];
}

/** From the script's first line or its ending, since a checkout can lose the executable bit, and Windows has none. */
function interpreterFor(script: string, location: HookLocation): string[] {
  const bytes = readFileSync(script);
  const head = bytes.toString("utf8", 0, 512);
  if (head.includes("\0")) return [script];
  const words = /^\uFEFF?#!(.*)/.exec(head)?.[1]?.trim().split(/\s+/) ?? INTERPRETERS[extname(script)] ?? [];
  // A shell would exit 2 on another language's syntax, and so deny everything.
  if (words.length === 0 && !/^(\.(ba)?sh)?$/.test(extname(script)))
    throw new Error(`${basename(script)} needs a #! line.`);
  const line = basename(words[0] ?? "") === "env" ? words.slice(words[1] === "-S" ? 2 : 1) : words;
  if (line[0]?.includes("=")) return [locate("env", location) ?? "env", ...line, script];
  const [named, ...flags] = line;
  const program =
    named && /[\\/]/.test(named) && existsSync(named)
      ? named
      : named && (locate(basename(named), location) ?? basename(named));
  const shell = program || (posixShell(location) ?? "sh");
  // A shell takes the CR of a Windows line end for part of a word, and a guard would then fail to guard.
  if (/(^|[\\/])(ba|da|z)?sh(\.exe)?$/.test(shell) && /\r\n|^\uFEFF/.test(head)) {
    return [
      shell,
      ...flags,
      "-c",
      bytes
        .toString()
        .replace(/^\uFEFF/, "")
        .replaceAll("\r\n", "\n"),
      script,
    ];
  }
  return [shell, ...flags, script];
}
