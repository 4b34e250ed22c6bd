import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, prose, skill, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN } from "../support/setups.ts";
import { cloneOf, server } from "./support.ts";

const KEYS = harnesses("claude", "codex", "gemini", "opencode");
const hook = (name, event) => `[hooks.${name}]\nevent = "${event}"\ncommand = "${name}"\n`;
const version = (word, more = "") => ({
  "tackroom.toml": KEYS + server("db", word) + hook("lint", "Stop") + more,
  ".tackroom/skills/one/SKILL.md": skill("one", `Say ${word}.`),
  ".tackroom/agents/a.md": prose(`Check ${word}.`),
  ".tackroom/rules/r.md": `Follow ${word}.\n`,
});
const OWN = {
  "AGENTS.md": "Mine.\n",
  ".mcp.json": '{\n  "mcpServers": {\n    "mine": { "command": "mine" }\n  }\n}\n',
};
const OURS = {
  ...version("ours", server("left") + hook("left", "SessionStart")),
  ".tackroom/rules/left.md": "Left.\n",
};
const THEIRS = {
  ...version("theirs", server("right") + hook("right", "PreToolUse")),
  ".tackroom/rules/right.md": "Right.\n",
};
const BOTH = {
  ...OURS,
  ...THEIRS,
  ...version("both", server("left") + server("right") + hook("left", "SessionStart") + hook("right", "PreToolUse")),
};

function fresh(files) {
  const box = sandbox(files);
  box.ok("apply");
  return box.tree();
}

function diverged() {
  // A copy in place of a link has records of its own, so no tree would equal a fresh one.
  needs("links");
  const box = sandbox({ ...OWN, ...version("base") });
  box.ok("apply");
  const repo = box.initGit();
  const save = (files) => {
    box.write(files);
    box.ok("apply");
    return repo.commit();
  };
  repo.git("switch", "--quiet", "--create", "other");
  save(THEIRS);
  repo.git("switch", "--quiet", "main");
  const stopped = (...args) => expect(() => repo.git(...args)).toThrow();
  return { box, ...repo, save, stopped };
}

describe("once the sources are merged, apply settles the rest as a first apply would", () => {
  const OPERATIONS = {
    merge: ({ save, stopped }) => [save(OURS), stopped("merge", "other")],
    "merge, shown with its base": ({ save, stopped }) => [
      save(OURS),
      stopped("-c", "merge.conflictStyle=diff3", "merge", "other"),
    ],
    "squashed merge": ({ save, stopped }) => [save(OURS), stopped("merge", "--squash", "other")],
    rebase: ({ save, stopped }) => [save(OURS), stopped("rebase", "other")],
    "cherry-pick": ({ save, stopped }) => [save(OURS), stopped("cherry-pick", "other")],
    "stash pop": ({ box, git, stopped }) => {
      box.write(OURS);
      box.ok("apply");
      git("stash", "--include-untracked");
      git("switch", "--quiet", "other");
      stopped("stash", "pop");
    },
  };
  const isSource = (path) => path in BOTH;
  const take = (side) => (git, unmerged) => git("checkout", side, "--", ...unmerged);
  const RESOLUTIONS = {
    "with the markers left in": () => {},
    "with our side taken": take("--ours"),
    "with their side taken, and the lock ours": (git, unmerged) => {
      take("--theirs")(git, unmerged);
      git("checkout", "--ours", "tackroom.lock");
      git("add", "--all");
    },
  };
  const cases = Object.keys(OPERATIONS).flatMap((operation, index) =>
    Object.keys(RESOLUTIONS).flatMap((resolution, nth) =>
      index === 0 || nth === 0 || nth === 1 + (index % 2) ? [[operation, resolution]] : [],
    ),
  );

  test.each(cases)("in a %s, %s", (operation, resolution) => {
    const repo = diverged();
    const { box, git } = repo;
    OPERATIONS[operation](repo);
    const unmerged = git("diff", "--name-only", "--diff-filter=U")
      .split("\n")
      .filter((path) => !isSource(path));
    expect(unmerged).toEqual(expect.arrayContaining(["tackroom.lock", "AGENTS.md", ".mcp.json", ".codex/config.toml"]));
    RESOLUTIONS[resolution](git, unmerged);
    box.write(BOTH);
    expect(box.json("apply")).toMatchObject({ code: 0, conflicts: [] });
    expect(box.tree()).toEqual(fresh({ ...OWN, ...BOTH }));
  });

  test("and again after an undo, when git has forgotten the merge", () => {
    const repo = diverged();
    OPERATIONS["stash pop"](repo);
    repo.box.write(BOTH);
    repo.box.ok("apply");
    repo.git("stash", "drop");
    repo.commit();
    for (const words of ["undo", "apply"]) repo.box.ok(words);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("but not a conflict in the user's own entries, or an edit made meanwhile", () => {
    const { box, git, commit, save, stopped } = diverged();
    const mine = (command) => ({
      ".mcp.json": box.read(".mcp.json").replace('"command": "mine"', `"command": "${command}"`),
    });
    git("switch", "--quiet", "other");
    commit(mine("their-own"));
    git("switch", "--quiet", "main");
    save({ ...OURS, ...mine("our-own") });
    stopped("merge", "other");
    const file = ".agents/skills/one/SKILL.md";
    box.write({ ...BOTH, [file]: `${box.read(file)}An edit.\n` });
    const before = [box.read(".mcp.json"), box.read(file)];
    expect(box.json("apply").conflicts).toMatchObject([
      { path: ".mcp.json", message: expect.stringContaining("merge conflict in lines of yours") },
      { path: file, cause: "edited" },
    ]);
    expect([box.read(".mcp.json"), box.read(file)]).toEqual(before);
  });

  test("also where git has aligned one entry or block with another that looks alike", () => {
    const rule = (name, word) => ({ [`.tackroom/rules/${name}.md`]: `${word}\n\nFirst.\nSecond.\nThird.\n` });
    const config = (name, word) => ({
      "tackroom.toml": `${KEYS}[mcp.${name}]\ncommand = "node"\nargs = ["${word}"]\n`,
    });
    const box = sandbox({ ...OWN, ...rule("a", "Base."), ...rule("b", "B."), ...config("one", "base") });
    box.ok("apply");
    const { git, commit, first } = box.initGit();
    const sides = {
      theirs: { ...rule("a", "Theirs."), ...config("two", "theirs") },
      ours: { ".tackroom/rules/a.md": null, ...rule("c", "C."), ...config("one", "ours") },
    };
    for (const [branch, files] of Object.entries(sides)) {
      git("switch", "--quiet", "--create", branch, first);
      box.write(files);
      box.ok("apply");
      commit();
    }
    expect(() => git("merge", "theirs")).toThrow();
    box.write(sides.ours);
    box.ok("apply");
    expect(box.tree()).toEqual(fresh({ ...OWN, ...rule("b", "B."), ...sides.ours }));
  });

  test("also where git merged a generated file by itself, and the source went on", () => {
    const text = (first, last) => ({ ".tackroom/rules/r.md": `${first}\n${"\nKept.\n".repeat(4)}\n${last}\n` });
    const { box, git, save, stopped } = diverged();
    save(text("First.", "Last."));
    git("switch", "--quiet", "--create", "side");
    save(text("First.", "Their last."));
    git("switch", "--quiet", "main");
    save(text("Our first.", "Last."));
    stopped("merge", "side");
    git("checkout", "--ours", "tackroom.lock");
    git("commit", "--all", "--no-edit");
    box.write(text("Our first.", "A later last."));
    box.ok("apply");
    expect(box.tree()).toEqual(fresh({ ...OWN, ...version("base"), ...text("Our first.", "A later last.") }));
  });
});

test("a stash, a reset or a revert leaves nothing behind, and raises no conflict", () => {
  const { box, git, save } = diverged();
  const base = box.tree();
  const added = { "tackroom.toml": version("base", hook("more", "SessionStart"))["tackroom.toml"] };
  for (const takeBack of [
    () => git("stash"),
    () => git("reset", "--hard"),
    () => [save({}), git("revert", "--no-edit", "HEAD")],
  ]) {
    box.write(added);
    box.ok("apply");
    takeBack();
    box.ok("apply");
    expect(box.tree()).toEqual(base);
  }
});

test("a file that another branch has as the user's is not taken for a left-over", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ".claude/rules/r.md": "Mine.\n" });
  box.ok("apply");
  const { git, commit } = box.initGit();
  git("switch", "--quiet", "--create", "adopted");
  box.ok("adopt --all");
  commit();
  git("switch", "--quiet", "main");
  expect(box.json("apply").changes).toEqual([]);
});

test("a key that a merge has left twice is a conflict, as an edit would take the user's too", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude") + server("db") });
  box.ok("apply");
  const twice = box.read(".mcp.json").replace('"db": {', '"db": { "command": "mine" },\n"db": {');
  box.write({ ".mcp.json": twice });
  expect(box.json("disable mcp/db").conflicts).toMatchObject([{ message: expect.stringContaining("twice") }]);
  expect(box.read(".mcp.json")).toBe(twice);
});

describe("a clone is up to date", () => {
  const LINKED = {
    "guide.md": "The real guide.\n",
    "shared/two/SKILL.md": skill("two"),
    "CLAUDE.md": link("AGENTS.md"),
    ".tackroom/skills/tidy/guide.md": link("../../../guide.md"),
    ".tackroom/skills/two": link("../../shared/two"),
    ".tackroom/rules/linked.md": link("../../guide.md"),
  };
  function cloned(settings, keys) {
    const box = sandbox({ ...everything(keys), "AGENTS.md": "Use tabs.\n", ...LINKED });
    box.ok("apply");
    box.initGit();
    return { box, ...cloneOf(box, box.project, settings) };
  }

  test.each(["core.autocrlf=true", "core.autocrlf=input", "core.filemode=false", "core.ignorecase=true"])(
    "under %s",
    (setting) => {
      const { box, at, git } = cloned(
        [setting],
        ALL.filter((key) => key !== "dsh"),
      );
      expect(box.json("apply", at)).toMatchObject({ code: 0, changes: [] });
      expect(git("status", "--porcelain")).toBe("");
    },
  );

  test("under core.symlinks=false, where a source's links are checked out as text", () => {
    const { box, at, folder, git } = cloned(["core.symlinks=false"], ["codex", "gemini"]);
    expect(box.json("apply", at)).toMatchObject({ code: 0, changes: [] });
    write(folder, { "guide.md": "A newer guide.\n" });
    box.ok("apply", at);
    expect(readFileSync(join(folder, ".agents/skills/tidy/guide.md"), "utf8")).toBe("A newer guide.\n");
    expect(git("status", "--porcelain", "--", "CLAUDE.md", ".tackroom")).toBe("");
  });

  test("in a linked worktree, and once it is moved", () => {
    const { box, at, folder, git } = cloned([], ["claude", "codex"]);
    git("worktree", "add", "--quiet", "../linked");
    box.ok("status", { ...at, cwd: join(box.top, "linked") });
    renameSync(folder, `${folder}-moved`);
    box.ok("status", { ...at, cwd: `${folder}-moved` });
  });
});

describe("output depends on the set-up, and not on its history", () => {
  const PARTS = [
    ["a", "Stop"],
    ["b", "PreToolUse"],
    ["c", "Stop"],
    ["d", "SessionStart"],
  ];
  const setupOf = (parts) => ({
    "tackroom.toml":
      harnesses(ALL.filter((key) => key !== "dsh")) +
      parts.map(([name, event]) => server(`s${name}`) + hook(name, event)).join(""),
    ...Object.fromEntries(
      PARTS.map(([name]) => [
        `.tackroom/rules/${name}.md`,
        parts.some(([each]) => each === name) ? `Rule ${name}.\n` : null,
      ]),
    ),
  });

  test.each([
    ["an empty project", {}],
    ["one with config of the user's", { ...LIVED_IN, "AGENTS.md": "Mine.\n" }],
  ])("in %s", (_what, own) => {
    const box = sandbox(own);
    const [a, b, c, d] = PARTS;
    for (const parts of [[d], [d, c], [d, c, a], [d, c, a, b], [d, c, b]]) {
      box.write(setupOf(parts));
      box.ok("apply");
      expect(box.tree(), parts.map(([name]) => name).join()).toEqual(fresh({ ...own, ...setupOf(parts) }));
    }
  });

  test("below a block that the user has written under", () => {
    const box = sandbox(setupOf([PARTS[1]]));
    box.ok("apply");
    box.write({ "AGENTS.md": `${box.read("AGENTS.md")}\nMine.\n` });
    for (const parts of [[PARTS[1], PARTS[3]], PARTS]) {
      box.write(setupOf(parts));
      box.ok("apply");
    }
    expect(box.read("AGENTS.md").match(/Rule \w|Mine/g)).toEqual(["Rule b", "Mine", "Rule a", "Rule c", "Rule d"]);
  });

  test("but a hook of the user's keeps its place, by which Codex trusts it", () => {
    const box = sandbox({ "tackroom.toml": harnesses("codex") + hook("b", "Stop") });
    box.ok("apply");
    const { hooks } = JSON.parse(box.read(".codex/hooks.json"));
    const mine = { hooks: [{ type: "command", command: "mine" }] };
    box.write({
      ".codex/hooks.json": { hooks: { Stop: [...hooks.Stop, mine] } },
      "tackroom.toml": box.read("tackroom.toml") + hook("a", "Stop"),
    });
    box.ok("apply");
    const commands = JSON.parse(box.read(".codex/hooks.json")).hooks.Stop.map((group) =>
      group.hooks[0].command.split(" ").at(-1),
    );
    expect(commands).toEqual(["a", "mine", "b"]);
  });
});

test("a rule that its source has lost keeps its block, and the setting that makes Gemini read it", () => {
  const config = `${harnesses("gemini")}[sources.kit]\npath = "kit"\n[rules.r]\nsource = "kit"\n`;
  const box = sandbox({
    "tackroom.toml": config,
    "kit/rules/r.md": "Be brief.\n",
    "kit/skills/one/SKILL.md": skill("one"),
  });
  box.ok("apply");
  const before = snapshot(join(box.project, ".gemini"));
  box.write({ "kit/rules/r.md": null });
  expect(box.json("apply")).toMatchObject({ code: 1, changes: [] });
  expect([box.read("AGENTS.md"), snapshot(join(box.project, ".gemini"))]).toEqual([
    expect.stringContaining("Be brief."),
    before,
  ]);
});

test("the cached status is that of a fresh plan, also after git's rules have changed", () => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`.tackroom/skills/one/${index}.md`, "x"]));
  const box = sandbox({
    "tackroom.toml": harnesses("codex"),
    ".tackroom/skills/one/SKILL.md": skill("one"),
    ".tackroom/rules/r.md": "Rule.",
    ...many,
  });
  box.gitIn(box.project)("init", "--quiet");
  box.ok("apply");
  const uncached = () => box.json("status", { env: { XDG_CACHE_HOME: join(box.top, "none") } });
  expect(box.json("status")).toEqual(uncached());
  box.write({ ".git/info/exclude": "/.tackroom/skills/one/7.md\n" });
  expect(box.json("status")).toEqual({ ...uncached(), code: 1 });
});

test("apply settles a lock whose conflict crosses markers that were once committed", () => {
  const box = sandbox(version("base"));
  box.ok("apply");
  const { git, commit } = box.initGit();
  const clean = box.read("tackroom.lock");
  const conflicted = (label) => `<<<<<<< HEAD\n${clean}=======\n${clean}>>>>>>> ${label}\n`;
  const lockAs = (text) => {
    box.write({ "tackroom.lock": text });
    commit();
  };
  git("switch", "--create", "other");
  lockAs(conflicted("one"));
  git("switch", "-");
  lockAs(conflicted("two"));
  expect(() => git("merge", "other")).toThrow();
  box.ok("apply");
  expect(box.read("tackroom.lock")).toBe(clean);
});
