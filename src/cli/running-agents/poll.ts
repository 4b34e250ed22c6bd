import { ps } from "../../app/running-agents/ps.ts";
import { printJson } from "../terminal.ts";

/** A plain `ps --json`, which status bars and scripts run every few seconds, without the parser. */
export async function poll(): Promise<void> {
  printJson(await ps());
}
