import { type Placed, roster } from "../../fleet/agents.ts";
import { stop } from "../../fleet/launch.ts";
import { launchContextAt } from "../../fleet/prepare.ts";
import { forget, readRecords } from "../../fleet/store.ts";
import { listWorktrees, removeWorktree, type Worktree, workIn } from "../../fleet/worktrees.ts";
import { suggestion, TackroomError } from "../../model/errors.ts";
import { count } from "../../model/wording.ts";
import { abbreviateHome, isInside, type Machine } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { bold, dim, yellow } from "../terminal.ts";

const working = ({ folder }: Worktree, agents: readonly Placed[]): string[] =>
  agents.filter(({ record, pane }) => !pane.dead && isInside(folder, record.root)).map(({ record }) => record.name);

export async function list({ machine, cwd }: Invocation): Promise<Outcome> {
  const { agents } = roster(machine);
  const worktrees = listWorktrees(machine, (await launchContextAt(cwd, machine)).root).map((worktree) => ({
    name: worktree.name,
    folder: worktree.folder,
    agents: working(worktree, agents),
    ...workIn(machine, worktree),
  }));
  const rows = worktrees.map(({ name, folder, agents, uncommitted }) => [
    bold(name),
    uncommitted.length > 0 ? yellow(`${uncommitted.length} uncommitted`) : "clean",
    count(agents.length, "agent"),
    dim(abbreviateHome(folder, machine.home)),
  ]);
  return {
    data: { worktrees },
    lines: () => (rows.length > 0 ? table(rows) : ["`tackroom run --worktree NAME` makes the first."]),
  };
}

export async function remove({ machine, cwd, args, options }: Invocation<{ dropIgnored: boolean }>): Promise<Outcome> {
  const all = listWorktrees(machine, (await launchContextAt(cwd, machine)).root);
  const [name = ""] = args;
  const worktree = all.find((each) => each.name === name);
  if (!worktree)
    throw new TackroomError(
      "unknown_worktree",
      `there is no worktree "${name}". ${suggestion(
        name,
        all.map((each) => each.name),
      )}`,
    );
  const { agents } = roster(machine);
  refuseWhileUsed(worktree, agents);
  const outcome = removeAndTell(machine, worktree, options.dropIgnored ?? false);
  for (const agent of agents) if (isInside(worktree.folder, agent.record.root)) await stop(machine, agent);
  return outcome;
}

export function refuseWhileUsed(worktree: Worktree, agents: readonly Placed[]): void {
  const names = working(worktree, agents);
  if (names.length > 0)
    throw new TackroomError(
      "worktree_in_use",
      `${worktree.folder}: is in use by ${names.join(", ")}. Kill that first.`,
    );
}

export function removeAndTell(machine: Machine, worktree: Worktree, dropIgnored: boolean): Outcome {
  const { name, folder } = worktree;
  const { branchKept } = removeWorktree(machine, worktree, dropIgnored);
  for (const { id, root } of readRecords(machine)) if (isInside(folder, root)) forget(machine, id);
  const branch = branchKept ? `The branch ${name} stays.` : "Its branch held nothing unmerged, and went too.";
  return {
    data: { name, folder, branchKept },
    lines: () => wrap(`Removed ${abbreviateHome(folder, machine.home)}. ${branch}`),
  };
}
