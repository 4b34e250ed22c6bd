import * as app from "../../app/running-agents/bar.ts";
import type { Invocation, Outcome } from "../command.ts";

export async function bar({ args: [id] }: Invocation): Promise<Outcome> {
  const result = await app.bar({ id });
  return { result, lines: () => [result.text] };
}
