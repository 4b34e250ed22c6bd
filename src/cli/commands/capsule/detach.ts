import { capsuleRemove, capsuleRemoveAgent } from "../../../app/capsule/detach.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { reportChange } from "../../plan-report.ts";
import type { RegistryOption } from "./follow-up.ts";

export async function remove({ call, options, args: [capsule = ""] }: Invocation<RegistryOption>): Promise<Outcome> {
  return reportChange(await capsuleRemove({ ...options, ...call, capsule }));
}

export async function removeAgent({ call, options, args: [name = ""] }: Invocation<RegistryOption>): Promise<Outcome> {
  return reportChange(await capsuleRemoveAgent({ ...options, ...call, name }));
}
