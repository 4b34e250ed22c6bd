import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { REGISTRY } from "../capsules/support.ts";
import { inShell } from "../hooks/support.ts";
import { link, prose, skill, snapshot, stamps, write } from "../support/files.ts";
import { needs, RUNNABLE } from "../support/machine.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";

const PROJECT = {
  "tackroom.toml": `${harnesses("claude")}
[mcp.db]
command = "node"
args = ["tools/db.cjs", "--secrets", ".env"]
env = { KEY = "\${DB_TOKEN}" }

[hooks.guard]
event = "PreToolUse"
script = ".tackroom/hooks/guard.sh"
`,
  ".env": "NEVER-PACKED",
  "tools/db.cjs": "console.log(`serving ${process.env.KEY}`)",
  "AGENTS.md": "Our words.\n",
  ".tackroom/hooks/guard.sh": '#!/bin/sh\necho "denied in $PWD" >&2\nexit 2\n',
  ".tackroom/rules/sql.md": "---\npaths: [db/**]\n---\nNo DROP.\n",
  ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
  ".tackroom/skills/tidy/run.sh": "#!/bin/sh\n",
  ".tackroom/agents/checker.md":
    "---\ndescription: Checks.\npermissionMode: plan\ndisallowedTools: mcp__db, mcp__x__y\n---\nCheck.\n",
  ".tackroom/commands/greet.md": prose(),
};

function packed(files = {}, flags = [], options = {}) {
  const box = sandbox({ ...PROJECT, ...files }, options);
  const out = join(box.top, "out");
  const pack = (...more) => box.json(["pack", "--out", out, ...more], { env: { DB_TOKEN: "s3cret-value" } });
  const read = (path) => readFileSync(join(out, path), "utf8");
  return { ...box, out, pack, result: pack(...flags), text: read, value: (path) => JSON.parse(read(path)) };
}

describe("pack", () => {
  test("says when it replaces a plugin of another name", () => {
    const box = packed({}, ["--harness", "claude", "--name", "first"]);
    const replacing = (...flags) =>
      box.pack("--harness", "claude", ...flags).notices.filter(({ message }) => message.includes("replaces"));
    expect(replacing("--name", "first", "--description", "Other words.")).toEqual([]);
    expect(replacing("--name", "second")).toMatchObject([
      { level: "warning", harnesses: ["claude"], message: expect.stringContaining("the plugin first") },
    ]);
  });

  test("makes each form, the same on any machine, with nothing private in it", () => {
    const box = packed({
      "tackroom.local.toml": "",
      ".tackroom/local/skills/mine/SKILL.md": skill("mine", "NEVER-PACKED"),
    });
    expect(box.result.plugins.map(({ key }) => key)).toEqual([
      ...ALL.filter((key) => key !== "vscode").toSorted(),
      "portable",
    ]);
    const manifests = {
      claude: ".claude-plugin/plugin.json",
      codex: ".codex-plugin/plugin.json",
      cursor: ".cursor-plugin/plugin.json",
      codebuddy: ".codebuddy-plugin/plugin.json",
      gemini: "gemini-extension.json",
      ...Object.fromEntries(["copilot", "antigravity", "portable"].map((key) => [key, "plugin.json"])),
      ...Object.fromEntries(["pi", "opencode", "dsh"].map((key) => [key, "package.json"])),
    };
    const tree = snapshot(box.out);
    for (const { key, install } of box.result.plugins) {
      expect(box.value(`${key}/${manifests[key]}`).name).toBe("project");
      expect(tree[`${key}/skills/tidy/run.sh`]).toMatch(new RegExp(`^${RUNNABLE} `));
      expect(install.join()).toContain(join(box.out, key));
    }
    for (const text of [box.top, "s3cret-value", "NEVER-PACKED", "<plugin>"])
      expect(JSON.stringify(tree)).not.toContain(text);
    expect(snapshot(packed().out)).toEqual(tree);
    expect(box.has("tackroom.lock")).toBe(false);
  });

  test("accounts for every item in every plugin, and says what is lost", () => {
    const { result, text } = packed();
    const lost = result.plugins.flatMap(({ key, items }) => {
      expect(items, key).toHaveLength(7);
      return items.flatMap(({ item, packed: is }) => (is ? [] : [`${key} ${item}`]));
    });
    const portable = ["rule/instructions", "rule/sql", "agent/checker", "hook/guard"].map((item) => `portable ${item}`);
    expect(lost).toEqual(["codex agent/checker", ...portable]);
    const warnings = result.notices
      .filter(({ level }) => level === "warning")
      .map((each) => `${each.harnesses} ${each.message}`);
    expect(warnings.join("\n")).toMatch(/names \.env, which is not packed[\s\S]*claude it cannot use "permissionMode"/);
    expect(text("claude/agents/checker.md")).toContain("mcp__plugin_project_db__*, mcp__x__y");
    expect(text("gemini/GEMINI.md")).toMatch(/Our words[\s\S]*`db\/\*\*`[\s\S]*No DROP/);
    expect(text("cursor/rules/sql.mdc")).toContain("globs: db/**");
  });

  test.each([
    ["cursor", "CURSOR_PLUGIN_ROOT", "hooks/hooks.json", "mcp.json"],
    ["codebuddy", "CODEBUDDY_PLUGIN_ROOT", "hooks/hooks.json", ".mcp.json"],
    ["antigravity", "", "hooks.json", "mcp_config.json"],
  ])("%s's hook and server run when started as its documents say", (key, variable, hooks, servers) => {
    const box = packed({}, ["--harness", key]);
    const root = join(box.home, ".gemini/config/plugins/project");
    cpSync(join(box.out, key), root, { recursive: true });
    const { command, args, env: given } = box.value(`${key}/${servers}`).mcpServers.db;
    const [, hook] = /"command":("[^,]*PreToolUse guard")/.exec(JSON.stringify(box.value(`${key}/${hooks}`)));
    for (const folder of [box.project, box.out]) rmSync(folder, { recursive: true });
    const env = { ...box.env, DB_TOKEN: "s3cret-value", ...(variable && { [variable]: root }) };
    const event = { cwd: box.home, workspacePaths: [box.home], tool_name: "Bash", toolCall: { name: "run_command" } };
    const options = { cwd: variable ? box.home : root, env, input: JSON.stringify(event), encoding: "utf8" };
    expect(spawnSync("sh", ["-c", JSON.parse(hook)], options).stdout).toContain(`denied in ${inShell(box, box.home)}`);
    const words = args.map((word) => word.replace(`\${${variable}}`, root));
    expect(spawnSync(command, words, options).stdout).toBe("serving s3cret-value\n");
    if (key === "cursor") expect(given).toEqual({ DB_TOKEN: "${env:DB_TOKEN}" });
  });

  test("a marketplace that it wrote reads back as a source", () => {
    const { out, json } = packed({}, ["--harness", "claude,cursor,codebuddy,copilot,codex"]);
    for (const key of ["claude", "cursor", "codebuddy", "copilot", "codex"]) {
      const { layout, items } = json(["add", join(out, key), "--list"]);
      expect([layout, items.map(({ name }) => name)]).toEqual([
        "marketplace",
        expect.arrayContaining(["project/tidy", "project/db"]),
      ]);
    }
  });

  test("packs the chosen items, for the harnesses that each is meant for", () => {
    const config = `${PROJECT["tackroom.toml"]}[commands.greet]\nharnesses = ["pi"]\n[rules.sql]\nenabled = false\n`;
    const box = packed({ "tackroom.toml": config }, ["skill/tidy", "greet", "--harness", "pi,claude"]);
    const items = box.result.plugins.map((plugin) => plugin.items.map(({ item }) => item));
    expect(items).toEqual([["skill/tidy", "command/greet"], ["skill/tidy"]]);
    expect(box.pack("rule/sql").error.code).toBe("unknown_item");
  });

  test("counts an item as missing only where a warning says why", () => {
    const { stdout } = sandbox().ok("pack --builtin memory --out out --harness dsh,portable");
    expect(stdout).toMatch(/^dsh +6 items$/m);
    expect(stdout).toMatch(/^portable +4 of 7 items$[\s\S]*on portable: not packed/m);
  });

  test("leaves out what serves only this set-up, and keeps what a capsule brings", () => {
    const tables =
      '[fleet]\nstatus-hooks = ["claude", "codex"]\n[sources.r]\npath = "r"\n[capsules.tax]\nsource = "r"\n';
    const box = sandbox();
    write(
      join(write(join(box.home, ".config/tackroom"), { "tackroom.toml": harnesses("claude") + tables }), "r"),
      REGISTRY,
    );
    expect(box.json("list --global").items.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["hook", "rule"]));
    const { plugins } = box.json("pack --global --out out");
    expect(plugins.map(({ items }) => items.map(({ item }) => item))).toEqual(Array(11).fill(["mcp/tax-rates"]));
  });

  test("a source's plugin keeps the files that its skill names", () => {
    const box = packed(
      {
        "tackroom.toml": `${harnesses("claude")}[sources.s]\npath = "kit"\n[plugins.kit]\nsource = "s"\n`,
        "kit/.claude-plugin/plugin.json": { name: "kit" },
        "kit/notes.txt": "NOTES",
        "kit/skills/look/SKILL.md": skill("look", "Read ${CLAUDE_PLUGIN_ROOT}/notes.txt"),
      },
      ["plugin/kit", "--harness", "claude,dsh"],
    );
    expect(box.text("claude/skills/kit__look/SKILL.md")).toContain(
      "${CLAUDE_PLUGIN_ROOT}/runtime/plugins/kit/notes.txt",
    );
    const [, path] = /Read (.*)/.exec(box.text("dsh/skills/kit-look/SKILL.md"));
    expect(box.text(`dsh/skills/kit-look/${path}`)).toBe("NOTES");
  });

  test("the version follows the content unless one is given, and text stays text", () => {
    const box = packed({}, ["--harness", "claude"]);
    box.write({ "AGENTS.md": "x".repeat(10_001) });
    const again = box.pack("--harness", "claude");
    expect(again.plugins[0].version).not.toBe(box.result.plugins[0].version);
    expect(again.notices.map(({ message }) => message).join()).toContain("is over 10000 characters");
    box.pack("--harness", "claude", "--version", "2.0.0", "--description", 'a "b"\n{name} $(c)', "--author", "$name");
    expect(box.value("claude/.claude-plugin/plugin.json")).toEqual({
      name: "project",
      version: "2.0.0",
      description: 'a "b" {name} $(c)',
      author: { name: "$name" },
    });
  });

  test("its install command takes any folder's name", () => {
    needs("a Unix shell");
    const box = sandbox(PROJECT);
    const { plugins } = box.json(["pack", "--harness", "cursor", "--out", "it's $(here) {dir}"]);
    spawnSync("sh", ["-c", plugins[0].install.join("\n")], { env: box.env, cwd: box.top });
    expect(existsSync(join(box.home, ".cursor/plugins/local/project/.cursor-plugin/plugin.json"))).toBe(true);
  });

  test("a user's manifest gives another harness its plugin", () => {
    const box = sandbox(PROJECT);
    const manifest = (path) => ({
      ".config/tackroom/harnesses/acme.yaml": `name: Acme\npack:\n  parts: { skills: ${path} }\n  files: { acme.json: { id: $name } }\n  install: ["acme add {dir}"]\n`,
    });
    write(box.home, manifest("abilities"));
    box.ok("pack --out out --harness acme");
    expect([box.has("out/acme/abilities/tidy/SKILL.md"), JSON.parse(box.read("out/acme/acme.json"))]).toEqual([
      true,
      { id: "project" },
    ]);
    write(box.home, manifest("../../x"));
    expect(box.json("pack --out out --harness acme").error.code).toBe("invalid_manifest");
  });
});

describe("the output folder", () => {
  test("loses its stale files, and keeps the user's and other harnesses'", () => {
    const box = packed({}, ["--harness", "claude,pi"]);
    write(box.out, { "claude/LICENSE": "Mine." });
    const before = stamps(box.out);
    expect(box.pack("--harness", "claude,pi").changed).toBe(0);
    box.write({ ".tackroom/skills/tidy": null });
    expect(box.pack("--harness", "claude", "--dry-run").changed).toBeGreaterThan(0);
    expect(stamps(box.out)).toEqual(before);
    box.pack("--harness", "claude");
    const has = (path) => existsSync(join(box.out, path));
    expect(["claude/skills", "claude/LICENSE", "pi/skills"].map(has)).toEqual([false, true, true]);
  });

  test("an edited or foreign file stops it, until --force, which keeps a copy", () => {
    const box = packed({}, ["--harness", "claude"]);
    write(box.out, { "claude/README.md": "EDITED", "pi/package.json": "FOREIGN" });
    const before = stamps(box.out);
    expect(box.pack("--harness", "claude,pi")).toMatchObject({
      code: 2,
      conflicts: ["claude/README.md", "pi/package.json"],
    });
    expect(stamps(box.out)).toEqual(before);
    expect(box.pack("--harness", "claude,pi", "--force").code).toBe(0);
    expect(JSON.stringify(snapshot(join(box.home, ".local/state/tackroom/trash")))).toMatch(/EDITED.*FOREIGN/);
  });

  test("is never left, through a link or a forged record", () => {
    const box = packed({}, ["--harness", "claude"]);
    const before = box.tree();
    write(box.out, { pi: link("../project") });
    expect(box.pack("--harness", "pi", "--force").error.code).toBe("unsafe_path");
    write(box.out, { "tackroom-pack.json": { format: 1, files: { "claude/../../project/.env": "x" } } });
    expect(box.pack("--harness", "claude", "--force").error.code).toBe("invalid_record");
    expect(box.tree()).toEqual(before);
  });

  test.each([
    ["usage", {}, ["--name", "My Plugin"]],
    ["usage", {}, ["--version", "latest"]],
    ["usage", {}, ["--builtin", "memroy"]],
    ["usage", {}, ["--out", ".tackroom/skills"]],
    ["unknown_harness", {}, ["--harness", "clade"]],
    ["invalid_item", { ".tackroom/commands/greet.md": "" }, []],
    [
      "literal_secret",
      { "tackroom.toml": `${harnesses("pi")}[mcp.a]\ncommand = "a"\nenv = { TOKEN = "hunter22" }\n` },
      [],
    ],
    ["nothing_to_pack", { "tackroom.toml": harnesses("pi"), ".tackroom": null, "AGENTS.md": "\n" }, []],
  ])("is not made on %s", (code, files, flags) => {
    const { result, out } = packed(files, flags);
    expect([result.code, result.error.code, existsSync(out)]).toEqual([2, code, false]);
  });
});

describe("pack --builtin memory", () => {
  test("needs no project, and carries all that enables and restores a memory", () => {
    const box = sandbox();
    box.ok("pack --builtin memory --tutor --out ../out --harness codebuddy");
    const root = join(box.top, "installed");
    renameSync(join(box.top, "out/codebuddy"), root);
    expect(existsSync(join(root, "skills/design-tutor/SKILL.md"))).toBe(true);
    const { hooks } = JSON.parse(readFileSync(join(root, "hooks/hooks.json"), "utf8"));
    const options = { cwd: box.project, env: { ...box.env, CODEBUDDY_PLUGIN_ROOT: root }, encoding: "utf8" };
    const input = JSON.stringify({ session_id: "s", cwd: box.project, source: "startup" });
    const start = () => spawnSync("sh", ["-c", hooks.SessionStart[0].hooks[0].command], { ...options, input });
    expect(start()).toMatchObject({ status: 0, stdout: "" });
    expect(box.tree()).toEqual({});

    const script = join(root, "skills/project-memory/scripts/memory.cjs");
    for (const words of [["enable"], ["task", "create", "--title", "CARRIED-TASK"]])
      expect(spawnSync("node", [script, ...words], options).status).toBe(0);
    expect(start().stdout).toContain("CARRIED-TASK");
  });
});
