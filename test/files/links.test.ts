import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, skill, write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { trashOf } from "./support.ts";

const ONE = skill("one");
const CONFIG = { "tackroom.toml": harnesses("claude", "codex") };

describe.each([
  [
    "a harness's folder links to the items",
    ".tackroom/skills/one/SKILL.md",
    { ".agents/skills": link("../.tackroom/skills") },
  ],
  [
    "the items link to a harness's folder",
    ".agents/skills/one/SKILL.md",
    { ".tackroom/skills": link("../.agents/skills") },
  ],
  ["one item links there", ".agents/skills/one/SKILL.md", { ".tackroom/skills/one": link("../../.agents/skills/one") }],
  [
    "one item links to where a link would go",
    ".claude/skills/one/SKILL.md",
    { ".tackroom/skills/one": link("../../.claude/skills/one") },
  ],
  [
    "one file links there",
    ".agents/skills/one/SKILL.md",
    { ".tackroom/skills/one/SKILL.md": link("../../../.agents/skills/one/SKILL.md") },
  ],
  ["all of .agents is .tackroom", ".tackroom/skills/one/SKILL.md", { ".agents": link(".tackroom") }],
])("where %s", (_how, source, links) => {
  test("no command removes or rewrites the source, and each harness reads it", () => {
    const box = sandbox({ ...CONFIG, [source]: ONE, ...links });
    const original = box.tree();
    box.ok("apply");
    expect([box.read(".agents/skills/one/SKILL.md"), box.read(".claude/skills/one/SKILL.md")]).toEqual([ONE, ONE]);
    for (const words of ["apply --force", "disable skill/one", "enable skill/one", "uninstall --force"]) {
      box.ok(words);
      expect(box.read(source), words).toBe(ONE);
    }
    expect(box.tree()).toEqual(original);
  });
});

test("a source that the lock has as an output stays, and disable says that it still loads", () => {
  const box = sandbox({ ...CONFIG, ".tackroom/skills/one/SKILL.md": ONE });
  box.ok("apply");
  box.write({ ".agents/skills": link("../.tackroom/skills") });
  expect(box.ok("disable skill/one").stdout).toContain("still loads from .agents/skills/one");
  expect(box.read(".tackroom/skills/one/SKILL.md")).toBe(ONE);
});

test("so does one that only a link names, when the link is removed or tackroom.toml is broken", () => {
  for (const [changes, words] of [
    [{}, "remove skill/one"],
    [{ "tackroom.toml": "harnesses = [" }, "uninstall"],
  ]) {
    const box = sandbox({ ...CONFIG, ".tackroom/skills/one/SKILL.md": ONE });
    box.ok("apply");
    box.write({ ".tackroom/skills/one": link("../../.agents/skills/one"), ...changes });
    box.ok(words);
    expect(box.read(".agents/skills/one/SKILL.md")).toBe(ONE);
  }
});

test("what is left when such a link is removed is the user's, although tackroom once wrote the same there", () => {
  const box = sandbox({ ...CONFIG, ".tackroom/skills/one/SKILL.md": ONE });
  box.ok("apply");
  const { commit } = box.initGit();
  commit({ ".tackroom/skills/one": link("../../.agents/skills/one") });
  box.ok("remove skill/one");
  box.write({ "tackroom.toml": harnesses("codex"), ".tackroom/commands/one.md": "A command.\n" });
  expect(box.json("apply").conflicts).toMatchObject([{ path: ".agents/skills/one", cause: "foreign" }]);
  expect(box.read(".agents/skills/one/SKILL.md")).toBe(ONE);
});

test("a rule that is read through a link stays as written, and no other is written beside it", () => {
  const rule = "---\ndescription: Brief.\n---\nBe brief.\n";
  const box = sandbox({
    "tackroom.toml": `${harnesses("claude")}[sources.kit]\npath = "kit"\n[rules.theirs]\nsource = "kit"\n`,
    "kit/rules/theirs.md": "Be theirs.\n",
    ".tackroom/rules/mine.md": rule,
    ".claude/rules": link("../.tackroom/rules"),
  });
  const { conflicts, notices } = box.json("apply --force");
  expect(conflicts).toMatchObject([{ path: ".claude/rules/theirs.md", cause: "unsafe" }]);
  expect(notices).toMatchObject([{ item: "rule/mine", message: expect.stringContaining("read as written") }]);
  expect([box.read(".tackroom/rules/mine.md"), box.has(".tackroom/rules/theirs.md")]).toEqual([rule, false]);
});

test.each([".", ".agents"])("a skill of the path source %s is not taken over where it lies", (path) => {
  const box = sandbox({
    ".claude-plugin/plugin.json": { name: "kit", skills: "./.agents/skills" },
    "tackroom.toml": `${harnesses("codex")}[sources.here]\npath = "${path}"\n[skills.one]\nsource = "here"\n`,
    ".agents/skills/one/SKILL.md": ONE,
  });
  for (const words of ["apply --force", "uninstall"]) box.ok(words);
  expect(box.read(".agents/skills/one/SKILL.md")).toBe(ONE);
});

test("a global skill stays where the shared folder links to it", () => {
  const box = sandbox();
  const config = join(box.home, ".config/tackroom");
  write(config, { "tackroom.toml": harnesses("codex"), "skills/one/SKILL.md": ONE });
  write(box.home, { ".agents/skills": link(join(config, "skills")) });
  for (const words of ["apply -g", "uninstall -g"]) box.ok(words);
  expect(readFileSync(join(config, "skills/one/SKILL.md"), "utf8")).toBe(ONE);
});

test("remove takes a skill's empty folders too, keeps its files in the trash, and undo brings both back", () => {
  const box = sandbox({ ...CONFIG, ".tackroom/skills/one/SKILL.md": skill("one", "The only copy.") });
  mkdirSync(join(box.project, ".tackroom/skills/one/assets/deep"), { recursive: true });
  box.ok("apply");
  const applied = box.tree();
  box.ok("remove skill/one");
  box.ok("status");
  expect([".tackroom/skills/one", ".agents/skills/one"].filter((path) => existsSync(join(box.project, path)))).toEqual(
    [],
  );
  expect(trashOf(box)).toContain("The only copy.");
  box.ok("undo");
  expect(box.tree()).toEqual(applied);
});
