import * as app from "../../app/remove.ts";
import type { Invocation, Outcome } from "../command.ts";
import { reportChange } from "../plan-report.ts";

export async function remove({ call, args }: Invocation): Promise<Outcome> {
  return reportChange(await app.remove({ ...call, items: args }));
}
