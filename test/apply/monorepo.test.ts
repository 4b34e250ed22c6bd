import { join } from "node:path";
import { expect, test } from "vitest";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const FILES = { "AGENTS.md": "Use tabs.\n", "packages/api/AGENTS.md": "Whole cents.\n", "packages/web/a.txt": "" };

test("a link brings a subfolder's AGENTS.md only while a CLAUDE.md hides it, and a checkout without links gets an import", () => {
  needs("links");
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ...FILES });
  box.ok("apply");
  const plain = box.tree();
  box.write({ "CLAUDE.md": "Be brief.\n" });
  box.ok("apply");
  const shim = "packages/api/.claude/CLAUDE.md";
  expect([shim, ".claude/CLAUDE.md"].map((path) => box.tree()[path])).toEqual(["-> ../AGENTS.md", "-> ../AGENTS.md"]);

  box.write({ [shim]: "../AGENTS.md" });
  box.ok("apply");
  expect(box.read(shim)).toMatch(/^@\.\.\/AGENTS.md$/m);
  expect(box.json("apply").changes).toEqual([]);
  box.write({ "CLAUDE.md": null });
  box.ok("apply");
  expect(box.tree()).toEqual(plain);
});

test("a package gets the root's guards beside its own settings, without the rules whose paths would mean another file", () => {
  const policy = '[permissions]\ndeny = ["Bash(git push *)", "Edit(db/**)"]\n';
  const box = sandbox({
    "tackroom.toml": `${harnesses("claude")}packages = ["packages/*", "!packages/web", "apps/*"]\n${policy}`,
    ...FILES,
    "packages/api/.claude/settings.json": '{ "model": "opus" }\n',
  });
  const before = box.tree();
  expect(box.json("apply").notices).toMatchObject([{ message: 'tackroom.toml:2: "apps/*" names no folder.' }]);
  const settings = JSON.parse(box.read("packages/api/.claude/settings.json"));
  expect(settings).toMatchObject({ model: "opus", permissions: { deny: ["Bash(git push *)"] } });
  expect(settings.hooks).toEqual(JSON.parse(box.read(".claude/settings.json")).hooks);
  expect(box.has("packages/web/.claude")).toBe(false);
  expect(box.json("list").items.filter(({ managed }) => !managed)).toEqual([]);

  const advice = (dir) =>
    box
      .json("doctor --project", { cwd: join(box.project, dir) })
      .checks.filter(({ message }) => /subfolder/.test(message));
  expect([advice("packages/api"), advice("packages/web")]).toMatchObject([
    [],
    [{ fix: expect.stringContaining('add "packages/web"') }],
  ]);
  box.ok("uninstall");
  expect(box.tree()).toEqual(before);
});

test.each(["../other", "/tmp", "a/../../b"])("%s is no package", (folder) => {
  const box = sandbox({ "tackroom.toml": `${harnesses("claude")}packages = ["${folder}"]\n` });
  expect(box.json("apply")).toMatchObject({
    code: 2,
    error: { message: expect.stringMatching(/^tackroom.toml:2: .*inside the project/) },
  });
});

test("cost counts a subfolder's instructions on use from the root, and in every request from there", () => {
  const box = sandbox({ "tackroom.toml": harnesses("codex"), ...FILES });
  box.ok("apply");
  const nested = (dir) =>
    box
      .json("cost", { cwd: join(box.project, dir) })
      .harnesses[0].items.filter(({ name }) => name.startsWith("packages/"));
  expect([".", "packages/api", "packages/web"].map(nested)).toMatchObject([
    [{ always: 0, onUse: 3 }],
    [{ always: 3, onUse: 0 }],
    [],
  ]);
});

test("a subfolder's AGENTS.md that git ignores shapes no output", () => {
  const box = sandbox({ "tackroom.toml": harnesses("codex", "gemini"), ".gitignore": "packages/api\n", ...FILES });
  box.initGit();
  expect(box.json("apply").changes.map(({ path }) => path)).toEqual([".gemini/settings.json", "tackroom.lock"]);
});
