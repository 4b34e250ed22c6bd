import type { Agent } from "../../fleet/agents.ts";
import { select } from "../../fleet/select.ts";
import { cancelled, TackroomError } from "../../model/errors.ts";
import { summaryOf } from "../../model/fleet.ts";
import type { Context } from "../context.ts";

/** The agent that `word` names. Without one: the only agent that waits, else the only agent, else the user's pick. */
export async function chooseAgent(
  context: Context,
  word: string | undefined,
  agents: readonly Agent[],
): Promise<Agent> {
  if (word !== undefined) return select(word, agents, context);
  const waiting = agents.filter(({ status }) => status === "waiting");
  const [first] = agents;
  if (!first) throw new TackroomError("unknown_agent", "there is no agent to go to. `tackroom run` starts one.");
  if (waiting.length === 1 || agents.length === 1) return waiting[0] ?? first;
  const names = agents.map(({ record }) => record.name);
  if (!context.choose)
    throw new TackroomError("ambiguous_agent", `name one of ${names.join(", ")}.`, { choices: names });
  const choices = agents.map((agent) => ({
    value: agent.record.name,
    label: `${agent.status.padEnd(7)} ${agent.record.name}`,
    hint: summaryOf(agent),
  }));
  const [name] = await context.choose({ message: "Which agent?", choices, several: false });
  if (name === undefined) throw cancelled();
  return select(name, agents, context);
}
