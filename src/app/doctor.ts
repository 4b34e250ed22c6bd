import { isUsedIn } from "../harness/load.ts";
import type { Check, HarnessFound } from "../model/checks.ts";
import { TackroomError } from "../model/errors.ts";
import type { ChangeOptions, CheckOptions } from "../model/options.ts";
import type { PlanView, Preview } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import type { Examined } from "../prove/checks/doctor.ts";
import { examine } from "../prove/checks/doctor.ts";
import type { CheckInput } from "../prove/input.ts";
import { checkInputOf, mainScope } from "../prove/input.ts";
import { loadCheckInput } from "./check-input.ts";
import { contextOf } from "./context.ts";
import { changeViews, previewOf } from "./views.ts";

export interface DoctorOptions extends CheckOptions, ChangeOptions {
  /** Check only what is the same in every clone, and nothing of this machine. */
  readonly project?: boolean | undefined;
  /** Repair what has one right answer, as one step that `undo` takes back. */
  readonly fix?: boolean | undefined;
}

export type DoctorResult = Result<
  Partial<Preview> & {
    readonly harnesses: readonly HarnessFound[];
    /** With `fix`, as they stand after it. */
    readonly checks: readonly Check[];
    /** With `fix`: the checks that it repaired, and the files that it changed. */
    readonly fixed?: readonly Check[];
    readonly changes?: PlanView["changes"];
  }
>;

export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const context = contextOf(options);
  if (options.dryRun && !options.fix) throw new TackroomError("usage", "--dry-run goes only with --fix.");
  const look = async (): Promise<Examined & { input: CheckInput }> => {
    const loaded = await loadCheckInput(context, {
      harnesses: options.harnesses,
      projectOnly: options.project,
      fromHere: true,
    });
    const input = options.project ? withProjectsHarnesses(loaded) : loaded;
    return { input, ...(await examine(input, context.cwd, context.signal)) };
  };
  const first = await look();
  const fixable = first.checks.filter((check) => check.fixable);
  const changes =
    options.fix && fixable.length > 0
      ? await (await import("./doctor-fix.ts")).repair(context, first.input, first.repairs)
      : [];
  const { harnesses, checks } = changes.length > 0 && !context.dryRun ? await look() : first;
  const scope = mainScope(first.input);
  const isGone = ({ message }: Check): boolean => context.dryRun || !checks.some((check) => check.message === message);
  const repaired = options.fix && {
    fixed: fixable.filter(isGone),
    changes: changeViews(scope, changes),
    ...(await previewOf(context, scope, changes)),
  };
  const gaps = checks.filter(({ status }) => status === "gap").length;
  return resultOf(
    { harnesses, checks, ...repaired },
    gaps > 0 ? { code: "gaps", message: `${count(gaps, "gap")} to close.` } : undefined,
  );
}

/** What happens to be installed here must not change the answer. */
function withProjectsHarnesses(input: CheckInput): CheckInput {
  if (input.areNamed || input.project?.plan) return input;
  return checkInputOf({
    ...input,
    harnesses: input.harnesses.filter((harness) => isUsedIn(harness, mainScope(input).root)),
  });
}
