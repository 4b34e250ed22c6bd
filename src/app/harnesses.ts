import { capabilitiesOf } from "../harness/capabilities.ts";
import { evidenceOf, harnessNamed, installedProgram, loadHarnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { CallOptions } from "../model/options.ts";
import type { Capabilities } from "../model/vocabulary.ts";
import { type Machine, machineOf } from "../system/machine.ts";

export interface HarnessInfo {
  readonly key: string;
  readonly name: string;
  readonly origin: "built-in" | "user";
  readonly installed: boolean;
  /** `observed on <version>`, or `documented, not observed`. */
  readonly evidence: string;
  readonly observed: boolean;
  readonly docs?: string | undefined;
  readonly capabilities: Capabilities;
}

function harnessView(harness: Harness, machine: Machine): HarnessInfo {
  return {
    key: harness.key,
    name: harness.name,
    origin: harness.origin,
    installed: installedProgram(harness, machine) !== undefined,
    evidence: evidenceOf(harness),
    observed: harness.evidence?.observed !== undefined,
    docs: harness.evidence?.docs,
    capabilities: capabilitiesOf(harness),
  };
}

export interface HarnessesOptions extends Pick<CallOptions, "env"> {
  /** Only this harness. */
  readonly key?: string | undefined;
}

export async function harnesses({ env, key }: HarnessesOptions = {}): Promise<HarnessInfo[]> {
  const machine = machineOf(env);
  const known = await loadHarnesses(machine);
  const chosen = key === undefined ? [...known.values()] : [harnessNamed(known, key)];
  return chosen.map((harness) => harnessView(harness, machine));
}
