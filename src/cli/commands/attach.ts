import * as app from "../../app/running-agents/attach.ts";
import type { Invocation, Outcome } from "../command.ts";
import { runTmuxClient } from "../running-agents/foreground.ts";
import { printable } from "../terminal.ts";

export async function attach({ call, args: [agent], interactive }: Invocation): Promise<Outcome> {
  const result = await app.attach({ ...call, agent, terminal: interactive ? runTmuxClient : undefined });
  return { result, lines: () => [] };
}

export async function peek({
  call,
  args: [agent],
  options,
  interactive,
}: Invocation<{ plain: boolean }>): Promise<Outcome> {
  const result = await app.peek({
    ...call,
    agent,
    terminal: interactive && !options.plain ? runTmuxClient : undefined,
  });
  return { result, lines: () => (result.popup ? [] : [printable(result.screen)]) };
}
