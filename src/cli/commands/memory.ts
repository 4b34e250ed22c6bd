import { memoryVerb } from "../../app/project-memory/verb.ts";
import type { VerbName } from "../../model/memory-grammar.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";

export function handlerFor(name: VerbName): (invocation: Invocation) => Promise<Outcome> {
  return async ({ call, options, args: [id] }) => {
    const { result, lines } = await memoryVerb(name, { ...options, ...call, id });
    return { result, lines: () => lines().flatMap(fitted) };
  };
}

function fitted(line: string): string[] {
  const indent = /^ */.exec(line)?.[0] ?? "";
  return wrap(line.trimStart(), indent, `${indent}    `);
}
