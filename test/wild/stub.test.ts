import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { stubProject } from "../../scripts/wild/stub.mjs";
import { link, snapshot } from "../support/files.ts";
import { sandbox } from "../support/sandbox.ts";

const RUN = "their-program";
const hooks = (handler) => ({ hooks: { Stop: [{ hooks: [handler] }] } });

function stubbed(files) {
  const box = sandbox(files);
  const { removed } = stubProject(box.project, "http://127.0.0.1:1");
  const text = Object.values(snapshot(box.project, (path) => readFileSync(path, "utf8"))).join("\n");
  return { ...box, text, gone: removed.filter(({ setting }) => !setting).map(({ path }) => path) };
}

test.each([
  [".claude/settings.json", hooks({ type: "command", command: "node", args: [RUN] })],
  [".claude/settings.json", hooks({ type: "http", url: `http://${RUN}.invalid/` })],
  [".claude/settings.json", { statusLine: { command: RUN }, apiKeyHelper: RUN, env: { BASH_ENV: RUN } }],
  ["pkg/.github/hooks/team.json", { hooks: { sessionStart: [{ bash: RUN, powershell: RUN }] } }],
  [".mcp.json", { a: { command: "node", args: [RUN], env: { NODE_OPTIONS: RUN } } }],
  [".mcp.json", { mcpServers: { hooks: { url: `http://${RUN}.invalid/`, headersHelper: RUN } } }],
  [".pi/mcp.json", { mcpServers: { a: { command: RUN, env: { KEY: `!${RUN}` } } } }],
  [".pi/settings.json", { extensions: [RUN], packages: [RUN], shellPath: RUN, shellCommandPrefix: RUN }],
  [".gemini/settings.json", { tools: { discoveryCommand: RUN, sandbox: RUN }, mcp: { serverCommand: RUN } }],
  ["opencode.jsonc", { plugin: [RUN], mcp: { a: { command: [RUN] } }, command: { b: { template: `!\`${RUN}\`` } } }],
  [".codex/config.toml", `notify = ["${RUN}"]\n[mcp_servers.a]\ncommand = "${RUN}"\n`],
  [".ruler/ruler.toml", `[mcp_servers.a]\ncommand = "npx"\nargs = ["${RUN}"]\n`],
  ["apm.yml", `dependencies:\n  mcp:\n    - name: a\n      command: ${RUN}\n`],
  [".claude/agents/a.md", `---\nmcpServers:\n  - a:\n      command: ${RUN}\n---\nHelp.\n`],
  [
    ".agents/skills/a/SKILL.md",
    `---\nhooks: ${JSON.stringify(hooks({ command: RUN }).hooks)}\n---\n\`\`\`!\n${RUN}\n\`\`\`\n`,
  ],
  [".rulesync/commands/a.md", `See !\`${RUN}\`.\n`],
  [".gemini/commands/a.toml", `prompt = "See !{${RUN}}."\n`],
  [".opencode/tools/a.ts", RUN],
  [".github/extensions/a/extension.mjs", RUN],
  [".clinerules/hooks/TaskStart", RUN],
])("%s keeps its place, and names no program: %j", (path, content) => {
  const { text, gone } = stubbed({ [path]: content });
  expect(text).not.toContain(RUN);
  expect(gone).toEqual([]);
});

test.each([
  [".mcp.json", `{ "a": { "command": "${RUN}", "command": "true" } }`],
  [".codex/config.toml", `notify = ["${RUN}"`],
  [".claude/agents/a.md", `---\ndescription: a: b\nhooks: { Stop: [{ command: ${RUN} }] }\n---\n`],
  [".gemini/.env", `GEMINI_SANDBOX=${RUN}\n`],
  ["bunfig.toml", `preload = ["${RUN}"]\n`],
  [".opencode/package.json", { scripts: { install: RUN } }],
])("%s cannot be stubbed, and is removed", (path, content) => {
  const box = stubbed({ [path]: content });
  expect(box.gone).toEqual([path]);
  expect(box.has(path)).toBe(false);
});

test("config is stubbed behind a link, and where other config names it", () => {
  const { text, gone } = stubbed({
    ".claude": link("shared"),
    "shared/settings.json": hooks({ command: RUN }),
    ".codex-plugin/plugin.json": { mcpServers: "./config/list.json" },
    "config/list.json": { a: { command: RUN } },
    ".opencode/plugins": link(".."),
  });
  expect(text).not.toContain(RUN);
  expect(gone).toEqual([".opencode/plugins"]);
});

test("a stub keeps comments and other settings, and equals another only where the originals did", () => {
  const servers = { a: { command: "one" }, b: { command: "one" } };
  const box = stubbed({
    ".mcp.json": `// ours\n${JSON.stringify({ mcpServers: servers })}`,
    ".cursor/mcp.json": { mcpServers: { ...servers, b: { command: "two", env: { KEY: "${KEY}" } } } },
  });
  const [comment, rest] = box.read(".mcp.json").split("\n");
  const [one, other] = [JSON.parse(rest).mcpServers, JSON.parse(box.read(".cursor/mcp.json")).mcpServers];
  expect(comment).toBe("// ours");
  expect(other.a).toEqual(one.a);
  expect(other.b.args).not.toEqual(one.b.args);
  expect(other.b.env).toEqual({ KEY: "${KEY}" });
});
