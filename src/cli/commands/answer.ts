import * as app from "../../app/running-agents/answer.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";
import { bold, printable, yellow } from "../terminal.ts";

export async function answer({ call, args, options }: Invocation<{ expect: string }>): Promise<Outcome> {
  const result = await app.answer({ ...call, agent: args[0], choice: args[1], expect: options.expect });
  const { agent, question, choice, closed } = result;
  const lines = (): string[] => [
    ...wrap(`${bold(agent)}: ${printable(question)} ${bold(printable(choice.label))}`, "", "  "),
    ...(closed ? [] : [yellow("It still shows that question.")]),
  ];
  return { result, lines };
}
