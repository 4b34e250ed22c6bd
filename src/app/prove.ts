import { writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { placeOf } from "../config/scope.ts";
import { giveConsent } from "../engine/consent.ts";
import { sectionsOf } from "../kinds/shared/prompt.ts";
import { TackroomError } from "../model/errors.ts";
import type { CheckOptions } from "../model/options.ts";
import { type HarnessProof, hasFailed, isFault } from "../model/proof.ts";
import { type Finding, type Result, resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import { type CheckInput, mainScope } from "../prove/input.ts";
import { runnableHarnesses, runProof } from "../prove/prove.ts";
import { unconsentedOnDisk } from "../prove/run/runnables.ts";
import { isInside } from "../system/paths.ts";
import { loadCheckInput } from "./check-input.ts";
import { type Context, contextOf } from "./context.ts";

/** A teammate need not have every harness, so an absent one counts only if it was asked for, or if none ran. */
function findingIn(proofs: readonly HarnessProof[], wereNamed: boolean): Finding | undefined {
  const faults = proofs.flatMap(({ items }) => items.filter(isFault));
  if (faults.length > 0)
    return { code: "not_loaded", message: `${count(faults.length, "item")} missing or duplicated.` };
  const failed = proofs.filter((proof) => hasFailed(proof) || (wereNamed && proof.status !== "finished"));
  if (failed.length > 0)
    return { code: "harness_failed", message: failed.map(({ key, reason }) => `${key}: ${reason}`).join(" ") };
  const hasRun = proofs.some(({ status }) => status === "finished");
  return hasRun ? undefined : { code: "no_harness", message: "No harness could be run." };
}

export interface ProveOptions extends CheckOptions {
  /** Start the harnesses in this subfolder, not at the root. */
  readonly from?: string | undefined;
  /** Invoke every command, though that takes more runs. */
  readonly commands?: boolean | undefined;
  /** Run only this harness, and give its first request. */
  readonly show?: string | undefined;
  /** Also write a report for the browser to this file. */
  readonly html?: string | undefined;
  /** Stop a harness after this many seconds. */
  readonly timeout?: number | undefined;
}

export type ProveResult = Result<{
  readonly harnesses: readonly HarnessProof[];
  readonly from?: string | undefined;
  readonly html?: string | undefined;
  /** With `show`: the body of the first request, and the same as the model reads it. */
  readonly request?: Readonly<Record<string, unknown>> | undefined;
  readonly sections?: readonly { readonly heading: string; readonly text: string }[] | undefined;
  /** False for a project that has no tackroom.toml. */
  readonly managed: boolean;
  readonly seconds: number;
}>;

export async function prove(options: ProveOptions = {}): Promise<ProveResult> {
  const context = contextOf(options);
  const { show, timeout } = options;
  if (timeout !== undefined && !(timeout > 0 && timeout <= 86_400))
    throw new TackroomError("usage", `--timeout takes a number of seconds, up to 86400, and not "${timeout}".`);
  const html = options.html === undefined ? undefined : reportPath(context, options.html);
  const keys = show === undefined ? options.harnesses : [show];
  const input = await loadCheckInput(context, keys, options.from);
  const { project, machine } = input;
  if (project && isInside(project.scope.root, machine.disk.realPath(machine.home)))
    throw new TackroomError("bad_folder", "this project holds your home folder, which no run may see. Use --global.");
  await askFirst(context, input);

  const started = performance.now();
  const { harnesses, requests } = await runProof(input, {
    commands: show !== undefined ? "none" : options.commands ? "all" : "one",
    timeoutMs: timeout === undefined ? undefined : timeout * 1000,
    signal: context.signal,
    progress: (running, ended) =>
      context.progress({
        message: running.length > 0 ? `Running ${running.join(", ")}…` : "Every harness has ended.",
        running,
        ...(ended && { ended: { key: ended.key, status: ended.status, seconds: ended.seconds } }),
      }),
  });
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  const from = input.from === undefined ? undefined : placeOf(mainScope(input), input.from) || undefined;
  if (html !== undefined) {
    const { htmlReport } = await import("../prove/report/html.ts");
    const title = project ? basename(project.scope.root) : "your own set-up";
    writeFileSync(html, htmlReport(harnesses, from === undefined ? title : `${title}, from ${from}`));
  }
  const request = show === undefined ? undefined : requests.get(show);
  const shown = request && { request: request.body, sections: sectionsOf(request) };
  const managed = Boolean(project?.plan ?? !project);
  return resultOf({ harnesses, from, html, ...shown, managed, seconds }, findingIn(harnesses, keys !== undefined));
}

function reportPath({ cwd, machine: { disk } }: Context, given: string): string {
  const path = resolve(cwd, given);
  const isFolder = (each: string): boolean => disk.kind(disk.realPath(each)) === "folder";
  if (isFolder(dirname(path)) && !isFolder(path)) return path;
  throw new TackroomError("usage", `--html ${given}: name a file in a folder that exists.`);
}

async function askFirst(context: Context, input: CheckInput): Promise<void> {
  const asked = unconsentedOnDisk(
    input,
    runnableHarnesses(input).map(({ harness }) => harness),
  );
  if (asked.length === 0) return;
  const heading = "The harnesses will start these, which have no consent on this machine yet:";
  await context.consent({ topic: "command", heading, details: asked.map(({ id, command }) => `${id}: ${command}`) });
  for (const { scope, subject } of asked) giveConsent(scope, [subject]);
}
