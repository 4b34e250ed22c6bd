import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { skill } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses } from "../support/sandbox.ts";
import { SENDS_INSTRUCTIONS, workshop } from "./support.ts";

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const parsed = (text) => nodesOf(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));

test("an annotation names its file from the repository's root, and the summary gets the same", () => {
  const box = workshop({
    "app/tackroom.toml": harnesses("claude"),
    "app/.tackroom/skills/tidy/SKILL.md": skill("tidy"),
    "app/AGENTS.md": "# Shop\n\n@docs/style.md\n",
  });
  box.initGit();
  const options = { cwd: join(box.project, "app"), env: { GITHUB_STEP_SUMMARY: join(box.top, "summary.md") } };
  expect(box.run("status --format github", options).stdout).toMatch(
    /^::error file=app\/\.claude\/skills\/tidy,title=skill\/tidy::/m,
  );
  const { code, stdout } = box.run("doctor --project --format github", options);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/^::error file=app\/AGENTS.md,line=3,.*imports docs\/style.md/m),
  ]);
  expect(readFileSync(options.env.GITHUB_STEP_SUMMARY, "utf8")).toMatch(
    /## ✗ tackroom status[\s\S]*## ✗ tackroom doctor/,
  );

  box.write({ "app/tackroom.toml": "\nharnesses = 3\n" });
  expect(box.run("status --format github", options)).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^::error file=app\/tackroom.toml,line=2,/),
  });
  expect(box.run("status --format xml", options).code).toBe(2);
});

test("names and messages stay text in both formats", () => {
  needs("any file name");
  const name = "a,b|<img src=x>[l](u)*e*\n::warning::w @team";
  const sent = "x\n::add-mask::y %0A <script> | ![i](u) `c` www.example.com @all #12";
  const box = workshop({
    "tackroom.toml": harnesses("small"),
    "AGENTS.md": "Prices are whole cents.\n",
    [`.tackroom/tests/${name}.toml`]: `[expect]\nsent = [${JSON.stringify(sent)}]\n`,
  });
  box.harness("small", SENDS_INSTRUCTIONS);
  const { stdout, stderr } = box.run("test --format github");
  expect((stdout + stderr).match(/^\s*::[\w-]+/gm)).toEqual(["::error"]);
  expect(stdout).toContain("file=.tackroom/tests/a%2Cb|<img src=x>[l](u)*e*%0A%3A%3Awarning%3A%3Aw @team.toml,line=2,");
  expect(stdout).toContain("%250A");

  const nodes = parsed(box.run("test --format markdown").stdout);
  expect(nodes.filter(({ type }) => /html|link|image|emphasis/.test(type))).toEqual([]);
  expect(nodes.filter(({ type }) => type === "tableRow").map(({ children }) => children.length)).toEqual([2, 2]);
  const text = nodes.flatMap(({ type, value }) => (type === "text" ? value : [])).join(" ");
  expect(text).toContain("a,b|<img src=x>[l](u)*e*");
  expect(text).not.toMatch(/@|#12/);
});
