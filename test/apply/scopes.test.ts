import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { prose, skill, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { noticesOn } from "../support/parse.ts";
import { ALL, harnesses, ROOT, sandbox } from "../support/sandbox.ts";
import { everything, SERVERS } from "../support/setups.ts";

const globalSetup = (keys) => ({
  ".config/tackroom/tackroom.toml": `${harnesses(keys)}${SERVERS}\n[hooks.hello]\nevent = "SessionStart"\ncommand = "echo hi"\n`,
  ".config/tackroom/AGENTS.md": "Be brief.\n",
  ".config/tackroom/skills/tidy/SKILL.md": skill("tidy"),
  ".config/tackroom/agents/checker.md": prose(),
  ".config/tackroom/commands/greet.md": prose(),
});
const withoutState = (home) => Object.entries(snapshot(home)).filter(([path]) => !/^\.(local|cache)/.test(path));

describe("the global scope", () => {
  test("goes into the home with absolute links, and comes out whole", () => {
    needs("links");
    const box = sandbox();
    write(box.home, { ...globalSetup(ALL), ".claude/CLAUDE.md": "Mine.\n", ".claude.json": '{"userID":"abc"}' });
    const original = withoutState(box.home);
    box.ok("apply --global");
    expect(box.tree()).toEqual({});
    expect(readlinkSync(join(box.home, ".claude/skills/tidy"))).toBe(join(box.home, ".agents/skills/tidy"));
    expect(readFileSync(join(box.home, ".claude/CLAUDE.md"), "utf8")).toMatch(/^Mine\.\n[\s\S]*Be brief\./);
    expect(JSON.parse(readFileSync(join(box.home, ".claude.json"), "utf8"))).toMatchObject({
      userID: "abc",
      mcpServers: { db: {} },
    });
    box.ok("status --global");
    box.ok("uninstall --global");
    expect(withoutState(box.home)).toEqual(original);
  });

  test.each([
    ["claude", "CLAUDE_CONFIG_DIR", ".claude", "agents/checker.md"],
    ["codex", "CODEX_HOME", ".codex", "config.toml"],
    ["gemini", "GEMINI_CLI_HOME", ".gemini", ".gemini/settings.json"],
    ["copilot", "COPILOT_HOME", ".copilot", "skills/tidy"],
    ["opencode", "OPENCODE_CONFIG_DIR", ".config/opencode", "opencode.json"],
    ["pi", "PI_CODING_AGENT_DIR", ".pi", "mcp.json"],
    ["dsh", "DSH_HOME", ".dsh", "cordis.patch.yml"],
    ["codebuddy", "CODEBUDDY_CONFIG_DIR", ".codebuddy", ".mcp.json"],
  ])("follows %s's %s", (key, variable, usual, file) => {
    const box = sandbox();
    write(box.home, globalSetup([key]));
    box.ok("apply --global", { env: { [variable]: join(box.top, "moved") } });
    expect(Object.keys(snapshot(join(box.top, "moved")))).toContain(file);
    expect(Object.keys(snapshot(box.home))).not.toContain(usual);
  });
});

test("a global namesake is reported where it does not yield to the project's item", () => {
  const box = sandbox(everything(["claude", "codex", "pi"]));
  write(box.home, globalSetup(["claude", "codex", "pi"]));
  box.ok("apply --global");
  box.write({
    "tackroom.toml": box.read("tackroom.toml").replace('command = "node"', 'command = "other"').replace("/mcp", "/v2"),
  });
  const namesakes = box.json("apply").notices.filter(({ message }) => message.includes("namesake"));
  expect(namesakes.map(({ item, harnesses: [key] }) => `${item} ${key}`)).toEqual([
    "skill/tidy claude",
    "command/greet claude",
    "mcp/db codex",
    "mcp/docs codex",
  ]);
});

describe("a user's manifest", () => {
  const ACME =
    "name: Acme\ndetect: acme\nlaunch: acme\ncontext: { mode: pointer, file: ACME.md }\nskills: { target: .acme/skills }\n";

  test("adds a harness in five lines", () => {
    const box = sandbox(everything(["acme"]));
    write(box.home, { ".config/tackroom/harnesses/acme.yaml": ACME });
    const plan = box.json("apply");
    expect(plan.code).toBe(0);
    expect(box.read("ACME.md")).toContain("AGENTS.md");
    expect(box.read(".acme/skills/tidy/SKILL.md")).toBe(skill("tidy"));
    for (const text of ["Write plainly.", "guard.sh"]) expect(box.read("AGENTS.md")).toContain(text);
    expect(noticesOn(plan, "acme")).toMatch(/mcp\/db: not installed[\s\S]*hook\/guard: it runs no hooks/);
    expect(box.json("list").items.find(({ name }) => name === "guard").harnesses.acme.state).toBe("advisory");
    expect(box.json("harnesses").harnesses.at(-1)).toMatchObject({ key: "acme", origin: "user", observed: false });
  });

  test("gives that harness enforced hooks, as the manual shows", () => {
    const manual = readFileSync(join(ROOT, "docs/harness-manifests.md"), "utf8");
    const examples = [...manual.matchAll(/```yaml\n([^`]+)```/g)].map(([, text]) => text);
    const box = sandbox(everything(["acme"]));
    write(box.home, { ".config/tackroom/harnesses/acme.yaml": examples.join("") });
    box.ok("apply");
    const [{ command }] = JSON.parse(box.read(".acme/hooks.json")).hooks.beforeTool;
    const line = `echo '{"tool":{"name":"Bash","args":{}}}' | ${command}`;
    expect(JSON.parse(box.server({ command: "sh", args: ["-c", line] }))).toEqual({ block: true, why: "Not here." });
  });

  test("overrides the built-in one of its key", () => {
    const box = sandbox(everything(["claude"]));
    write(box.home, {
      ".config/tackroom/harnesses/claude.yaml": "name: Claude Code\nagents: { project: [.claude/helpers] }\n",
    });
    box.ok("apply");
    expect([box.has(".claude/helpers/checker.md"), box.has(".claude/agents")]).toEqual([true, false]);
  });

  test("is named with its line where it is wrong", () => {
    const box = sandbox();
    write(box.home, { ".config/tackroom/harnesses/acme.yaml": "name: Acme\nskils: {}\n" });
    expect(box.run("harnesses")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/acme\.yaml:2: .*"skils".*"skills"/),
    });
  });

  test("cannot come from a project", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("acme"),
      ".tackroom/harnesses/acme.yaml": ACME,
      "harnesses/acme.yaml": ACME,
    });
    expect(box.json("apply")).toMatchObject({
      code: 2,
      error: { message: expect.stringContaining('unknown harness "acme"') },
    });
  });
});

describe("the personal layer", () => {
  const personal = {
    "tackroom.local.toml": `${harnesses("pi")}[hooks.mine]\nevent = "Stop"\ncommand = "echo mine"\n[mcp.private]\ncommand = "private"\n`,
    ".tackroom/local/skills/mine/SKILL.md": skill("mine"),
  };

  test("changes nothing that git sees, and says where an item has no place", () => {
    const box = sandbox(everything(["claude", "codex"]));
    const repo = box.initGit();
    box.ok("apply");
    repo.commit();
    const shared = box.tree();
    box.write(personal);
    const plan = box.json("apply");
    expect(plan.code).toBe(0);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(box.read(".claude/skills/mine/SKILL.md")).toBe(skill("mine"));
    expect(box.read(".claude/settings.local.json")).toContain("claude Stop mine");
    expect(box.read(".pi/prompts/greet.md")).toContain("Greet");
    expect(noticesOn(plan, "codex")).toContain("hook/mine: not installed: it has no uncommitted place");
    expect(noticesOn(plan, "claude")).toContain("mcp/private: not installed: it has no uncommitted place");

    box.write({ "tackroom.local.toml": null, ".tackroom/local/skills": null });
    box.ok("apply");
    expect(box.tree()).toEqual(shared);
  });

  test("cannot switch off what is shared, and says so", () => {
    const box = sandbox({ ...everything(["claude"]), "tackroom.local.toml": "[hooks.guard]\nenabled = false\n" });
    expect(box.ok("apply").stdout).toMatch(/tackroom\.local\.toml:1: has no effect/);
    expect(box.read(".claude/settings.json")).toContain("guard");
  });
});
