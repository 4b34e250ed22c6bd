import { type CapsuleInfo, capsuleList } from "../../../app/capsule/list.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { bold, dim, red } from "../../terminal.ts";
import { followUp, type RegistryOption } from "./follow-up.ts";

export async function list({ call, options }: Invocation<RegistryOption & { print: boolean }>): Promise<Outcome> {
  const result = await capsuleList({ ...options, ...call });
  if ("index" in result) return { result, lines: () => [result.index.trimEnd()] };
  const { capsules, problems } = result;
  const hasSeveralSources = new Set(capsules.map(({ source }) => source)).size > 1;
  const labelled = (text: string, label: string): string[] => wrap(text.replace(/\s+/g, " ").trim(), label);
  const entry = ({ name, source, whenToUse, whenNotToUse, status, tokens }: CapsuleInfo): string[] => [
    `${bold(name)}  ${dim(`${status}, ${tokens} tokens${hasSeveralSources ? `, in ${source}` : ""}`)}`,
    ...labelled(whenToUse, "  use: "),
    ...(whenNotToUse ? labelled(whenNotToUse, "  not: ") : []),
  ];
  const lines = (): string[] =>
    capsules.length + problems.length === 0
      ? wrap(`There are no capsules yet. ${followUp(options.registry, "new NAME")} adds one.`)
      : [...capsules.flatMap(entry), ...problems.flatMap((problem) => wrap(problem, red("error: "), "  "))];
  return { result, lines };
}
