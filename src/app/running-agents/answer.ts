import { type Agent, listAgents } from "../../fleet/agents.ts";
import { Conversation } from "../../fleet/converse.ts";
import { loadMarkers } from "../../fleet/markers.ts";
import { type Choice, promptId, spelledOut } from "../../model/agent-prompt.ts";
import { cancelled, TackroomError } from "../../model/errors.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { type Context, contextOf } from "../context.ts";
import { chooseAgent } from "./choose.ts";

export interface AnswerOptions extends CallOptions {
  /** A name or a number. The default is the only agent that waits, else the only agent. */
  readonly agent?: string | undefined;
  /** `yes`, `no` or a choice's key. Without it, `choose` is asked. */
  readonly choice?: string | undefined;
  /** Answer only if the agent still asks the question of this id, from `ps`. */
  readonly expect?: string | undefined;
}

export type AnswerResult = Result<{
  readonly agent: string;
  readonly question: string;
  readonly choice: Choice;
  /** Whether the question was seen to leave the screen. */
  readonly closed: boolean;
}>;

export async function answer({ expect, ...options }: AnswerOptions = {}): Promise<AnswerResult> {
  const context = contextOf(options);
  const { machine, signal } = context;
  const markers = await loadMarkers(machine);
  const agent = await chooseAgent(context, options.agent, (await listAgents(machine, markers)).agents);
  const asked = options.choice === undefined ? await askUser(context, agent) : undefined;
  const conversation = new Conversation(machine, agent, markers, signal);
  const { prompt, choice, closed } = await conversation.answer(options.choice ?? asked?.key ?? "", expect ?? asked?.id);
  return resultOf({ agent: agent.record.name, question: prompt.question, choice, closed });
}

async function askUser(
  { choose }: Context,
  { prompt, record }: Agent,
): Promise<{ key: string; id: string } | undefined> {
  if (!prompt || prompt.choices.length === 0) return undefined;
  if (!choose) throw new TackroomError("usage", `say yes, no or a choice. ${record.name} asks: ${spelledOut(prompt)}`);
  const [key] = await choose({
    message: `${record.name}: ${prompt.question}`,
    context: prompt.context,
    choices: prompt.choices.map(({ key: value, label }) => ({ value, label })),
    several: false,
  });
  if (key === undefined) throw cancelled();
  return { key, id: promptId(prompt) };
}
