// What a take-over would do, worked out on a scratch copy before anything is written.

import { globalScope, projectScope } from "../config/scope.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import type { Effect, Loss } from "../model/adoption.ts";
import { idOf } from "../model/item-id.ts";
import { costsIn, isDropped } from "../prove/checks/cost.ts";
import { type CheckInput, checkInputOf, expectationsFor, mainScope } from "../prove/input.ts";
import { stage } from "../prove/staged.ts";
import { loadCheckInput } from "./check-input.ts";
import type { Context } from "./context.ts";
import { currentPlan, currentSetup } from "./load.ts";

/** The project in `root` as the harnesses find it, with no regard to what tackroom meant to write. */
function asFound({ setup: { scope, known, selected, extra } }: Plan, root: string): CheckInput {
  const { machine } = scope;
  return checkInputOf({
    machine,
    known,
    files: new ParsedFiles(),
    project: { scope: projectScope(root, machine), plan: undefined },
    global: { scope: globalScope(machine), plan: undefined },
    from: undefined,
    harnesses: [...selected, ...extra],
    areNamed: true,
    projectOnly: true,
  });
}

export function effectsOf(plan: Plan, adopted: readonly string[]): Effect[] {
  const before = asFound(plan, plan.setup.scope.root);
  const staged = stage(before, plan.changes);
  try {
    const [old, now] = [costsIn(before), costsIn(asFound(plan, staged.root))];
    return before.harnesses.map((harness, index): Effect => {
      const found = expectationsFor(before, harness).filter(
        (each) => !each.hold && !isDropped(before, each) && (!each.incidental || each.dir !== undefined),
      );
      const had = new Set(found.map(idOf));
      const has = new Set(
        plan.deliveries.flatMap((each) =>
          each.harness === harness.key && each.state !== "unsupported" ? each.item : [],
        ),
      );
      // What was merged into the instructions is no item of its own any more.
      const isMerged = (id: string): boolean => !plan.setup.items.some((item) => idOf(item) === id);
      const hadKind = (id: string): boolean =>
        id.startsWith("permission/") && found.some(({ kind }) => kind === "permission");
      return {
        harness: harness.key,
        gains: adopted.filter((id) => !had.has(id) && !hadKind(id) && (has.has(id) || id.startsWith("instructions/"))),
        loses: adopted.filter((id) => had.has(id) && !has.has(id) && !isMerged(id)),
        tokens: { before: old[index]?.tokens ?? 0, after: now[index]?.tokens ?? 0 },
      };
    });
  } finally {
    staged.remove();
  }
}

/** Runs the real harnesses on the project as it is, and as the plan would leave it. `ran` is empty if none could be run. */
export async function provenLosses(context: Context, plan: Plan): Promise<{ losses: Loss[]; ran: string[] }> {
  const [{ runProof }, { lossesBetween }, { clearToRun }] = await Promise.all([
    import("../prove/prove.ts"),
    import("../prove/losses.ts"),
    import("./harness-runs.ts"),
  ]);
  const before = await loadCheckInput(context, {});
  const staged = stage(before, [...plan.changes, ...plan.bookkeeping]);
  try {
    const scope = projectScope(staged.root, context.machine);
    // Some output holds the project's own path.
    staged.write(makePlan(await currentSetup(context, scope), { force: true }).changes);
    const project = { scope, plan: await currentPlan(context, scope) };
    const after = checkInputOf({ ...before, files: new ParsedFiles(), project, standsFor: mainScope(before) });
    await clearToRun(context, [before, after], {});
    const run = (input: CheckInput, when: string): ReturnType<typeof runProof> =>
      runProof(input, {
        commands: "one",
        signal: context.signal,
        progress: (running) =>
          running.length > 0 && context.progress({ message: `Running ${running.join(", ")} ${when}…`, running }),
      });
    const old = await run(before, "before");
    return { losses: lossesBetween(before, old, await run(after, "after")), ran: [...old.requests.keys()].sort() };
  } finally {
    staged.remove();
  }
}
