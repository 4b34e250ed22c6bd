import { existsSync } from "node:fs";
import { nearestWith } from "../../config/scope.ts";
import { type Placed, roster } from "../../fleet/agents.ts";
import { stop } from "../../fleet/launch.ts";
import { select } from "../../fleet/select.ts";
import { type AgentRecord, forget } from "../../fleet/store.ts";
import { checkRemovable, listWorktrees, type Worktree } from "../../fleet/worktrees.ts";
import { TackroomError } from "../../model/errors.ts";
import { isInside, type Machine } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { obtainConsent } from "../session.ts";
import { bold } from "../terminal.ts";
import { refuseWhileUsed, removeAndTell } from "./worktree.ts";

type Options = Record<"all" | "exited" | "clean" | "dropIgnored", boolean>;
type Target = Placed | { readonly record: AgentRecord; readonly pane?: undefined };

export async function kill(invocation: Invocation<Options>): Promise<Outcome> {
  const { machine, options, args } = invocation;
  if ([args.length > 0, options.all, options.exited].filter(Boolean).length !== 1)
    throw new TackroomError("usage", "name the agents, or give one of --all and --exited.");
  const { agents, stopped } = roster(machine);
  const everyone: Target[] = [...agents, ...stopped.map((record) => ({ record }))];
  const targets =
    args.length > 0
      ? [...new Set(args.map((word) => select(word, everyone, invocation)))]
      : everyone.filter(({ pane }) => options.all || pane?.dead);
  const worktrees = options.clean ? worktreesOf(machine, targets, args.length > 0) : [];
  for (const worktree of worktrees) {
    refuseWhileUsed(
      worktree,
      agents.filter((agent) => !targets.includes(agent)),
    );
    checkRemovable(machine, worktree, options.dropIgnored ?? false);
  }
  const living = targets.filter(({ pane }) => pane && !pane.dead).map(({ record }) => record.name);
  if (living.length > 0 && !invocation.yes) await obtainConsent(invocation, "This ends:", living);
  await Promise.all(targets.map((target) => (target.pane ? stop(machine, target) : forget(machine, target.record.id))));
  const removed = worktrees.map((worktree) => removeAndTell(machine, worktree, options.dropIgnored ?? false));
  const killed = targets.map(({ record }) => record.name);
  return {
    data: { killed, worktrees: removed.map(({ data }) => data) },
    lines: () => [
      ...(killed.length > 0 ? killed.map((name) => `Killed ${bold(name)}.`) : ["There is no agent to kill."]),
      ...removed.flatMap(({ lines }) => lines()),
      ...(options.clean ? [] : [...new Set(targets.flatMap(({ record }) => record.worktree ?? []))]).map(
        (name) => `Its worktree stays; \`tackroom worktree remove ${name}\` removes it.`,
      ),
    ],
  };
}

function worktreesOf(machine: Machine, targets: readonly Target[], named: boolean): Worktree[] {
  const found = targets.flatMap(({ record: { name, root, worktree } }) => {
    // One that was started from inside a worktree has none on record, and gives it up only when it is named.
    const mayHaveOne = worktree !== undefined || (named && nearestWith(root, ".git") !== undefined);
    const all = mayHaveOne && existsSync(root) ? listWorktrees(machine, root) : [];
    const own = all.filter(({ folder }) => isInside(folder, root));
    if (named && own.length === 0) throw new TackroomError("usage", `${name} has no worktree for --clean to remove.`);
    return own;
  });
  return [...new Map(found.map((worktree) => [worktree.folder, worktree])).values()];
}
