import { listAgents } from "../../fleet/agents.ts";
import { boundKeys } from "../../fleet/attach.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { machineOf } from "../../system/machine.ts";

export interface BarOptions extends Pick<CallOptions, "env"> {
  /** The `@tackroom` option of the pane that the bar is for. */
  readonly id?: string | undefined;
}

export type BarResult = Result<{ readonly text: string }>;

/** The text of a tmux status bar. tmux expands the formats in it, so it holds no text of an agent's. */
export async function bar({ env, id }: BarOptions = {}): Promise<BarResult> {
  const { agents } = await listAgents(machineOf(env));
  const own = agents.find(({ record }) => record.id === id);
  const waiting = agents.filter((agent) => agent !== own && agent.status === "waiting").length;
  const key = own && waiting > 0 ? boundKeys(own.tmux).own.peek : undefined;
  const others = `#[reverse] ${waiting} waiting${key ? `: #{prefix} ${key} peeks` : ""} #[noreverse]`;
  return resultOf({ text: [...(waiting > 0 ? [others] : []), ...(own ? [`${own.status} ·`] : [])].join(" ") });
}
