import { listAgents, type Placed, roster } from "../../fleet/agents.ts";
import { float, POPUP_VARIABLE, showAgent } from "../../fleet/attach.ts";
import { Conversation } from "../../fleet/converse.ts";
import { stop } from "../../fleet/launch.ts";
import { loadMarkers } from "../../fleet/markers.ts";
import { forget } from "../../fleet/store.ts";
import { type Choice, type Prompt, promptId } from "../../model/agent-prompt.ts";
import { TackroomError } from "../../model/errors.ts";
import type { AgentInfo, AgentStatus, AgentView, Terminal } from "../../model/fleet.ts";
import type { CallOptions } from "../../model/options.ts";
import { contextOf } from "../context.ts";
import { newlyWaiting } from "./changes.ts";
import type { PsOptions } from "./ps.ts";
import { agentView } from "./views.ts";

/** An agent as a live view shows it, with its screen. */
export interface BoardAgent {
  readonly record: Pick<AgentInfo, "name" | "model" | "effort"> & { readonly id: string; readonly started: number };
  readonly status: AgentStatus;
  readonly since: number | undefined;
  readonly exitCode: number | undefined;
  readonly screen: string;
  readonly line: string;
  readonly prompt: Prompt | undefined;
}

export interface BoardListing {
  readonly agents: readonly BoardAgent[];
  /** How many agents `restore` would bring back. */
  readonly stopped: number;
  /** Those that did not wait, or not at this question, in the listing before. */
  readonly startedWaiting: readonly AgentView[];
}

/** What a live view shows and does. An action holds only for the launch and the question that were shown. */
export interface BoardSource {
  /** Whether this runs in a popup, which should close once the user has gone to an agent. */
  readonly inPopup: boolean;
  list(): Promise<BoardListing>;
  answer(agent: BoardAgent, word: string): Promise<Choice>;
  send(agent: BoardAgent, text: string): Promise<void>;
  kill(agent: BoardAgent): Promise<void>;
  attach(agent: BoardAgent, terminal: Terminal): Promise<void>;
}

export async function openBoard(options: Omit<PsOptions, "all">): Promise<BoardSource> {
  const { machine, signal } = contextOf(options);
  const markers = await loadMarkers(machine);
  const waitingAmong = newlyWaiting();
  const find = ({ record: { id } }: BoardAgent): Placed | undefined =>
    roster(machine).agents.find(({ record }) => record.id === id);
  const placed = (agent: BoardAgent): Placed => {
    const found = find(agent);
    if (found) return found;
    throw new TackroomError("agent_exited", `${agent.record.name} has exited. \`tackroom run\` starts it again.`);
  };
  const conversation = (agent: BoardAgent): Conversation => new Conversation(machine, placed(agent), markers, signal);
  const shownPrompt = ({ prompt }: BoardAgent): string => (prompt ? promptId(prompt) : "");
  return {
    inPopup: Boolean(machine.env[POPUP_VARIABLE]),
    async list() {
      const { agents, stopped } = await listAgents(machine, markers);
      return {
        agents: agents.filter(({ status }) => !options.waiting || status === "waiting"),
        stopped: stopped.length,
        startedWaiting: waitingAmong(agents).map(agentView),
      };
    },
    answer: async (agent, word) => (await conversation(agent).answer(word, shownPrompt(agent))).choice,
    send: async (agent, text) => conversation(agent).send(text, shownPrompt(agent)),
    async kill(agent) {
      const found = find(agent);
      if (found) await stop(machine, found, signal);
      else forget(machine, agent.record.id);
    },
    attach: async (agent, terminal) => showAgent(machine, placed(agent), terminal),
  };
}

/** Floats the board over the current tmux pane until the user closes it. */
export function floatBoard(options: CallOptions & { readonly terminal: Terminal }): Promise<void> {
  return float(contextOf(options).machine, options.terminal, "ps");
}
