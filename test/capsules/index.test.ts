import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { checkRegistry } from "../../src/capsules/check.ts";
import { registryAt } from "../../src/capsules/registry.ts";
import { reindex } from "../../src/capsules/reindex.ts";
import { link, skill, snapshot, stamps, write } from "../support/files.ts";
import { IS_WINDOWS } from "../support/machine.ts";
import { harnesses, ROOT, sandbox } from "../support/sandbox.ts";
import { BILLING, manifest, withRegistry } from "./support.ts";

const MANIFEST = "capsules/billing/capsule.md";
const SERVER = "capsules/billing/capabilities/mcp/db.json";
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const edited = (from, to) => ({ [MANIFEST]: BILLING[MANIFEST].replace(from, to) });
const read = (folder, path) => readFileSync(join(folder, path), "utf8");
const tokensIn = (text) => countTokens(text, { disallowedSpecial: new Set() });

describe("capsule index", () => {
  test("writes the exact count and the table, and no other byte", () => {
    const box = withRegistry();
    const before = snapshot(box.registry);
    expect(box.capsule("index").code).toBe(0);
    const files = [MANIFEST, ...["role.md", "tools.md", "files/schema.md"].map((name) => `capsules/billing/${name}`)];
    const total = [...files, "commons/style.md"].reduce((sum, path) => sum + tokensIn(read(box.registry, path)), 0);
    expect(read(box.registry, MANIFEST)).toBe(BILLING[MANIFEST].replace("tokens: 0", `tokens: ${total}`));
    expect(read(box.registry, "INDEX.md")).toMatch(/^# Our capsules\n/);
    expect(read(box.registry, "INDEX.md")).toContain(`| All about billing. |  | stable | ${total} |`);
    const after = snapshot(box.registry);
    const changed = Object.keys(after).filter((path) => after[path] !== before[path]);
    expect(changed.sort()).toEqual(["INDEX.md", MANIFEST, "capsules/tax/capsule.md"]);
    expect(box.data("equip billing").tokens).toBe(total);

    const written = stamps(box.registry);
    expect(box.capsule("index --check")).toMatchObject({ code: 0, text: "" });
    expect(box.capsule("index").code).toBe(0);
    expect(stamps(box.registry)).toEqual(written);
  });

  test("counts its own digits where they take one more token", () => {
    const registry = registryAt(withRegistry().registry);
    const base = tokensIn(read(registry.folder, "capsules/tax/capsule.md"));
    for (const words of [998, 999, 1000, 1001].map((total) => total - base)) {
      write(registry.folder, { "capsules/tax/role.md": " the".repeat(words) });
      const { capsules, changes } = reindex(registry, new Map());
      const text = changes.find(({ path }) => path.endsWith(join("tax", "capsule.md"))).after.bytes.toString();
      expect(capsules[1].tokens).toBe(tokensIn(text) + words);
    }
  });

  test("--check names the file and line of what is stale, and writes nothing", () => {
    const box = withRegistry();
    box.capsule("index");
    write(box.registry, { "commons/style.md": "Be brief, and be kind as well.\n" });
    const before = stamps(box.registry);
    const { code, stdout } = box.capsule("index --check");
    expect(code).toBe(1);
    expect(stdout).toMatch(/^capsules\/billing\/capsule.md:5: "tokens" is stale.*\nINDEX.md:6: /);
    expect(stamps(box.registry)).toEqual(before);
  });

  test("reports every invalid capsule, and writes nothing", () => {
    const box = withRegistry({ "capsules/billing/role.md": null, "capsules/tax/rates.json": "{" });
    const before = stamps(box.registry);
    const { code, problems } = box.data("index");
    expect(code).toBe(1);
    expect(problems.map(({ file, line }) => `${file}:${line}`)).toEqual([`${MANIFEST}:7`, "capsules/tax/rates.json:1"]);
    expect(stamps(box.registry)).toEqual(before);
  });

  test.each([
    ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["a BOM", (text) => Buffer.from(`\ufeff${text}`)],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("counts files saved with %s as the clean ones, and keeps that form", (_name, save) => {
    const clean = reindex(registryAt(withRegistry().registry), new Map());
    const saved = Object.fromEntries(Object.entries(BILLING).map(([path, text]) => [path, save(text)]));
    const { capsules, changes } = reindex(registryAt(withRegistry(saved).registry), new Map());
    expect(capsules).toEqual(clean.capsules);
    expect(changes[0].after.bytes).toEqual(save(clean.changes[0].after.bytes.toString()));
  });

  test("keeps a capsule's text in its own cell, and takes a table that a formatter lined up", () => {
    const text = '"a | b\\n<!-- tackroom:end capsules -->\\e[31m"';
    const box = withRegistry(edited("All about billing.", `${text}\nwhen-not-to-use: Loose: YAML`));
    expect(box.capsule("index").code).toBe(0);
    const index = read(box.registry, "INDEX.md");
    expect(index).toContain("| a \\| b &lt;!-- tackroom:end capsules --> [31m | Loose: YAML | stable |");
    write(box.registry, { "INDEX.md": index.replaceAll(" | ", "   | ").replaceAll("---", "------") });
    expect(box.capsule("index --check")).toMatchObject({ code: 0, text: "" });
  });

  const plugin = (servers) => ({
    ...edited("plugins: []", "plugins: [kit]"),
    "capsules/billing/kit/.mcp.json": { mcpServers: servers },
  });
  test.each([
    ["no frontmatter", { [MANIFEST]: "Just text.\n" }, `${MANIFEST}:1: has no frontmatter`],
    ["an empty manifest", { [MANIFEST]: "" }, `${MANIFEST}:1: has no frontmatter`],
    ["no manifest", { [MANIFEST]: null }, `${MANIFEST}:: no such file`],
    ["another name", edited("name: billing", "name: bills"), `${MANIFEST}:2: "name" must be "billing"`],
    ["a misspelt key", edited("permissions", "permisions"), `${MANIFEST}:9: unknown key "permisions". Did you mean`],
    ["a whole .mcp.json", { [SERVER]: '{"mcpServers": {"db": {}}}' }, `${SERVER}:1: must hold one server alone`],
    ["an unknown status", edited("stable", "stabel"), `${MANIFEST}:4: "status" cannot be "stabel"`],
    ["no when-to-use", edited(/when-to-use.*\n/, ""), `${MANIFEST}:1: "when-to-use" is missing`],
    ["a folder's bad name", { "capsules/My Tax/capsule.md": manifest("x") }, "capsules/My Tax:: its name must be"],
    ["a path with ..", edited("role.md", "../tax/role.md"), `${MANIFEST}:7: "../tax/role.md" leads out`],
    ["an absolute path", edited("role.md", "/role.md"), `${MANIFEST}:7: "/role.md" leads out`],
    ["commons/..", edited("commons/style.md", "commons/../INDEX.md"), `${MANIFEST}:8: "commons/../INDEX.md" leads out`],
    [
      "a link out",
      { "commons/style.md": link("../../project/tackroom.toml") },
      `${MANIFEST}:8: "commons/style.md" leads`,
    ],
    ["an unlisted link out", { "commons/x": link("../../project") }, "commons/x:: is a link to somewhere outside"],
    ["a folder as a file", edited("role.md", "files"), `${MANIFEST}:7: "files" must be a file`],
    ["a binary file", { "commons/style.md": Buffer.from([0, 0, 1, 2]) }, "commons/style.md:: this is binary"],
    ["open frontmatter", { "commons/x.md": "---\nname: x\n" }, "commons/x.md:1: the frontmatter is never closed"],
    ["a secret in commons", { "commons/x.txt": `a\n${SECRET}\n` }, "commons/x.txt:2: holds a secret written out"],
    ["a secret in env", { [SERVER]: '{"command":"x",\n"env":{"API_KEY":"hunter22"}}' }, `${SERVER}:2: .*secret`],
    ["a secret in a flag", { [SERVER]: '{"command":"x","args":["--token",\n"hunter22"]}' }, `${SERVER}:2: .*secret`],
    [
      "an undeclared variable",
      { [SERVER]: '{"command":"x",\n"args":["${OTHER}"]}' },
      `${SERVER}:2: .*OTHER.* not declared`,
    ],
    ["an empty command", { [SERVER]: { command: "" } }, `${SERVER}:1: "command" cannot be empty`],
    ["args as text", { [SERVER]: { command: "x", args: "-y" } }, `${SERVER}:1: "args" must be a list`],
    ["a number in env", { [SERVER]: { command: "x", env: { N: 1 } } }, `${SERVER}:1: "env.N" must be text`],
    ["a URL with no type", { [SERVER]: { url: "https://example.com" } }, `${SERVER}:1: .*needs a "type"`],
    ["a type with no URL", { [SERVER]: { type: "sse" } }, `${SERVER}:1: .*needs either`],
    ["a list as a server", { [SERVER]: [] }, `${SERVER}:1: must hold a JSON object`],
    ["a server's bad name", edited("{ db:", "{ a/b:"), `${MANIFEST}:12: the server name "a/b"`],
    [
      "a skill with no SKILL.md",
      edited("capabilities/skills/refunds", "files"),
      "capsules/billing/files:: has no SKILL.md",
    ],
    ["a plugin with no place", edited("plugins: []", "plugins: [a@b]"), `${MANIFEST}:14: "a@b" does not say where`],
    ["a plugin's variable", plugin({ s: { command: "x", args: ["${OTHER}"] } }), `${MANIFEST}:14: .*OTHER`],
  ])("finds %s", (_name, changes, expected) => {
    const { problems } = checkRegistry(registryAt(withRegistry(changes).registry), new Map());
    const text = problems.map(({ file, line = "", message }) => `${file}:${line}: ${message}`).join("\n");
    expect(text).toMatch(new RegExp(`^${expected}`, "m"));
    expect(text).not.toMatch(/hunter22|ghp_/);
  });

  test("reads one value as a list of one, and a name of digits as text", () => {
    const box = withRegistry({
      "capsules/2024/capsule.md": manifest("2024", "files:\n  required: role.md\npermissions:\n  env: YEAR\n"),
      "capsules/2024/role.md": "Role.\n",
    });
    expect(box.capsule("index").code).toBe(0);
    expect(box.data("equip 2024").missing).toEqual(["YEAR"]);
    expect(box.data("equip 2024", { YEAR: "1" }).files[1].path).toBe("capsules/2024/role.md");
  });

  test("takes blank lists, variables with a default, and binary files that are not listed", () => {
    const { registry } = withRegistry({
      ...edited("plugins: []", "plugins:"),
      [SERVER]: { command: "x", args: ["${LEVEL:-info}", "${CAPSULE_ROOT}/role.md"] },
      "capsules/billing/files/logo.png": Buffer.from([0x89, 0, 0, 1]),
    });
    expect(checkRegistry(registryAt(registry), new Map()).problems).toEqual([]);
  });

  test("finds the example registry healthy, and its skill's script counts failures", () => {
    const box = sandbox({ "tackroom.toml": harnesses("codex") });
    cpSync(join(ROOT, "examples/registry"), join(box.project, "registry"), { recursive: true });
    expect(box.run("capsule index --check --registry ./registry")).toMatchObject({ code: 0, text: "" });
    box.ok("capsule apply flaky-tests --registry ./registry");
    box.write({ "once.sh": "test -e once && exit 1; touch once" });
    const alias = "alias.rerun=!node .agents/skills/rerun-test/rerun.mjs 3 sh once.sh || true";
    expect(box.initGit().git("-c", alias, "rerun")).toContain("2 of 3 runs failed.");
  });
});

describe("capsule init, new and delete", () => {
  const commits = (git) => {
    try {
      git("commit", "--quiet", "--allow-empty", "--message", "change");
      return "committed";
    } catch (error) {
      return error.stderr;
    }
  };

  test("keep a registry healthy, and lose nothing", () => {
    const box = sandbox({ "INDEX.md": "Mine.\n" });
    box.ok("capsule init .");
    expect(box.read("INDEX.md")).toMatch(/^Mine.\n/);
    const fresh = box.tree();
    box.ok("capsule new billing");
    expect(box.read("INDEX.md")).toContain("[billing]");
    expect(box.run("capsule index --check", { cwd: join(box.project, "capsules/billing") }).code).toBe(0);
    expect(box.json("capsule new billing").error.code).toBe("name_taken");
    for (const name of ["../x", "$(id)", "A"])
      expect(box.json(["capsule", "new", name]).error.code).toBe("invalid_name");
    for (const name of ["..", "biling"])
      expect(box.json(["capsule", "delete", name]).error.code).toBe("unknown_capsule");

    box.write({ "capsules/billing/notes.md": "UNCOMMITTED" });
    box.ok("capsule delete billing");
    expect(JSON.stringify(snapshot(join(box.home, ".local/state/tackroom/trash")))).toContain("UNCOMMITTED");
    box.ok("capsule init .");
    expect(box.tree()).toEqual(fresh);
  });

  test("new follows the registry's own template, and a name that YAML reads as a number", () => {
    const box = withRegistry({ "_system/templates/capsule/capsule.md": `${manifest("x")}OURS\n` });
    expect(box.capsule("new 2024").code).toBe(0);
    expect(box.data("equip 2024 --print").files[0].content).toContain("OURS");
  });

  test("delete takes a capsule's empty folders too, and a folder with no file is no capsule", () => {
    const box = withRegistry({ "capsules/gone/files/.DS_Store": "x" });
    mkdirSync(join(box.registry, "capsules/tax/files/old"), { recursive: true });
    expect(box.data("delete tax")).toMatchObject({ code: 0, capsules: [{ name: "billing" }] });
    expect(existsSync(join(box.registry, "capsules/tax"))).toBe(false);
    expect(box.capsule("index --check")).toMatchObject({ code: 0, text: "" });
    expect(box.capsule("new gone").code).toBe(0);
  });

  test("init refuses an empty name, as an unset variable gives", () => {
    const box = sandbox();
    expect(box.json(["capsule", "init", ""]).error.code).toBe("usage");
    expect(existsSync(join(box.project, "INDEX.md"))).toBe(false);
  });

  test("the commands that new and equip suggest work as they are printed", () => {
    const box = withRegistry();
    for (const first of ["new ledger", "equip tax"]) {
      const suggested = /`tackroom (capsule [^`]+)`/.exec(box.capsule(first).stdout)[1];
      expect(box.run(`${IS_WINDOWS ? suggested.replaceAll('"', "") : suggested} --yes`).code, suggested).toBe(0);
    }
  });

  test("delete removes a linked capsule, and not what it names", () => {
    const box = withRegistry({ "kept/capsule.md": manifest("old"), "capsules/old": link("../kept") });
    expect(box.capsule("delete old").code).toBe(0);
    expect(existsSync(join(box.registry, "kept/capsule.md"))).toBe(true);
  });

  test("the operator skills install from a new registry, and transcripts stay out of git", () => {
    const box = sandbox({ "tackroom.toml": harnesses("claude") });
    box.ok("capsule init ../registry");
    expect(box.json("add ../registry --all").added).toHaveLength(4);
    expect(box.has(".claude/rules/capsules-registry.md")).toBe(true);
    const git = box.gitIn(join(box.top, "registry"));
    expect(git("check-ignore", "ledger/transcripts/a.md")).toBe("ledger/transcripts/a.md");
  });

  test("the hook judges what is staged, in a subfolder and in a linked work tree", () => {
    const box = sandbox();
    const { git } = box.initGit();
    box.ok(["capsule", "init", "it's here"]);
    expect(commits(git)).toBe("committed");
    box.ok(["capsule", "new", "billing", "--registry", "it's here"]);
    git("add", "--all");
    box.write({ "it's here/capsules/billing/role.md": "Longer or shorter.\n" });
    expect(commits(git)).toBe("committed");
    git("add", "--all");
    box.ok(["capsule", "index", "--registry", "it's here"]);
    expect(commits(git)).toContain('capsules/billing/capsule.md:6: "tokens" is stale');
    git("commit", "--quiet", "--all", "--message", "with a temporary index");

    git("worktree", "add", "--quiet", "../other");
    const other = box.gitIn(write(join(box.top, "other"), { "it's here/capsules/billing/role.md": null }));
    expect(commits(other)).toBe("committed");
    other("add", "--all");
    expect(commits(other)).toContain('"role.md" is missing');
  });

  test.each([
    ["a shell script", { ".git/hooks/pre-commit": "#!/bin/sh\necho once >> ran\nexit 0\n" }],
    [
      "another program",
      { ".git/hooks/pre-commit": '#!/usr/bin/env node\nrequire("fs").appendFileSync("ran", "once\\n")\n' },
    ],
    ["a link", { "check.sh": "#!/bin/sh\necho once >> ran\n", ".git/hooks/pre-commit": link("../../check.sh") }],
  ])("an existing hook that is %s still runs", (_name, files) => {
    const box = sandbox();
    const { git } = box.initGit();
    box.write(files);
    box.ok("capsule init .");
    expect(box.json("capsule init .").hook).toBe("present");
    git("add", "--all");
    expect(commits(git)).toBe("committed");
    expect(box.read("ran")).toBe("once\n");
    box.write({ "capsules/x/SKILL.md": skill("x") });
    git("add", "--all");
    expect(commits(git)).toContain("capsules/x/capsule.md: no such file");
  });

  test("a hooks folder that other repositories share is left alone", () => {
    const box = sandbox();
    box.initGit().git("config", "core.hooksPath", join(box.home, "hooks"));
    expect(box.json("capsule init .").hook).toBe("skipped");
    expect(existsSync(join(box.home, "hooks"))).toBe(false);
  });
});
