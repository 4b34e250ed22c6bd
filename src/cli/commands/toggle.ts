import * as app from "../../app/toggle.ts";
import type { Invocation, Outcome } from "../command.ts";
import { reportChange } from "../plan-report.ts";

export async function enable({ call, args }: Invocation): Promise<Outcome> {
  return reportChange(await app.enable({ ...call, items: args }));
}

export async function disable({ call, args }: Invocation): Promise<Outcome> {
  return reportChange(await app.disable({ ...call, items: args }));
}
