import { expect, test } from "vitest";
import { sampleOf } from "../../src/kinds/rule/prove.ts";
import { Prompt } from "../../src/kinds/shared/prompt.ts";
import { dropping, keeping } from "../../src/prove/run/restate.ts";

const TEXT = "# Shop\n\nPrices are whole cents.\n<!-- a note\nfor people -->\nSee @docs/more.md.\n- Run the tests.\n";
const SENT = "Intro\n# Shop\r\nPrices  are whole cents.\nSee the imported text.\n- Run the tests.\n";

test("a text counts by its whole lines, whatever becomes of comments, imports and spaces", () => {
  expect(new Prompt(SENT).arrival(TEXT)).toEqual({ copies: 1, share: 1 });
  expect(new Prompt(SENT + SENT).arrival(TEXT)?.copies).toBe(2);
  expect(new Prompt("# Shop\n# Shop\n").arrival(TEXT)).toEqual({ copies: 0, share: 0 });
  expect(new Prompt("Please: Be brief. Always.").arrival("Be brief.")?.copies).toBe(0);
  expect(new Prompt(SENT).arrival("@AGENTS.md\n")).toBeUndefined();
});

test("a text that repeats itself has arrived once, and one that lacks only its last line was cut", () => {
  expect(new Prompt("Mind it.\nMind it.\n").arrival("Mind it.\nMind it.\n")?.copies).toBe(1);
  const lines = Array.from({ length: 1000 }, (_, index) => `Rule ${index} holds.`);
  const { copies, share } = new Prompt(lines.slice(0, -1).join("\n")).arrival(lines.join("\n"));
  expect(copies).toBe(0);
  expect(share).toBeCloseTo(0.999);
});

test.each([
  ["- tidy: Tidies <b> up.", 1],
  ["<name>tidy</name>\n<description>Tidies &lt;b&gt; up.</description>", 1],
  ["- `tidy`: Tidies <b> up.\n- tidy -> Tidies <b> up.", 2],
  ["├───tidy/\n│   └───SKILL.md", 0],
  ["- untidy: Tidies <b> up.\n- tidy-two: Tidies <b> up.\n- plugin:tidy: Tidies <b> up.", 0],
  ["- tidy: Something else.", 0],
])("%j lists the skill %i times", (text, count) => {
  expect(new Prompt(text).listings("tidy", "Tidies <b> up.")).toHaveLength(count);
});

test.each(["r", "c", "s", "name", "description"])("a skill named %s is told from the markup around it", (name) => {
  const entry = (own) => new Prompt(`<skill>\n<name>${own}</name>\n<description>Tidies up.</description>`);
  expect(entry(name).listings(name, "Tidies up.")).toHaveLength(1);
  expect(entry("other").listings(name, "Tidies up.")).toHaveLength(0);
});

test("a hook's context counts by what is left of it, wherever it was cut", () => {
  const context = "first <a>\n2\n3\n3\nlast";
  expect(new Prompt("Hook: first &lt;a&gt;\n2\n3\n3\nlast</hook>").portion(context).text).toBe(context);
  expect(new Prompt("first <a>\n3\n[23 cut]\nlast").portion(context)).toMatchObject({ whole: 3, lines: 5 });
  const long = Array.from({ length: 500 }, (_, index) => index).join();
  expect(new Prompt(`Hook: ${long.slice(0, 700)}…`).portion(long)).toMatchObject({
    whole: 0,
    text: long.slice(0, 700),
  });
});

test("the user's own mention of a skill is no listing", () => {
  const line = "- tidy: Tidies up.";
  expect(new Prompt(line, [line]).listings("tidy", "Tidies up.")).toHaveLength(0);
  expect(new Prompt(`${line}\n${line}`, [line]).listings("tidy", "Tidies up.")).toHaveLength(1);
});

test.each([
  ["db/**", "db/tackroom-probe.txt"],
  ["**/*.{ts,tsx}", "tackroom-probe/tackroom-probe.ts"],
  ["**/package.json", "tackroom-probe/package.json"],
  [".pi/extensions/*.js", undefined],
  ["src/[ab]?/*.py", "src/ax/tackroom-probe.py"],
  ["../*.md", undefined],
  ["a/../../b", undefined],
  [".git/**", undefined],
  ["**/.env", undefined],
])("the sample for %s is %s", (glob, sample) => {
  expect(sampleOf(glob)).toBe(sample);
});

test("settings are kept and dropped by key, and rows by their id", () => {
  const settings = { env: { ANTHROPIC_KEY: "a", MODE: "b" }, account: "c", projects: { "/a.b": { on: 1, log: 2 } } };
  expect(
    keeping(settings, [
      ["projects", "/a.b", "on"],
      ["env", "NONE"],
    ]),
  ).toEqual({ projects: { "/a.b": { on: 1 } } });
  expect(dropping(settings, [["env", "anthropic_*"], ["projects"]])).toEqual({ env: { MODE: "b" }, account: "c" });
  const rows = [{ id: "llm-deepseek" }, { insert: [{ id: "x", name: "my-llm" }, { id: "tackroom-project-mcp-llm" }] }];
  expect(dropping(rows, [["*llm*"]])).toEqual([{ insert: [{ id: "tackroom-project-mcp-llm" }] }]);
});
