import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, write } from "../support/files.ts";
import { harnesses } from "../support/sandbox.ts";
import { SENDS_INSTRUCTIONS, workshop } from "./support.ts";

const SENT = '[expect]\nsent = ["whole cents"]\n';

function project(tests) {
  const files = Object.entries(tests).map(([name, text]) => [`.tackroom/tests/${name}.toml`, text]);
  const box = workshop({
    "tackroom.toml": harnesses("small", "absent"),
    "AGENTS.md": "Prices are whole cents, never floats.\n",
    ...Object.fromEntries(files),
  });
  box.harness("small", SENDS_INSTRUCTIONS);
  box.harness("absent", undefined);
  return box;
}

test("each test has a result for each harness, in JSON and JUnit, and a step that cannot be taken is skipped", () => {
  const box = project({
    cents: SENT,
    leak: '[expect]\nsent = ["<b> & \\u0001"]\nnot-sent = ["floats"]\n',
    write: `[[steps]]\nwrite = "a.txt"\nexpect = "denied"\n${SENT}`,
  });
  const { code, tests } = box.json("test --junit out.xml");
  expect([code, tests.map(({ name, harness, result }) => `${name} ${harness} ${result}`)]).toEqual([
    1,
    [
      "cents absent skipped",
      "cents small passed",
      "leak absent skipped",
      "leak small failed",
      "write absent skipped",
      "write small skipped",
    ],
  ]);
  expect(tests[3]).toMatchObject({
    file: ".tackroom/tests/leak.toml",
    line: 2,
    reason: expect.stringContaining('"floats" reaches'),
  });
  const xml = readFileSync(join(box.project, "out.xml"), "utf8");
  expect(xml).toContain('<testsuite name="small" tests="3" failures="1" errors="0" skipped="1"');
  expect(xml).toContain("&#60;b&#62; &#38;");
  expect(box.json("test cents").code).toBe(0);
  expect(box.json("test write").error.code).toBe("no_harness");
  expect(box.json("test cents --harness small,absent").error.code).toBe("harness_failed");
  expect(box.json("test cent").error).toMatchObject({
    code: "unknown_test",
    message: expect.stringContaining('"cents"'),
  });
});

test("a test file from Windows gives the same result", () => {
  const text = `\ufeff${SENT.replaceAll("\n", "\r\n")}`;
  const box = project({ bom: text, wide: Buffer.from(text, "utf16le") });
  expect(box.json("test --harness small").tests.map(({ result }) => result)).toEqual(["passed", "passed"]);
});

test.each([
  ['\n[[steps]]\nshell = "ls"\nexpect = "allowed"\n', /:4: .*denied/],
  ['[[steps]]\nshell = "ls"\nread = "a"\nexpect = "ran"\n', /:1: a step needs just one/],
  ['[[steps]]\nwrite = "../a"\nexpect = "ran"\n', /:2: .*inside the project/],
  ["[expect]\nmax_tokens = 5\n", /:2: .*max-tokens/],
  ['[expect]\nloaded = ["release"]\n', /:2: .*name its kind/],
  [`from = "nowhere"\n${SENT}`, /:1: "from" is no folder/],
  [`harnesses = ["claud"]\n${SENT}`, /:1: unknown harness/],
  ['\n[expect]\nsent = ["open\n', /:3: /],
  ['prompt = "Hello"\n', /could never fail/],
])("a bad test is an error with its line: %j", (text, message) => {
  const { code, error } = project({ bad: text }).json("test");
  expect([code, error.code]).toEqual([2, "invalid_test"]);
  expect(error.message).toMatch(/^\.tackroom\/tests\/bad\.toml:/);
  expect(error.message).toMatch(message);
});

test("with no test, or with no bubblewrap for --sandbox, nothing runs", () => {
  expect(project({}).json("test").error.code).toBe("no_tests");
  const box = project({ cents: SENT });
  box.install("small", `fs.writeFileSync(${JSON.stringify(join(box.project, "ran"))}, "")`);
  const PATH = write(join(box.top, "bin"), { node: link(process.execPath) });
  for (const command of ["test", "prove"])
    expect(box.json(`${command} --sandbox`, { env: { PATH } })).toMatchObject({
      code: 2,
      error: { code: "no_sandbox" },
    });
  expect(box.has("ran")).toBe(false);
});
