import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, prose, skill, write } from "../support/files.ts";
import { harnesses as listed, ROOT, sandbox } from "../support/sandbox.ts";
import { everything } from "../support/setups.ts";
import { expectKept } from "./record.ts";
import { shapeOf } from "./shape.ts";

const require = createRequire(import.meta.url);
const library = require("../../dist/index.cjs");
const { apply, harnesses, load, plan, TackroomError } = library;
const installed = { "node_modules/tackroom": link(ROOT) };

async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    expect(error).toBeInstanceOf(TackroomError);
    const { name, code, message, details } = error;
    return { name, code, message, details };
  }
  throw new Error("It did not throw.");
}

test("the library's functions give the fields, and throw the codes, that were released", async () => {
  const source = '[sources.team]\npath = "../team"\n[skills.pdf]\nsource = "team"\n';
  const box = sandbox(everything(["claude", "codex"]));
  box.write({ "tackroom.toml": box.read("tackroom.toml") + source, ".codex/hooks.json": "{" });
  write(join(box.top, "team"), { "skills/pdf/SKILL.md": skill("pdf") });
  write(box.home, { ".config/tackroom/tackroom.toml": listed("claude") });
  const here = { cwd: box.project, env: box.env };
  const open = () => load({ ...here, allowOutside: true });
  const results = [["exports", library]];

  results.push(["load, refused", await failureOf(() => load(here))]);
  results.push(["load", await open()], ["load, global", await load({ ...here, global: true })]);
  const made = plan(await open());
  results.push(["plan", made], ["apply", await apply(made)]);
  box.write({ ".codex/hooks.json": null, ".claude/agents/checker.md": prose("Edited.") });
  const forced = plan(await open(), { force: true });
  expect([plan(await open()).conflicts.length, forced.conflicts.length]).toEqual([1, 0]);
  results.push(["plan, uninstall", plan(await open(), { uninstall: true })]);
  box.write({ ".claude/agents/checker.md": prose("Edited again.") });
  results.push(["apply, stale", await failureOf(() => apply(forced))]);
  results.push(["plan, of a copy", await failureOf(async () => plan({ ...(await open()) }))]);
  box.write({
    "tackroom.toml": listed("claude") + source.replace('path = "../team"', 'git = "https://example.com/a"'),
  });
  results.push(["load, frozen", await failureOf(() => load({ ...here, frozen: true }))]);
  const [{ capabilities, ...claude }] = (await harnesses({ env: box.env })).filter(({ key }) => key === "claude");
  results.push(["harnesses", claude], ["harnesses, a capability", capabilities.skill]);
  // The command's record has the rest.
  expect(await harnesses({ env: box.env })).toEqual(box.json("harnesses").harnesses);

  expectKept(
    "library",
    results.flatMap(([heading, value]) => shapeOf(heading, "()", value)),
  );
});

test("a program that uses every released type still compiles", () => {
  const program = readFileSync(join(ROOT, "test/fixtures/released/program.ts"), "utf8");
  const box = sandbox({
    ...installed,
    "program.mts": program,
    "program.cts": program,
    "tsconfig.json": {
      compilerOptions: { module: "nodenext", target: "ES2023", strict: true, noEmit: true, types: [] },
    },
  });
  const tsc = join(require.resolve("typescript/package.json"), "../bin/tsc");
  const run = spawnSync(process.execPath, [tsc, "--project", box.project], { env: box.env, encoding: "utf8" });
  expect({ code: run.status, output: run.stdout + run.stderr }).toEqual({ code: 0, output: "" });
});

test("the package gives its command, its schema, and its functions by name to import and require", () => {
  const box = sandbox({
    ...installed,
    "program.mjs": `import { createRequire } from "node:module";
import { apply, harnesses, load, plan, TackroomError } from "tackroom";
const require = createRequire(import.meta.url);
console.log(require("tackroom").load === load, require("tackroom/schema.json").title);
console.log(require("tackroom/package.json").bin.tackroom);`,
  });
  const run = spawnSync(process.execPath, ["program.mjs"], { cwd: box.project, env: box.env, encoding: "utf8" });
  expect(run.stdout + run.stderr).toBe("true tackroom.toml\ndist/cli.cjs\n");
});
