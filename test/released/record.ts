// What releases have promised, in test/fixtures/released/. RECORD_RELEASE=1 adds to it; nothing takes from it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "../support/sandbox.ts";

/** The last part is one word, such as `path:string` or `--json`. */
export type Fact = readonly [heading: string, label: string, word: string];

const WIDTH = 120;
const pathOf = (name) => join(ROOT, "test/fixtures/released", `${name}.txt`);
const spelled = (fact) => fact.join(" | ");

/** A heading stands at the margin. Below it, `label => words`, which may go on in deeper lines. */
export function recorded(name): Fact[] {
  const text = existsSync(pathOf(name)) ? readFileSync(pathOf(name), "utf8") : "";
  let heading = "";
  return text
    .replaceAll("\n      ", " ")
    .split("\n")
    .flatMap((line) => {
      if (!line.startsWith(" ")) {
        heading = line;
        return [];
      }
      const [label, words] = line.trim().split(" => ");
      return words.split(" ").map((word) => [heading, label, word]);
    });
}

function printed(facts: Fact[]) {
  const headings = new Map();
  for (const [heading, label, word] of facts) {
    const labels = headings.get(heading) ?? new Map();
    headings.set(heading, labels.set(label, new Set([...(labels.get(label) ?? []), word])));
  }
  const lines = [];
  for (const [heading, labels] of headings) {
    lines.push(heading);
    for (const label of [...labels.keys()].sort()) {
      lines.push(`  ${label} =>`);
      for (const word of [...labels.get(label)].sort()) {
        if (lines.at(-1).length + word.length < WIDTH) lines.push(`${lines.pop()} ${word}`);
        else lines.push(`      ${word}`);
      }
    }
  }
  return `${lines.join("\n")}\n`;
}

/** Fails with each recorded fact that is not among those of today's build. More facts are welcome. */
export function expectKept(name, facts: Fact[]) {
  const present = new Set(facts.map(spelled));
  const gone = recorded(name)
    .map(spelled)
    .filter((fact) => !present.has(fact));
  expect(gone, `released, and gone (${name}.txt)`).toEqual([]);
  if (process.env.RECORD_RELEASE) writeFileSync(pathOf(name), printed(facts));
  expect(recorded(name), `${name}.txt records nothing`).not.toEqual([]);
}
