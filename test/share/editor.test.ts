// VS Code cannot be started here, so these hold its files to what its documents say.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseFrontmatter } from "../../src/formats/frontmatter.ts";
import { hook, specific, withHooks } from "../hooks/support.ts";
import { write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const fieldsOf = (box, path) => parseFrontmatter(box.read(path)).fields;

function adopted(keys, files) {
  const box = sandbox({ "tackroom.toml": harnesses(keys), ...files });
  const before = box.tree();
  const result = box.json("adopt --all --yes");
  expect(result.notices.filter(({ message }) => message.startsWith("not adopted"))).toEqual([]);
  expect([result.code, box.json("adopt").items, box.run("status").code]).toEqual([0, [], 0]);
  return { ...box, before, result, said: result.notices.map(({ message }) => message).join("\n") };
}

describe("init", () => {
  const selected = (files) => {
    const box = sandbox({ "CLAUDE.md": "Be brief.\n", ...files });
    const bin = write(join(box.top, "bin"), { code: "#!/bin/sh\n" });
    chmodSync(join(bin, "code"), 0o755);
    return box.json("init", { env: { PATH: bin } }).harnesses;
  };

  test.each([".vscode/mcp.json", ".github/prompts/a.prompt.md", ".github/chatmodes/a.chatmode.md"])(
    "selects the editor for %s",
    (path) => expect(selected({ [path]: "{}" })).toEqual(["claude", "vscode"]),
  );

  test("does not select it for its program or its settings", () => {
    expect(selected({ ".vscode/settings.json": "{}" })).toEqual(["claude"]);
  });
});

describe("after adoption the editor keeps", () => {
  const KEYS = ["claude", "codex", "copilot", "vscode"];

  test("its instructions files", () => {
    const path = ".github/instructions/sql.instructions.md";
    const box = adopted(["copilot", "vscode"], { [path]: "---\napplyTo: '**/*.sql'\n---\nName every column.\n" });
    expect(parseFrontmatter(box.read(path))).toMatchObject({
      fields: { applyTo: "**/*.sql" },
      body: "Name every column.\n",
    });
  });

  test("a prompt's settings, and no other harness gets it without its limits", () => {
    const fields = { description: "Audit.", agent: "ask", model: "GPT-5 (copilot)", tools: ["search/codebase"] };
    const path = ".github/prompts/audit.prompt.md";
    const box = adopted(KEYS, { [path]: `---\n${JSON.stringify(fields)}\n---\nAudit \${input:area}.\n` });
    expect(parseFrontmatter(box.read(path))).toMatchObject({ fields, body: "Audit ${input:area}.\n" });
    expect([box.has(".claude/commands"), box.has(".agents/skills")]).toEqual([false, false]);
    expect(box.said).toContain('the others cannot keep the "tools"');
  });

  test.each(["Explain ${selection}.\n", "Use #tool:web/fetch.\n", "Run awk '{print $1}'.\n"])("the text %j", (text) => {
    const box = adopted(KEYS, { ".github/prompts/a.prompt.md": text });
    expect([parseFrontmatter(box.read(".github/prompts/a.prompt.md")).body, box.has(".claude")]).toEqual([text, false]);
  });

  test("a plain prompt as a file, which the others now get too", () => {
    const box = adopted(KEYS, { ".github/prompts/ship.prompt.md": "Ship it.\n" });
    for (const path of [".github/prompts/ship.prompt.md", ".claude/commands/ship.md", ".codex/skills/ship/SKILL.md"])
      expect(box.read(path)).toContain("Ship it.");
    expect(box.said).not.toContain("twice");
  });

  test("a prompt beside the skill that Copilot CLI needs, and says that it reads both", () => {
    const box = adopted(["copilot", "vscode"], { ".github/prompts/ship.prompt.md": "Ship it.\n" });
    expect(box.said).toMatch(/may arrive twice, as it reads .*\.github\/prompts/);
  });

  test("a server's inputs and references", () => {
    const inputs = [{ type: "promptString", id: "key", password: true }];
    const servers = {
      own: {
        type: "stdio",
        command: "node",
        args: ["${workspaceFolder}/server.js", "--token", "${input:key}"],
        env: { API_KEY: "${input:key}", REGION: "${env:REGION}" },
        envFile: "${workspaceFolder}/.env",
      },
      web: { type: "http", url: "https://example.com/mcp", headers: { Authorization: "Bearer ${input:key}" } },
      plain: { type: "stdio", command: "plain", env: { REGION: "${env:REGION}" } },
    };
    const box = adopted(KEYS, { ".vscode/mcp.json": { inputs, servers } });
    expect(JSON.parse(box.read(".vscode/mcp.json"))).toEqual({ inputs, servers });
    expect(JSON.parse(box.read(".mcp.json")).mcpServers).toEqual({
      plain: { type: "stdio", command: "plain", env: { REGION: "${REGION}" } },
    });
    expect(box.run("doctor").text).not.toContain("workspaceFolder");
  });

  const planner = {
    name: "Planner",
    description: "Plans.",
    model: ["Claude Opus 4.5", "GPT-5.2"],
    tools: ["read/readFile", "read/problems", "github/issue_read", "search"],
    handoffs: [{ label: "Build", agent: "agent", prompt: "Go." }],
  };

  test.each([[KEYS], [["claude", "vscode"]], [["claude", "copilot"]]])("an agent's keys and tools, with %j", (keys) => {
    const path = ".github/agents/plan.agent.md";
    const box = adopted(keys, { [path]: `---\n${JSON.stringify(planner)}\n---\nPlan.\n` });
    expect(fieldsOf(box, path)).toMatchObject(planner);
    expect(fieldsOf(box, ".claude/agents/plan.md").tools).toBe("Read, mcp__github__issue_read, Grep");
    expect(box.said).toContain("goes without read/problems");
  });

  test("a chat mode, as an agent", () => {
    const box = adopted(["vscode"], {
      ".github/chatmodes/ask.chatmode.md": "---\ndescription: Asks.\ntools: [codebase]\n---\nAsk.\n",
    });
    expect(fieldsOf(box, ".github/agents/ask.agent.md").tools).toEqual(["codebase"]);
  });

  test.each([
    [
      "PostToolUse",
      { type: "command", command: "python a.py", windows: "py a.py", env: { A: "1" } },
      "tackroom-vscode",
    ],
    ["sessionEnd", { type: "command", bash: "./a.sh", powershell: "./a.ps1", cwd: "tools" }, "tackroom"],
  ])("a hook on %s as it was written, once", (event, entry, file) => {
    const box = adopted(KEYS, { ".github/hooks/mine.json": { hooks: { [event]: [entry] } } });
    expect(JSON.parse(box.read(`.github/hooks/${file}.json`)).hooks).toEqual({ [event]: [entry] });
    const holders = Object.entries(box.tree()).filter(([, text]) => /a\.(py|sh)/.test(String(text)));
    expect(holders.filter(([path]) => !/^tackroom\./.test(path)).length).toBe(1);
    box.ok("undo");
    expect(box.tree()).toMatchObject(box.before);
  });
});

test("an agent has one file for the editor and Copilot CLI, with the tool names of both", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("vscode", "copilot"),
    ".tackroom/agents/a.md": "---\ndescription: A.\ntools: Bash, mcp__db__list\n---\nText.\n",
  });
  box.ok("apply");
  const { tools, ...rest } = fieldsOf(box, ".github/agents/a.agent.md");
  expect([tools.toSorted(), rest["include-custom-instructions"]]).toEqual([
    ["bash", "db/list", "execute/runInTerminal"],
    true,
  ]);
});

test("a tool limit that is set for one reader of that file is not widened by the other's names", () => {
  const box = sandbox({
    "tackroom.toml": `${harnesses("vscode", "copilot")}[agent-frontmatter.copilot.a]\ntools = ["Read"]\n`,
    ".tackroom/agents/a.md": "---\ndescription: A.\ntools: Read, Bash\n---\nText.\n",
  });
  box.ok("apply");
  expect(fieldsOf(box, ".github/agents/a.agent.md").tools.toSorted()).toEqual(["read", "read/readFile"]);
});

test("a server with an input is not given to a harness that cannot fill it in", () => {
  const box = sandbox({
    "tackroom.toml": `${harnesses("codex", "vscode")}[mcp.db]\ncommand = "db"\nenv = { KEY = "\${input:key}" }\n`,
  });
  expect(box.ok("apply").text).toContain("only another harness fills in");
  expect([box.has(".codex"), box.has(".vscode/mcp.json")]).toEqual([false, true]);
});

describe("a guard", () => {
  const echo = `command = '''node -p "e=JSON.parse(fs.readFileSync(0)),e.harness+' '+e.tool_name+' '+e.tool_input.file_path" >&2; exit 2'''`;
  const guarded = () =>
    withHooks(["claude", "copilot", "vscode"], hook("guard", "PreToolUse", `matcher = "Edit"\n${echo}`));
  const sent = (tool_name, tool_input) => ({
    timestamp: "2026-02-09T10:30:00.000Z",
    hook_event_name: "PreToolUse",
    tool_name,
    tool_input,
  });
  const denial = (reason) => specific("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: reason });
  const replies = (box, payload, env = {}) =>
    [
      ["claude", "PreToolUse"],
      ["copilot", "preToolUse"],
      ["vscode", "PreToolUse"],
    ].map(([key, event]) => box.fire(key, event, payload, { env }).reply);

  test("runs once, though the editor starts three registrations", () => {
    const payload = sent("replace_string_in_file", { filePath: "a" });
    const box = withHooks(["claude", "copilot", "vscode"], hook("guard", "PreToolUse", echo));
    expect(replies(box, payload)).toEqual([undefined, undefined, denial("vscode Edit a")]);
  });

  test("does not run for the editor when Copilot CLI starts its registration", () => {
    const box = guarded();
    const env = { COPILOT_PROJECT_DIR: box.project };
    expect(box.fire("vscode", "PreToolUse", sent("Edit", { path: "a" }), { env }).reply).toBeUndefined();
  });

  test("still runs in Claude Code if that sends the editor's fields", () => {
    const box = guarded();
    const env = { CLAUDE_PROJECT_DIR: box.project };
    expect(box.fire("claude", "PreToolUse", sent("Edit", { file_path: "a" }), { env }).reply).toEqual(
      denial("claude Edit a"),
    );
  });

  test("sees each file of a batch of edits", () => {
    const payload = sent("multi_replace_string_in_file", { replacements: [{ filePath: "a" }, { filePath: "b" }] });
    expect(guarded().fire("vscode", "PreToolUse", payload).reply).toEqual(denial("vscode Edit a\n\nvscode Edit b"));
  });
});
