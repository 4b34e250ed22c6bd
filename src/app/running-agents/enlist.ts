import { roster } from "../../fleet/agents.ts";
import { enlistPane } from "../../fleet/launch.ts";
import { launchContextAt } from "../../fleet/prepare.ts";
import { Tmux } from "../../fleet/tmux.ts";
import { harnessNamed } from "../../harness/load.ts";
import { TackroomError } from "../../model/errors.ts";
import type { AgentInfo } from "../../model/fleet.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { contextOf } from "../context.ts";
import { agentInfo } from "./views.ts";

export interface EnlistOptions extends CallOptions {
  /** A tmux pane's id, or the name of a session that has one pane. */
  readonly pane: string;
  readonly harness: string;
}

export type EnlistResult = Result<{
  readonly agent: AgentInfo;
  /** The pane's id. */
  readonly pane: string;
}>;

/** Takes in an agent that the user started in tmux. */
export async function enlist(options: EnlistOptions): Promise<EnlistResult> {
  const { machine, signal } = contextOf(options);
  const word = options.pane;
  const tmux = new Tmux(machine.env);
  const [pane, another] = tmux.panes(true).filter(({ id, sessionName }) => id === word || sessionName === word);
  if (!pane || another || pane.dead) {
    const cause = another ? "has several panes" : "is no living tmux pane or session";
    throw new TackroomError("unknown_pane", `"${word}" ${cause}. \`tackroom ps --all\` shows each pane's id.`);
  }
  const holder = roster(machine).agents.find(({ record }) => record.id === pane.agent);
  if (holder) throw new TackroomError("agent_running", `that pane is on the board already, as ${holder.record.name}.`);
  const { root, known } = await launchContextAt(pane.path, machine);
  const recipe = { harness: harnessNamed(known, options.harness).key, root, args: [], env: {} };
  return resultOf({ agent: agentInfo(await enlistPane(machine, tmux, pane, recipe, signal)), pane: pane.id });
}
