import type { VerbName } from "../../memory/grammar.ts";
import { runVerb } from "../../memory/verbs/index.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";

export function handlerFor(name: VerbName): (invocation: Invocation) => Promise<Outcome> {
  return async (invocation) => {
    refuseGlobal(invocation);
    const { cwd, args, options } = invocation;
    const answer = await runVerb(name, { cwd, id: args[0] ?? "", options: { ...options } });
    return { ...answer, lines: () => answer.lines().flatMap(fitted) };
  };
}

export function refuseGlobal({ global }: Invocation): void {
  if (global) throw new TackroomError("usage", "a memory belongs to one project, so there is no --global here.");
}

function fitted(line: string): string[] {
  const indent = /^ */.exec(line)?.[0] ?? "";
  return wrap(line.trimStart(), indent, `${indent}    `);
}
