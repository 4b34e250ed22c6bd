import { capsuleCapabilities } from "../../../app/capsule/capabilities.ts";
import type { Invocation, Outcome } from "../../command.ts";
import type { RegistryOption } from "./follow-up.ts";

export async function capabilities({
  call,
  options,
  args: [capsule = ""],
}: Invocation<RegistryOption>): Promise<Outcome> {
  const result = await capsuleCapabilities({ ...options, ...call, capsule });
  return { result, lines: () => [JSON.stringify(result, null, 2)] };
}
