import { applyPlan } from "../../app/apply-plan.ts";
import { thirdPartyWarnings } from "../../app/change-setup.ts";
import { shareInto } from "../../fleet/accounts.ts";
import type { LaunchContext } from "../../fleet/prepare.ts";
import { readProfile } from "../../fleet/profiles.ts";
import type { Recipe } from "../../fleet/store.ts";
import { count } from "../../model/wording.ts";
import type { Invocation } from "../command.ts";
import { wrap } from "../layout.ts";
import { conflictLines, noticeLines } from "../plan-report.ts";
import { contextFor } from "../session.ts";
import { dim, yellow } from "../terminal.ts";

export interface Applied {
  readonly written: readonly string[];
  readonly conflicts: number;
  /** What the user should know before the agent takes the terminal. */
  readonly lines: readonly string[];
}

/** Applies the project's set-up for agents that are about to start. A conflict is told, and does not hold them back. */
export async function setUp(
  invocation: Invocation,
  { scope, machine, known }: LaunchContext,
  recipes: readonly Pick<Recipe, "harness" | "profile">[],
): Promise<Applied> {
  for (const { profile } of recipes)
    if (profile !== undefined) shareInto(readProfile(machine, profile, known), machine);
  if (!scope) return { written: [], conflicts: 0, lines: [] };
  const { plan, result } = await applyPlan(contextFor(invocation), scope);
  const { changes, conflicts, notices, setup } = plan;
  const strangers = [...new Set(recipes.map(({ harness }) => harness))].filter(
    (key) => ![...setup.selected, ...setup.extra].some((harness) => harness.key === key),
  );
  const lines = [
    ...(changes.length > 0 ? [dim(`Applied the set-up: ${count(changes.length, "file")} changed.`)] : []),
    ...noticeLines([...thirdPartyWarnings(plan), ...notices.filter(({ level }) => level === "error")]),
    ...conflictLines(result),
    ...strangers.flatMap((key) =>
      wrap(
        `${key} is not among this project's harnesses, so the set-up was not put in place for it.`,
        yellow("warning: "),
        "  ",
      ),
    ),
  ];
  return { written: changes.map(({ path }) => path), conflicts: conflicts.length, lines };
}
