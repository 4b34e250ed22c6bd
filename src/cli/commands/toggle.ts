import * as app from "../../app/toggle.ts";
import type { SetupChanged } from "../../model/plan-view.ts";
import type { Result } from "../../model/result.ts";
import type { Invocation, Outcome } from "../command.ts";
import { reportChange } from "../plan-report.ts";

/** A warning about a named item, such as that it still loads, is the answer even where nothing changed. */
function report(result: Result<SetupChanged>, { args, call }: Invocation): Outcome {
  const isNamed = (item = ""): boolean => args.some((name) => item.endsWith(name.replace(/^.*\//, "")));
  return reportChange(result, { isRoutine: !result.notices.some(({ item }) => isNamed(item)), global: call.global });
}

export async function enable(invocation: Invocation): Promise<Outcome> {
  return report(await app.enable({ ...invocation.call, items: invocation.args }), invocation);
}

export async function disable(invocation: Invocation): Promise<Outcome> {
  return report(await app.disable({ ...invocation.call, items: invocation.args }), invocation);
}
