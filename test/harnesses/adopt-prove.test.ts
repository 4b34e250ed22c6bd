import { expect, test } from "vitest";
import { skill } from "../support/files.ts";
import { harnesses, OBSERVED, sandbox } from "../support/sandbox.ts";
import { AGENTS, onHarnesses } from "./support/prove.ts";

const WORDS = ["adopt", "--all", "--prove", "--yes"];

test("a take-over goes through where no model loses anything", async () => {
  const box = sandbox({
    "tackroom.toml": harnesses(OBSERVED),
    "CLAUDE.md": AGENTS,
    "api/CLAUDE.md": "Every route checks its caller.\n",
    ".claude/skills/ship/SKILL.md": skill("ship"),
    ".claude/settings.json": { hooks: { Stop: [{ hooks: [{ type: "command", command: "echo done" }] }] } },
  });
  box.initGit();
  expect(await onHarnesses(box, WORDS)).toMatchObject({ code: 0, losses: [], proved: OBSERVED.toSorted() });
  expect([box.read("AGENTS.md"), box.has("CLAUDE.md")]).toEqual([AGENTS, false]);
  // The adopted skill is a link to its source, which each must follow.
  const { harnesses: proofs } = await onHarnesses(box, ["prove", "--yes"]);
  expect(
    proofs.flatMap(({ key, items }) =>
      items.flatMap(({ name, result }) => (result === "loaded" ? [] : `${key} ${name}`)),
    ),
  ).toEqual([]);
});

test("it changes nothing where the merged text would pass a harness's limit", async () => {
  const long = Array.from({ length: 1700 }, (_, index) => `- Rule ${index} says that things stay small.\n`).join("");
  const box = sandbox({ "tackroom.toml": harnesses("dsh", "gemini"), "AGENTS.md": AGENTS, "GEMINI.md": long + AGENTS });
  box.initGit();
  const before = box.tree();
  expect(await onHarnesses(box, WORDS)).toMatchObject({
    code: 1,
    error: { code: "got_worse" },
    losses: [
      { harness: "dsh", item: "instructions/AGENTS.md", reason: expect.stringContaining("Prices are whole cents") },
    ],
  });
  expect(box.tree()).toEqual(before);
});
