import { runVerb } from "../../memory/verbs/index.ts";
import type { VerbName } from "../../model/memory-grammar.ts";
import type { Described, MemoryOptions, MemoryResult } from "../../model/memory-verbs.ts";
import type { CallOptions } from "../../model/options.ts";
import { resultOf } from "../../model/result.ts";
import { memoryContext } from "./context.ts";

/** Any verb that changes only the records. They have a lock of their own, and are no part of what `undo` takes back. */
export async function memoryVerb<Name extends VerbName>(
  name: Name,
  options: MemoryOptions<Name> | (CallOptions & { readonly id?: string | undefined }),
): Promise<Described<MemoryResult<Name>>> {
  const { cwd, machine, signal } = memoryContext(options);
  const id = "id" in options ? String(options.id ?? "") : "";
  const { fields, finding, lines } = await runVerb(name, {
    cwd,
    env: machine.env,
    signal,
    id,
    options: { ...options },
  });
  return { result: resultOf(fields, finding), lines };
}
