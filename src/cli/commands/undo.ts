import { findScope, placeOf, projectScope } from "../../config/scope.ts";
import { undo as revert } from "../../engine/apply.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count } from "../layout.ts";
import { CHANGE_MARKS, paragraphs } from "../plan-report.ts";
import { dim } from "../terminal.ts";

const MOST_LINES = 24;

export async function undo({ cwd, global, machine, options }: Invocation<{ dryRun: boolean }>): Promise<Outcome> {
  const scope = findScope(cwd, global, machine) ?? projectScope(cwd, machine);
  const dryRun = options.dryRun ?? false;
  const { label, changes } = await revert(scope, dryRun);
  const listed = changes.map(
    ({ path, before, after }) =>
      ({ path: placeOf(scope, path), action: !after ? "remove" : before ? "update" : "create" }) as const,
  );
  const marks = { create: CHANGE_MARKS.missing, update: CHANGE_MARKS.stale, remove: CHANGE_MARKS.orphaned };
  const rows = listed.slice(0, MOST_LINES).map(({ path, action }) => `${marks[action]} ${path}`);
  const shown = dryRun
    ? (await import("../diff.ts")).diffLines(scope, changes)
    : [...rows, ...(listed.length > rows.length ? [dim(`and ${listed.length - rows.length} more`)] : [])];
  return {
    data: { undone: label, dryRun, changes: listed },
    lines: () =>
      paragraphs(shown, [`${dryRun ? "Would undo" : "Undid"} \`${label}\`: ${count(changes.length, "file")}.`]),
  };
}
