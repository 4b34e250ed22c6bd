import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prose, skill } from "../support/files.ts";
import { yaml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const market = (...plugins) => ({ ".claude-plugin/marketplace.json": { name: "market", plugins } });
const skills = (...paths) =>
  Object.fromEntries(paths.map((path) => [`${path}/SKILL.md`, skill(path.split("/").at(-1))]));

function added(files, words = ["--all"], prepare = (_repo) => {}) {
  const box = sandbox({ "tackroom.toml": harnesses("claude") });
  const repo = box.repo(files);
  prepare(repo);
  const result = box.json(["add", repo.url, ...words, "--yes"]);
  const installed = () => readdirSync(join(box.project, ".claude/skills"));
  return { ...box, result, installed, said: result.notices.map(({ message }) => message).join("\n") };
}

test("a nested skill comes with a plugin only if it is listed, and another can be asked for", () => {
  const box = added({
    ".claude-plugin/plugin.json": { name: "kit", skills: ["./skills/deep/listed"] },
    ...skills("skills/flat", "skills/deep/listed", "skills/deep/draft"),
  });
  expect(box.installed()).toEqual(["kit-flat", "kit-listed"]);
  box.ok("add catalog skill/kit/draft");
  expect(box.installed()).toContain("kit-draft");
});

test("a marketplace that names its own repository gives each item once, with no fetch", () => {
  const box = added({
    ...market({ name: "kit", source: { source: "github", repo: "acme/kit" } }),
    ".claude-plugin/plugin.json": { name: "kit" },
    ...skills("skills/a"),
  });
  expect([box.result.code, box.installed()]).toEqual([0, ["kit-a"]]);
});

test("a part that several plugins list comes once", () => {
  const at = (name, ...list) => ({ name, source: "./", skills: list.map((each) => `./skills/${each}`) });
  const box = added({
    ...market(at("one", "a"), at("alias", "a"), at("two", "a", "b")),
    ...skills("skills/a", "skills/b"),
  });
  expect(box.installed()).toEqual(["one-a", "two-b"]);
  expect(box.said).toContain("all of its parts come with another plugin");
});

test("a plugin's dependencies come with it, and one that is elsewhere is reported", () => {
  const box = added(
    {
      ...market(
        { name: "app", source: "./app" },
        { name: "lib", source: "./lib" },
        { name: "other", source: "./other" },
      ),
      "app/.claude-plugin/plugin.json": {
        name: "app",
        dependencies: [{ name: "lib", version: "^1" }, "far@elsewhere"],
      },
      ...skills("app/skills/a", "lib/skills/b", "other/skills/c"),
    },
    ["plugin/app"],
  );
  expect(box.installed()).toEqual(["app-a", "lib-b"]);
  expect(box.said).toContain('depends on the plugin "far"');
});

test("what is not carried, or does not come with the commit, is reported", () => {
  const { said } = added(
    {
      ".claude-plugin/plugin.json": { name: "kit" },
      ".gitmodules": '[submodule "far"]\n\tpath = skills/far\n\turl = https://example.com/far.git\n',
      ".mcp.json": { mcpServers: { chat: { type: "http", url: "https://example.com/mcp", oauth: { clientId: "x" } } } },
      ...skills("skills/a"),
      "skills/a/model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
      "bin/tool": "#!/bin/sh\n",
      "workflows/w.js": "",
    },
    ["--all"],
    ({ git, first }) => {
      git("update-index", "--add", "--cacheinfo", `160000,${first},skills/far`);
      git("commit", "--quiet", "--message", "Add a submodule");
    },
  );
  for (const words of [
    "skills/far is a git submodule",
    "Git LFS keeps its model.bin",
    "bin/ are not put on the PATH",
    "workflows are left out",
    'without its "oauth"',
  ])
    expect(said).toContain(words);
});

test("the defaults of a plugin's settings reach its servers, hooks and text", () => {
  const box = added({
    ".claude-plugin/plugin.json": {
      name: "kit",
      userConfig: { host: { default: "eu.example.com" }, key: { default: "x", sensitive: true } },
    },
    ".mcp.json": {
      mcpServers: {
        near: { command: "near", args: ["${user_config.host}", "${user_config.key}"] },
        far: { type: "http", url: "https://${user_config.host}/mcp" },
      },
    },
    "hooks/hooks.json": {
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo $CLAUDE_PLUGIN_OPTION_HOST" }] }] },
    },
    "skills/a/SKILL.md": skill("a", "Ask ${user_config.host}."),
  });
  expect(JSON.parse(box.read(".mcp.json")).mcpServers).toMatchObject({
    kit__near: { args: ["${HOST:-eu.example.com}", "${KEY}"] },
    kit__far: { url: "https://eu.example.com/mcp" },
  });
  const [{ command }] = JSON.parse(box.read(".claude/settings.json")).hooks.SessionStart[0].hooks;
  expect(box.server({ command: "sh", args: ["-c", `echo {} | ${command}`] })).toContain("eu.example.com");
  expect(box.read(".claude/skills/kit-a/SKILL.md")).toContain("Ask eu.example.com.");
});

test("add says what it costs before it writes, as `cost` counts it, and names the limits that it passes", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex") });
  const long = "Does one of many things that take a good many words to describe. ".repeat(6);
  const many = Array.from({ length: 70 }, (_, index) => [
    `skills/s${index}/SKILL.md`,
    `---\ndescription: ${long}\n---\nGo.\n`,
  ]);
  const { url } = box.repo({
    ...Object.fromEntries(many),
    "agents/a.md": prose(),
    "rules/big.md": "A long rule.\n".repeat(3000),
  });
  const preview = box.json(["add", url, "--all", "--dry-run", "--yes"]);
  const over = (key) =>
    preview.notices.filter((notice) => notice.level === "warning" && notice.harnesses?.includes(key));
  expect(over("claude")).toMatchObject([{ message: expect.stringContaining("has room for 23,000") }]);
  expect(over("codex")).toMatchObject([{ message: expect.stringContaining("reads only 32 KiB") }]);
  const { stdout, stderr } = box.ok(["add", url, "--all", "--yes"]);
  expect(stderr).toMatch(/This adds up to [\d,]+ tokens to every request/);
  expect(stdout).toMatch(/adds to every request: claude [\d,]+, codex [\d,]+/);
  expect(preview.cost).toEqual(box.json("cost").harnesses.map(({ key, tokens }) => ({ harness: key, tokens })));
});

test("the memory's controls have display names where they are skills", () => {
  const box = sandbox({ "tackroom.toml": harnesses("codex") });
  box.ok("memory enable");
  const files = ["enable", "disable", "status"].map((name) =>
    yaml(box.read(`.agents/skills/memory-${name}/agents/openai.yaml`)),
  );
  expect(files.map((file) => [file.interface.display_name, file.policy.allow_implicit_invocation])).toEqual([
    ["Enable Project Memory", false],
    ["Disable Project Memory", false],
    ["Project Memory Status", false],
  ]);
});
