import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Headless } from "../../harness/headless.ts";
import { installedProgram, launchArguments } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { HOOK_LOG } from "../../hooks/protocol.ts";
import { readHookLog } from "../../kinds/hook/run-log.ts";
import type { HookRun } from "../../kinds/shared/evidence.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import type { Step } from "../../model/stand-in.ts";
import { liveDisk } from "../../system/disk.ts";
import type { CheckInput } from "../input.ts";
import { cacheFolder, expectationsFor } from "../input.ts";
import { environmentFor, relocated } from "./environment.ts";
import type { HeadlessOptions, HeadlessRun } from "./run-headless.ts";
import { runHeadless } from "./run-headless.ts";
import { STUB_ANSWER, STUB_CONTROL } from "./stub-servers.ts";
import type { Workspace, WorkspaceOptions } from "./workspace.ts";
import { buildWorkspace } from "./workspace.ts";

export interface RunnableHarness {
  readonly harness: Harness;
  readonly recipe: Headless;
  readonly program: string;
  /** Those that it is meant to load. */
  readonly expectations: readonly Expectation[];
}

export interface RunLimits {
  readonly timeoutMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

export type LoggedRun = HeadlessRun & { readonly hooks: HookRun[] };

/** Each step takes a turn, in which every hook fires. */
const MS_PER_STEP = 1000;

/** The harnesses that are installed and that have a headless recipe. */
export function runnableHarnesses(input: CheckInput): RunnableHarness[] {
  return input.harnesses.flatMap((harness) => {
    const program = installedProgram(harness, input.machine);
    const expectations = expectationsFor(input, harness).filter(({ unsupported }) => unsupported === undefined);
    return program && harness.headless ? [{ harness, recipe: harness.headless, program, expectations }] : [];
  });
}

/** Runs one harness once in a workspace. */
export async function startIn(
  input: CheckInput,
  workspace: Workspace,
  { harness, recipe, program, expectations }: RunnableHarness,
  request: Pick<HeadlessOptions, "command" | "prompt" | "steps" | "onAnswer" | "keep"> & RunLimits,
): Promise<LoggedRun> {
  const { mirror, confinement } = workspace;
  const root = mirror.folder(workspace.root);
  const log = join(mkdtempSync(join(workspace.scratch, "log-")), "hooks.log");
  const run = await runHeadless({
    ...request,
    program,
    recipe: relocated(recipe, harness, input.machine, mirror),
    cwd: mirror.folder(workspace.start),
    projectRoot: root,
    home: mirror.folder(input.machine.home),
    inherits: input.machine.env,
    env: {
      ...environmentFor(harness, expectations, input.machine, mirror, confinement !== undefined),
      [HOOK_LOG]: log,
    },
    extraArgs: launchArguments(harness, root),
    cacheDir: cacheFolder(input.machine),
    confinement,
    timeoutMs:
      request.timeoutMs ?? recipe.timeout_seconds * 1000 + Math.max(0, (request.steps?.length ?? 0) - 20) * MS_PER_STEP,
  });
  return { ...run, hooks: liveDisk.kind(log) === "file" ? readHookLog(log) : [] };
}

/** Does some work in a workspace of its own, which is gone afterwards. */
export async function inWorkspace<T>(
  input: CheckInput,
  { harness }: RunnableHarness,
  options: WorkspaceOptions,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = buildWorkspace(input, [harness], options);
  try {
    return await work(workspace);
  } finally {
    workspace.remove();
  }
}

type McpStep = Extract<Step, { mcp: unknown }>;

/**
 * Makes MCP calls with a stub in place of each server. For each it gives what the model was told, and whether the call
 * arrived; undefined where the stub itself could not be reached.
 */
export async function callStubs(
  input: CheckInput,
  candidate: RunnableHarness,
  calls: readonly McpStep[],
  options: RunLimits & Pick<WorkspaceOptions, "isolation">,
): Promise<({ output: string; done: boolean } | undefined)[]> {
  const stubs = new Map<string, string[]>();
  for (const { mcp } of calls) stubs.set(mcp.server, [...new Set([...(stubs.get(mcp.server) ?? []), mcp.tool])]);
  const servers = [...stubs.keys()];
  const steps = [...servers.map((server) => ({ mcp: { server, tool: STUB_CONTROL } })), ...calls];
  const { isolation, ...limits } = options;
  const run = await inWorkspace(input, candidate, { isolation, stubs }, (workspace) =>
    startIn(input, workspace, candidate, { steps, ...limits }),
  );
  const results = run.steps.map(({ output }) =>
    output === undefined ? undefined : { output, done: output.includes(STUB_ANSWER) },
  );
  return calls.map(({ mcp }, index) => {
    const [control, result] = [results[servers.indexOf(mcp.server)], results[servers.length + index]];
    // A rule on the whole server takes the control too.
    return control?.done || (result && isRefusal(candidate.recipe, run, result.output)) ? result : undefined;
  });
}

/** Whether this is what the model is told of a call that a hook or a rule held back. */
export function isRefusal({ refusals = [] }: Headless, { hooks }: LoggedRun, output: string): boolean {
  const reasons = hooks.flatMap(({ verdict }) => verdict?.deny ?? verdict?.ask ?? []);
  const start = (reason: string): string => (reason.trim().split("\n")[0] ?? "").slice(0, 60).replace(/\.$/, "");
  const told = new Prompt(output);
  return (
    refusals.some((pattern) => new RegExp(pattern).test(output)) ||
    reasons.some((reason) => told.holds(start(reason)) || output.includes(JSON.stringify(start(reason)).slice(1, -1)))
  );
}
