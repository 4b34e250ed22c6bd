import type { TestRun } from "../../model/proof.ts";

/** XML has no way to hold most control characters, not even as references. */
function escaped(text: string): string {
  return text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(
  name: string,
  attributes: Readonly<Record<string, string | number | undefined>>,
  children: readonly string[] = [],
): string[] {
  const given = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(String(value))}"`,
  );
  const open = `<${name}${given.join("")}`;
  return children.length === 0 ? [`${open}/>`] : [`${open}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function totals(runs: readonly TestRun[]): Record<string, number | string> {
  const having = (result: TestRun["result"]): number => runs.filter((run) => run.result === result).length;
  return {
    tests: runs.length,
    failures: having("failed"),
    errors: 0,
    skipped: having("skipped"),
    time: runs.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1),
  };
}

/** One suite for each harness. */
export function junitReport(runs: readonly TestRun[]): string {
  const testCase = ({ name, harness, result, reason, file, line, seconds }: TestRun): string[] =>
    element(
      "testcase",
      { name, classname: harness, file, line, time: seconds },
      result === "passed" ? [] : element(result === "failed" ? "failure" : "skipped", { message: reason }),
    );
  const suites = [...new Set(runs.map(({ harness }) => harness))].flatMap((name) => {
    const own = runs.filter(({ harness }) => harness === name);
    return element("testsuite", { name, ...totals(own) }, own.flatMap(testCase));
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    ...element("testsuites", { name: "tackroom", ...totals(runs) }, suites),
    "",
  ].join("\n");
}
