import { basename } from "node:path";
import { type Placed, roster } from "../../fleet/agents.ts";
import { furnish } from "../../fleet/attach.ts";
import { isSameSlot, type Launch, launchInTmux } from "../../fleet/launch.ts";
import { checkName, knownWorkspaces, workspaceRoot } from "../../fleet/names.ts";
import { furnishings, type LaunchContext, launchContextAt, prepare } from "../../fleet/prepare.ts";
import { checkVariables } from "../../fleet/profiles.ts";
import type { Recipe } from "../../fleet/store.ts";
import { resolveTarget } from "../../fleet/target.ts";
import { hasTmux } from "../../fleet/tmux.ts";
import { openWorktree } from "../../fleet/worktrees.ts";
import { TackroomError, throwIfCancelled } from "../../model/errors.ts";
import type { AgentInfo, Terminal } from "../../model/fleet.ts";
import type { Notice } from "../../model/notice.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import type { Machine } from "../../system/machine.ts";
import { type Context, contextOf } from "../context.ts";
import { type Applied, applyFirst } from "./apply-first.ts";
import { agentInfo } from "./views.ts";

export interface RunOptions extends CallOptions {
  /** Each is `@profile`, or a harness, a model or a model class with an optional `@instance`. Several need `split`. */
  readonly targets?: readonly string[] | undefined;
  /** A model, or one of the classes `top`, `standard`, `light` and `fast`. */
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  /** The first prompt. */
  readonly task?: string | undefined;
  /** Start another, even where one is running. */
  readonly new?: boolean | undefined;
  /** Fail rather than use `terminal` where there is no tmux. */
  readonly detach?: boolean | undefined;
  /** Start each target in a pane of one window. */
  readonly split?: boolean | undefined;
  /** Work on the branch of this name, in a folder of its own. */
  readonly worktree?: string | undefined;
  /** Start in this workspace, where an agent has run before, and not in `cwd`. */
  readonly workspace?: string | undefined;
  /** Set for the agent, on top of `env`. A leading `~/` and `$NAME` are filled in. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
  /** The harness's own arguments. */
  readonly args?: readonly string[] | undefined;
  /** Use `terminal` even where there is tmux. */
  readonly foreground?: boolean | undefined;
  /** Runs the agent with `foreground`, or where there is no tmux. */
  readonly terminal?: Terminal | undefined;
}

export type RunResult = Result<{
  /** How many files the set-up changed first, and how many it left in conflict. */
  readonly changed: number;
  readonly conflicts: number;
  readonly notices: readonly Notice[];
  /** `launched` is false for one that was running already. Empty after a run on `terminal`. */
  readonly agents: readonly (AgentInfo & { readonly launched: boolean })[];
  /** After a run on `terminal`. */
  readonly exitCode?: number;
}>;

/** Applies the set-up, and starts agents in the background. `attach` goes to one. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const context = contextOf(options);
  const { machine, signal } = context;
  const { targets = [], task } = options;
  const inTmux = !options.foreground && hasTmux(machine.env);
  const fresh = options.new || options.split;
  checkUsage(options, inTmux);
  const terminal = inTmux ? undefined : requireTerminal(options);
  const start = await launchContextAt(
    options.workspace ? workspaceRoot(machine, options.workspace) : context.cwd,
    machine,
  );
  const asked = (targets.length > 0 ? targets : [undefined]).map((word) => recipeFor(word, options, start));
  // All that can be refused is refused before anything is written.
  for (const recipe of asked) prepare(start, recipe, { task });
  if (inTmux && !fresh && !options.worktree) for (const recipe of asked) refuseWhatWouldBeLost(machine, recipe, task);

  const { launchContext, applied, workspace } = await prepareFolder(context, options.worktree, start, asked);
  const launches = asked.map((recipe) => prepare(launchContext, { ...recipe, root: launchContext.root }, { task }));
  const fields = { changed: applied.written.length, conflicts: applied.conflicts, notices: applied.notices };
  if (terminal) {
    throwIfCancelled(signal);
    const { program, args, env, recipe } = launches[0] as Launch;
    const exitCode = await terminal({ program, args, cwd: recipe.root, env: { ...env, PWD: recipe.root } });
    return resultOf({ ...fields, agents: [], exitCode });
  }

  const started: { agent: Placed; launched: boolean }[] = [];
  for (const launch of launches) {
    const beside = started[0]?.agent;
    // Once one agent has started, the rest of its window does too.
    const result = await launchInTmux(machine, launch, { workspace, fresh, beside }, beside ? undefined : signal);
    if (result.launched) furnish(machine, result.agent, furnishings(launchContext));
    else refuseWhatWouldBeLost(machine, launch.recipe, task);
    started.push(result);
  }
  return resultOf({
    ...fields,
    agents: started.map(({ agent, launched }) => ({ ...agentInfo(agent.record), launched })),
  });
}

function checkUsage(options: RunOptions, inTmux: boolean): void {
  const usage = (message: string): TackroomError => new TackroomError("usage", message);
  const { targets = [] } = options;
  if (targets.length > 1 && !options.split)
    throw usage("give one target, or several with --split. A first prompt goes in --task.");
  if (options.split && targets.length < 2) throw usage("--split needs two or more targets.");
  for (const name of ["task", "model", "effort"] as const)
    if (options[name]?.trim() === "") throw usage(`--${name} is empty.`);
  if (options.worktree !== undefined) checkName(options.worktree, "a worktree");
  const needsTmux = (["detach", "split"] as const).find((name) => options[name]);
  if (needsTmux && options.foreground) throw usage(`--${needsTmux} and --foreground do not go together.`);
  if (needsTmux && !inTmux) throw noTmux(`--${needsTmux}`);
}

function noTmux(what: string): TackroomError {
  return new TackroomError("no_tmux", `${what} needs tmux, which is not on the PATH. Install tmux 3.2 or newer.`);
}

function requireTerminal({ terminal, foreground }: RunOptions): Terminal {
  if (terminal) return terminal;
  throw foreground
    ? new TackroomError("no_terminal", "an agent in the foreground needs a terminal.")
    : noTmux("an agent in the background");
}

function recipeFor(word: string | undefined, options: RunOptions, launchContext: LaunchContext): Recipe {
  const { harness, ...target } = resolveTarget(word, options.model, launchContext);
  // An account that the shell selects must be the one that `restore` uses too.
  const variable = target.profile === undefined ? harness.account?.config_dir_env : undefined;
  const account = variable && launchContext.machine.env[variable];
  return {
    ...target,
    harness: harness.key,
    root: launchContext.root,
    effort: options.effort,
    worktree: options.worktree,
    args: options.args ?? [],
    env: {
      ...(variable && account && { [variable]: account.replaceAll("$", "$$$$") }),
      ...checkVariables(options.variables ?? {}),
    },
  };
}

/** Returning to a running agent gives it nothing new, and that must not go unsaid. */
function refuseWhatWouldBeLost(machine: Machine, recipe: Recipe, task: string | undefined): void {
  const { record } = roster(machine).agents.find((each) => !each.pane.dead && isSameSlot(each.record, recipe)) ?? {};
  if (!record) return;
  const differs = {
    task: task !== undefined,
    model: recipe.model !== undefined && recipe.model !== record.model,
    effort: recipe.effort !== undefined && recipe.effort !== record.effort,
    profile: recipe.profile !== undefined && recipe.profile !== record.profile,
    arguments: recipe.args.length > 0 && JSON.stringify(recipe.args) !== JSON.stringify(record.args),
    variables: Object.entries(recipe.env).some(([name, value]) => record.env[name] !== value),
  };
  const lost = Object.entries(differs).flatMap(([what, is]) => (is ? [what] : []));
  if (lost.length === 0) return;
  const way = `--new starts another${differs.task ? `, and \`tackroom send ${record.name}\` gives this one a task` : ""}.`;
  throw new TackroomError(
    "agent_running",
    `${record.name} is running already, and would not get the ${lost.join(" or ")}. ${way}`,
  );
}

/** Applies the set-up where the agents will start: in the project, or in its worktree. */
async function prepareFolder(
  context: Context,
  worktree: string | undefined,
  start: LaunchContext,
  recipes: readonly Recipe[],
): Promise<{ launchContext: LaunchContext; applied: Applied; workspace?: string }> {
  const { machine } = context;
  if (worktree === undefined) return { launchContext: start, applied: await applyFirst(context, start, recipes) };
  const { result, main, folder, root } = await openWorktree(machine, start.root, worktree, async (root) => {
    const launchContext = await launchContextAt(root, machine);
    const applied = await applyFirst(context, launchContext, recipes);
    return { result: { launchContext, applied }, written: applied.written };
  });
  const origin = main + root.slice(folder.length);
  const name = knownWorkspaces(machine).find((each) => each.root === origin)?.name ?? basename(origin);
  return { ...result, workspace: `${name}+${worktree}` };
}
