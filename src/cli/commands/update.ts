import * as app from "../../app/update.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table } from "../layout.ts";
import { reportChange } from "../plan-report.ts";
import { bold, dim } from "../terminal.ts";

export async function update({ call, args }: Invocation): Promise<Outcome> {
  const result = await app.update({ ...call, sources: args });
  const lead = [
    ...result.sources.map(({ name, from, to }) => `${bold(name)}: ${from?.slice(0, 7) ?? "new"} → ${to.slice(0, 7)}`),
    ...table(result.items.map(({ item, change }) => [`  ${item}`, dim(change)])),
  ];
  return reportChange(result, { lead });
}
