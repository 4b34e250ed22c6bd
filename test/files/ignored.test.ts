import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, prose, skill, snapshot, write } from "../support/files.ts";
import { HAS_LINKS } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { cloneOf, HOOK, server, staged } from "./support.ts";

const SECRET = "the-private-word";
const CONFIG = { "tackroom.toml": harnesses("claude", "codex") };
const SKILL = { ".tackroom/skills/one/SKILL.md": skill("one") };
const packed = (box) => JSON.stringify(snapshot(join(box.top, "out")));

describe("what git ignores reaches no commit, clone or pack", () => {
  test.each([
    ["a file beside a skill", "/.tackroom/skills/one/creds.json", { ".tackroom/skills/one/creds.json": SECRET }],
    ["one that a pattern names", ".env", { ".tackroom/skills/one/.env": SECRET }],
    [
      "one that the skill's own .gitignore names",
      "",
      { ".tackroom/skills/one/.gitignore": "key\n", ".tackroom/skills/one/a/key": SECRET },
    ],
    [
      "a build folder",
      "/.tackroom/skills/one/env/",
      { ".tackroom/skills/one/env/python": link("/usr/bin/env"), ".tackroom/skills/one/env/a": SECRET },
    ],
    [
      "a file that a skill links to",
      "/private",
      { "private/key": SECRET, ".tackroom/skills/one/key": link("../../../private/key") },
    ],
    ["a whole skill", "/.tackroom/skills/mine/", { ".tackroom/skills/mine/SKILL.md": skill("mine", SECRET) }],
    ["a rule", "/.tackroom/rules/mine.md", { ".tackroom/rules/mine.md": SECRET }],
    [
      "an agent that is a link",
      "/private",
      { "private/a.md": prose(SECRET), ".tackroom/agents/a.md": link("../../private/a.md") },
    ],
  ])("%s", (what, rule, files) => {
    const box = sandbox({ ...CONFIG, ...SKILL, ".gitignore": `${rule}\n`, ...files });
    const { commit } = box.initGit();
    box.ok("apply");
    expect(staged(box)).not.toContain(SECRET);
    box.ok(["pack", "--out", join(box.top, "out")]);
    expect(packed(box)).not.toContain(SECRET);
    commit();
    // A tracked link to an ignored file dangles in a clone, which is an error there.
    if (HAS_LINKS && !what.includes("link")) box.ok("status", cloneOf(box, box.project).at);
  });

  test("a file in a path source, or in a skill that is a repository of its own", () => {
    const box = sandbox({
      "tackroom.toml": `${harnesses("codex")}[sources.kit]\npath = "../kit"\n[skills.two]\nsource = "kit"\n`,
      ...SKILL,
    });
    box.repo({ "skills/two/SKILL.md": skill("two"), "skills/two/key": SECRET, ".gitignore": "key\n" }, "kit");
    box.initGit();
    box.write({ ".tackroom/skills/own/SKILL.md": skill("own"), ".tackroom/skills/own/key": SECRET });
    box.gitIn(join(box.project, ".tackroom/skills/own"))("init", "--quiet");
    box.write({ ".tackroom/skills/own/.git/info/exclude": "key\n" });
    box.ok("apply --yes");
    expect(Object.keys(snapshot(join(box.project, ".agents/skills"))).filter((path) => path.includes("/"))).toEqual([
      "one/SKILL.md",
      "own/SKILL.md",
      "two/SKILL.md",
    ]);
  });

  test("the items of an ignored path source, but not those of an installed package", () => {
    const sources = '[sources.kit]\npath = "kit"\n[sources.pkg]\npath = "node_modules/pkg"\n';
    const box = sandbox({
      "tackroom.toml": `${harnesses("claude")}${sources}[skills.two]\nsource = "kit"\n[skills.three]\nsource = "pkg"\n`,
      ".gitignore": "/kit\nnode_modules\n",
      "kit/skills/two/SKILL.md": skill("two", SECRET),
      "node_modules/pkg/skills/three/SKILL.md": skill("three", "From the package."),
    });
    box.initGit();
    box.ok("apply");
    expect(box.read(".claude/skills/two/SKILL.md")).toContain(SECRET);
    expect(staged(box)).not.toContain(SECRET);
    expect(staged(box)).toContain("From the package.");
  });

  test("a plugin's servers, in a file that its folder ignores", () => {
    const box = sandbox({
      ...CONFIG,
      "kit/.claude-plugin/plugin.json": { name: "kit" },
      "kit/skills/two/SKILL.md": skill("two"),
      "kit/.gitignore": ".mcp.json\n",
      "kit/.mcp.json": { mcpServers: { db: { command: SECRET } } },
    });
    box.initGit();
    expect(box.json("add ./kit --all --yes")).toMatchObject({ code: 0, added: ["plugin/kit"] });
    expect(staged(box)).not.toContain(SECRET);
  });

  test("also from one of git's hooks, whose environment names another repository", () => {
    const box = sandbox({ ...CONFIG, ...SKILL, ".tackroom/skills/one/key": SECRET });
    box.gitIn(box.project)("init", "--quiet");
    box.write({ ".git/info/exclude": "key\n" });
    box.ok("apply", { env: { GIT_DIR: join(box.repo({ a: "" }).folder, ".git") } });
    expect(box.has(".agents/skills/one/key")).toBe(false);
  });

  test("a hook's script is refused by pack", () => {
    const box = sandbox({
      "tackroom.toml": `${harnesses("claude")}[hooks.h]\nevent = "Stop"\nscript = "private.sh"\n`,
      "private.sh": `#!/bin/sh\n# ${SECRET}\n`,
      ".gitignore": "private.sh\n",
    });
    box.initGit();
    expect(box.json("pack --out out")).toMatchObject({
      code: 2,
      error: { message: expect.stringMatching(/private\.sh: is ignored/) },
    });
  });
});

test("an ignored item is installed for this checkout alone, and never over a tracked file", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ".tackroom/rules/r.md": "Shared.\n" });
  box.ok("apply");
  const { git, commit } = box.initGit();
  git("rm", "--cached", ".tackroom/rules/r.md");
  commit({ ".gitignore": "/.tackroom/rules/r.md\n", ".tackroom/rules/r.md": SECRET });
  expect(box.json("apply").conflicts).toMatchObject([
    { path: ".claude/rules/r.md", message: expect.stringContaining("git rm") },
  ]);
  git("rm", "--cached", ".claude/rules/r.md");
  box.ok("apply");
  expect(box.read(".claude/rules/r.md")).toContain(SECRET);
  expect(box.json("list").items).toMatchObject([{ name: "r", personal: true }]);
  expect(staged(box)).not.toContain(SECRET);
});

test("a set-up that is ignored as a whole still reaches every harness", () => {
  const box = sandbox({
    ...CONFIG,
    ".gitignore": "/tackroom.*\n/.tackroom\n/AGENTS.md\n",
    ".tackroom/rules/r.md": SECRET,
    ...SKILL,
  });
  box.initGit();
  box.ok("apply");
  for (const file of ["AGENTS.md", ".claude/skills/one/SKILL.md"])
    expect(box.read(file)).toMatch(/the-private-word|Do it/);
  expect(staged(box)).not.toMatch(/the-private-word|Do it/);
});

test("uninstall keeps an adopted private item out of git, and says where it stops keeping the user's own out", () => {
  const box = sandbox({ ...CONFIG, ".gitignore": "/.claude/\n", ".claude/rules/r.md": SECRET });
  box.initGit();
  for (const words of ["adopt --all", "uninstall"]) box.ok(words);
  expect([box.read(".tackroom/local/rules/r.md"), staged(box).includes(SECRET)]).toEqual([SECRET, false]);

  const other = sandbox(CONFIG);
  other.initGit();
  other.write({ "tackroom.local.toml": "# Mine.\n" });
  other.ok("apply");
  expect(other.ok("uninstall").stdout).toContain("no longer keeps tackroom.local.toml out of git");
});

describe("adopt", () => {
  const PRIVATE = { ".gitignore": "/.mcp.json\n", ".mcp.json": { mcpServers: { db: { command: SECRET } } } };

  test.each([
    [
      "a submodule",
      (box) =>
        box.gitIn(box.project)(
          "-c",
          "protocol.file.allow=always",
          "submodule",
          "add",
          box.repo({ "rules/r.md": "Rule.\n" }).url,
          ".claude",
        ),
    ],
    ["a link", (box) => box.write({ "shared/skills/one/SKILL.md": skill("one"), ".claude": link("shared") })],
  ])("leaves an ignored server where .claude is %s", (_what, arrange) => {
    const box = sandbox({ ...CONFIG, ...PRIVATE });
    box.initGit();
    arrange(box);
    expect(box.json("adopt --all --yes").notices).toContainEqual(
      expect.objectContaining({ item: "mcp/db", message: expect.stringContaining("kept out of git") }),
    );
    expect(box.read("tackroom.toml")).not.toContain(SECRET);
  });

  test("leaves a server whose file links to an ignored one, or whose ignored copy has more to it", () => {
    const shared = { mcpServers: { db: { command: "db" } } };
    const box = sandbox({
      "tackroom.toml": harnesses("claude", "gemini", "cursor"),
      ".gitignore": "/private\n/.gemini\n",
      "private/mcp.json": { mcpServers: { linked: { command: SECRET } } },
      ".cursor/mcp.json": link("../private/mcp.json"),
      ".mcp.json": shared,
      ".gemini/settings.json": { mcpServers: { db: { command: "db", cwd: SECRET } } },
    });
    box.initGit();
    expect(box.json("adopt --all --yes").adopted).toEqual([]);
    expect(staged(box)).not.toContain(SECRET);
  });

  test("leaves a skill that holds an ignored file", () => {
    const box = sandbox({
      ...CONFIG,
      ".gitignore": "/.claude/skills/one/key\n",
      ".claude/skills/one/SKILL.md": skill("one"),
      ".claude/skills/one/key": SECRET,
    });
    box.initGit();
    expect(box.json("adopt --all --yes").notices).toMatchObject([
      { message: expect.stringContaining("holds key, which git ignores") },
    ]);
    expect([box.read(".claude/skills/one/key"), staged(box).includes(SECRET)]).toEqual([SECRET, false]);
  });

  test("leaves a tracked item whose new place git would ignore", () => {
    const box = sandbox({ ...CONFIG, ".gitignore": "/.tackroom/\n", ".claude/rules/r.md": "The team's rule.\n" });
    box.initGit();
    expect(box.json("adopt --all --yes").adopted).toEqual([]);
    expect(staged(box)).toContain("The team's rule.");
  });

  describe.each([
    ["refuses another user's checkout", () => ({ GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }), "dubious ownership"],
    [
      "is not installed",
      (box) => {
        mkdirSync(join(box.top, "bin"));
        symlinkSync(process.execPath, join(box.top, "bin/node"));
        return { PATH: join(box.top, "bin") };
      },
      "git is not installed",
    ],
  ])("where git %s", (_how, environment, cause) => {
    test("it stops and says so, as does an apply that would copy files", () => {
      const box = sandbox({ ...CONFIG, ...PRIVATE, ...SKILL });
      box.initGit();
      const [before, env] = [box.tree(), environment(box)];
      for (const words of ["adopt --all --yes", "apply", "pack --out out"])
        expect(box.json(words, { env }), words).toMatchObject({
          code: 2,
          error: { code: "git_failed", message: expect.stringContaining(cause) },
        });
      expect(box.tree()).toEqual(before);
      box.ok("apply");
      expect(box.ok("status", { env }).stdout).toContain("cannot tell which files git ignores");
      box.ok("uninstall", { env });
    });
  });
});

test("disable does not rename an ignored file to a name that git would commit", () => {
  const box = sandbox({ ...CONFIG, ".gitignore": "/.claude/rules/mine.md\n", ".claude/rules/mine.md": SECRET });
  box.initGit();
  expect(box.json("disable rule/mine")).toMatchObject({ code: 2, error: { code: "unsafe_path" } });
  expect(staged(box)).not.toContain(SECRET);
});

test("an edited output of an ignored item, which uninstall leaves, stays out of git", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude"),
    ".gitignore": "/.tackroom/rules\n",
    ".tackroom/rules/r.md": SECRET,
  });
  box.initGit();
  box.ok("apply");
  box.write({ ".claude/rules/r.md": `${SECRET}, edited` });
  expect([box.run("uninstall").code, staged(box).includes(SECRET)]).toEqual([1, false]);
  box.write({ ".claude/rules/r.md": null });
  box.ok("uninstall");
  expect(box.read(".git/info/exclude")).not.toContain("tackroom");
});

test("an empty folder named .git is no repository", () => {
  const box = sandbox({ ...CONFIG, ...SKILL });
  mkdirSync(join(box.project, ".git"));
  expect(box.json("apply")).toMatchObject({ code: 0, notices: [] });
});

test("what editors leave in an item changes nothing", () => {
  const box = sandbox({ ...CONFIG, ...SKILL, ".tackroom/rules/r.md": "Rule.\n" });
  box.ok("apply");
  const names = [
    ".SKILL.md.swp",
    "._SKILL.md",
    "SKILL.md~",
    "#SKILL.md#",
    "Thumbs.db",
    "SKILL.md___jb_tmp___",
    ".venv/bin/x",
  ];
  for (const folder of [".tackroom/skills/one", ".tackroom/rules", ".tackroom/skills"])
    write(join(box.project, folder), {
      ...Object.fromEntries(names.map((name) => [name, "x"])),
      ".#SKILL.md": link("me@host.1"),
    });
  box.write({ ".tackroom/skills/gone/__pycache__/a.pyc": "x" });
  expect(box.json("status")).toMatchObject({ code: 0, notices: [] });
});

describe("output that git ignores", () => {
  function branched(mine, theirs, ignored = ".claude/\n.mcp.json\n") {
    const box = sandbox({ "tackroom.toml": harnesses("claude"), ".gitignore": ignored, ...mine });
    const repo = box.initGit();
    box.ok("apply");
    repo.commit();
    const first = box.tree();
    repo.git("switch", "--quiet", "--create", "other");
    box.write(theirs);
    box.ok("apply");
    repo.commit();
    const second = box.tree();
    repo.git("switch", "--quiet", "main");
    return { box, ...repo, first, second };
  }

  test("follows a branch switch, there and back, and leaves the lock as committed", () => {
    const { box, git, first, second } = branched(
      { ".tackroom/rules/r.md": "One.\n", "tackroom.toml": harnesses("claude") + server("db") },
      {
        ".tackroom/rules/r.md": "Two.\n",
        ".tackroom/rules/extra.md": "Extra.\n",
        "tackroom.toml": harnesses("claude") + server("db", "db2") + server("more") + HOOK,
      },
    );
    expect(box.json("status")).toMatchObject({ code: 1, conflicts: [] });
    box.ok("apply --frozen");
    expect([box.tree(), git("status", "--porcelain")]).toEqual([first, ""]);
    git("switch", "--quiet", "other");
    box.ok("apply --frozen");
    expect([box.tree(), git("status", "--porcelain")]).toEqual([second, ""]);
  });

  test("is still a conflict where it was edited", () => {
    const { box } = branched({ ".tackroom/rules/r.md": "One.\n" }, { ".tackroom/rules/r.md": "Two.\n" });
    box.write({ ".claude/rules/r.md": "Mine.\n" });
    expect(box.json("apply").conflicts).toMatchObject([{ path: ".claude/rules/r.md", cause: "edited" }]);
  });

  test("may be a file of a teammate's own, which changes nothing in the lock and comes back whole", () => {
    const { box } = branched({ "tackroom.toml": harnesses("claude") + HOOK }, { "AGENTS.md": "Other.\n" });
    const clone = cloneOf(box, box.project);
    const own = '{ "hooks": {} }';
    write(clone.folder, { ".claude/settings.json": own });
    box.ok("apply --frozen", clone.at);
    expect(clone.git("status", "--porcelain")).toBe("");
    box.ok("status", clone.at);
    box.ok("uninstall", clone.at);
    expect(snapshot(join(clone.folder, ".claude"))).toEqual({ "settings.json": `644 ${own}` });
  });
});
