// What tackroom wrote in each released format. test/fixtures/formats/README.md says how each fixture came to be.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, fleet } from "../fleet/support.ts";
import { skill, write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { filesIn, stored } from "./stored.ts";

const MCP_BEFORE = '{\r\n\t"mcpServers": {}\r\n}';

describe("a local lock of format 1", () => {
  const checkout = () => {
    const box = sandbox();
    box.initGit();
    return stored("lock-local-1", box);
  };

  test("knows its output, so a changed item replaces it and stays out of git", () => {
    const box = checkout();
    box.write({ ".tackroom/local/skills/own/SKILL.md": skill("own", "Anew.") });
    expect(box.json("apply")).toMatchObject({ code: 0, conflicts: [] });
    expect(box.read(".claude/skills/own/SKILL.md")).toContain("Anew.");
    expect(box.read(".git/info/exclude").match(/tackroom:begin/g)).toHaveLength(1);
    expect(box.gitIn(box.project)("status", "--porcelain", "--untracked-files=all")).not.toMatch(/own|helper|local/);
  });

  test("uninstalls to the bytes that it had before", () => {
    const box = checkout();
    box.ok("uninstall");
    expect(filesIn(box.project, /^(\.tackroom\/|tackroom.*toml)/)).toEqual({
      "AGENTS.md": "Mine.\n",
      "CLAUDE.local.md": "Just mine,\r\nwith no last line end",
    });
    expect(box.read(".git/info/exclude")).toBe("# mine\n*.log");
    expect(box.has(".tackroom/local/tackroom.lock")).toBe(false);
    // It was there, empty, before.
    expect(readdirSync(join(box.project, ".claude"))).toEqual(["agents"]);
  });
});

describe("a global lock of format 1", () => {
  test("knows its output, so changed items replace it", () => {
    const box = stored("lock-global-1");
    const base = join(box.home, ".config/tackroom");
    const config = readFileSync(join(base, "tackroom.toml"), "utf8");
    write(base, {
      "tackroom.toml": config.replace("db-server", "new-server").replace("Bash", "Edit"),
      "skills/tidy/SKILL.md": skill("tidy", "Anew."),
    });
    expect(box.json("apply --global")).toMatchObject({ code: 0, conflicts: [] });
    const read = (path) => readFileSync(join(box.home, path), "utf8");
    expect(read(".claude/skills/tidy/SKILL.md")).toContain("Anew.");
    expect(JSON.parse(read(".claude.json")).mcpServers).toMatchObject({ mine: {}, db: { command: "new-server" } });
    expect(JSON.parse(read(".claude/settings.json")).hooks.PreToolUse).toMatchObject([{ matcher: "Edit" }]);
  });

  test("that another machine has moved on still accounts for this one's output, and is left as it is", () => {
    const box = stored("lock-global-1");
    const base = join(box.home, ".config/tackroom");
    const { git, commit } = box.repo({}, "home/.config/tackroom");
    const lock = readFileSync(join(base, "tackroom.lock"), "utf8");
    commit({ "skills/tidy": null, "tackroom.lock": lock.replace(/^.*skill\/tidy.*\n/gm, "") });
    expect(box.json("apply --global")).toMatchObject({ code: 0, conflicts: [] });
    expect(Object.keys(filesIn(box.home, /^\.local\//)).filter((path) => path.includes("tidy"))).toEqual([]);
    expect(git("status", "--porcelain", "tackroom.lock")).toBe("");
  });

  test("uninstalls to the bytes that it had before", () => {
    const box = stored("lock-global-1");
    box.ok("uninstall --global");
    expect(filesIn(box.home, /^\.local\/|^\.config\/tackroom\/(AGENTS|agents|skills|tackroom\.toml)/)).toEqual({
      ".claude.json": '{"mcpServers":{"mine":{"command":"mine"}}}',
      ".claude/CLAUDE.md": "Mine, with no last line end",
      ".claude/settings.json": '{\r\n\t"model": "opus"\r\n}',
      ".codex/config.toml": "# mine\nmodel   = 'x'",
    });
  });
});

describe("a machine's own record, and a lock with essences, of format 1", () => {
  const checkout = () => {
    const box = stored("written-1");
    box.initGit();
    return box;
  };

  test("know formatted output, so a changed item replaces it", () => {
    const box = checkout();
    expect(box.json("status")).toMatchObject({ code: 0, conflicts: [] });
    box.write({
      ".tackroom/rules/style.md": "Anew.\n",
      ".tackroom/skills/tidy/SKILL.md": skill("tidy", "Anew."),
      ".tackroom/skills/tidy/run.js": "anew();\n",
    });
    expect(box.json("apply")).toMatchObject({ code: 0, conflicts: [] });
    expect(box.read(".agents/skills/tidy/run.js")).toBe("anew();\n");
  });

  test("uninstall an ignored file and the global output to the bytes that they had", () => {
    const box = checkout();
    for (const words of ["uninstall", "uninstall --global"]) box.ok(words);
    expect([box.read(".mcp.json"), box.read("AGENTS.md")]).toEqual([MCP_BEFORE, "Mine.\n"]);
    expect(filesIn(box.home, /^\.local\/|^\.config\/tackroom\/(skills|tackroom\.toml)/)).toEqual({});
  });
});

test("an undo history of format 1 gives back each earlier state", () => {
  const box = stored("history-1");
  expect(box.json("undo").undone).toBe("remove skill/tidy");
  expect(box.read(".tackroom/skills/tidy/SKILL.md")).toBe(skill("tidy"));
  expect(statSync(join(box.project, ".tackroom/skills/tidy/run.sh")).mode & 0o777).toBe(0o755);
  expect(box.tree()[".claude/skills/tidy"]).toBe("-> ../../.agents/skills/tidy");
  expect(box.read(".mcp.json")).toContain("db-server");

  expect([box.json("undo").undone, box.json("undo").undone]).toEqual(["add ./kit mcp/db", "apply"]);
  expect(filesIn(box.project)).toEqual({
    "tackroom.toml": harnesses("claude"),
    ".mcp.json": MCP_BEFORE,
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    ".tackroom/skills/tidy/run.sh": "#!/bin/sh\necho tidy\n",
    "kit/mcp/db.toml": 'command = "db-server"\n',
  });
  expect(box.has(".claude")).toBe(false);
  expect(box.json("undo").error.code).toBe("nothing_to_undo");
});

test("a change that was cut short in format 1 is rolled back", () => {
  const box = stored("journal-1");
  expect(box.json("status").error.code).toBe("interrupted");
  box.ok("uninstall");
  expect(filesIn(box.project, /^\.?tackroom/)).toEqual({ ".mcp.json": MCP_BEFORE });
});

describe("consent of format 1", () => {
  const asked = ({ notices }) => notices.filter(({ message }) => /third party/.test(message)).map(({ item }) => item);

  test("lets the folder be read, the servers be installed and the hook be run", () => {
    const box = stored("consent-1");
    const applied = box.json("apply");
    expect([applied.code, asked(applied)]).toEqual([0, []]);
    expect(Object.keys(JSON.parse(box.read(".mcp.json")).mcpServers)).toEqual(["db", "docs"]);
    expect(box.json("hook test guard").harnesses).toMatchObject([{ outcome: "denied", reason: "Not here." }]);
  });

  test("is what does so: without it, each is asked about", () => {
    const box = stored("consent-1");
    write(box.home, { ".local/state/tackroom/consent": null });
    expect(box.json("apply").error.code).toBe("consent_required");
    expect(asked(box.json("apply --yes")).sort()).toEqual(["hook/guard", "mcp/db", "mcp/docs"]);
    expect(box.json("hook test guard").error.code).toBe("consent_required");
  });
});

test("profiles of format 1 start their harness with their account, model and variables", () => {
  const box = stored("profiles-1", fleet());
  const env = { WORK_PROXY: "proxy", CI_KEY: "dummy", EXIT_AT_ONCE: "0" };
  const start = (profile) => {
    box.ok(`run @${profile} --foreground`, { env });
    return JSON.parse(readFileSync(join(box.env.STAGE, "foreground.start"), "utf8"));
  };
  write(box.home, { ".claude/agents/new.md": "New.\n", ".claude/todos/new.json": "[]" });
  const folder = join(box.home, "accounts/work");
  expect(start("work")).toMatchObject({
    args: ["--model", "opus"],
    env: { CLAUDE_CONFIG_DIR: folder, PROXY: "proxy/a", NOTES: join(box.home, "notes"), PRICE: "$5" },
  });
  expect(readdirSync(folder)).toEqual(["agents", "projects", "skills", "todos"]);
  expect(start("ci").env.OPENAI_API_KEY).toBe("dummy");
  const own = join(box.home, ".local/state/tackroom/fleet/accounts/claude-plain");
  expect(start("plain").env.CLAUDE_CONFIG_DIR).toBe(own);
  expect(readdirSync(own)).toEqual([]);
});

describe("a fleet of format 1", () => {
  const afterReboot = () => {
    const files = { "tackroom.toml": harnesses("claude", "codex"), ".tackroom/rules/style.md": "Write plainly.\n" };
    const box = fleet(files, { name: "project" });
    box.initGit().git("worktree", "add", "-b", "fix", "../project.worktrees/fix");
    return stored("fleet-1", box);
  };

  test("is restored with its numbers, arguments and conversation, but for the agent that had quit", async () => {
    const box = afterReboot();
    expect(box.json("restore --resume --yes").restored).toEqual([
      { name: "project/claude@work", resumed: true },
      // Each had the other beside it, so the folder's last conversation may not be its own.
      { name: "project/codex", resumed: false },
      { name: "project/codex@2", resumed: false },
      { name: "project+fix/claude", resumed: true },
    ]);
    expect(await box.started("project/claude@work")).toMatchObject({
      args: ["--resume", "c30b4fe4", "--model", "opus", "--effort", "high", "--verbose"],
      cwd: box.project,
      env: { A: "1", CLAUDE_CONFIG_DIR: join(box.home, "work") },
    });
    expect((await box.started("project+fix/claude")).cwd).toBe(`${box.project}.worktrees/fix`);
    expect(box.find("project+fix/claude")).toMatchObject({ number: 5, worktree: "fix" });
  });

  test("keeps its workspaces, its count of agents, and what is tackroom's in a worktree", () => {
    const box = afterReboot();
    const { agents } = box.json("run gemini --workspace project", { cwd: box.home });
    expect(agents).toMatchObject([{ name: "project/gemini", root: box.project, number: 7 }]);
    expect(box.json("worktree remove fix")).toMatchObject({ code: 0, branchKept: false });
  });

  test("still has an agent that runs on from before the update", async () => {
    const box = afterReboot();
    const folder = join(box.home, ".local/state/tackroom/fleet/agents");
    const records = readdirSync(folder).map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")));
    const { id } = records.find(({ number }) => number === 2);
    // The release marked an agent's pane with this option.
    box.tmux("new-session", "-d", "cat", ";", "set-option", "-p", "@tackroom", id);
    await eventually(() => box.ps()).toMatchObject([{ name: "project/claude@work", conversation: "c30b4fe4" }]);
  });
});

describe("a pack of format 1", () => {
  const PACK = "pack --out plugins --harness claude,portable --name kit";

  test("is known as tackroom's: its files are replaced or removed, and the user's own stays", () => {
    const box = stored("pack-1");
    box.write({ ".tackroom/skills/tidy/SKILL.md": skill("tidy", "Anew."), ".tackroom/agents": null });
    box.ok(PACK);
    for (const key of ["claude", "portable"])
      expect(box.read(`plugins/${key}/skills/tidy/SKILL.md`)).toContain("Anew.");
    expect(box.has("plugins/claude/agents/helper.md")).toBe(false);
    expect(box.read("plugins/claude/LICENSE")).toBe("Mine.\n");
  });

  test("tells an edited file from the others", () => {
    const box = stored("pack-1");
    box.write({ "plugins/claude/agents/helper.md": "Edited.\n" });
    expect(box.json(`${PACK} --version 2.0.0`)).toMatchObject({ code: 2, conflicts: ["claude/agents/helper.md"] });
  });
});

describe("capsules of format 1", () => {
  const env = { BILLING_TOKEN: "dummy" };

  test("pass the registry's check, and give all that they hold", () => {
    const box = stored("capsules-1");
    const ask = (words) => box.json(`capsule ${words} --registry ../registry`, { env });
    expect(ask("index --check")).toMatchObject({ code: 0, problems: [] });
    expect(ask("list").capsules).toMatchObject([
      { name: "billing", status: "stable", whenToUse: "Invoices and refunds.", whenNotToUse: "Tax rules." },
      { name: "draft", status: "draft" },
      { name: "review", status: "deprecated" },
    ]);
    expect(ask("equip billing --print").files.slice(1)).toMatchObject([
      { path: "capsules/billing/role.md", content: "Mind the invoices.\n" },
      { path: "capsules/billing/files/schema.md", content: "A table of invoices.\n" },
      { path: "commons/style.md", content: "Be brief.\n" },
    ]);
    expect(ask("capabilities billing")).toMatchObject({
      env: ["BILLING_TOKEN"],
      mcp: {
        db: { command: "db-server", args: ["--quiet"], env: { KEY: "${BILLING_TOKEN}" } },
        docs: { type: "sse", url: "https://example.com/mcp", headers: { Authorization: "Bearer ${BILLING_TOKEN}" } },
      },
      skills: [{ name: "refunds" }],
      plugins: [{ name: "lint", items: ["skill/lint/fix"] }],
    });
    expect(ask("capabilities review").plugins).toMatchObject([
      { name: "review", git: "https://example.com/plugins.git", rev: "v2", subdir: "plugins" },
    ]);
    // The registry's own template is stored too.
    expect(ask("new more")).toMatchObject({ code: 0, problems: [] });
  });

  test("stay attached to a project, and detach without a trace", () => {
    const box = stored("capsules-1");
    expect(box.json("apply --yes")).toMatchObject({ code: 0, conflicts: [] });
    expect(box.read(".claude/agents/support.md")).toContain("Mind the invoices.");
    expect(Object.keys(JSON.parse(box.read(".mcp.json")).mcpServers)).toEqual(["billing-db", "billing-docs"]);
    box.ok("capsule remove-agent support");
    box.ok("capsule remove billing");
    expect(filesIn(box.project, /^tackroom\.lock$/)).toEqual({ "tackroom.toml": harnesses("claude") });
  });
});
