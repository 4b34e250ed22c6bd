import { worktreeList, worktreeRemove } from "../../app/running-agents/worktree.ts";
import type { RemovedWorktree } from "../../model/fleet.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { shortPath, table, wrap } from "../layout.ts";
import { bold, dim, yellow } from "../terminal.ts";

export async function list({ call }: Invocation): Promise<Outcome> {
  const result = await worktreeList(call);
  const rows = result.worktrees.map(({ name, folder, agents, uncommitted, ahead }) => [
    bold(name),
    [ahead && `${count(ahead, "commit")} ahead`, uncommitted.length && `${uncommitted.length} uncommitted`]
      .flatMap((part) => (part ? yellow(part) : []))
      .join(", ") || "clean",
    count(agents.length, "agent"),
    dim(shortPath(folder)),
  ]);
  return {
    result,
    lines: () => (rows.length > 0 ? table(rows) : ["There is no worktree. `tackroom run --worktree NAME` makes one."]),
  };
}

export async function remove({
  call,
  args: [name = ""],
  options,
}: Invocation<{ dropIgnored: boolean }>): Promise<Outcome> {
  const result = await worktreeRemove({ ...options, ...call, name });
  return { result, lines: () => removalLines(result) };
}

export function removalLines({ name, folder, branchKept, ahead }: RemovedWorktree): string[] {
  const unmerged = ahead > 0 ? `, with ${count(ahead, "unmerged commit")}` : "";
  const branch = branchKept
    ? `The branch ${name} stays${unmerged}.`
    : "Its branch held nothing unmerged, and went too.";
  return wrap(`Removed ${shortPath(folder)}. ${branch}`);
}
