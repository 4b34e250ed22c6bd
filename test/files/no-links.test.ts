// On a machine that cannot make links, such as Windows without developer mode.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { skill, write } from "../support/files.ts";
import { harnesses, NO_LINKS, sandbox } from "../support/sandbox.ts";
import { cloneOf } from "./support.ts";

const COPY = ".claude/skills/one/SKILL.md";
const version = (word) => ({
  "tackroom.toml": harnesses("claude", "codex"),
  ".tackroom/skills/one/SKILL.md": skill("one", `Say ${word}.`),
});
const copyIn = ({ folder }) => readFileSync(join(folder, COPY), "utf8");

test("apply says that other clones lack a copy, and its advice gives it to them", () => {
  const box = sandbox(version("base"));
  const { commit } = box.initGit();
  expect(box.ok("apply", NO_LINKS).stdout).toMatch(/skill\/one: a copy that stays out of git.*method = "copy"/);
  box.write({ "tackroom.toml": `method = "copy"\n${box.read("tackroom.toml")}` });
  expect(box.json("apply", NO_LINKS)).toMatchObject({ code: 0, notices: [] });
  commit();
  const clone = cloneOf(box, box.project);
  box.ok("status", clone.at);
  expect(copyIn(clone)).toContain("Say base.");
});

test("eject lets git have the copy, as no apply will make it in a clone", () => {
  const box = sandbox(version("base"));
  const { commit } = box.initGit();
  box.ok("apply", NO_LINKS);
  commit();
  box.ok("eject --yes", NO_LINKS);
  commit();
  expect(copyIn(cloneOf(box, box.project))).toContain("Say base.");
  expect(box.has(".agent-files")).toBe(false);
});

test("a skill that is adopted while git ignores .agents is no edit in a clone", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ".gitignore": ".agents/", [COPY]: skill("one") });
  const { commit } = box.initGit();
  box.ok("adopt --all --yes", NO_LINKS);
  commit();
  expect(box.json("status", cloneOf(box, box.project).at).conflicts).toEqual([]);
});

test.each(["before", "after"])("a copy made %s `git init` is no edit in a merge", (when) => {
  const box = sandbox(version("base"));
  if (when === "before") box.ok("apply", NO_LINKS);
  const { git, commit, first } = box.initGit();
  for (const word of ["theirs", "ours"]) {
    git("switch", "--quiet", "--create", word, first);
    box.write(version(word));
    box.ok("apply", NO_LINKS);
    commit();
  }
  expect(() => git("merge", "theirs")).toThrow();
  box.write(version("both"));
  box.ok("apply", NO_LINKS);
  commit();
  expect(box.read(COPY)).toBe(skill("one", "Say both."));
  expect(box.json("status", cloneOf(box, box.project).at).conflicts).toEqual([]);
});

test("a copy that was committed while the lock has a link is no edit in a clone until someone edits it", () => {
  const box = sandbox(version("base"));
  box.ok("apply", NO_LINKS);
  box.initGit();
  const [plain, edited] = ["plain", "edited"].map((name) => cloneOf(box, box.project, [], name));
  box.ok("apply", plain.at);
  box.ok("status", plain.at);
  expect(copyIn(plain)).toBe(skill("one", "Say base."));
  write(edited.folder, { [COPY]: skill("one", "Mine.") });
  expect(box.json("apply", edited.at).conflicts).toMatchObject([{ cause: "edited" }]);
});

test("the lock does not take a copy for tracked where git cannot be asked", () => {
  const box = sandbox(version("base"));
  box.initGit();
  box.ok("apply", NO_LINKS);
  box.ok("status", { ...NO_LINKS, env: { ...NO_LINKS.env, PATH: box.top } });
});

test("a profile that would share a folder is refused, with a way out that works", () => {
  const box = sandbox();
  write(box.home, { ".claude/skills/one/SKILL.md": skill("one") });
  expect(box.json("profile add work --harness claude", NO_LINKS).error).toMatchObject({
    code: "link_failed",
    message: expect.stringContaining("--no-share"),
  });
  box.ok("profile add work --harness claude --no-share", NO_LINKS);
});
