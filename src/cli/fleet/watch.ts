import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, listAgents } from "../../fleet/agents.ts";
import { loadMarkers } from "../../fleet/markers.ts";
import { newlyWaiting, notify } from "../../fleet/notify.ts";
import type { Machine } from "../../system/machine.ts";
import { printLines } from "../terminal.ts";
import { gistOf, STATUS_COLOURS } from "./view.ts";

const WATCH_MS = 2000;

/** Rings, and notifies where asked, each time that an agent starts to wait. */
export function alarm(machine: Machine, desktop: boolean): (agents: readonly Agent[]) => void {
  const fresh = newlyWaiting();
  return (agents) => {
    const waiting = fresh(agents);
    if (waiting.length > 0) (process.stdout.isTTY ? process.stdout : process.stderr).write("\x07");
    for (const agent of desktop ? waiting : []) notify(machine.env, `${agent.record.name} is waiting`, gistOf(agent));
  };
}

/** Prints a line for each change of status, until the process is ended or its reader leaves. */
export async function printChanges(
  machine: Machine,
  shows: (agent: Agent) => boolean,
  observer: (agents: readonly Agent[]) => void,
): Promise<never> {
  const markers = await loadMarkers(machine);
  process.stdout.on("error", () => process.exit(0));
  for (let said = new Map<string, string>(); ; await sleep(WATCH_MS)) {
    const { agents } = await listAgents(machine, markers);
    const now = new Map(agents.map(({ record, status, prompt }) => [record.id, `${status} ${prompt?.question}`]));
    const changed = agents.filter((agent) => shows(agent) && said.get(agent.record.id) !== now.get(agent.record.id));
    const time = new Date().toTimeString().slice(0, 8);
    printLines(
      changed.map((each) =>
        [time, STATUS_COLOURS[each.status](each.status), each.record.name, gistOf(each)].join("  "),
      ),
    );
    observer(agents);
    said = now;
  }
}
