import { cancelled } from "../model/errors.ts";
import type { ConsentRequest, Question } from "../model/options.ts";
import { consentLines } from "../model/wording.ts";
import { wrap } from "./layout.ts";
import { clearProgress, columns, dim, printable, printLines } from "./terminal.ts";
import { shorten } from "./text-width.ts";

export async function confirm(question: string, initialValue = false): Promise<boolean> {
  clearProgress();
  const prompts = await import("@clack/prompts");
  const answer = await prompts.confirm({ message: printable(question), initialValue });
  if (prompts.isCancel(answer)) throw cancelled();
  return answer;
}

interface Choice {
  readonly value: string;
  readonly label?: string;
  readonly hint?: string;
}

async function pickOne(question: string, choices: readonly Choice[]): Promise<string> {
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
async function pick(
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

export async function ask({ message, context = [], choices, several, preselected }: Question): Promise<string[]> {
  clearProgress();
  printLines(context.map((line) => dim(printable(line))));
  const fitted = choices.map(({ hint, ...choice }) => ({
    ...choice,
    ...(hint && { hint: shorten(printable(hint), columns() - (choice.label ?? choice.value).length - 14) }),
  }));
  return several
    ? pick(message, fitted, [...(preselected ?? [])], preselected === undefined)
    : [await pickOne(message, fitted)];
}

/** Shows exactly what is asked for. With `--yes` nothing is asked, and only commands are shown. */
export async function askConsent(
  request: ConsentRequest,
  yes: boolean,
  stream: NodeJS.WriteStream,
  forGithub = false,
): Promise<boolean> {
  clearProgress();
  if (forGithub)
    printLines([(await import("./ci/github.ts")).workflowCommand("notice", {}, consentLines(request).join("\n"))]);
  else if (!yes || request.topic === "command")
    printLines(consentLines({ ...request, heading: wrap(request.heading).join("\n") }), stream);
  return yes || confirm("Go on?");
}
