import { signalWords } from "../../fleet/signal.ts";
import type { CallOptions } from "../../model/options.ts";
import { machineOf } from "../../system/machine.ts";

export interface SignalOptions extends Pick<CallOptions, "env"> {
  readonly harness: string;
  /** `working`, `waiting` or `idle`; or `notify`, where `words` are `TYPE=STATE` pairs and then the event. */
  readonly state: string;
  readonly words?: readonly string[] | undefined;
  /** Gives the hook's event as JSON text. */
  readonly readEvent?: (() => string) | undefined;
}

export type SignalResult = { readonly ok: true };

/**
 * Reports the status of the agent that `env` belongs to, and does nothing outside one. It never fails, as a harness may
 * take a hook's exit code for a denial.
 */
export async function signal({
  env,
  harness,
  state,
  words = [],
  readEvent = () => "",
}: SignalOptions): Promise<SignalResult> {
  signalWords([harness, state, ...words], readEvent, machineOf(env).env);
  return { ok: true };
}
