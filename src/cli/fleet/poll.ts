import { listAgents } from "../../fleet/agents.ts";
import { machineOf } from "../../system/machine.ts";
import { printJson } from "../terminal.ts";
import { agentView } from "./view.ts";

/** A plain `ps --json`, which status bars and scripts run every few seconds, without the parser. */
export async function poll(): Promise<void> {
  printJson({ ok: true, agents: (await listAgents(machineOf(process.env))).agents.map(agentView) });
}
