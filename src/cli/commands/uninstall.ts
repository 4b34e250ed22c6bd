import * as app from "../../app/uninstall.ts";
import type { Invocation, Outcome } from "../command.ts";
import { reportChange } from "../plan-report.ts";

export async function uninstall({ call, options }: Invocation<{ force: boolean; verbose: boolean }>): Promise<Outcome> {
  const result = await app.uninstall({ ...call, force: options.force });
  const { changes, conflicts, root } = result;
  if (changes.length + conflicts.length === 0) return { result, lines: () => ["Nothing is installed."] };
  return reportChange(result, {
    verbose: options.verbose,
    lead: call.global || root === call.cwd ? [] : [`In ${root}:`],
  });
}
