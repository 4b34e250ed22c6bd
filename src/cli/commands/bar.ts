import { listAgents } from "../../fleet/agents.ts";
import { boundKeys } from "../../fleet/attach.ts";
import type { Invocation, Outcome } from "../command.ts";

/** tmux expands the formats in what this prints, so it holds no text of an agent's. */
export async function bar({ machine, args: [id] }: Invocation): Promise<Outcome> {
  const { agents } = await listAgents(machine);
  const own = agents.find(({ record }) => record.id === id);
  const waiting = agents.filter((agent) => agent !== own && agent.status === "waiting").length;
  const key = own && waiting > 0 ? boundKeys(own.tmux).own.peek : undefined;
  const others = `#[reverse] ${waiting} waiting${key ? `: #{prefix} ${key} peeks` : ""} #[noreverse]`;
  const text = [...(waiting > 0 ? [others] : []), ...(own ? [`${own.status} ·`] : [])].join(" ");
  return { data: { text }, lines: () => [text] };
}
