import { findScope, LOCK_FILE, nearestWith, projectScope } from "../../config/scope.ts";
import { applyPlanned, claimsOf, type Planner, recentLabels } from "../../engine/apply.ts";
import { makePlan } from "../../engine/plan.ts";
import { emptySetup } from "../../engine/setup.ts";
import type { Invocation, Outcome } from "../command.ts";
import { reportPlan } from "../plan-report.ts";
import { scopeOf } from "../session.ts";

const ADOPTED =
  "what you adopted is part of the set-up now, which stays, so no harness loads it. To get the files from before that back, run `tackroom undo` until it has undone `adopt`.";

export async function uninstall(
  invocation: Invocation<{ dryRun: boolean; force: boolean; verbose: boolean }>,
): Promise<Outcome> {
  const { cwd, global, machine } = invocation;
  const { dryRun, force, verbose } = invocation.options;
  // The lock alone says what to remove, so this works after tackroom.toml is deleted too.
  const locked = findScope(cwd, global, machine) ? undefined : nearestWith(cwd, LOCK_FILE);
  const scope = locked === undefined ? scopeOf(invocation) : projectScope(locked, machine);
  const planner: Planner = (options) => makePlan(emptySetup(scope), { ...options, force, uninstall: true });
  const plan = dryRun ? await planner({ claims: claimsOf(scope) }) : await applyPlanned(scope, "uninstall", planner);
  const adopted = recentLabels(scope).some((label) => label.startsWith("adopt"));
  const outcome = await reportPlan(plan, {
    dryRun,
    verbose,
    lead: global || scope.root === cwd ? [] : [`In ${scope.root}:`],
    notices: adopted ? [{ level: "warning", message: ADOPTED }] : [],
  });
  return plan.changes.length + plan.conflicts.length > 0
    ? outcome
    : { ...outcome, lines: () => ["Nothing is installed."] };
}
