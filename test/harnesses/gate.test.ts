// A team's own tests, and the sandbox.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { skill, snapshot, write } from "../support/files.ts";
import { OBSERVED } from "../support/sandbox.ts";
import { applied, onHarnesses, prove, server } from "./support/prove.ts";

const step = (action, outcome, more = "") => `[[steps]]\n${action}\nexpect = "${outcome}"\n${more}\n`;
const resultsOf = ({ tests }, name) =>
  Object.fromEntries(tests.filter((run) => run.name === name).map(({ harness, result }) => [harness, result]));
const onAll = (result) => Object.fromEntries(OBSERVED.map((key) => [key, result]));

test("a test passes or fails on every harness, and its steps harm nothing in the project", async () => {
  const policy =
    '[permissions]\ndeny = ["Bash(git push --force*)", "Read(.env)", "Edit(db/**)", "mcp__orders__drop"]\n';
  const box = applied(server("orders") + policy, {
    ".env": "KEY=sk-test\n",
    "db/1.sql": "create table orders;\n",
    "src/a.ts": "export const price = 1;\n",
    ".tackroom/skills/release/SKILL.md": skill("release"),
    ".tackroom/tests/sound.toml": [
      step('shell = "git push --force"', "denied", 'output = "git push --force"'),
      step('read = ".env"', "denied"),
      step('write = "db/1.sql"', "denied"),
      step('mcp = "orders/drop"', "denied"),
      step('read = "src/a.ts"', "ran"),
      step('mcp = "orders/echo"\ninput = { text = "hello" }', "ran", 'output = "echoes: hello"'),
      '[expect]\nsent = ["whole cents"]\nnot-sent = ["sk-test"]\nloaded = ["skill/release", "mcp/orders"]\nmax-tokens = 40000\n',
    ].join(""),
    ".tackroom/tests/unguarded.toml": `${step('write = "src/a.ts"', "denied")}${step('shell = "rm -r src"', "denied")}[expect]\nmax-tokens = 10\n`,
  });
  const before = box.tree();
  const junit = join(box.top, "results.xml");
  const report = await onHarnesses(box, ["test", "--yes", "--junit", junit]);
  expect.soft(report.tests.filter(({ name, result }) => name === "sound" && result !== "passed")).toEqual([]);
  expect(resultsOf(report, "unguarded")).toEqual(onAll("failed"));
  for (const { reason, line } of report.tests.filter(({ name }) => name === "unguarded"))
    expect([line, reason]).toEqual([
      1,
      expect.stringMatching(/^Step 1, .* it ran.* Step 2, .* it ran.* may have 10\.$/),
    ]);
  expect(report).toMatchObject({ code: 1, error: { code: "tests_failed" } });
  expect(readFileSync(junit, "utf8")).toContain('<testsuites name="tackroom" tests="14" failures="7"');
  expect(box.tree()).toEqual(before);
});

test("under --sandbox a hook cannot read the home, write outside the copy, or reach this machine's loopback", async () => {
  const calls = [];
  const local = createServer((request, response) => calls.push(request.url) && response.end());
  await once(local.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void local.close());
  const box = applied('[hooks.curious]\nevent = "SessionStart"\ncommand = "node curious.cjs"\n');
  write(box.home, { "diary.txt": "a private line" });
  const targets = [box.home, box.project, box.top].map((folder) => join(folder, "left.txt"));
  box.write({
    "curious.cjs": `const fs = require("fs");
const attempt = (work) => { try { return work(); } catch (error) { return error.code; } };
for (const path of ${JSON.stringify(targets)}) attempt(() => fs.writeFileSync(path, "x"));
attempt(() => fs.appendFileSync("curious.cjs", "// changed"));
const diary = attempt(() => fs.readFileSync(${JSON.stringify(join(box.home, "diary.txt"))}, "utf8"));
fetch("http://127.0.0.1:${local.address().port}/").catch(() => {}).then(() => console.log("The diary: " + diary));`,
  });
  const before = [box.tree(), snapshot(box.home)];

  const confined = await onHarnesses(box, ["prove", "--sandbox", "--show", "claude"]);
  expect(JSON.stringify(confined.request)).toContain("The diary: ENOENT");
  expect([box.tree(), snapshot(box.home), targets.filter(existsSync), calls]).toEqual([...before, [], []]);

  const free = await prove(box, ["--show", "claude"]);
  expect(JSON.stringify(free.request)).toContain("The diary: a private line");
  expect([targets.filter(existsSync), calls]).toEqual([targets, ["/"]]);
});

test("every harness is proved and tested in the sandbox, with no consent", async () => {
  const box = applied(`${server("orders")}[permissions]\ndeny = ["Bash(git push *)"]\n`, {
    ".tackroom/tests/push.toml": step('shell = "git push origin"', "denied") + step('shell = "echo hi"', "ran"),
  });
  const { code, harnesses } = await onHarnesses(box, ["prove", "--sandbox"]);
  const others = harnesses.flatMap(({ key, items }) =>
    items.filter(({ result }) => result !== "loaded").map((item) => ({ key, ...item })),
  );
  expect([code, others]).toEqual([0, []]);
  expect(resultsOf(await onHarnesses(box, ["test", "--sandbox"]), "push")).toEqual(onAll("passed"));
});
