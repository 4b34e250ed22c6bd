import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { placeOf } from "../../config/scope.ts";
import { giveConsent } from "../../engine/consent.ts";
import { sectionsOf } from "../../kinds/shared/prompt.ts";
import { TackroomError } from "../../model/errors.ts";
import { type HarnessProof, hasFailed, isFault } from "../../model/proof.ts";
import { type CheckInput, mainScope } from "../../prove/input.ts";
import { candidatesIn, type Proof, type ProveOptions, prove as runProof } from "../../prove/prove.ts";
import { unconsented } from "../../prove/run/runnables.ts";
import { liveDisk } from "../../system/disk.ts";
import { isInside } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count } from "../layout.ts";
import { obtainConsent } from "../prompts.ts";
import { proofLines } from "../proof-report.ts";
import { loadScene } from "../scene.ts";
import { cyan, printLines, progress } from "../terminal.ts";

interface Options {
  harness: string;
  from: string;
  commands: boolean;
  show: string;
  html: string;
  timeout: string;
  verbose: boolean;
}

export async function prove(invocation: Invocation<Options>): Promise<Outcome> {
  const { harness, from, commands, show, html, timeout, verbose } = invocation.options;
  const timeoutMs = timeout === undefined ? undefined : secondsOf(timeout) * 1000;
  const page = html === undefined ? undefined : reportPath(resolve(invocation.cwd, html), html);
  if (show?.includes(",")) throw new TackroomError("usage", "--show takes one harness.");
  const input = await loadScene(invocation, show ?? harness, from);
  if (input.project && isInside(input.project.scope.root, liveDisk.realPath(input.machine.home)))
    throw new TackroomError("bad_folder", "this project holds your home folder, which no run may see. Use --global.");
  await askFirst(invocation, input, show !== undefined);

  const started = performance.now();
  const proof = await untilInterrupted(input, {
    commands: show !== undefined ? "none" : commands ? "all" : "one",
    timeoutMs,
    progress: tell,
  });
  if (typeof proof === "number") {
    const finding = { code: "interrupted", message: "Interrupted. All that was started has ended." };
    return { data: {}, finding, lines: () => [finding.message], exitCode: proof };
  }
  const seconds = (performance.now() - started) / 1000;
  const { harnesses } = proof;
  const start = input.from === undefined ? undefined : placeOf(mainScope(input), input.from) || undefined;
  if (page !== undefined) {
    const { htmlReport } = await import("../../prove/report/html.ts");
    const title = input.project ? basename(input.project.scope.root) : "your own set-up";
    writeFileSync(page, htmlReport(harnesses, start === undefined ? title : `${title}, from ${start}`));
  }
  const finding = findingIn(harnesses, (show ?? harness) !== undefined);
  const request = show === undefined ? undefined : proof.requests.get(show);
  const data = { harnesses, from: start, html: page, request: request?.body };
  if (!request) {
    const context = { seconds, verbose, html, isManaged: Boolean(input.project?.plan ?? !input.project) };
    return { data, finding, lines: () => proofLines(harnesses, context) };
  }
  const lines = (): string[] =>
    sectionsOf(request).flatMap(({ heading, text }) => [cyan(`── ${heading} ──`), text, ""]);
  return { data, finding, lines };
}

function secondsOf(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new TackroomError("usage", `--timeout takes a number of seconds, up to 86400, and not "${text}".`);
}

function reportPath(path: string, given: string): string {
  const isFolder = (each: string): boolean => liveDisk.kind(liveDisk.realPath(each)) === "folder";
  if (isFolder(dirname(path)) && !isFolder(path)) return path;
  throw new TackroomError("usage", `--html ${given}: name a file in a folder that exists.`);
}

async function askFirst(invocation: Invocation, input: CheckInput, keepsStdout: boolean): Promise<void> {
  const asked = unconsented(
    input,
    candidatesIn(input).map(({ harness }) => harness),
  );
  if (asked.length === 0) return;
  const heading = "The harnesses will start these, which have no consent on this machine yet:";
  const details = asked.map(({ id, command }) => `${id}: ${command}`);
  // What `--show` prints is meant to be piped, so it stays the prompt alone.
  if (keepsStdout && invocation.yes) printLines([heading, ...details.map((line) => `  ${line}`)], process.stderr);
  else await obtainConsent(invocation, heading, details);
  if (!keepsStdout && !invocation.json) printLines([""]);
  for (const { scope, subject } of asked) giveConsent(scope, [subject]);
}

function tell(running: readonly string[], ended?: HarnessProof): void {
  if (ended && !process.stderr.isTTY) progress(`${ended.key}: ${ended.status} in ${ended.seconds} s`);
  else if (running.length > 0) progress(`Running ${running.join(", ")}…`);
}

/** The proof, or after a signal, the exit code that stands for it. The harnesses have sessions of their own, and get none. */
async function untilInterrupted(input: CheckInput, options: ProveOptions): Promise<Proof | number> {
  const interrupt = new AbortController();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const stop = (signal: (typeof signals)[number]): void => interrupt.abort(128 + constants.signals[signal]);
  for (const signal of signals) process.on(signal, stop);
  try {
    return await runProof(input, { ...options, signal: interrupt.signal });
  } catch (error) {
    if (interrupt.signal.aborted) return interrupt.signal.reason as number;
    throw error;
  } finally {
    for (const signal of signals) process.off(signal, stop);
  }
}

/** A teammate need not have every harness, so an absent one counts only if it was asked for, or if none ran. */
function findingIn(proofs: readonly HarnessProof[], wereNamed: boolean): Outcome["finding"] {
  const faults = proofs.flatMap(({ items }) => items.filter(isFault));
  if (faults.length > 0)
    return { code: "not_loaded", message: `${count(faults.length, "item")} missing or duplicated.` };
  const failed = proofs.filter((proof) => hasFailed(proof) || (wereNamed && proof.status !== "finished"));
  if (failed.length > 0)
    return { code: "harness_failed", message: failed.map(({ key, reason }) => `${key}: ${reason}`).join(" ") };
  const hasRun = proofs.some(({ status }) => status === "finished");
  return hasRun ? undefined : { code: "no_harness", message: "No harness could be run." };
}
