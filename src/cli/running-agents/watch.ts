import { type WatchAgentsOptions, watchAgents } from "../../app/running-agents/watch-agents.ts";
import type { AgentView } from "../../model/fleet.ts";
import { notify } from "../../system/notify.ts";
import { printLines } from "../terminal.ts";
import { gistOf, STATUS_COLOURS } from "./view.ts";

/** Rings, and notifies where asked, for agents that have started to wait. */
export function alarm(waiting: readonly AgentView[], desktop: boolean): void {
  if (waiting.length > 0) (process.stdout.isTTY ? process.stdout : process.stderr).write("\x07");
  for (const agent of desktop ? waiting : []) notify(process.env, `${agent.name} is waiting`, gistOf(agent));
}

/** Prints a line for each change of status, until the process is ended or its reader leaves. */
export function printChanges(options: Omit<WatchAgentsOptions, "report">, desktop: boolean): Promise<void> {
  process.stdout.on("error", () => process.exit(0));
  return watchAgents({
    ...options,
    report({ changed, startedWaiting }) {
      const time = new Date().toTimeString().slice(0, 8);
      printLines(
        changed.map((each) => [time, STATUS_COLOURS[each.status](each.status), each.name, gistOf(each)].join("  ")),
      );
      alarm(startedWaiting, desktop);
    },
  });
}
