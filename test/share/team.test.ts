import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { prose, skill } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything } from "../support/setups.ts";

describe("a merge of two branches that both applied", () => {
  function merged(theirs, ours) {
    const box = sandbox({
      "tackroom.toml": harnesses("claude", "codex"),
      "AGENTS.md": "Mine.\n",
      ".tackroom/agents/a.md": prose(),
    });
    box.ok("apply");
    const { git, commit, first } = box.initGit();
    for (const [branch, files] of Object.entries({ theirs, ours })) {
      git("checkout", "-b", branch, first);
      box.write(files);
      box.ok("apply");
      commit();
    }
    expect(() => git("merge", "theirs")).toThrow();
    return box;
  }

  test("has its lock resolved by apply, which still knows what either side wrote", () => {
    const box = merged({ ".tackroom/agents/b.md": prose() }, { ".tackroom/agents/c.md": prose() });
    expect(box.read("tackroom.lock")).toContain("<<<<<<<");
    expect(box.run("status").code).toBe(1);
    box.ok("apply");
    expect(Object.keys(JSON.parse(box.read("tackroom.lock")).owned)).toHaveLength(6);
    box.ok("uninstall");
    expect([box.has(".claude"), box.has(".codex")]).toEqual([false, false]);
  });

  test("is not up to date while AGENTS.md holds conflict markers", () => {
    const box = merged({ ".tackroom/rules/b.md": "Rule b." }, { ".tackroom/rules/c.md": "Rule c." });
    expect(box.run("status").code).toBe(1);
    box.ok("apply");
    expect(box.read("AGENTS.md")).toMatch(/^Mine\.\n[^=]*Rule b\.[^=]*Rule c\.[^=]*$/);
    box.ok("uninstall");
    expect(box.read("AGENTS.md")).toBe("Mine.\n");
  });

  test("leaves a conflict in the user's own lines of AGENTS.md to the user", () => {
    const box = merged({ "AGENTS.md": "Ours.\n", ".tackroom/rules/b.md": "Rule b." }, { "AGENTS.md": "Theirs.\n" });
    const before = box.read("AGENTS.md");
    expect(box.run("apply")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/AGENTS\.md:\d+: holds a merge conflict/),
    });
    expect(box.read("AGENTS.md")).toBe(before);
  });
});

test("a personal item stays out of git when a shared one takes its name", () => {
  const box = sandbox({ "tackroom.toml": harnesses("codex") });
  const { git } = box.initGit();
  box.write({ ".tackroom/local/skills/x/SKILL.md": skill("x") });
  box.ok("apply");
  box.write({ ".tackroom/skills/x/SKILL.md": skill("x") });
  box.ok("apply");
  expect(git("status", "--porcelain", "--untracked-files=all")).not.toContain("local");
});

test("status warns of an ignored file that does not go out with its skill", () => {
  const box = sandbox({
    ...everything(["codex"]),
    ".gitignore": "/.tackroom/skills/tidy/data/\n",
    ".tackroom/skills/tidy/data/cache": "",
  });
  box.initGit();
  box.ok("apply");
  expect(box.ok("status").stdout).toContain("skill/tidy: git ignores its data, so that is not copied");
  expect(box.has(".agents/skills/tidy/data")).toBe(false);
});

describe("in a hook's entry", () => {
  function edited(edit) {
    const box = sandbox(everything(["claude"]));
    box.ok("apply");
    const settings = JSON.parse(box.read(".claude/settings.json"));
    edit(settings.hooks.PreToolUse[0].hooks);
    box.write({ ".claude/settings.json": settings });
    return { ...box, groups: () => JSON.parse(box.read(".claude/settings.json")).hooks.PreToolUse };
  }
  const mine = { type: "command", command: "./mine.sh" };

  test.each(["apply", "uninstall"])("the user's own hook is no edit, and outlasts %s", (command) => {
    const box = edited((hooks) => hooks.push(mine));
    box.ok("status");
    box.write({ "tackroom.toml": box.read("tackroom.toml").replace('"Bash"', '"Write"') });
    box.ok(command);
    const ours = command === "apply" ? [{ matcher: "Write", hooks: [expect.anything()] }] : [];
    expect(box.groups()).toEqual([{ matcher: "Bash|PowerShell", hooks: [mine] }, ...ours]);
  });

  test("an edit keeps the entry, and the runtime that it needs", () => {
    const box = edited(([handler]) => Object.assign(handler, { timeout: 5 }));
    expect(box.run("remove hook/guard").code).toBe(1);
    const line = `echo '{"tool_name":"Bash"}' | ${box.groups()[0].hooks[0].command}`;
    expect(box.server({ command: "sh", args: ["-c", line] })).toContain("Not here.");
    box.ok("apply --force");
    expect(box.has(".tackroom/runtime")).toBe(false);
  });
});

test("uninstall names the project when it is started below it", () => {
  const box = sandbox({ ...everything(["claude"]), "nested/file": "" });
  box.ok("apply");
  expect(box.ok("uninstall", { cwd: join(box.project, "nested") }).stdout).toContain(`In ${box.project}:`);
});
