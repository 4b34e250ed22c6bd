import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { builtin, requireFile } from "./builtin.ts";
import { runChild } from "./child.ts";
import type { Dialect } from "./dialect.ts";
import { commandLineOf, interpreterFor, STRIP_TYPES } from "./interpreter.ts";
import type { Rules } from "./protocol.ts";
import { DEFAULT_TIMEOUT, type Ending, type HookSpec, PERMISSIONS_FILE, type PortableEvent } from "./protocol.ts";
import { checkoutOf, currentRoot, startFolder } from "./start-folder.ts";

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

/** One firing of an event, as all of its hooks share it. */
export interface Firing {
  readonly dialect: Dialect;
  /** The harness's own name for the tool. */
  readonly tool: string;
  /** By `process.uptime()`. A hook's time limit covers all of its runs, as a patch gives it one for each file. */
  readonly since: number;
}

/** What `permissions.cjs` exports. */
export interface PermissionCheck {
  /** A reply, as a script would print it. */
  check(rules: Rules, call: PortableEvent, site: CallSite): string;
  matches(rule: string, call: PortableEvent, site: CallSite): boolean;
}

/** What a rule's paths and tool names are read against. */
export interface CallSite extends Pick<Firing, "dialect" | "tool"> {
  readonly roots: readonly string[];
  readonly home: string;
}

function folderOf(spec: HookSpec, location: HookLocation): string {
  return spec.folder === undefined ? location.base : join(location.runtime, spec.folder);
}

/** Undefined for a hook that is a script or a command. */
export function moduleOf(spec: HookSpec, location: HookLocation): HookModule | undefined {
  if (spec.module === undefined) return undefined;
  if (typeof process.getBuiltinModule !== "function")
    throw new Error(`It needs Node 20.19 or 22.3, and this is ${process.version}.`);
  return requireFile(resolve(folderOf(spec, location), spec.module));
}

function projectOf(spec: HookSpec, { cwd }: PortableEvent, { base, env }: HookLocation, { dialect }: Firing): string {
  return spec.layer === "global" ? (env[dialect.project_env ?? ""] ?? cwd) : base;
}

function siteOf(spec: HookSpec, event: PortableEvent, location: HookLocation, firing: Firing): CallSite {
  const project = projectOf(spec, event, location, firing);
  // A harness that names no project may have been started below its root.
  const other = spec.layer === "global" ? checkoutOf(project) : currentRoot(project, event.cwd);
  const home = location.env.HOME ?? location.env.USERPROFILE ?? builtin("node:os").homedir();
  return { ...firing, roots: [...new Set([project, other ?? project])], home };
}

const permissionCheck = ({ runtime }: HookLocation): PermissionCheck => requireFile(join(runtime, PERMISSIONS_FILE));

/** Whether a hook's `if` takes this call. Where that cannot be told, the hook runs. */
export function meetsCondition(spec: HookSpec, call: PortableEvent, location: HookLocation, firing: Firing): boolean {
  if (spec.if === undefined || firing.dialect.tests_if) return true;
  try {
    return permissionCheck(location).matches(spec.if, call, siteOf(spec, call, location, firing));
  } catch {
    return true;
  }
}

/** Runs one hook on one event. It never throws. */
export async function execute(
  spec: HookSpec,
  event: PortableEvent,
  location: HookLocation,
  firing: Firing,
): Promise<Ending> {
  const folder = folderOf(spec, location);
  const project = projectOf(spec, event, location, firing);
  const printing = (stdout = ""): Ending => ({ code: 0, stdout, stderr: "" });
  try {
    if (spec.rules)
      return printing(permissionCheck(location).check(spec.rules, event, siteOf(spec, event, location, firing)));
    const module = moduleOf(spec, location);
    if (module) return printing(await module.handle(event, project));
    const script = spec.script === undefined ? undefined : resolve(folder, spec.script);
    if (script !== undefined && !existsSync(script))
      return { failure: `found no ${spec.script} in ${folder}`, stdout: "", stderr: "" };
    const plugin = spec.plugin && join(location.runtime, spec.plugin);
    const env = {
      ...location.env,
      CLAUDE_PROJECT_DIR: project,
      TACKROOM_PROJECT_DIR: project,
      TACKROOM_HARNESS: event.harness,
      ...(plugin && { CLAUDE_PLUGIN_ROOT: plugin, PLUGIN_ROOT: plugin }),
      ...spec.env,
    };
    const argv = script === undefined ? commandLineOf(spec, location.env, env) : interpreterFor(script, location.env);
    const ending = await runChild({
      argv,
      cwd: startFolder(spec, location.base, event.cwd),
      env,
      input: JSON.stringify(event),
      seconds: spec.timeout ?? DEFAULT_TIMEOUT,
      since: firing.since,
      background: spec.async && !firing.dialect.runs_async,
    });
    const isTooOld = ending.code === 9 && ending.stderr.includes(STRIP_TYPES);
    return isTooOld
      ? { failure: "could not start, as TypeScript needs Node 22.6 or newer", stdout: "", stderr: "" }
      : ending;
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return {
      failure: "failed",
      stdout: "",
      stderr: spec.rules ? `${message.split("\n")[0]}. Run \`tackroom apply\`.` : message,
    };
  }
}
