import { readFileSync } from "node:fs";
import { signalEvent, signalWords } from "../fleet/signal.ts";
import type { HookHandler } from "../hooks/execute.ts";

/** For the relay. */
export const handle: HookHandler = (event) => signalEvent(event, process.env);

/** For a command that is registered without the relay. */
export function main(): void {
  signalWords(process.argv.slice(process.execArgv.includes("-e") ? 1 : 2), () => readFileSync(0, "utf8"), process.env);
}

if (require.main === module) main();
