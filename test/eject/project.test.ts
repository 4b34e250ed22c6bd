import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, prose, skill, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN, SERVERS } from "../support/setups.ts";
import { denials, GUARD, guard, traces } from "./support.ts";

const POLICY = '[permissions]\ndeny = ["Bash(git push --force*)"]\nfail-closed = true\n';
const PATCH = [".dsh/tackroom.patch.yml"];

function applied(files) {
  const box = sandbox(files);
  const repo = box.initGit();
  box.ok("apply --yes");
  repo.commit();
  return { ...box, ...repo };
}

const full = (more = {}) =>
  applied({
    ...everything(),
    "tackroom.toml": `${harnesses(ALL) + SERVERS + guard(".tackroom/hooks/guard.sh", "fail-closed = true") + POLICY}
[extra-instructions]\nall = "Answer in English."\n`,
    ".tackroom/hooks/guard.sh": GUARD,
    ...more,
  });

describe("a set-up with every kind", () => {
  test("leaves no trace of tackroom, and its guards still deny", () => {
    const box = full();
    const result = box.json("eject");
    expect(result).toMatchObject({ code: 0, folder: ".agent-files" });
    expect(result.moved).toContainEqual({ from: ".pi/extensions/tackroom.js", to: ".pi/extensions/agent-files.js" });
    expect(result.trust.map(({ harness }) => harness)).toContain("codex");
    expect(traces(box.project)).toEqual(PATCH);
    expect(box.read(".dsh/tackroom.patch.yml")).toContain(join(box.project, ".agent-files/runtime/dsh.mjs"));
    expect(box.read("AGENTS.md")).toBe("# Project\r\n\r\nUse tabs.\r\n\r\nWrite plainly.\r\n");
    expect(box.read(".claude/skills/tidy/SKILL.md")).toContain("Answer in English.");
    expect(Object.keys(box.tree()).filter((place) => /^\.agent-files\/[^/]+$/.test(place))).toEqual([
      ".agent-files/hooks",
      ".agent-files/runtime",
    ]);
    expect(denials(box, "ls")).toEqual([]);
    expect(denials(box, "touch forbidden")).toEqual(["Not here."]);
    expect(denials(box, "git push --force")).toEqual([expect.stringContaining("Denied by the permission rule")]);
    box.write({ ".agent-files/runtime/relay.cjs": null });
    expect(denials(box, "ls")).toEqual(Array(2).fill(expect.stringContaining("restore the folder agent-files")));
  });

  test("is shown by a dry run, and undone to the byte from a subfolder", () => {
    const { "CLAUDE.md": claude, ".mcp.json": mcp, "opencode.jsonc": opencode, ".codex/config.toml": codex } = LIVED_IN;
    const box = full({
      "CLAUDE.md": claude,
      ".mcp.json": mcp,
      "opencode.jsonc": opencode,
      ".codex/config.toml": codex,
    });
    write(join(box.project, ".tackroom/empty"), {});
    const cwd = write(join(box.project, "src"), {});
    const [before, exclude] = [box.tree(), box.read(".git/info/exclude")];
    const shown = box.json("eject --dry-run");
    expect(box.tree()).toEqual(before);
    expect(box.json("eject").changes).toEqual(shown.changes);
    expect(box.has(".tackroom")).toBe(false);
    expect(box.json("undo", { cwd })).toMatchObject({ code: 0, undone: "eject" });
    expect([box.tree(), box.read(".git/info/exclude")]).toEqual([before, exclude]);
    expect(box.json("status")).toMatchObject({ code: 0, clean: true });
    expect(box.json("undo")).toMatchObject({ code: 0, undone: "apply" });
  });

  test("can be ejected in a fresh clone, and works in a clone of that", () => {
    const box = full();
    const [first, second] = [join(box.top, "first"), join(box.top, "second")];
    box.git("clone", "--quiet", ".", first);
    box.ok("eject", { cwd: first });
    expect(traces(first)).toEqual(PATCH);
    for (const words of [
      ["add", "--all"],
      ["commit", "--message", "leave"],
      ["clone", "--quiet", ".", second],
    ])
      box.gitIn(first)(...words);
    expect(traces(second)).toEqual([]);
    expect(denials(box, "touch forbidden", { cwd: second })).toEqual(["Not here."]);
  });

  test("can be adopted again, with each guard still running once, and ejected again", () => {
    const box = full();
    for (const words of ["disable skill/tidy", "undo", "eject"]) box.ok(words);
    box.commit();
    box.ok(`init --harness ${ALL}`);
    box.ok("apply");
    expect(box.has(".agents/skills/tidy/SKILL.md")).toBe(true);
    box.run("adopt --all --prefer claude --yes");
    expect(box.read("tackroom.toml")).toContain("[skills.tidy]");
    expect(box.read("tackroom.toml")).toContain("[mcp.db]");
    expect(box.json("status")).toMatchObject({ code: 0, conflicts: [] });
    expect(denials(box, "touch forbidden")).toEqual(["Not here."]);
    expect(box.json("eject")).toMatchObject({ code: 0, folder: ".agent-files-2" });
    expect(denials(box, "touch forbidden")).toEqual(["Not here."]);
  });
});

test("the line that points to a scoped rule stands once after eject and adopt, and the user's own lines stay", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    "AGENTS.md": "# Shop\n\nUse tabs.\n",
    ".tackroom/rules/sql.md": "---\npaths: [db/**]\n---\nNo DROP.\n",
  });
  box.ok("apply");
  const applied = box.read("AGENTS.md");
  for (const words of ["eject", "init --harness claude,codex --adopt --yes"]) box.ok(words);
  expect(box.read("AGENTS.md")).toBe(applied);
});

describe("an adopted hook of Claude Code's", () => {
  const handler = { type: "command", command: 'sh "$CLAUDE_PROJECT_DIR/guard.sh"', timeout: 5 };
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [handler] }] };
  function ejected(keys) {
    const box = sandbox({ ".claude/settings.json": { hooks }, "guard.sh": GUARD });
    for (const words of [`init --harness ${keys} --adopt --yes`, "eject"]) box.ok(words);
    return box;
  }

  test("gets its own entry back, and needs no folder", () => {
    const box = ejected("claude");
    expect(JSON.parse(box.read(".claude/settings.json"))).toEqual({ hooks });
    expect(Object.keys(box.tree())).toEqual([".claude", ".claude/settings.json", "guard.sh"]);
  });

  test("keeps the relay for another harness, and is not adopted beside that", () => {
    const box = ejected("claude,codex");
    expect(JSON.parse(box.read(".claude/settings.json"))).toEqual({ hooks });
    expect(box.read(".codex/hooks.json")).toContain(".agent-files/runtime/relay.cjs");
    expect(box.run("init --harness claude,codex --adopt --yes").text).toContain("left it a relay");
    expect(JSON.parse(box.read(".codex/hooks.json")).hooks.PreToolUse).toHaveLength(1);
  });

  test("keeps the relay where Copilot would run it twice", () => {
    const box = ejected("claude,copilot");
    expect(box.read(".claude/settings.json")).toContain(".agent-files/runtime/relay.cjs");
    expect(denials(box, "touch forbidden")).toEqual([expect.stringContaining("Not here.")]);
  });
});

describe("nothing is lost:", () => {
  test("what a file names moves, and the name follows", () => {
    const nested = "sh .tackroom/hooks/own.sh\n";
    const box = applied({
      "tackroom.toml": harnesses("claude", "codex") + guard("scripts/guard.sh"),
      "AGENTS.md": "Read `.tackroom/rules/named.md`, and run .tackroom/skills/tidy/run.sh.\n",
      "scripts/guard.sh": "#!/bin/sh\nexec sh .tackroom/hooks/inner.sh\n",
      "package.json": { scripts: { guard: "sh ./.tackroom/hooks/inner.sh" } },
      "README.md": "See shop/.tackroom/hooks/own.sh.\n",
      ".tackroom/hooks/inner.sh":
        'if grep -q forbidden; then cat "$(dirname "$0")/../rules/beside.md" >&2; exit 2; fi\n',
      ".tackroom/rules/named.md": "Named.\n",
      ".tackroom/rules/beside.md": "Beside.\n",
      ".tackroom/rules/plain.md": "Plain.\n",
      ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
      ".tackroom/skills/tidy/run.sh": "echo tidy\n",
      "shop/tackroom.toml": harnesses("claude"),
      "shop/.tackroom/hooks/own.sh": nested,
    });
    box.ok("eject");
    expect(box.read("AGENTS.md")).toContain("Read `.agent-files/rules/named.md`, and run .agents/skills/tidy/run.sh.");
    expect(["named", "beside", "plain"].filter((name) => box.has(`.agent-files/rules/${name}.md`))).toHaveLength(2);
    expect(box.read("package.json")).toContain("./.agent-files/hooks/inner.sh");
    expect(box.read("README.md")).toContain("shop/.tackroom/");
    expect(box.read("shop/.tackroom/hooks/own.sh")).toBe(nested);
    expect(denials(box, "touch forbidden")).toEqual(["Beside."]);
  });

  test("what has no native form is kept and named", () => {
    const config = `${harnesses("claude")}[mcp.off]\ncommand = "x"\nenabled = false\n[agents.idle]\nenabled = false\n`;
    const box = applied({ "tackroom.toml": config, ".tackroom/agents/idle.md": prose(), ".tackroom/tests/a.toml": "" });
    const said = box.json("eject").notices.map(({ message }) => message);
    expect(box.read(".agent-files/former-setup.toml")).toBe(config);
    expect(box.read(".agent-files/agents/idle.md")).toBe(prose());
    for (const name of ["mcp/off", ".agent-files/agents/idle.md", ".agent-files/tests/a.toml"])
      expect(said.join()).toContain(name);
  });

  test("what git ignored stays out of it", () => {
    needs("links");
    const box = applied({
      "tackroom.toml": harnesses("claude", "pi"),
      ".gitignore": "/.tackroom/skills/tidy/creds.json\n/.tackroom/hooks/key\n",
      ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
      ".tackroom/skills/tidy/creds.json": "PRIVATE",
      ".tackroom/hooks/key": "PRIVATE",
    });
    box.write({
      "tackroom.local.toml": `# PRIVATE\n${guard(".tackroom/local/hooks/guard.sh")}`,
      ".tackroom/local/hooks/guard.sh": `${GUARD}# PRIVATE\n`,
      ".tackroom/local/skills/mine/SKILL.md": skill("mine", "PRIVATE"),
    });
    box.ok("apply");
    const before = box.tree();
    box.ok("eject");
    for (const place of [".agents/skills/tidy/creds.json", ".agent-files/hooks/key", ".claude/skills/mine/SKILL.md"])
      expect(box.read(place)).toContain("PRIVATE");
    expect(box.read(".agent-files/local/former-setup.toml")).toContain("PRIVATE");
    expect(box.read(".git/info/exclude")).not.toContain("tackroom");
    const settings = join(box.project, ".claude/settings.local.json");
    expect(denials(box, "touch forbidden", { settings })).toEqual(["Not here."]);
    expect(box.git("ls-files", "--others", "--exclude-standard")).toBe("");
    box.ok("undo");
    expect(box.tree()).toEqual(before);
  });

  test("the source of ignored output stays, with a warning", () => {
    const box = applied({
      "tackroom.toml": harnesses("claude"),
      ".gitignore": ".claude\n",
      ".tackroom/agents/a.md": prose(),
    });
    expect(box.ok("eject").stdout).toContain("git ignores .claude/agents/a.md");
    expect(box.read(".agent-files/agents/a.md")).toBe(prose());
  });

  test("a skills folder that is a link to the sources still leads to them", () => {
    const box = applied({
      "tackroom.toml": harnesses("claude", "codex"),
      ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
      ".agents/skills": link("../.tackroom/skills"),
    });
    box.ok("eject");
    for (const folder of [".agents", ".claude"]) expect(box.read(`${folder}/skills/tidy/SKILL.md`)).toBe(skill("tidy"));
    expect(traces(box.project)).toEqual([]);
  });

  test("the memory goes on from its new place", () => {
    const box = applied({ "tackroom.toml": harnesses("claude") });
    box.ok("memory enable");
    box.ok(["memory", "task", "create", "--title", "Ship the cart"]);
    box.ok("eject");
    const script = [".agent-files/runtime/scripts/memory/memory.cjs", "recover"];
    expect(execFileSync("node", script, { cwd: box.project, env: box.env, encoding: "utf8" })).toContain(
      "Ship the cart",
    );
    expect(box.has(".tackroom")).toBe(false);
  });
});

test("a monorepo's pointers, links and packages lead to the new places", () => {
  needs("links");
  const box = applied({
    "tackroom.toml": `${harnesses(ALL)}packages = ["packages/*"]\n[skills.tidy]\nmethod = "source"\n${guard(".tackroom/hooks/guard.sh")}`,
    "packages/api/AGENTS.md": "Use cents.\n",
    ".tackroom/hooks/guard.sh": GUARD,
    ".tackroom/rules/outage.md": "---\ndescription: Outages\nwhen: on-request\n---\nSee [the style](style.md).\n",
    ".tackroom/rules/style.md": "Write plainly.\n",
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
  });
  const before = box.tree();
  expect(before[".agents/skills/tidy"]).toBe("-> ../../.tackroom/skills/tidy");
  box.ok("eject");
  const after = box.tree();
  expect(traces(box.project)).toEqual(PATCH);
  expect(after[".agents/skills/tidy"]).toBe("folder");
  const links = Object.keys(after).filter((place) => after[place].startsWith("->"));
  expect(links).toContain(".claude/skills/tidy");
  expect(links.filter((place) => !existsSync(join(box.project, place)))).toEqual([]);
  expect(box.has(/read `(.+outage.*?)`/.exec(box.read("AGENTS.md"))[1])).toBe(true);
  expect(box.has(".agent-files/rules/style.md")).toBe(true);
  const { extensions } = JSON.parse(box.read("packages/api/.pi/settings.json"));
  expect(extensions).toEqual(["../../../.pi/extensions/agent-files.js"]);
  expect(denials(box, "touch forbidden", { cwd: join(box.project, "packages/api") })).toEqual(["Not here."]);
  box.ok("undo");
  expect(box.tree()).toEqual(before);
});

test.each([
  ["conflict", { ".claude/agents/a.md": "Edited by hand.\n" }, ".claude/agents/a.md"],
  ["invalid_item", { ".tackroom/skills/bad/SKILL.md": Buffer.from([0, 1, 2, 0, 0]) }, "bad/SKILL.md"],
])("a set-up with a fault is refused as %s", (code, fault, named) => {
  const box = applied({ "tackroom.toml": harnesses("claude"), ".tackroom/agents/a.md": prose() });
  box.write(fault);
  const before = box.tree();
  expect(box.json("eject")).toMatchObject({ code: 2, error: { code, message: expect.stringContaining(named) } });
  expect(box.tree()).toEqual(before);
});

test("undo finds an ejected project inside another", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), "shop/tackroom.toml": harnesses("claude") });
  const cwd = join(box.project, "shop");
  for (const words of ["eject", "undo"]) box.ok(words, { cwd });
  expect(box.has("shop/tackroom.toml")).toBe(true);
});

test("uninstall in another clone, after adoption, warns and names eject", () => {
  const box = sandbox({ ".claude/agents/a.md": prose() });
  const repo = box.initGit();
  box.ok("init --harness claude --adopt");
  repo.commit();
  const cwd = join(box.top, "clone");
  repo.git("clone", "--quiet", ".", cwd);
  expect(box.json("uninstall", { cwd }).notices).toEqual([
    { level: "warning", message: expect.stringContaining("`tackroom eject`") },
  ]);
});
