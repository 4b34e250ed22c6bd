import { basename } from "node:path";
import { type Placed, roster } from "../../fleet/agents.ts";
import { attach, furnish } from "../../fleet/attach.ts";
import { isSameSlot, type Launch, launchHere, launchInTmux } from "../../fleet/launch.ts";
import { checkName, knownWorkspaces, workspaceRoot } from "../../fleet/names.ts";
import { furnishings, type LaunchContext, launchContextAt, prepare } from "../../fleet/prepare.ts";
import { parseVariables } from "../../fleet/profiles.ts";
import type { Recipe } from "../../fleet/store.ts";
import { resolveTarget } from "../../fleet/target.ts";
import { hasTmux } from "../../fleet/tmux.ts";
import { openWorktree } from "../../fleet/worktrees.ts";
import { TackroomError } from "../../model/errors.ts";
import { abbreviateHome } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { type Applied, setUp } from "../fleet/set-up.ts";
import { recordView } from "../fleet/view.ts";
import { wrap } from "../layout.ts";
import { bold, clearProgress, printLines } from "../terminal.ts";

type Options = Record<"model" | "effort" | "task" | "worktree" | "workspace", string> &
  Record<"new" | "detach" | "split" | "foreground", boolean> & { env: string[] };

export async function run(invocation: Invocation<Options>): Promise<Outcome> {
  const { machine, options, args, passed } = invocation;
  const words = args.slice(0, args.length - passed.length);
  const inTmux = !options.foreground && hasTmux(machine.env);
  const fresh = options.new || options.split;
  checkUsage(invocation, words, inTmux);
  const start = await launchContextAt(
    options.workspace ? workspaceRoot(machine, options.workspace) : invocation.cwd,
    machine,
  );
  const asked = (words.length > 0 ? words : [undefined]).map((word) => recipeFor(word, invocation, start));
  // All that can be refused is refused before anything is written.
  for (const recipe of asked) prepare(start, recipe, options);
  if (inTmux && !fresh && !options.worktree) for (const recipe of asked) refuseWhatWouldBeLost(invocation, recipe);

  const { launchContext, applied, workspace } = await settle(invocation, start, asked);
  const recipes = asked.map((recipe) => ({ ...recipe, root: launchContext.root }));
  const launches = recipes.map((recipe) => prepare(launchContext, recipe, options));
  const data = { changed: applied.written.length, conflicts: applied.conflicts };
  clearProgress();
  printLines(applied.lines, process.stderr);
  if (!inTmux) {
    const exitCode = await launchHere(launches[0] as Launch);
    return { data: { ...data, agents: [], exitCode }, lines: () => [], exitCode };
  }

  const started: { agent: Placed; launched: boolean }[] = [];
  for (const launch of launches) {
    const result = await launchInTmux(machine, launch, { workspace, fresh, beside: started[0]?.agent });
    if (result.launched) furnish(machine, result.agent, furnishings(launchContext));
    else refuseWhatWouldBeLost(invocation, launch.recipe);
    started.push(result);
  }
  const attaches = invocation.interactive && !options.detach;
  if (attaches && started[0]) await attach(machine, started[0].agent);
  const agents = started.map(({ agent, launched }) => ({ ...recordView(agent.record), launched }));
  const told = ({ agent: { record }, launched }: (typeof started)[number]): string[] =>
    wrap(
      launched
        ? `Started ${bold(record.name)} in ${abbreviateHome(record.root, machine.home)}.`
        : `${bold(record.name)} is running already.`,
    );
  const way = `\`tackroom attach ${started[0]?.agent.record.name}\` goes there.`;
  return { data: { ...data, agents }, lines: () => (attaches ? [] : [...started.flatMap(told), way]) };
}

function checkUsage({ options }: Invocation<Options>, words: readonly string[], inTmux: boolean): void {
  const usage = (message: string): TackroomError => new TackroomError("usage", message);
  if (words.length > 1 && !options.split)
    throw usage("give one target, or several with --split. A first prompt goes in --task.");
  if (options.split && words.length < 2) throw usage("--split needs two or more targets.");
  for (const name of ["task", "model", "effort"] as const)
    if (options[name]?.trim() === "") throw usage(`--${name} is empty.`);
  if (options.worktree !== undefined) checkName(options.worktree, "a worktree");
  const needsTmux = (["detach", "split"] as const).find((name) => options[name]);
  if (needsTmux && options.foreground) throw usage(`--${needsTmux} and --foreground do not go together.`);
  if (needsTmux && !inTmux)
    throw new TackroomError(
      "no_tmux",
      `--${needsTmux} needs tmux, which is not on the PATH. Install tmux 3.2 or newer.`,
    );
}

function recipeFor(
  word: string | undefined,
  { options, passed, machine }: Invocation<Options>,
  launchContext: LaunchContext,
): Recipe {
  const { harness, ...target } = resolveTarget(word, options.model, launchContext);
  // An account that the shell selects must be the one that `restore` uses too.
  const variable = target.profile === undefined ? harness.account?.config_dir_env : undefined;
  const account = variable && machine.env[variable];
  return {
    ...target,
    harness: harness.key,
    root: launchContext.root,
    effort: options.effort,
    worktree: options.worktree,
    args: passed,
    env: {
      ...(variable && account && { [variable]: account.replaceAll("$", "$$$$") }),
      ...parseVariables(options.env),
    },
  };
}

/** Returning to a running agent gives it nothing new, and that must not go unsaid. */
function refuseWhatWouldBeLost({ machine, options }: Invocation<Options>, recipe: Recipe): void {
  const { record } = roster(machine).agents.find((each) => !each.pane.dead && isSameSlot(each.record, recipe)) ?? {};
  if (!record) return;
  const differs = {
    task: options.task !== undefined,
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
async function settle(
  invocation: Invocation<Options>,
  start: LaunchContext,
  recipes: readonly Recipe[],
): Promise<{ launchContext: LaunchContext; applied: Applied; workspace?: string }> {
  const { machine, options } = invocation;
  if (options.worktree === undefined) return { launchContext: start, applied: await setUp(invocation, start, recipes) };
  const { result, main, folder, root } = await openWorktree(machine, start.root, options.worktree, async (root) => {
    const launchContext = await launchContextAt(root, machine);
    const applied = await setUp(invocation, launchContext, recipes);
    return { result: { launchContext, applied }, written: applied.written };
  });
  const origin = main + root.slice(folder.length);
  const name = knownWorkspaces(machine).find((each) => each.root === origin)?.name ?? basename(origin);
  return { ...result, workspace: `${name}+${options.worktree}` };
}
