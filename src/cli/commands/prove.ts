import { constants } from "node:os";
import * as app from "../../app/prove.ts";
import { TackroomError } from "../../model/errors.ts";
import type { ConsentRequest, Progress } from "../../model/options.ts";
import { resultOf } from "../../model/result.ts";
import { type Invocation, keysIn, type Outcome } from "../command.ts";
import { askConsent } from "../prompts.ts";
import { proofLines } from "../proof-report.ts";
import { cyan, printLines, progress } from "../terminal.ts";

type Options = Record<"harness" | "from" | "show" | "html" | "timeout", string> &
  Record<"commands" | "verbose", boolean>;

export async function prove({ call, options, yes, json }: Invocation<Options>): Promise<Outcome> {
  const { harness, show, html, verbose } = options;
  if (show?.includes(",")) throw new TackroomError("usage", "--show takes one harness.");
  const timeout = options.timeout === undefined ? undefined : Number(options.timeout);
  if (Number.isNaN(timeout))
    throw new TackroomError("usage", `--timeout takes a number of seconds, and not "${options.timeout}".`);
  // What `--show` prints is meant to be piped, so it stays the prompt alone.
  const stream = json || (show !== undefined && yes) ? process.stderr : process.stdout;
  const consent = async (request: ConsentRequest): Promise<boolean> => {
    const agreed = await askConsent(request, yes, stream);
    if (stream === process.stdout && request.topic === "command") printLines([""]);
    return agreed;
  };
  const result = await untilInterrupted((signal) =>
    app.prove({
      ...options,
      ...call,
      harnesses: keysIn(harness),
      timeout,
      signal,
      progress: tell,
      consent: call.consent && consent,
    }),
  );
  if (typeof result === "number") {
    const message = "Interrupted. All that was started has ended.";
    return { result: resultOf({}, { code: "interrupted", message }), lines: () => [message], exitCode: result };
  }
  const { harnesses, sections, seconds, managed } = result;
  const lines = (): string[] =>
    sections?.flatMap(({ heading, text }) => [cyan(`── ${heading} ──`), text, ""]) ??
    proofLines(harnesses, { seconds, verbose, html, isManaged: managed });
  return { result, lines };
}

function tell({ message, running, ended }: Progress): void {
  if (ended && !process.stderr.isTTY) progress(`${ended.key}: ${ended.status} in ${ended.seconds} s`);
  else if (running?.length !== 0) progress(message);
}

/** The result, or after a signal, the exit code that stands for it. The harnesses have sessions of their own, and get none. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | number> {
  const interrupt = new AbortController();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const stop = (signal: (typeof signals)[number]): void => interrupt.abort(128 + constants.signals[signal]);
  for (const signal of signals) process.on(signal, stop);
  try {
    return await work(interrupt.signal);
  } catch (error) {
    if (interrupt.signal.aborted) return interrupt.signal.reason as number;
    throw error;
  } finally {
    for (const signal of signals) process.off(signal, stop);
  }
}
