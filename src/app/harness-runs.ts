// What `prove` and `test` do before any harness starts.

import { dirname, resolve } from "node:path";
import { giveConsent } from "../engine/consent.ts";
import { TackroomError } from "../model/errors.ts";
import type { HarnessRunOptions } from "../model/options.ts";
import type { CheckInput } from "../prove/input.ts";
import { unconsentedOnDisk } from "../prove/run/runnables.ts";
import type { Sandbox } from "../prove/run/sandbox.ts";
import { sandboxFor } from "../prove/run/sandbox.ts";
import type { RunLimits } from "../prove/run/start.ts";
import { runnableHarnesses } from "../prove/run/start.ts";
import { isInside } from "../system/paths.ts";
import type { Context } from "./context.ts";

export function limitsOf({ signal }: Context, { timeout }: HarnessRunOptions): RunLimits {
  if (timeout !== undefined && !(timeout > 0 && timeout <= 86_400))
    throw new TackroomError("usage", `--timeout takes a number of seconds, up to 86400, and not "${timeout}".`);
  return { signal, timeoutMs: timeout === undefined ? undefined : timeout * 1000 };
}

/** Gives a sandbox if one is wanted, and otherwise asks for consent to all that the harnesses would start. */
export async function clearToRun(
  context: Context,
  inputs: readonly [CheckInput, ...CheckInput[]],
  { sandbox }: HarnessRunOptions,
): Promise<Sandbox | undefined> {
  const [{ project, machine, folders }] = inputs;
  if (project && isInside(project.scope.root, machine.disk.realPath(machine.home)))
    throw new TackroomError("bad_folder", "this project holds your home folder, which no run may see. Use --global.");
  if (sandbox)
    return sandboxFor(
      machine,
      folders[0] ?? machine.home,
      inputs.flatMap(runnableHarnesses).map(({ program }) => program),
    );

  const all = inputs.flatMap((input) =>
    unconsentedOnDisk(
      input,
      runnableHarnesses(input).map(({ harness }) => harness),
    ),
  );
  const asked = [...new Map(all.map((each) => [`${each.scope.base}\n${each.subject}`, each])).values()];
  if (asked.length === 0) return undefined;
  const heading = "The harnesses will start these, which have no consent on this machine yet:";
  await context.consent({
    topic: "command",
    heading,
    details: [...new Set(asked.map(({ id, command }) => `${id}: ${command}`))],
  });
  for (const { scope, subject } of asked) giveConsent(scope, [subject]);
  return undefined;
}

/** The file that an option names for a report. */
export function reportPath({ cwd, machine: { disk } }: Context, option: string, given: string): string {
  const path = resolve(cwd, given);
  const isFolder = (each: string): boolean => disk.kind(disk.realPath(each)) === "folder";
  if (isFolder(dirname(path)) && !isFolder(path)) return path;
  throw new TackroomError("usage", `${option} ${given}: name a file in a folder that exists.`);
}
