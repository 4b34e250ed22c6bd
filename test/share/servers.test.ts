import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { jsonc, toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const WHERE = "console.log(JSON.stringify([process.cwd(), ...process.argv.slice(2)]));\n";
const project = (text = "", keys = ["claude", "codex"]) =>
  sandbox({ "tackroom.toml": harnesses(keys) + text, "tools/s.cjs": WHERE, "s.cjs": WHERE, "pkg/file": "" });

function startedInPackage(box) {
  const entries = [JSON.parse(box.read(".mcp.json")).mcpServers.s, toml(box.read(".codex/config.toml")).mcp_servers.s];
  const [first, second] = entries.map(({ command, args }) =>
    execFileSync(command, args, { cwd: join(box.project, "pkg"), env: box.env, encoding: "utf8" }),
  );
  expect(second).toBe(first);
  return JSON.parse(first).map((word) => word.replace(box.project, "ROOT").replaceAll(sep, "/"));
}

test.for([
  ['args = ["tools/s.cjs"]', ["ROOT"]],
  ['args = ["s.cjs"]', ["ROOT"]],
  ['args = ["s.cjs"]\ncwd = "tools"', ["ROOT/tools"]],
  ['args = ["${CLAUDE_PROJECT_DIR}/s.cjs", "${workspaceFolder}/data"]', ["ROOT", "ROOT/data"]],
])("a server with %s starts from a subfolder", ([keys, expected]) => {
  const box = project(`[mcp.s]\ncommand = "node"\n${keys}\n`);
  box.ok("apply");
  expect(startedInPackage(box)).toEqual(expected);
});

test("a package or an image is no project file, and a file that is not built yet is one", () => {
  const box = project(
    `[mcp.a]\ncommand = "docker"\nargs = ["run", "ghcr.io/acme/a", "@acme/b.js", "."]\n[mcp.b]\ncommand = "node"\nargs = ["dist/b.js"]\n`,
  );
  box.ok("apply");
  expect(JSON.parse(box.read(".mcp.json")).mcpServers.a.command).toBe("docker");
  box.write({ "dist/b.js": "" });
  expect(box.json("status").clean).toBe(true);
});

test("an editor's server with ${workspaceFolder} and cwd is adopted for all", () => {
  const box = project("", ["claude", "codex", "vscode"]);
  box.write({
    ".vscode/mcp.json": {
      servers: { s: { command: "node", args: ["${workspaceFolder}/s.cjs"], cwd: "${workspaceFolder}/tools" } },
    },
  });
  box.ok("adopt --all");
  expect(startedInPackage(box)).toEqual(["ROOT/tools"]);
});

test("while OPENCODE_CONFIG is set, that file is read and written", () => {
  const box = sandbox();
  write(box.home, {
    ".config/tackroom/tackroom.toml": `${harnesses("opencode")}[mcp.docs]\nurl = "https://example.com/mcp"\n`,
    "mine.json": { mcp: { old: { type: "remote", url: "https://example.com/old" } } },
  });
  const env = { OPENCODE_CONFIG: join(box.home, "mine.json") };
  box.ok("apply --global", { env });
  expect(Object.keys(jsonc(readFileSync(env.OPENCODE_CONFIG, "utf8")).mcp)).toEqual(["old", "docs"]);
  expect(box.json("adopt --global", { env }).items).toMatchObject([{ name: "old" }]);
});

describe("mcp add", () => {
  test("writes a command or a URL, installs it, and can be undone", () => {
    const box = project();
    const before = box.tree();
    box.ok(["mcp", "add", "s", "--env", "KEY=${KEY}", "--start-in", "tools", "--", "node", "s.cjs", "--json", "--env"]);
    box.ok(["mcp", "add", "docs", "--url", "https://example.com/mcp", "--header", "Authorization: Bearer ${TOKEN}"]);
    expect(toml(box.read("tackroom.toml")).mcp).toEqual({
      s: { command: "node", args: ["s.cjs", "--json", "--env"], env: { KEY: "${KEY}" }, cwd: "tools" },
      docs: { url: "https://example.com/mcp", headers: { Authorization: "Bearer ${TOKEN}" } },
    });
    expect(startedInPackage(box)).toEqual(["ROOT/tools", "--json", "--env"]);
    box.ok("undo");
    box.ok("undo");
    expect(box.tree()).toEqual(before);
  });

  test.for([
    ["x", "usage"],
    ["x --url https://example.com node", "usage"],
    ["x --url example.com", "usage"],
    ["x --env KEY node", "usage"],
    ["x --header A=b node", "usage"],
    ["a:b node", "invalid_name"],
    ["taken node", "name_taken"],
    [`x --env TOKEN=ghp_${"a1B2".repeat(9)} node`, "literal_secret"],
  ])("refuses %s", ([words, code]) => {
    const box = project('[mcp.taken]\ncommand = "taken"\n');
    const before = box.tree();
    expect(box.json(`mcp add ${words}`)).toMatchObject({ code: 2, error: { code } });
    expect(box.tree()).toEqual(before);
  });
});
