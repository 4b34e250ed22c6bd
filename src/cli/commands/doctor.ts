import { type Check, examine, type HarnessFound } from "../../prove/checks/doctor.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count, pad, someOf, wrap } from "../layout.ts";
import { loadScene } from "../scene.ts";
import { bold, cyan, dim, green, red } from "../terminal.ts";

const MARKS = { ok: green("✓"), advice: cyan("•"), gap: red("✗") };
const TOPIC_WIDTH = 12;

export async function doctor(invocation: Invocation<{ harness: string }>): Promise<Outcome> {
  const input = await loadScene(invocation, invocation.options.harness);
  const { harnesses, checks } = await examine(input, invocation.cwd);
  const gaps = checks.filter(({ status }) => status === "gap").length;
  const finding = gaps > 0 ? { code: "gaps", message: `${count(gaps, "gap")} to close.` } : undefined;
  const lines = (): string[] => [
    ...checks.flatMap((check, index) => checkLines(check, check.topic !== checks[index - 1]?.topic, harnesses)),
    "",
    `${finding ? red(finding.message) : green("No gaps.")} \`tackroom prove\` shows what really loads.`,
  ];
  return { data: { harnesses, checks }, finding, lines };
}

function checkLines(check: Check, isFirst: boolean, found: readonly HarnessFound[]): string[] {
  const { topic, status, items, harnesses, message, fix } = check;
  const lead = `${pad(isFirst ? bold(topic) : "", TOPIC_WIDTH)}${MARKS[status]} `;
  const indent = " ".repeat(TOPIC_WIDTH + 2);
  if (topic === "harnesses" && status === "ok") {
    const versions = found
      .filter(({ key }) => harnesses.includes(key))
      .map(({ key, version }) => `${key}\u00a0${version}`);
    return wrap(versions.join(", "), lead).map((line) => line.replaceAll("\u00a0", " "));
  }
  const expected = [someOf(items), harnesses.join(", ")].filter(Boolean).join(" on ");
  return [
    ...wrap(expected ? `${expected}: ${message}` : message, lead),
    ...(fix ? wrap(fix, `${indent}${dim("Fix:")} `, indent) : []),
  ];
}
