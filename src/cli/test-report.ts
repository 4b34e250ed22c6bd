import type { TestRun } from "../model/proof.ts";
import { compare } from "../system/hash.ts";
import { matrix } from "./matrix.ts";
import { paragraphs } from "./plan-report.ts";
import { entry, timeOf } from "./proof-report.ts";
import { bold, dim, green, red, yellow } from "./terminal.ts";

const MARKS = { passed: green("✓"), failed: red("✗"), skipped: yellow("–") };

export function tallyOf(runs: readonly TestRun[]): string {
  const counts = Object.keys(MARKS).map(
    (result) => [runs.filter((run) => run.result === result).length, result] as const,
  );
  return `${counts.flatMap(([number, result]) => (number > 0 ? `${number} ${result}` : [])).join(", ") || "No test ran"}.`;
}

/** The runs that did not pass, failures first. Those of one test that say the same stand once. */
export function alikeRuns(runs: readonly TestRun[]): (TestRun & { readonly harnesses: readonly string[] })[] {
  const groups = new Map<string, TestRun & { harnesses: string[] }>();
  for (const run of runs.filter(({ result }) => result !== "passed")) {
    const key = JSON.stringify([run.name, run.result, run.reason]);
    groups.set(key, { ...run, harnesses: [...(groups.get(key)?.harnesses ?? []), run.harness] });
  }
  return [...groups.values()].sort((a, b) => compare(a.result, b.result));
}

export function testLines(runs: readonly TestRun[], seconds: number): string[] {
  const keys = [...new Set(runs.map(({ harness }) => harness))];
  const rows = [...new Set(runs.map(({ name }) => name))].map((label) => ({
    label,
    cells: keys.map((key) => {
      const run = runs.find(({ name, harness }) => name === label && harness === key);
      return run ? MARKS[run.result] : dim("·");
    }),
  }));
  return paragraphs(
    rows.length > 0
      ? matrix(
          keys.map((name) => ({ name })),
          rows,
        )
      : [],
    alikeRuns(runs).flatMap(({ name, harnesses, result, reason, file, line }) =>
      entry(
        MARKS[result],
        `${bold(name)} ${result} on ${harnesses.join(", ")} ${dim(line ? `${file}:${line}` : file)}`,
        reason,
        undefined,
      ),
    ),
    [`${tallyOf(runs)} ${timeOf(seconds)}`],
  );
}
