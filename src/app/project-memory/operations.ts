// The memory's verbs as the library gives them: each result without its text, and each loaded at its first call.

import type { MemoryOperation, MemoryOptions, MemoryVerbs } from "../../model/memory-verbs.ts";
import { operation } from "../operation.ts";
import type { MemoryDisableOptions, MemoryEnableOptions, MemorySwitchResult } from "./switch.ts";

export function memoryOperation<Name extends keyof MemoryVerbs>(name: Name): MemoryOperation<Name> {
  return operation(async () => {
    const { memoryVerb } = await import("./verb.ts");
    return async (options?: MemoryOptions<Name>) => (await memoryVerb(name, options ?? {})).result;
  });
}

export const enableMemory = operation(async () => {
  const { memoryEnable } = await import("./switch.ts");
  return async (options?: MemoryEnableOptions): Promise<MemorySwitchResult> => (await memoryEnable(options)).result;
});

export const disableMemory = operation(async () => {
  const { memoryDisable } = await import("./switch.ts");
  return async (options?: MemoryDisableOptions): Promise<MemorySwitchResult> => (await memoryDisable(options)).result;
});
