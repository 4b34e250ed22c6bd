import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { ALL, harnesses, ROOT, sandbox } from "../support/sandbox.ts";
import { SERVERS } from "../support/setups.ts";
import { cloneOf, HOOK, trashOf } from "./support.ts";

const BODY = `Steps
=====
* Run  *all* the tests
* Then:
    * never use --force

|a|b|
|-|-|
|one|two|

\`\`\`js
const total = {'cents':1.50}
\`\`\`
\`\`\`python
if ready:
    ship()
    celebrate()
\`\`\`
`;
const item = (name, body = BODY) => `---\nname: '${name}'\ndescription:   'About ${name}.'\n---\n${body}`;
const FILES = {
  "AGENTS.md": "# Project\n* Use tabs\n",
  ".tackroom/skills/one/SKILL.md": item("one"),
  ".tackroom/skills/one/run.js": "if(process.argv.length>2){console.log('many')}\n",
  ".tackroom/agents/checker.md": item("checker"),
  ".tackroom/commands/greet.md": item("greet"),
  ".tackroom/rules/style.md": BODY,
  ".tackroom/rules/scoped.md": `---\npaths: ['src/**']\n---\n${BODY}`,
  "biome.json": { markdown: { parser: { frontmatter: true } } },
};
const FORMATTERS = {
  Prettier: ["prettier/bin/prettier.cjs", "--write", "."],
  "Prettier, with options": [
    "prettier/bin/prettier.cjs",
    "--write",
    "--single-quote",
    "--no-semi",
    "--use-tabs",
    "--prose-wrap=always",
    "--print-width=40",
    ".",
  ],
  Biome: ["@biomejs/biome/bin/biome", "format", "--write", "."],
};

function formatted(name) {
  const box = sandbox(FILES);
  const catalog = box.repo({
    "skills/theirs/SKILL.md": item("theirs"),
    "skills/theirs/data.json": '{"a":[1,2]}',
    "skills/theirs/t.ts": "let a:number=1\n",
  });
  const source = `[sources.kit]\ngit = "${catalog.url}"\n[skills.theirs]\nsource = "kit"\n`;
  box.write({ "tackroom.toml": harnesses(ALL) + SERVERS + HOOK + source });
  const repo = box.initGit();
  box.ok("apply --yes");
  const [program, ...args] = FORMATTERS[name];
  const format = () =>
    execFileSync(process.execPath, [join(ROOT, "node_modules", program), ...args], {
      cwd: box.project,
      env: box.env,
      stdio: "pipe",
    });
  const applied = box.tree();
  format();
  expect(box.tree()[".agents/skills/theirs/t.ts"]).not.toBe(applied[".agents/skills/theirs/t.ts"]);
  return { box, format, ...repo };
}

describe.each(Object.keys(FORMATTERS))("after %s has run over the project", (name) => {
  test("status is clean, apply leaves it, and a change of a source still arrives, in a clone too", () => {
    const { box, format, commit } = formatted(name);
    const tree = box.tree();
    expect(box.json("status")).toMatchObject({ code: 0, changes: [] });
    box.ok("apply --frozen");
    expect(box.tree()).toEqual(tree);

    commit();
    const { at } = cloneOf(box, box.project);
    expect(box.json("apply --frozen --yes", at).conflicts).toEqual([]);

    const sources = Object.keys(FILES).filter((path) => path.startsWith(".tackroom") && path.endsWith(".md"));
    box.write(Object.fromEntries(sources.map((path) => [path, box.read(path).replace("never", "seldom")])));
    box.ok("apply");
    const stale = Object.entries(box.tree()).filter(
      ([path, text]) => !path.includes("theirs") && text.includes("never use"),
    );
    expect(stale.map(([path]) => path)).toEqual([]);
    format();
    box.ok("status");
    box.ok("uninstall");
    expect([".agents", ".claude", ".tackroom/runtime", ".mcp.json"].filter(box.has)).toEqual([]);
  });
});

test("a change of meaning in formatted output is still a conflict, however small", () => {
  const { box } = formatted("Prettier");
  const edits = [
    [".claude/rules/scoped.md", "never use", "use"],
    [".agents/skills/theirs/SKILL.md", "    celebrate()", "celebrate()"],
    [".agents/skills/one/run.js", "> 2", ">= 2"],
    [".claude/agents/checker.md", "  - never", "- never"],
    [".claude/commands/greet.md", "--force", "-force"],
    ["AGENTS.md", "1.5", "15"],
  ];
  box.write(Object.fromEntries(edits.map(([path, old, text]) => [path, box.read(path).replace(old, text)])));
  const before = box.tree();
  const { conflicts } = box.json("apply");
  expect(conflicts.map(({ path, cause }) => `${cause} ${path}`).sort()).toEqual(
    edits.map(([path]) => `edited ${path}`).sort(),
  );
  expect(box.tree()).toEqual(before);
});

test.each(["here", "in a clone"])("an edit of white space is a conflict when the source changes too, %s", (where) => {
  const { box, commit } = formatted("Prettier");
  if (where !== "here") commit();
  const { folder, at } = where === "here" ? { folder: box.project, at: {} } : cloneOf(box, box.project);
  const edit = (path, old, text) =>
    write(folder, { [path]: readFileSync(join(folder, path), "utf8").replace(old, text) });
  const outputs = [".agents/skills/one/SKILL.md", "AGENTS.md"];
  for (const path of outputs) edit(path, "    celebrate()", "celebrate()");
  for (const path of ["skills/one/SKILL.md", "rules/style.md", "rules/scoped.md"])
    edit(`.tackroom/${path}`, "never", "seldom");
  const { conflicts } = box.json("apply --yes", at);
  expect(conflicts.map(({ path, cause }) => `${cause} ${path}`).sort()).toEqual(
    outputs.map((path) => `edited ${path}`),
  );
  expect(readFileSync(join(folder, ".claude/rules/scoped.md"), "utf8")).toContain("seldom");
});

test("a small change of a formatted source arrives, and the formatted output goes to the trash", () => {
  const { box } = formatted("Prettier");
  const source = ".tackroom/skills/one/SKILL.md";
  box.write({ [source]: box.read(source).replace("    celebrate()", "celebrate()") });
  box.ok("apply");
  expect(box.read(".agents/skills/one/SKILL.md")).toContain("\ncelebrate()");
  expect(trashOf(box)).toContain("    celebrate()");
});
