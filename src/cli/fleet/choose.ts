import type { Agent } from "../../fleet/agents.ts";
import { select } from "../../fleet/select.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Invocation } from "../command.ts";
import { shorten } from "../layout.ts";
import { pickOne } from "../prompts.ts";
import { gistOf } from "./view.ts";

/** The agent that `word` names. Without one: the only agent that waits, else the only agent, else the user's pick. */
export async function chooseAgent(
  invocation: Invocation,
  word: string | undefined,
  agents: readonly Agent[],
): Promise<Agent> {
  if (word !== undefined) return select(word, agents, invocation);
  const waiting = agents.filter(({ status }) => status === "waiting");
  const [first] = agents;
  if (!first) throw new TackroomError("unknown_agent", "there is no agent to go to. `tackroom run` starts one.");
  if (waiting.length === 1 || agents.length === 1) return waiting[0] ?? first;
  const names = agents.map(({ record }) => record.name);
  if (!invocation.interactive)
    throw new TackroomError("ambiguous_agent", `name one of ${names.join(", ")}.`, { choices: names });
  const choices = agents.map((agent) => ({
    value: agent.record.name,
    label: `${agent.status.padEnd(7)} ${agent.record.name}`,
    hint: shorten(gistOf(agent), 40),
  }));
  return select(await pickOne("Which agent?", choices), agents, invocation);
}
