import * as app from "../../app/running-agents/enlist.ts";
import type { Invocation, Outcome } from "../command.ts";
import { bold } from "../terminal.ts";

export async function enlist({ call, args: [pane = "", harness = ""] }: Invocation): Promise<Outcome> {
  const result = await app.enlist({ ...call, pane, harness });
  return { result, lines: () => [`${result.pane} is now ${bold(result.agent.name)}.`] };
}
