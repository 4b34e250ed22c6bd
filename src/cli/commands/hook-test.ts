import * as app from "../../app/hook-test.ts";
import { isObject, type JsonObject } from "../../formats/editor.ts";
import { TackroomError } from "../../model/errors.ts";
import { type Invocation, keysIn, type Outcome } from "../command.ts";
import { pad, wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { bold, dim, green, red, yellow } from "../terminal.ts";

type Options = { harness: string; tool: string; command: string; file: string; prompt: string; input: string };

const COLOURS = {
  allowed: green,
  denied: red,
  "keep going": yellow,
  asks: yellow,
  skipped: dim,
  advisory: yellow,
  unsupported: dim,
};

export async function hookTest({ call, args: [name = ""], options }: Invocation<Options>): Promise<Outcome> {
  const input = inputOf(options.input ?? "{}");
  const result = await app.hookTest({ ...options, ...call, name, input, harnesses: keysIn(options.harness) });
  return { result, lines: () => runLines(result) };
}

function inputOf(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value)) return value;
  } catch {
    // Refused below, like any other value that is no object.
  }
  throw new TackroomError("usage", "--input must be a JSON object.");
}

function runLines({ eventName, event, harnesses, notices }: app.HookTestResult): string[] {
  const width = Math.max(...harnesses.map(({ key }) => key.length)) + 2;
  const sample = event.tool_input ? `${event.tool_name} ${JSON.stringify(event.tool_input)}` : (event.prompt ?? "");
  const lines = harnesses.flatMap(({ key, outcome, reason, context, unheard, rewrite, output, stop, warning }) => {
    const details = [
      reason,
      context && `context: ${context}`,
      unheard && "its output does not reach the model on this event",
      rewrite && `rewritten: ${JSON.stringify(rewrite)}`,
      output !== undefined && `output replaced: ${JSON.stringify(output)}`,
      stop && `stops the agent: ${stop}`,
      warning && `warning: ${warning}`,
    ];
    const text = details.filter(Boolean).join("; ").replace(/\s+/g, " ");
    return wrap(text, pad(key, width) + pad(COLOURS[outcome](outcome), 13)).map((line) => line.trimEnd());
  });
  return paragraphs([`${bold(eventName)} ${sample}`], lines, noticeLines(notices));
}
