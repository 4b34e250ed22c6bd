import { TackroomError } from "../model/errors.ts";
import type { Invocation } from "./command.ts";
import { clearProgress, printable, printLines } from "./terminal.ts";

const cancelled = (): TackroomError => new TackroomError("cancelled", "cancelled. Nothing was changed.");

export async function confirm(question: string, initialValue = false): Promise<boolean> {
  clearProgress();
  const prompts = await import("@clack/prompts");
  const answer = await prompts.confirm({ message: printable(question), initialValue });
  if (prompts.isCancel(answer)) throw cancelled();
  return answer;
}

export interface Choice {
  readonly value: string;
  readonly label?: string;
  readonly hint?: string;
}

export async function pickOne(question: string, choices: readonly Choice[]): Promise<string> {
  clearProgress();
  const prompts = await import("@clack/prompts");
  const answer = await prompts.select<string>({ message: printable(question), options: shown(choices), maxItems: 15 });
  if (prompts.isCancel(answer)) throw cancelled();
  return answer;
}

function shown(choices: readonly Choice[]): { value: string; label: string; hint?: string }[] {
  return choices.map(({ value, label = value, hint }) => ({
    value,
    label: printable(label),
    ...(hint && { hint: printable(hint) }),
  }));
}

/** Several of a list; a long one can be searched by typing. */
export async function pick(
  question: string,
  choices: readonly Choice[],
  initialValues: string[] = [],
  searchable = true,
): Promise<string[]> {
  clearProgress();
  const prompts = await import("@clack/prompts");
  const options = shown(choices);
  const ask = searchable ? prompts.autocompleteMultiselect<string> : prompts.multiselect<string>;
  const answer = await ask({ message: printable(question), options, initialValues, required: true, maxItems: 15 });
  if (prompts.isCancel(answer)) throw cancelled();
  return answer;
}

/** Shows exactly what is asked for. It returns only with consent: from `--yes`, or from the user on a terminal. */
export async function obtainConsent(
  invocation: Invocation,
  heading: string,
  details: readonly string[],
): Promise<void> {
  const lines = [heading, ...details.map((line) => `  ${line.replaceAll("\n", "\n    ")}`)];
  if (!invocation.yes && !invocation.interactive) {
    throw new TackroomError("consent_required", `${lines.join("\n")}\nRun again with --yes to consent.`, {
      consent: details,
    });
  }
  clearProgress();
  printLines(lines, invocation.json ? process.stderr : process.stdout);
  if (!invocation.yes && !(await confirm("Go on?"))) throw cancelled();
}
