import * as app from "../../app/doctor.ts";
import type { Check, HarnessFound } from "../../model/checks.ts";
import { someOf } from "../../model/wording.ts";
import { type Invocation, keysIn, type Outcome } from "../command.ts";
import { pad, wrap } from "../layout.ts";
import { bold, cyan, dim, green, red } from "../terminal.ts";

const MARKS = { ok: green("✓"), advice: cyan("•"), gap: red("✗") };
const TOPIC_WIDTH = 12;

export async function doctor({ call, options }: Invocation<{ harness: string }>): Promise<Outcome> {
  const result = await app.doctor({ ...call, harnesses: keysIn(options.harness) });
  const { harnesses, checks, error } = result;
  const lines = (): string[] => [
    ...checks.flatMap((check, index) => checkLines(check, check.topic !== checks[index - 1]?.topic, harnesses)),
    "",
    `${error ? red(error.message) : green("No gaps.")} \`tackroom prove\` shows what really loads.`,
  ];
  return { result, lines };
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
