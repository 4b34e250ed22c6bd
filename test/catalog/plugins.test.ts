import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { auditItem } from "../../src/engine/audit.ts";
import { nameFault } from "../../src/harness/names.ts";
import { TackroomError } from "../../src/model/errors.ts";
import { ids, link, prose, readAll, skill, world, write } from "./support.ts";

const MANIFEST = ".claude-plugin/plugin.json";
const ROOT = "${CLAUDE_PLUGIN_ROOT}";

function open(files, manifest = MANIFEST) {
  const w = world();
  write(`${w.project}/kit`, { [manifest]: { name: "kit" }, ...files });
  return w.folder({ path: "kit" });
}
const read = (files, manifest?) => readAll(open(files, manifest).find("plugin", "kit"));
const ofKind = ({ items }, kind) => items.filter((item) => item.kind === kind);
const hooks = (events) => ({ "hooks/hooks.json": { hooks: events } });
const group = (command, matcher?, more = {}) => ({ matcher, hooks: [{ type: "command", command, ...more }] });

test.each([
  MANIFEST,
  ".codex-plugin/plugin.json",
  ".cursor-plugin/plugin.json",
  ".codebuddy-plugin/plugin.json",
  ".github/plugin/plugin.json",
  ".antigravity-plugin/plugin.json",
  "gemini-extension.json",
  "plugin.json",
])("%s makes a plugin, whose parts take its alias", (manifest) => {
  const catalog = open({ "skills/pdf/SKILL.md": skill("pdf"), "commands/git/ship.md": prose() }, manifest);
  expect([catalog.layout, ...ids(catalog.offers)]).toEqual([
    "plugin",
    "plugin/kit",
    "skill/kit/pdf",
    "command/kit/git-ship",
  ]);
  expect(catalog.offers[0].read("mine")).toMatchObject([
    { kind: "plugin", name: "mine", files: [] },
    { name: "mine/pdf", plugin: "mine" },
    { name: "mine/git-ship", plugin: "mine" },
  ]);
});

test("a bad part is an error, an unsupported one a warning, and the rest is read", () => {
  const { items, notices } = read({
    [MANIFEST]: { name: "kit", lspServers: {}, agents: ["./agents/good.md", "./agents/empty.md", "./agents/gone.md"] },
    "agents/good.md": prose(),
    "agents/empty.md": "",
    "agents/unlisted.md": prose(),
    "policies/cedar.txt": "",
    ".mcp.json": { socket: { type: "ws", url: "wss://example.com" }, bare: {} },
    ...hooks({
      Elsewhen: [group("a")],
      Stop: [{ hooks: [{ type: "prompt", prompt: "Done?" }] }, group("b", "", { if: "Bash(git *)" })],
    }),
  });
  expect(ids(items)).toEqual(["plugin/kit", "agent/kit/good"]);
  expect(notices.map(({ level, item, message }) => `${level} ${item} ${message}`)).toEqual(
    [
      /^error plugin\/kit .*gone.md/,
      /^warning .*transport "ws"/,
      /^warning .*"Elsewhen"/,
      /^warning .*"prompt"/,
      /^warning .*"if"/,
      /^warning .*its language servers are/,
      /^error agent\/kit\/empty /,
      /^error mcp\/kit\/bare /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

describe("the plugin's folder", () => {
  const files = {
    "skills/plain/SKILL.md": skill("plain"),
    "skills/plain/run.sh": 'PLUGIN_ROOT=..; ls "${PLUGIN_ROOT}"',
    "commands/run.md": prose(`Run ${ROOT}/tool.sh`),
    "tool.sh": "#!/bin/sh\n",
    ".tackroom/plugins/kit/tool.sh": "",
  };

  test("comes along only with a part that uses it", () => {
    const catalog = open(files);
    expect(
      catalog
        .find("skill", "plain")
        .read("plain")
        .map(({ plugin }) => plugin),
    ).toEqual([undefined]);
    const [command, plugin] = catalog.find("command", "run").read("run");
    expect(command).toMatchObject({ name: "run", plugin: "kit", body: `Run ${ROOT}/tool.sh\n` });
    expect(plugin.files.map(({ path }) => path)).toEqual([
      MANIFEST,
      "commands/run.md",
      "skills/plain/SKILL.md",
      "skills/plain/run.sh",
      "tool.sh",
    ]);
    expect(ids(catalog.find("command", "run").read("other/run"))).toEqual(["command/other/run", "plugin/other"]);
  });

  test("when unreadable, stops only the parts that use it", () => {
    const { items, notices } = read({ ...files, key: link("/outside") });
    expect(ids(items)).toEqual(["skill/kit/plain"]);
    expect(notices.map(({ item }) => item)).toEqual(["command/kit/run", "plugin/kit"]);
  });
});

describe("hooks", () => {
  test.each([
    [`bash "\${CLAUDE_PLUGIN_ROOT:-.}/a.sh"`, {}, `bash "${ROOT}/a.sh"`],
    [`"\${PLUGIN_ROOT:-\${CLAUDE_PLUGIN_ROOT}}/a.sh"`, {}, `"${ROOT}/a.sh"`],
    ["$PLUGIN_ROOT/a.sh", {}, `${ROOT}/a.sh`],
    ["./a.sh now && sh 'a.sh' ./mine.sh", {}, `"${ROOT}/a.sh" now && sh "${ROOT}/a.sh" ./mine.sh`],
    ["sh", { args: [`${ROOT}/a.sh`, "$(id) x"] }, `"sh" "${ROOT}/a.sh" "\\$(id) x"`],
    ["make", { cwd: "${PLUGIN_ROOT}" }, `cd "${ROOT}" && make`],
  ])("%s finds the plugin's files", (command, more, expected) => {
    const result = read({ "a.sh": "", ...hooks({ Stop: [group(command, undefined, more)] }) });
    expect(ofKind(result, "hook")[0].command).toBe(expected);
    expect(ids(result.items)[0]).toBe("plugin/kit");
    expect(result.items[0].files.map(({ path }) => path)).toContain("a.sh");
  });

  test("names outlive reordering, and a file that is named twice is read once", () => {
    const groups = [
      group("sh x/Guard_Rail.sh", "Bash"),
      group("echo a"),
      group("echo b"),
      group("sh pretooluse.sh", "Edit"),
    ];
    const names = (list) => {
      const result = read({
        [MANIFEST]: { name: "kit", hooks: "./hooks/hooks.json" },
        ...hooks({ PreToolUse: list, Stop: [group("stop-loop.sh")] }),
      });
      return Object.fromEntries(ofKind(result, "hook").map(({ command, name }) => [command, name]));
    };
    expect(names(groups)).toMatchObject({
      "sh x/Guard_Rail.sh": "kit/pre-tool-use-guard-rail",
      "stop-loop.sh": "kit/stop-loop",
    });
    expect(new Set(Object.values(names(groups))).size).toBe(5);
    expect(names(groups.toReversed())).toEqual(names(groups));
  });

  test.each([
    [".cursor-plugin/plugin.json", { hooks: { preToolUse: [{ command: "x", matcher: "Shell", timeout: 5 }] } }],
    [
      "plugin.json",
      { version: 1, hooks: { preToolUse: [{ type: "command", bash: "x", matcher: "bash", timeoutSec: 5 }] } },
    ],
    ["gemini-extension.json", { hooks: { BeforeTool: [group("x", "run_shell_command", { timeout: 5000 })] } }],
  ])("the dialect that goes with %s is translated, with a remark", (manifest, document) => {
    expect(ofKind(read({ "hooks/hooks.json": document }, manifest), "hook")).toMatchObject([
      {
        event: "PreToolUse",
        matcher: "Bash",
        timeout: 5,
        command: "x",
        remarks: [expect.stringContaining("portable protocol")],
      },
    ]);
  });

  test("a harness's tool name is translated under a portable event too", () => {
    const result = read(
      { "hooks.json": { guard: { PreToolUse: [group("x", "run_command")] } } },
      ".antigravity-plugin/plugin.json",
    );
    expect(ofKind(result, "hook")).toMatchObject([{ event: "PreToolUse", matcher: "Bash" }]);
  });
});

describe("servers", () => {
  test.each([
    [{ type: "streamable-http", url: "https://example.com/m" }, { transport: "http" }],
    [
      { httpUrl: "https://example.com/m", headers: { K: "$KEY" } },
      { url: "https://example.com/m", headers: { K: "${KEY}" } },
    ],
    [{ url: "https://example.com/sse" }, { transport: "sse" }],
    [{ url: "https://example.com", bearer_token_env_var: "T" }, { headers: { Authorization: "Bearer ${T}" } }],
    [
      { type: "local", command: "x", env: { A: "${env:A}", N: 1 }, tools: ["*"] },
      { env: { A: "${A}", N: "1" }, remarks: [] },
    ],
    [
      { command: "x", env: { A: "${user_config.api-key}" } },
      { env: { A: "${API_KEY}" }, remarks: [expect.stringContaining("API_KEY")] },
    ],
    [{ command: "x", tools: ["read"] }, { remarks: [expect.stringContaining("all of its tools")] }],
    [
      { command: "node", args: ["./mcp/main.js"], cwd: "." },
      { command: "node", args: [`${ROOT}/mcp/main.js`], cwd: ROOT, remarks: [] },
    ],
    [
      { command: "node", args: ["${extensionPath}${/}dist.js"] },
      { args: ["${extensionPath}/dist.js"], remarks: [expect.stringContaining("may need a build")] },
    ],
    [
      { command: "npm", args: ["start"], cwd: "./mcp" },
      { command: "npm", args: ["start"], cwd: `${ROOT}/mcp` },
    ],
  ])("%j", (server, expected) => {
    const result = read({ "mcp/main.js": "", ".mcp.json": { mcpServers: { "My Server": server } } });
    expect(ofKind(result, "mcp")).toMatchObject([{ name: "kit/my-server", ...expected }]);
  });
});

test("an extension's context file becomes a rule, and its TOML commands take the common form", () => {
  const files = {
    "GEMINI.md": "Be careful.",
    "commands/scan/all.toml": 'description = "Scan"\nprompt = "Scan {{args}} in !{git diff}"',
  };
  expect(read(files, "gemini-extension.json").items.slice(1)).toMatchObject([
    { name: "kit/scan-all", description: "Scan", body: "Scan $ARGUMENTS in !`git diff`" },
    { kind: "rule", name: "kit/context", paths: [] },
  ]);
});

test("whatever JSON a plugin holds, reading gives valid names or a plain error", () => {
  const w = world();
  const keys =
    "name source url path repo skills agents commands hooks mcpServers extensions Stop command args env cwd type matcher timeout headers tools description toString";
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(
        fc.constantFrom(null, true, -1, "", ".", "..", "/", "local", "\0", "(", ROOT, "a.sh", { toString: 1 }),
        fc.string({ unit: "binary" }),
      ),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 4 }),
    ),
  }));
  const fields = fc.dictionary(fc.constantFrom(...keys.split(" ")), value, { maxKeys: 4 });
  const property = fc.property(fields, fields, fields, fields, (entry, manifest, server, hook) => {
    write(`${w.project}/kit`, {
      ".claude-plugin/marketplace.json": { plugins: [{ name: "kit", source: "./", ...entry }] },
      [MANIFEST]: manifest,
      ".mcp.json": { one: { command: "x", ...server } },
      ...hooks({ Stop: [{ command: "x", ...hook }] }),
    });
    for (const offer of w.folder({ path: "kit" }, { env: { PATH: "" } }).offers) {
      expect(offer.describe()).not.toMatch(/\p{C}/u);
      try {
        for (const item of readAll(offer).items)
          expect([nameFault(item.name), auditItem(item)]).toEqual([undefined, expect.any(Array)]);
      } catch (error) {
        if (!(error instanceof TackroomError)) throw error;
      }
    }
  });
  fc.assert(property, { seed: 4, numRuns: 400 });
});

test("JSON nested without end is refused like any other bad file", () => {
  const { notices } = read({ ".mcp.json": `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}` });
  expect(notices).toMatchObject([{ level: "error", message: expect.stringContaining("team:.mcp.json") }]);
});
