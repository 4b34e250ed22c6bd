import { readFileSync } from "node:fs";
import { isatty } from "node:tty";
import * as app from "../../app/running-agents/signal.ts";
import type { Invocation, Outcome } from "../command.ts";

export async function signal({ args: [harness = "", state = "", ...words] }: Invocation): Promise<Outcome> {
  const readEvent = (): string => (isatty(0) ? "" : readFileSync(0, "utf8"));
  return { result: await app.signal({ harness, state, words, readEvent }), lines: () => [] };
}
