import { chmodSync, mkdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, skill, snapshot, stamps, write } from "../support/files.ts";
import { IS_WINDOWS, needs } from "../support/machine.ts";
import { jsonc, toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN, SERVERS } from "../support/setups.ts";

function keepsInOrder(before, after) {
  let at = 0;
  for (const char of after) if (char === before[at]) at++;
  return at === before.length;
}

describe("a lived-in project", () => {
  const livedIn = () => {
    const box = sandbox({ ...everything(), ...LIVED_IN });
    chmodSync(join(box.project, ".mcp.json"), 0o600);
    mkdirSync(join(box.project, ".pi"));
    return box;
  };

  test("keeps every foreign byte and entry", () => {
    const box = livedIn();
    box.ok("apply");
    for (const [path, text] of Object.entries(LIVED_IN)) expect(keepsInOrder(text, box.read(path)), path).toBe(true);
    expect(box.read("CLAUDE.md")).toBe(LIVED_IN["CLAUDE.md"]);
    expect(box.read(".claude/CLAUDE.md")).toContain("@../AGENTS.md");
    expect(Object.keys(JSON.parse(box.read(".mcp.json")).mcpServers)).toEqual(["mine", "db", "docs"]);
    if (!IS_WINDOWS) expect(statSync(join(box.project, ".mcp.json")).mode & 0o777).toBe(0o600);
    expect(toml(box.read(".codex/config.toml"))).toMatchObject({
      mcp_servers: { a: { command: "a", unknown: 16 }, docs: { url: "https://example.com/mcp" } },
      features: { z: true },
    });
    expect(jsonc(box.read(".gemini/settings.json")).context.fileName).toEqual(["GEMINI.md", "AGENTS.md"]);
    expect(Object.keys(jsonc(box.read("opencode.jsonc")).mcp)).toEqual(["mine", "db", "docs"]);
    expect(box.has("opencode.json")).toBe(false);
    // Codex ties a hook's trust to its position.
    expect(JSON.parse(box.read(".codex/hooks.json")).hooks.PreToolUse[0].hooks[0].command).toBe("./first.sh");
    for (const path of [".mcp.json", ".codex/config.toml", "AGENTS.md"]) expect(box.read(path)).not.toMatch(/[^\r]\n/);
  });

  test("is not written to by a second apply, nor by status or a dry run", () => {
    const box = livedIn();
    const untouched = stamps(box.top);
    expect(box.run("status").code).toBe(1);
    expect(box.ok("apply --dry-run").stdout).toMatch(/^\+\s+"db": \{/m);
    expect(stamps(box.top)).toEqual(untouched);
    box.ok("apply");
    const applied = stamps(box.top);
    expect(box.json("apply")).toMatchObject({ ok: true, changes: [] });
    expect(box.json("status")).toMatchObject({ ok: true, clean: true, code: 0 });
    expect(stamps(box.top)).toEqual(applied);
  });

  test.each([false, true])("comes back byte for byte on uninstall (in git: %s)", (inGit) => {
    const box = livedIn();
    if (inGit) box.initGit();
    const original = [box.tree(), inGit && box.read(".git/info/exclude")];
    box.ok("apply");
    box.ok("uninstall");
    expect([box.tree(), inGit && box.read(".git/info/exclude")]).toEqual(original);
  });

  test("keeps on uninstall what the user changed in between", () => {
    const box = livedIn();
    const original = box.tree();
    box.ok("apply");
    const edits = {
      ".mcp.json": (text) => text.replace('"odd": 1.50', '"odd": 2'),
      ".codex/config.toml": (text) => `approval = "never"\r\n${text}`,
      "AGENTS.md": (text) => text.replace("tabs", "spaces"),
    };
    for (const [path, edit] of Object.entries(edits)) {
      original[path] = original[path].replace(/^(\d+ )(.*)$/s, (_all, _mode, text) => `644 ${edit(text)}`);
      box.write({ [path]: edit(box.read(path)) });
    }
    box.write({ ".claude/agents/later.md": "mine" });
    box.ok("uninstall");
    expect(box.tree()).toEqual({ ...original, ".claude/agents": "folder", ".claude/agents/later.md": "644 mine" });
  });

  test("keeps a hook that another tool adds after tackroom's", () => {
    const box = livedIn();
    box.ok("apply");
    const settings = JSON.parse(box.read(".claude/settings.json"));
    settings.hooks.PreToolUse.push({ hooks: [{ type: "command", command: "other-tool" }] });
    box.write({ ".claude/settings.json": settings, "tackroom.toml": `${box.read("tackroom.toml")}timeout = 5\n` });
    box.ok("apply");
    const handlers = () => JSON.parse(box.read(".claude/settings.json")).hooks.PreToolUse.map(({ hooks }) => hooks[0]);
    expect(handlers()).toMatchObject([{ command: "./mine.sh" }, { timeout: 8 }, { command: "other-tool" }]);
    box.ok("remove hook/guard");
    expect(handlers()).toMatchObject([{ command: "./mine.sh" }, { command: "other-tool" }]);
  });
});

test("output is the same on every machine, with no path or secret in it", () => {
  const committed = (name, env) => {
    const box = sandbox(everything(), { name });
    const repo = box.initGit();
    box.ok("apply", { env: { TEAM_TOKEN: "s3cret", DOCS_TOKEN: "s3cret", ...env } });
    repo.commit();
    expect(JSON.stringify(snapshot(box.top))).not.toContain("s3cret");
    expect(repo.git("log", "--patch")).not.toContain(box.top);
    return repo.git("rev-parse", "HEAD^{tree}");
  };
  expect(committed("one", {})).toBe(committed("and another", { CODEX_HOME: "/elsewhere", LC_ALL: "tr_TR.UTF-8" }));
});

test("a clone with CRLF line ends and no links is not taken for edited, and apply mends its links", () => {
  needs("links");
  const box = sandbox({ ...everything(["claude", "codex", "gemini"]), "AGENTS.md": "Use tabs.\n" });
  box.ok("apply");
  const { url } = box.initGit();
  box.gitIn(box.top)("clone", "-c", "core.autocrlf=true", "-c", "core.symlinks=false", url, "clone");
  const cwd = join(box.top, "clone");
  const status = box.json("status", { cwd });
  expect(status.conflicts).toEqual([]);
  expect(status.drift).toContainEqual({ path: ".claude/skills/tidy", state: "stale", items: ["skill/tidy"] });
  expect(box.ok("apply --frozen", { cwd }).stdout).toContain("--skip-worktree");
  expect(snapshot(cwd)[".claude/skills/tidy/SKILL.md"]).toContain("About tidy.");
  expect(box.json("status", { cwd }).clean).toBe(true);
});

test("output that is no longer wanted is pruned, and a foreign skill is not", () => {
  const box = sandbox({ ...everything(), ...LIVED_IN });
  box.ok("apply");
  box.write({ ".tackroom/skills/tidy": null, ".tackroom/rules": null });
  expect(box.json("status").drift).toContainEqual({
    path: ".agents/skills/tidy",
    state: "orphaned",
    items: ["skill/tidy"],
  });
  box.ok("apply");
  expect(Object.keys(box.tree()).filter((path) => /tidy|style/.test(path))).toEqual([]);
  expect(box.read("AGENTS.md")).toBe(everything()["AGENTS.md"]);
  expect(box.read(".claude/skills/foreign/SKILL.md")).toBe(skill("foreign"));
});

test("a config that is a link into dotfiles is written through the link", () => {
  const box = sandbox();
  write(box.home, {
    ".config/tackroom/tackroom.toml": harnesses("codex") + SERVERS,
    "dotfiles/codex.toml": "# mine\n",
    ".codex/config.toml": link("../dotfiles/codex.toml"),
  });
  box.ok("apply --global");
  expect(readlinkSync(join(box.home, ".codex/config.toml"))).toBe("../dotfiles/codex.toml");
  expect(snapshot(box.home)["dotfiles/codex.toml"]).toContain("[mcp_servers.docs]");
  box.ok("uninstall --global");
  expect(snapshot(box.home)["dotfiles/codex.toml"]).toBe("644 # mine\n");
});

test("status warns where git ignores committed output, as a worktree would lack its guards", () => {
  const box = sandbox({ ...everything(["claude"]), ".gitignore": ".claude/\n" });
  box.initGit();
  box.ok("apply");
  expect(box.ok("status").stdout).toMatch(/git ignores \.claude\/settings\.json/);
});
