import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OBSERVED, ROOT, sandbox } from "../support/sandbox.ts";
import { start, times } from "./support/harness.ts";
import { onHarnesses, prove } from "./support/prove.ts";

const TEXTS = ["released by itself", "whole number of cents", "keyboard alone"];

function monorepo(files = {}) {
  const box = sandbox();
  cpSync(join(ROOT, "examples/monorepo"), box.project, { recursive: true });
  box.write(files);
  box.initGit();
  box.ok("apply");
  return box;
}

const counts = ({ text }) => TEXTS.map((each) => times(text, each));

describe.each([
  ["alone", OBSERVED, {}],
  ["beside a CLAUDE.md", ["claude", "copilot"], { "CLAUDE.md": "Answer in English.\n" }],
  ["beside a package's CLAUDE.md", ["claude"], { "packages/api/CLAUDE.md": "Answer in English.\n" }],
  ["where GEMINI.md imports the root's", ["gemini"], { "GEMINI.md": "@AGENTS.md\n" }],
])("AGENTS.md %s", (_, keys, files) => {
  test.for(keys)("%s gets a package's text once, on use and at a start there, and no other's", async (key) => {
    const box = monorepo(files);
    const steps = [{ read: "packages/api/schema.sql" }, { read: "packages/api/schema.sql" }];
    const { turns } = await start(key, box, { steps });
    expect([counts(turns[0]), counts(turns.at(-1))]).toEqual([
      [1, 0, 0],
      [1, 1, 0],
    ]);

    const inside = {
      cwd: join(box.project, "packages/api"),
      projectRoot: box.project,
      steps: [{ read: "schema.sql" }],
    };
    const there = await start(key, box, inside);
    expect([counts(there.turns[0]), counts(there.turns.at(-1))]).toEqual([
      [1, 1, 0],
      [1, 1, 0],
    ]);
  });
});

test("the root's policy, server and skill hold in a package, and prove agrees from both folders", async () => {
  const box = monorepo();
  const { tests } = await onHarnesses(box, ["test", "--yes"]);
  expect(tests.map(({ harness, result, reason }) => (result === "passed" ? harness : reason))).toEqual(
    OBSERVED.toSorted(),
  );
  for (const [from, nested] of [
    [".", 2],
    ["packages/api", 1],
  ]) {
    const { cells } = await prove(box, ["--from", from]);
    expect(cells.filter(({ result }) => result !== "loaded")).toEqual([]);
    expect(cells.filter(({ id }) => id.startsWith("instructions/packages/"))).toHaveLength(nested * OBSERVED.length);
  }
});
