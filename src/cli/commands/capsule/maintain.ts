import { relative } from "node:path";
import {
  capsuleDelete,
  capsuleIndex,
  capsuleInit,
  capsuleNew,
  type RegistryChanged,
} from "../../../app/capsule/maintain.ts";
import type { Problem } from "../../../model/capsules.ts";
import { located } from "../../../model/errors.ts";
import type { Result } from "../../../model/result.ts";
import { count } from "../../../model/wording.ts";
import { liveDisk } from "../../../system/disk.ts";
import { toPosix } from "../../../system/paths.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { changeLines, paragraphs } from "../../plan-report.ts";
import { followUp, type RegistryOption } from "./follow-up.ts";

export async function init({ call, args: [dir = ""] }: Invocation): Promise<Outcome> {
  const result = await capsuleInit({ ...call, dir });
  const place = toPosix(relative(liveDisk.realPath(call.cwd), result.registry));
  const next = `Next: run \`tackroom capsule new NAME\`${place ? ` in ${place}` : ""}.`;
  return reportRegistry(result, [result.hookNote, ...(result.capsules.length === 0 ? [next] : [])]);
}

export async function create({ call, options, args: [capsule = ""] }: Invocation<RegistryOption>): Promise<Outcome> {
  const result = await capsuleNew({ ...options, ...call, capsule });
  return reportRegistry(result, [`Fill it in, then run ${followUp(options.registry, "index")}.`]);
}

export async function erase({ call, options, args: [capsule = ""] }: Invocation<RegistryOption>): Promise<Outcome> {
  const result = await capsuleDelete({ ...options, ...call, capsule });
  return reportRegistry(result, [`Deleted "${capsule}". A copy of its files is in tackroom's trash.`]);
}

export async function index({
  call,
  options,
}: Invocation<RegistryOption & { check: boolean; staged: boolean }>): Promise<Outcome> {
  const result = await capsuleIndex({ ...options, ...call });
  if ("changes" in result) {
    const state = result.changes.length === 0 ? "; the index was up to date" : " indexed";
    return reportRegistry(result, [`${count(result.capsules.length, "capsule")}${state}.`]);
  }
  const hint = options.staged && !result.ok ? ["This is about what git has staged; `git add` what you mend."] : [];
  return { result, lines: () => [...problemLines(result.problems), ...hint] };
}

function problemLines(problems: readonly Problem[]): string[] {
  return problems.flatMap(({ file, line, message }) => wrap(located(file, line, message), "", "  "));
}

function reportRegistry(result: Result<RegistryChanged>, closing: readonly string[]): Outcome {
  const { changes, problems, error } = result;
  const lines = (): string[] =>
    paragraphs(
      changeLines(changes),
      problemLines(problems),
      error ? [error.message] : closing.flatMap((line) => wrap(line)),
    );
  return { result, lines };
}
