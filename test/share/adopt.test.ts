import { expect, test } from "vitest";
import { link, skill, snapshot, write } from "../support/files.ts";
import { jsonc, markdown, toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const CONFIG = harnesses("claude", "codex", "gemini", "opencode");
const HELD = {
  "CLAUDE.md": "Use tabs.\n",
  ".agents/skills/tidy/SKILL.md": skill("tidy"),
  ".agents/skills/tidy/run.sh": "#!/bin/sh\n",
  ".claude/skills/tidy": link("../../.agents/skills/tidy"),
  ".claude/agents/check.md": "---\nname: check\ndescription: Checks.\ntools: Read\n---\nCheck it.\n",
  ".codex/agents/plan.toml":
    'name = "plan"\ndescription = "Plans."\nmodel = "gpt-6.1-sol"\ndeveloper_instructions = "Plan it."\n',
  ".gemini/commands/greet.toml": 'description = "Greets."\nprompt = "Greet {{args}}."\n',
  ".mcp.json": { mcpServers: { db: { command: "db", env: { KEY: "${KEY}" } } } },
  "opencode.json": { mcp: { db: { type: "local", command: ["db"], environment: { KEY: "{env:KEY}" } } } },
  ".codex/config.toml":
    '# mine\nmodel = "x"\n\n[mcp_servers.docs]\nurl = "https://example.com/mcp"\nstartup_timeout_sec = 20\n',
  ".claude/settings.json": {
    model: "opus",
    hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "./guard.sh", timeout: 5 }] }] },
  },
};

test("adopt alone lists what is held, and changes nothing", () => {
  const box = sandbox({ "tackroom.toml": CONFIG, ...HELD });
  const before = box.tree();
  expect(
    box
      .json("adopt")
      .items.map(({ kind }) => kind)
      .sort(),
  ).toEqual(["agent", "agent", "command", "hook", "instructions", "mcp", "mcp", "skill"]);
  expect(box.tree()).toEqual(before);
});

test("adopt --all merges every kind across the harnesses and shares it, and undo gives the old files back", () => {
  const box = sandbox({ "tackroom.toml": CONFIG, ...HELD });
  const before = box.tree();
  expect(box.json("adopt --all").adopted).toHaveLength(8);
  expect(box.read("AGENTS.md")).toBe("Use tabs.\n");
  expect(box.tree()[".agents/skills/tidy/run.sh"]).toBe("755 #!/bin/sh\n");
  expect(markdown(box.read(".claude/commands/greet.md")).body).toBe("Greet $ARGUMENTS.");
  expect(markdown(box.read(".gemini/agents/check.md")).tools).toEqual(["read_file"]);
  expect(toml(box.read(".codex/agents/plan.toml")).model).toBe("gpt-6.1-sol");
  const { mcp, hooks } = toml(box.read("tackroom.toml"));
  expect(mcp.db).toEqual({ command: "db", env: { KEY: "${KEY}" } });
  expect(Object.values(hooks)).toEqual([
    { event: "PreToolUse", matcher: "Bash", command: "./guard.sh", timeout: 5, exact: true },
  ]);
  expect(toml(box.read(".codex/config.toml"))).toMatchObject({
    model: "x",
    mcp_servers: { docs: { startup_timeout_sec: 20 } },
  });
  expect(Object.keys(jsonc(box.read(".gemini/settings.json")).mcpServers).sort()).toEqual(["db", "docs"]);
  expect(jsonc(box.read(".claude/settings.json"))).toMatchObject({ model: "opus", hooks: { PreToolUse: [{}] } });
  box.ok("status");
  expect(box.json("list").items.filter(({ managed }) => !managed)).toEqual([]);
  box.ok("undo");
  expect(box.tree()).toEqual(before);
});

test("copies that really differ are reported, until one is preferred", () => {
  const box = sandbox({ "tackroom.toml": CONFIG, ...HELD, ".mcp.json": { mcpServers: { db: { command: "other" } } } });
  expect(box.run("adopt mcp/db")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/differs from .* in its command, env/),
  });
  expect(box.read("tackroom.toml")).toBe(CONFIG);
  box.ok("adopt mcp/db --prefer claude");
  expect(jsonc(box.read("opencode.json")).mcp.db.command).toEqual(["other"]);
});

test("a literal secret is never copied", () => {
  const mcpServers = {
    hub: { command: "hub", args: ["--token", TOKEN], env: { HUB_KEY: "hunter2-hunter2", MODE: "fast" } },
    web: { type: "http", url: "https://example.com/mcp", headers: { Authorization: `Bearer ${TOKEN}` } },
  };
  const box = sandbox({ "tackroom.toml": CONFIG, ".mcp.json": { mcpServers } });
  const { text } = box.ok("adopt --all");
  expect(text).toContain("HUB_TOKEN, HUB_KEY");
  expect(text + JSON.stringify(box.tree())).not.toMatch(/ghp_|hunter2/);
  expect(toml(box.read("tackroom.toml")).mcp).toMatchObject({
    hub: { args: ["--token", "${HUB_TOKEN}"], env: { HUB_KEY: "${HUB_KEY}", MODE: "fast" } },
    web: { headers: { Authorization: "Bearer ${WEB_TOKEN}" } },
  });
});

test("what would lose something stays where it is", () => {
  const files = {
    ".gemini/settings.json": { hooks: { BeforeNothing: [{ hooks: [{ type: "command", command: "./native.sh" }] }] } },
    ".opencode/agents/odd.md": "---\ndescription: Odd.\nunheard: 1\n---\nText.\n",
  };
  const box = sandbox({ "tackroom.toml": CONFIG, ...files });
  const before = box.tree();
  const { adopted, notices } = box.json("adopt --all");
  expect([adopted, notices.map(({ message }) => message.slice(0, 11))]).toEqual([[], ["not adopted", "not adopted"]]);
  expect(box.tree()).toMatchObject(before);
});

test.each([
  [
    "a rule with a key of its own",
    { ".claude/rules/a.md": "---\nexcludeAgent: review\n---\nText\n" },
    /"excludeAgent"/,
  ],
  [
    "a server that is switched off",
    { ".codex/config.toml": '[mcp_servers.a]\ncommand = "a"\nenabled = false\n' },
    /switched off by/,
  ],
  ["instructions that git ignores", { ".gitignore": "CLAUDE.md", "CLAUDE.md": "Private." }, /kept out of git/],
  ["a server that git ignores", { ".gitignore": ".mcp.json", ".mcp.json": HELD[".mcp.json"] }, /kept out of git/],

  ["instructions to be kept as found", { "CLAUDE.md": "Mine." }, /cannot be kept as found/, "--as-found"],
])("%s is not adopted", (_name, files, reason, flag = "--yes") => {
  const box = sandbox({ "tackroom.toml": CONFIG, ...files });
  box.initGit();
  const before = box.tree();
  expect(box.json(`adopt --all ${flag}`)).toMatchObject({
    adopted: [],
    notices: [{ message: expect.stringMatching(reason) }],
  });
  expect(box.tree()).toMatchObject(before);
});

test("a file that git ignores goes to the personal layer", () => {
  const box = sandbox({
    "tackroom.toml": CONFIG,
    ".gitignore": "private.md",
    ".claude/commands/private.md": "Private.",
  });
  const { git } = box.initGit();
  box.ok("adopt --all");
  expect(box.read(".tackroom/local/commands/private.md")).toBe("Private.");
  expect(git("status", "--porcelain")).toBe("?? tackroom.lock");
});

test("comments are kept or quoted, and a limit that only one harness keeps is named", () => {
  const rule = "---\n# Ask the web team.\npaths: [a]\n---\nText\n";
  const server = '[mcp_servers.db]\n# Why we use it.\ncommand = "db#1" # pinned\nenabled_tools = ["read"]\n';
  const box = sandbox({ "tackroom.toml": CONFIG, ".claude/rules/a.md": rule, ".codex/config.toml": server });
  const { stdout } = box.ok("adopt --all");
  expect(box.read(".tackroom/rules/a.md")).toBe(rule);
  expect(stdout).toContain("not carried over: # Why we use it. # pinned\n");
  expect(stdout).toContain('"enabled_tools" in .codex/config.toml holds for codex alone');
  expect(box.ok("uninstall").stdout).toContain("until it has undone `adopt`");
});

test("secrets inside other text are found, and two servers never share a variable", () => {
  const key = "Xk29fLq8Zr47Tb1Vm5Hs0Wd3Yc6Pj8Na2G";
  const mcpServers = {
    a: { command: "a", env: { API_KEY: `one${key}`, HEADERS: JSON.stringify({ Authorization: `Bearer ${key}` }) } },
    b: {
      command: "b",
      args: ["--passWithNoTests", "plain"],
      env: { API_KEY: `two${key}`, DSN: `https://${key}@example.com/1` },
    },
    c: { type: "http", url: `https://example.com/s/${key}/mcp` },
  };
  const box = sandbox({ "tackroom.toml": CONFIG, ".mcp.json": { mcpServers } });
  box.ok("adopt --all");
  expect(JSON.stringify(box.tree())).not.toContain(key);
  expect(toml(box.read("tackroom.toml")).mcp).toMatchObject({
    a: { env: { API_KEY: "${A_API_KEY}" } },
    b: { args: ["--passWithNoTests", "plain"], env: { API_KEY: "${B_API_KEY}" } },
  });
});

test("a global file that is a link into dotfiles stays", () => {
  const box = sandbox();
  write(box.home, { "dotfiles/CLAUDE.md": "Mine.\n", ".claude/CLAUDE.md": link("../dotfiles/CLAUDE.md") });
  expect(box.ok("init --global --adopt").stdout).toContain("it is really ~/dotfiles/CLAUDE.md");
  expect(snapshot(box.home)[".claude/CLAUDE.md"]).toBe("-> ../dotfiles/CLAUDE.md");
});

test("init detects the harnesses in use, and adopts when asked", () => {
  const box = sandbox(HELD);
  expect(box.json("init --adopt")).toMatchObject({
    code: 0,
    harnesses: ["claude", "codex", "gemini", "opencode"],
    adoptable: 8,
  });
  expect(box.has(".tackroom/agents/plan.md")).toBe(true);
  box.ok("status");
});

test("the global scope is adopted too", () => {
  const box = sandbox();
  write(box.home, { ".claude/skills/tidy/SKILL.md": skill("tidy"), ".codex/AGENTS.md": "Be brief.\n" });
  box.ok("init --global --adopt");
  expect(snapshot(box.home)).toMatchObject({
    ".config/tackroom/AGENTS.md": "644 Be brief.\n",
    ".agents/skills/tidy/SKILL.md": `644 ${skill("tidy")}`,
    ".claude/CLAUDE.md": expect.stringContaining("Be brief."),
  });
});
