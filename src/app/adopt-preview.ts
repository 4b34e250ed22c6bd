// What a take-over would do, worked out on a scratch copy before anything is written.

import { globalScope, projectScope } from "../config/scope.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import type { Effect, Loss } from "../model/adoption.ts";
import { idOf } from "../model/item-id.ts";
import { costsIn, isDropped } from "../prove/checks/cost.ts";
import { type CheckInput, checkInputOf, expectationsFor, mainScope } from "../prove/input.ts";
import { type Staged, stage } from "../prove/staged.ts";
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

/** What each harness has today, and its tokens. */
function holdingsIn(input: CheckInput): { key: string; ids: Set<string>; hasRules: boolean; tokens: number }[] {
  const costs = costsIn(input, { onUse: false });
  return input.harnesses.map((harness, index) => {
    const found = expectationsFor(input, harness).filter(
      (each) => !each.hold && !isDropped(input, each) && (!each.incidental || each.dir !== undefined),
    );
    const hasRules = found.some(({ kind }) => kind === "permission");
    return { key: harness.key, ids: new Set(found.map(idOf)), hasRules, tokens: costs[index]?.tokens ?? 0 };
  });
}

/** Only a summary of the project as it is outlasts this, so that both states are never in memory together. */
function stageChange(plan: Plan): { before: ReturnType<typeof holdingsIn>; staged: Staged } {
  const input = asFound(plan, plan.setup.scope.root);
  return { before: holdingsIn(input), staged: stage(input, plan.changes) };
}

export function effectsOf(plan: Plan, adopted: readonly string[]): Effect[] {
  const { before, staged } = stageChange(plan);
  try {
    const after = costsIn(asFound(plan, staged.root), { onUse: false });
    // What was merged into the instructions is no item of its own any more.
    const items = new Set(plan.setup.items.map(idOf));
    return before.map(({ key, ids: had, hasRules, tokens }, index): Effect => {
      const has = new Set(
        plan.deliveries.flatMap((each) => (each.harness === key && each.state !== "unsupported" ? each.item : [])),
      );
      const isNew = (id: string): boolean => !had.has(id) && !(hasRules && id.startsWith("permission/"));
      return {
        harness: key,
        gains: adopted.filter((id) => isNew(id) && (has.has(id) || id.startsWith("instructions/"))),
        loses: adopted.filter((id) => had.has(id) && !has.has(id) && items.has(id)),
        tokens: { before: tokens, after: after[index]?.tokens ?? 0 },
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
