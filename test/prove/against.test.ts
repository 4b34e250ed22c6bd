import { join } from "node:path";
import { expect, test } from "vitest";
import { skill, snapshot, stamps } from "../support/files.ts";
import { harnesses, NO_LINKS, sandbox } from "../support/sandbox.ts";
import { workshop } from "./support.ts";

/** A harness that sends each of its rules, unless that holds the word "dropped". */
const SENDS_RULES = `
const texts = fs.readdirSync(".rules").map((name) => fs.readFileSync(".rules/" + name, "utf8"));
if (texts.some((text) => text.includes("crashes"))) process.exit(3);
const messages = ["You are a harness.", ...texts.filter((text) => !text.includes("dropped"))];
const body = { messages: messages.map((content) => ({ role: "system", content })), tools: [{ function: { name: "sh" } }] };
fetch(process.env.MODEL_URL, { method: "POST", body: JSON.stringify(body) });`;

function project(files = {}) {
  const box = workshop({
    "tackroom.toml": harnesses("small"),
    ".rules/cents.md": "Prices are whole cents, never floats.\n",
    ".rules/old.md": "This rule was always dropped.\n",
    "src/a.ts": "export {};\n",
    ...files,
  });
  box.harness("small", SENDS_RULES, { rules: { project: [".rules"] } });
  return { ...box, ...box.initGit() };
}

test("a change of source code passes in a project with an old fault, and the checkout is only read", () => {
  const box = project();
  box.commit({ "src/a.ts": "export const a = 1;\n" });
  box.write({ "src/b.ts": "export {};\n" });
  const state = () => [box.project, join(box.project, ".git")].map(stamps);
  const before = state();
  expect(box.json("prove").code).toBe(1);
  expect(box.json("prove --against HEAD~1")).toMatchObject({ code: 0, against: box.first, changes: [] });
  expect(state()).toEqual(before);
  expect(snapshot(box.env.TMPDIR)).toEqual({});
});

test("items that are gained, lost and changed are shown with their tokens, and only a new fault fails", () => {
  const box = project({ ".rules/gone.md": "Never edit a merged migration.\n" });
  box.write({
    ".rules/gone.md": null,
    ".rules/new.md": "Keep every function small.\n",
    ".rules/cents.md": "Prices are whole cents, never floats.\nSo are taxes.\n",
  });
  const sound = box.json("prove --against main");
  const rows = sound.changes.map(({ name, before, after, tokens }) => [name, before, after, Math.sign(tokens)]);
  expect([sound.code, rows.sort()]).toEqual([
    0,
    [
      ["cents", "loaded", "loaded", 1],
      ["gone", "loaded", null, -1],
      ["new", null, "loaded", 1],
    ],
  ]);

  box.write({ ".rules/cents.md": "Now this one is dropped too.\n" });
  const worse = box.json("prove --against main");
  expect(worse).toMatchObject({ code: 1, error: { code: "got_worse" } });
  expect(worse.changes.filter((change) => change.worse)).toMatchObject([
    { harness: "small", name: "cents", after: "missing" },
  ]);
  expect(box.run("prove --against main").stdout).toMatch(/^✗ +rule\/cents missing on small[\s\S]*1 fault is not new/);
});

test("a harness that fails only now fails the comparison", () => {
  const box = project();
  box.write({ ".rules/bad.md": "It crashes on this.\n" });
  expect(box.json("prove --against main").error.code).toBe("harness_failed");
  box.commit();
  box.write({ ".rules/bad.md": null });
  expect(box.json("prove --against main")).toMatchObject({
    code: 0,
    notices: [{ message: expect.stringContaining("cannot be compared") }],
  });
});

test("an accepted fault is shown and does not fail, and an entry with no fault is pointed out", () => {
  const accept = '[prove.accept]\n"rule/old" = { harnesses = ["small"], why = "Nobody needs it." }\n';
  const box = project({ "tackroom.toml": harnesses("small") + accept });
  expect(box.ok("prove").stdout).toMatch(/rule\/old +\(✗\)[\s\S]*Nobody needs it/);
  box.write({ ".rules/old.md": "This rule arrives now.\n" });
  expect(box.json("prove").notices).toMatchObject([{ message: expect.stringMatching(/^tackroom.toml:3: .*no fault/) }]);
});

test.each(["nowhere", "--all"])("%s is no revision", (revision) => {
  expect(project().json(["prove", `--against=${revision}`])).toMatchObject({
    code: 2,
    error: { code: "unknown_revision" },
  });
});

test("where no link can be made, as for most users on Windows, it still compares, and adopt still previews", () => {
  const box = project({ ".gitignore": "notes.txt\nbuild/\n" });
  box.write({ "notes.txt": "Mine.\n", "build/a.js": "", ".rules/new.md": "This one is dropped too.\n" });
  expect(box.json("prove --against HEAD", NO_LINKS).changes).toMatchObject([{ name: "new", after: "missing" }]);

  const files = { "tackroom.toml": harnesses("claude", "codex"), ".claude/skills/a/SKILL.md": skill("a"), "src/a": "" };
  const { effects } = sandbox(files).json("adopt --all --yes");
  expect(effects[1].tokens.after).toBeGreaterThan(0);
  expect(sandbox(files).json("adopt --all --yes", NO_LINKS)).toMatchObject({ code: 0, adopted: ["skill/a"], effects });
});
