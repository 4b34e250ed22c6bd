import { listAgents, roster } from "../../fleet/agents.ts";
import { hasTmux, Tmux } from "../../fleet/tmux.ts";
import { throwIfCancelled } from "../../model/errors.ts";
import type { AgentInfo, AgentView } from "../../model/fleet.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { machineOf } from "../../system/machine.ts";
import { agentInfo, agentView } from "./views.ts";

export interface PsOptions extends CallOptions {
  /** Only the agents that wait for the user. */
  readonly waiting?: boolean | undefined;
  /** Add `stopped` and `others`. */
  readonly all?: boolean | undefined;
}

export type PsResult = Result<{
  /** Those that wait come first. */
  readonly agents: readonly AgentView[];
  /** How many agents `restore` would bring back. */
  readonly restorable: number;
  readonly stopped?: readonly AgentInfo[];
  /** The tmux panes that hold no agent. */
  readonly others?: readonly { readonly pane: string; readonly session: string; readonly path: string }[];
}>;

/** It needs no folder, so it does without a context: status bars run it every few seconds. */
export async function ps({ env, signal, waiting, all }: PsOptions = {}): Promise<PsResult> {
  throwIfCancelled(signal);
  const machine = machineOf(env);
  const { agents, stopped } = await listAgents(machine);
  const shown = {
    agents: agents.filter(({ status }) => !waiting || status === "waiting").map(agentView),
    restorable: stopped.length,
  };
  if (!all) return resultOf(shown);
  const others = (hasTmux(machine.env) ? new Tmux(machine.env).panes(true) : [])
    .filter(({ agent }) => !agents.some(({ record }) => record.id === agent))
    .map(({ id, sessionName, path }) => ({ pane: id, session: sessionName, path }));
  return resultOf({ ...shown, stopped: stopped.map(agentInfo), others });
}

/** Quicker than `ps`, as it reads no screen. */
export function agentNames({ env }: CallOptions = {}): string[] {
  return roster(machineOf(env)).agents.map(({ record }) => record.name);
}
