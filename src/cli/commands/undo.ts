import * as app from "../../app/undo.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { changeLines, diffLines, paragraphs } from "../plan-report.ts";

export async function undo({ call }: Invocation): Promise<Outcome> {
  const result = await app.undo(call);
  const { undone, dryRun, changes, diff } = result;
  const summary = `${dryRun ? "Would undo" : "Undid"} \`${undone}\`: ${count(changes.length, "file")}.`;
  return { result, lines: () => paragraphs(diff ? diffLines(diff) : changeLines(changes), [summary]) };
}
