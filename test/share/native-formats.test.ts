// One reader for each native format serves adopt, plugins and the checks, so they must agree.
import { describe, expect, test } from "vitest";
import { toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const PLUGIN = { "kit/.claude-plugin/plugin.json": { name: "kit" } };

describe("a hook's matcher", () => {
  const hooks = (matcher) => ({
    hooks: { PreToolUse: [{ matcher, hooks: [{ type: "command", command: "exit 2" }] }] },
  });
  const outcomes = (box, name, tool) =>
    box.json(`hook test ${name} --tool ${tool} --file a.txt --yes`).harnesses.map(({ outcome }) => outcome);

  test.each(["^apply_patch$", "apply_patch", "apply_.*", "^(apply_patch|nothing)$"])(
    "%s, adopted from Codex, guards Claude Code's edits too, and nothing else",
    (matcher) => {
      const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ".codex/hooks.json": hooks(matcher) });
      const [id] = box.json("adopt --all --yes").adopted;
      for (const tool of ["Write", "Edit"]) expect(outcomes(box, id, tool)).toEqual(["denied", "denied"]);
      for (const tool of ["Read", "Bash"]) expect(outcomes(box, id, tool)).toEqual(["skipped", "skipped"]);
    },
  );

  test("is translated for a plugin as for adopt", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("claude"),
      ...PLUGIN,
      "kit/hooks/hooks.json": hooks("^apply_patch$"),
    });
    box.ok("add ./kit --all --yes");
    expect(["Write", "Edit", "Bash"].flatMap((tool) => outcomes(box, "kit/pre-tool-use", tool))).toEqual([
      "denied",
      "denied",
      "skipped",
    ]);
  });

  test("in portable names stays as it was written", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("claude"),
      ".claude/settings.json": hooks("^(Edit|mcp__db__\\w+)$"),
    });
    box.ok("adopt --all --yes");
    expect(Object.values(toml(box.read("tackroom.toml")).hooks)).toMatchObject([{ matcher: "^(Edit|mcp__db__\\w+)$" }]);
  });
});

describe("a server", () => {
  test.each([
    [".cursor/mcp.json", { disabled: true }],
    [".cursor/mcp.json", { enabled: false }],
    [".gemini/settings.json", { disabled: true }],
  ])("that %s marks %j stays off", (file, mark) => {
    const config = { mcpServers: { db: { command: "db", ...mark }, on: { command: "on", disabled: false } } };
    const box = sandbox({ "tackroom.toml": harnesses("claude", "cursor", "gemini"), [file]: config });
    const { adopted, notices } = box.json("adopt --all --yes");
    expect(adopted).toEqual(["mcp/on"]);
    expect(notices).toContainEqual(
      expect.objectContaining({ item: "mcp/db", message: expect.stringContaining(" off") }),
    );
    expect(Object.keys(JSON.parse(box.read(".mcp.json")).mcpServers)).toEqual(["on"]);
    expect(JSON.parse(box.read(file)).mcpServers.db).toEqual(config.mcpServers.db);
  });

  test.each([
    [{ url: "https://example.com/sse" }, "sse"],
    [{ url: "https://example.com/sse/" }, "sse"],
    [{ url: "https://example.com/mcp" }, "http"],
    [{ url: "https://example.com/sse", type: "http" }, "http"],
    [{ url: "https://example.com/mcp", type: "sse" }, "sse"],
    [{ url: "https://example.com/sse", type: "streamable-http" }, "http"],
  ])("%j speaks %s, whether adopted or from a plugin", (entry, type) => {
    const config = { mcpServers: { docs: entry } };
    const box = sandbox({
      "tackroom.toml": harnesses("claude", "cursor"),
      ".cursor/mcp.json": config,
      ...PLUGIN,
      "kit/.mcp.json": config,
    });
    box.ok("adopt --all --yes");
    box.ok("add ./kit --all --yes");
    expect(JSON.parse(box.read(".mcp.json")).mcpServers).toMatchObject({ docs: { type }, kit__docs: { type } });
  });

  test("that Codex holds speaks HTTP, whatever its URL, as Codex has no SSE", () => {
    const codex = '[mcp_servers.docs]\nurl = "https://example.com/sse"\n';
    const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ".codex/config.toml": codex });
    box.ok("adopt --all --yes");
    expect(toml(box.read(".codex/config.toml"))).toEqual(toml(codex));
    expect(JSON.parse(box.read(".mcp.json")).mcpServers.docs.type).toBe("http");
  });
});

describe("a rule's paths", () => {
  const BODY = "Prices are whole cents.\n";
  const costs = (box, key) => box.json(`cost --harness ${key}`).harnesses[0].items.find(({ kind }) => kind === "rule");
  const ON_USE = { always: 0, onUse: 5 };

  test.each([
    ["antigravity", ".agents/rules/money.md", "trigger: glob\nglobs: src/**"],
    ["cursor", ".cursor/rules/money.mdc", "globs: src/**"],
    ["copilot", ".github/instructions/money.instructions.md", "applyTo: src/**"],
    ["claude", ".claude/rules/money.md", "paths: [src/**]"],
    ["codebuddy", ".codebuddy/rules/money.md", "alwaysApply: false\npaths: [src/**]"],
  ])("make it cost nothing until it is used in %s, before adoption and after", (key, file, fields) => {
    const box = sandbox({ "tackroom.toml": harnesses(key), [file]: `---\n${fields}\n---\n${BODY}` });
    expect(costs(box, key)).toMatchObject({ ...ON_USE, managed: false });
    box.ok("adopt --all --yes");
    expect(costs(box, key)).toMatchObject({ ...ON_USE, managed: true });
  });

  test("under a key that its harness does not read scope nothing, and adopt says so", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("claude"),
      ".claude/rules/money.md": `---\nglobs: src/**\n---\n${BODY}`,
    });
    expect(costs(box, "claude")).toMatchObject({ always: 5, onUse: 0 });
    expect(box.json("adopt --all --yes").notices).toMatchObject([
      { item: "rule/money", message: expect.stringContaining("always on") },
    ]);
    expect(costs(box, "claude")).toMatchObject({ always: 5, onUse: 0 });
  });
});
