import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { windowsFault } from "../../src/prove/checks/machine.ts";
import { link, prose, skill, snapshot, write } from "../support/files.ts";
import { harnesses } from "../support/sandbox.ts";
import { workshop } from "./support.ts";

const AGENTS = "Prices are whole cents, never floats.\n";
const SERVER = '[mcp.orders]\ncommand = "node"\n';

function clinic(keys, files = {}, toml = "") {
  const box = workshop({
    ...(toml !== null && { "tackroom.toml": harnesses(keys) + toml }),
    "AGENTS.md": AGENTS,
    ...files,
  });
  for (const key of keys) box.install(key, "");
  if (toml !== null) box.ok("apply");
  /** Each check of a topic that is not ok, as one line. */
  const lines = (topic, options = {}) =>
    box
      .json("doctor", options)
      .checks.filter((check) => check.topic === topic && check.status !== "ok")
      .map(({ status, items, harnesses: where, message }) => `${status} ${[...items, ...where].join(" ")}: ${message}`);
  return { ...box, lines };
}

test("a sound project has no gaps, and doctor changes nothing in it", () => {
  const box = clinic(["claude", "opencode", "dsh"], {
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    "CLAUDE.md": "Own.\n",
  });
  const before = box.tree();
  expect(box.ok("doctor").stdout).toContain("No gaps.");
  expect(box.tree()).toEqual(before);
});

test("versions are held against the observed ones, and an absent harness is advice", () => {
  const box = clinic(["claude"]);
  box.write({ "tackroom.toml": harnesses("claude", "codex", "pi") });
  const { observed } = box.json("doctor").harnesses.find(({ key }) => key === "pi");
  box.install("pi", "", observed);
  expect(box.lines("harnesses")).toEqual([
    expect.stringMatching(/^advice claude: 1\.2\.3 is installed, and tackroom's facts are from \d/),
    "advice codex: not installed.",
  ]);
  expect(box.json("doctor").harnesses).toContainEqual({ key: "pi", installed: true, version: observed, observed });
});

test("a harness from npm is not started to learn its version", () => {
  const box = clinic(["claude"]);
  write(box.top, {
    "node_modules/@scope/cli/package.json": { version: "4.5.6", bin: { claude: "cli.js" } },
    "node_modules/@scope/cli/cli.js": "#!/bin/sh\nexit 1\n",
    "bin/claude": link("../node_modules/@scope/cli/cli.js"),
  });
  expect(box.json("doctor").harnesses).toMatchObject([{ version: "4.5.6" }]);
});

test("drift, unset variables and absent commands are gaps, each with a fix", () => {
  const toml = `${SERVER}env = { A = "\${TOKEN}", B = "\${OTHER:-x}" }\n[mcp.gone]\ncommand = "./bin/gone"\n`;
  const box = clinic(["opencode"], {}, toml);
  box.write({ ".tackroom/skills/tidy/SKILL.md": skill("tidy") });
  const { code, checks } = box.json("doctor");
  expect(code).toBe(1);
  expect(checks.filter(({ status }) => status === "gap")).toMatchObject([
    { topic: "drift", message: ".agents/skills/tidy is out of date.", fix: "run `tackroom apply`." },
    { topic: "variables", items: ["mcp/orders"], message: "TOKEN is not set.", fix: expect.any(String) },
    {
      topic: "commands",
      items: ["mcp/gone"],
      message: "its command, ./bin/gone, is not found.",
      fix: expect.any(String),
    },
  ]);
  expect(box.lines("variables", { env: { TOKEN: "x" } })).toEqual([]);
});

test("missing trust is explained and never granted, and each harness's own record closes the gap", () => {
  const box = clinic(
    ["claude", "codex", "copilot", "gemini", "pi"],
    { ".tackroom/agents/checker.md": prose() },
    SERVER,
  );
  const env = { XDG_CACHE_HOME: join(box.top, "cache") };
  const before = snapshot(box.home);
  expect(box.lines("trust", { env })).toEqual([
    "gap mcp/orders claude: not approved yet.",
    ...["codex", "copilot", "gemini"].map((key) => `gap ${key}: the project is not trusted.`),
    "gap agent/checker gemini: not approved yet.",
    "gap pi: the project is not trusted.",
  ]);
  expect(snapshot(box.home)).toEqual(before);

  const checker = createHash("sha256").update(box.read(".gemini/agents/checker.md")).digest("hex");
  box.write({ ".claude/settings.local.json": { enabledMcpjsonServers: ["orders"] } });
  write(box.home, {
    ".codex/config.toml": `[projects.${JSON.stringify(box.project)}]\ntrust_level = "trusted"\n`,
    ".copilot/config.json": `// Managed.\n${JSON.stringify({ trustedFolders: [box.top] })}`,
    ".gemini/trustedFolders.json": { [box.top]: "TRUST_FOLDER" },
    ".gemini/acknowledgments/agents.json": { [box.project]: { checker } },
    ".pi/agent/trust.json": { [box.project]: true },
  });
  expect(box.lines("trust")).toEqual([]);
  box.write({ ".tackroom/agents/checker.md": prose("Something else.") });
  box.ok("apply");
  expect(box.lines("trust")).toEqual(["gap agent/checker gemini: not approved yet."]);
});

test("config that a harness would void or drop is named, with no tackroom.toml too", () => {
  const files = {
    ".claude/settings.json": { hooks: { Stop: [{ hooks: [{ type: "command", command: "true", timeout: "5" }] }] } },
    ".pi/settings.json": "{\n// Mine.\n}",
    ".codex/hooks.json": "\ufeff{}",
    ".mcp.json": Buffer.from("\ufeff{}", "utf16le"),
    ".agents/skills/tidy/SKILL.md": link("../../../tidy.md"),
    "tidy.md": skill("tidy"),
    "CLAUDE.md": "Own.\n",
  };
  expect(clinic(["claude", "codex", "pi"], files, null).lines("config")).toEqual([
    "gap claude: .mcp.json: it is saved as UTF-16, not as UTF-8, which voids the whole file.",
    `gap claude: .claude/settings.json: a hook's "timeout" is text and not a number, which voids the whole file.`,
    "gap codex: .codex/hooks.json: it starts with a byte order mark, which voids the whole file.",
    "gap pi: .pi/settings.json:2: comments are not allowed in this file, which voids the whole file.",
    "gap instructions/AGENTS.md claude: it reads CLAUDE.md in place of AGENTS.md.",
    "gap skill/tidy codex: .agents/skills/tidy/SKILL.md is a link, which Codex does not accept.",
  ]);
});

test("what a harness reads twice is a gap, and what it sends once is none", () => {
  const hooks = [{ hooks: [{ type: "command", command: "./guard.sh" }] }];
  const box = clinic(["claude", "codex", "copilot", "gemini"], { ".tackroom/skills/tidy/SKILL.md": skill("tidy") });
  box.write({ ".github/copilot-instructions.md": AGENTS });
  expect(box.lines("duplicates")).toEqual([]);
  box.write({
    ".github/copilot-instructions.md": null,
    "GEMINI.md": "Be brief.\n@AGENTS.md\n",
    ".codex/skills/tidy/SKILL.md": skill("tidy"),
    ".claude/settings.json": { hooks: { Stop: hooks } },
    ".github/hooks/own.json": { version: 1, hooks: { agentStop: [{ type: "command", bash: "./guard.sh" }] } },
  });
  expect(box.lines("duplicates")).toEqual([
    "gap instructions/AGENTS.md gemini: it reaches the harness from AGENTS.md, and from the import in GEMINI.md.",
    "gap skill/tidy codex: it reaches the harness from .agents/skills/tidy, and from .codex/skills/tidy.",
    expect.stringMatching(/^gap hook\/guard-\w+ copilot: .*\.claude\/settings\.json.*\.github\/hooks\/own\.json/),
  ]);
});

test("one name in both scopes is a duplicate only where the same thing arrives twice", () => {
  const hook = (name, command) => `[hooks.${name}]\nevent = "Stop"\ncommand = "${command}"\n`;
  const keys = ["claude", "codex", "gemini"];
  const own = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "./hi.sh" }] }] } };
  const files = { ".tackroom/skills/tidy/SKILL.md": skill("tidy"), ".claude/settings.json": own };
  const box = clinic(keys, files, hook("unlike", "echo a") + hook("alike", "echo c"));
  write(box.home, {
    ".claude/settings.json": own,
    ".config/tackroom/tackroom.toml": harnesses(keys) + hook("unlike", "echo b") + hook("alike", "echo c"),
    ".config/tackroom/skills/tidy/SKILL.md": skill("tidy"),
  });
  box.ok("apply --global");
  expect(
    box
      .lines("duplicates")
      .map((line) => line.split(":")[0])
      .sort(),
  ).toEqual([...keys.map((key) => `gap hook/alike ${key}`), "gap skill/tidy codex"]);
});

test("entries and keys that a harness refuses are named, and their sound twins are not", () => {
  const hooks = (event) => ({ [event]: [{ hooks: [{ type: "command", command: "./guard.sh" }] }] });
  const codex = (name, more) =>
    `name = "${name}"\ndescription = "Helps."\ndeveloper_instructions = "Do it."\n${more}\n`;
  const gemini = (name, tools) => `---\nname: ${name}\ndescription: Helps.\ntools: [${tools}]\n---\nDo it.\n`;
  const url = "http://127.0.0.1:1/mcp";
  const files = {
    ".codex/hooks.json": { version: 1, hooks: {} },
    ".codex/agents/red.toml": codex("red", 'color = "red"'),
    ".codex/agents/mute.toml": 'name = "mute"\ndescription = "Helps."\n',
    ".codex/agents/terse.toml": codex("terse", 'model_verbosity = "low"'),
    ".codex/config.toml": '[mcp_servers."a b"]\ncommand = "node"\n[mcp_servers."a.b"]\ncommand = "node"\n',
    ".gemini/agents/reader.md": gemini("reader", "Read"),
    ".gemini/agents/sound.md": gemini("sound", 'read_file, activate_skill, "mcp_docs_*"'),
    ".gemini/settings.json": {
      context: { fileName: ["AGENTS.md"] },
      hooks: { ...hooks("PreToolUse"), ...hooks("BeforeModel") },
    },
    ".mcp.json": { mcpServers: { bare: { url }, typed: { type: "http", url } } },
  };
  const lines = clinic(["claude", "codex", "gemini"], files, null).lines("config");
  expect(lines.map((line) => line.replace(/, which .*/, "").replace(/guard-\w+/, "guard"))).toEqual([
    'gap codex: .codex/hooks.json: it has the top-level key "version"',
    "gap agent/mute codex: .codex/agents/mute.toml has no instructions",
    'gap agent/reader gemini: .gemini/agents/reader.md names the tool "Read"',
    'gap agent/red codex: .codex/agents/red.toml has the key "color"',
    'gap mcp/a b codex: .codex/config.toml names a server "a b"',
    'gap mcp/bare claude: .mcp.json gives it "url" without "type"',
    'gap hook/guard gemini: .gemini/settings.json has it under the event "PreToolUse"',
  ]);
});

test("a manifest's readiness checks are gaps, and the optional ones advice", () => {
  const box = workshop({ "RULES.md": "x", "notes/a": "x" });
  const check = (id, kind, path, more = {}) => ({ id, label: id, kind, path, ...more });
  const checks = [
    check("rules", "file-exists", "RULES.md"),
    check("notes", "file-exists", "notes", { fix: "write it" }),
    check("agents", "dir-exists", "agents", { optional: true }),
    check("tracked", "git-tracked", "RULES.md"),
  ];
  box.install("mine", "");
  box.manifest("mine", { name: "Mine", readiness: { checks } });
  const states = () =>
    box.json("doctor").checks.flatMap(({ topic, status, fix }) => (topic === "readiness" ? [[status, fix]] : []));
  expect(states()).toEqual([
    ["ok", undefined],
    ["gap", "write it"],
    ["advice", "make agents"],
    ["gap", "git add RULES.md"],
  ]);
  box.initGit();
  expect(states()[3][0]).toBe("ok");
});

test("in a subfolder it names the harnesses that would lose config there", () => {
  const box = clinic(["codex", "gemini"], { "api/x": "" });
  expect(box.lines("config", { cwd: join(box.project, "api") })).toEqual([
    "advice gemini: started in this subfolder, it misses some of the project's config.",
  ]);
});

test("npx gets a warning on Windows alone", () => {
  const subject = (command) => ({ server: { command } });
  expect(windowsFault(subject("npx"), "win32")?.fix).toContain("cmd /c npx");
  expect(windowsFault(subject("node"), "win32")).toBeUndefined();
  expect(windowsFault(subject("npx"), "linux")).toBeUndefined();
});
