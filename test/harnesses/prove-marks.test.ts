// Set-ups on which a mark is easily false.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { skill, write } from "../support/files.ts";
import { sandbox } from "../support/sandbox.ts";
import { PROBE } from "./support/harness.ts";
import { AGENTS, applied, EVERYONE, hook, onHarnesses, prove, server } from "./support/prove.ts";

function unmanaged(files) {
  const box = sandbox(files);
  box.initGit();
  return box;
}

test("a scoped rule is loaded through Copilot's escaping, and for a pattern that takes every file", async () => {
  const text = "Write Map<string, T> & never \"any\".\n\nKeep a < b, and say 'why' in a comment.\n";
  const box = unmanaged({
    ".github/instructions/types.instructions.md": `---\napplyTo: "**/*.ts"\n---\n${text}`,
    ".claude/rules/all.md": '---\npaths: ["**/*"]\n---\nEvery file ends with one newline.\n',
  });
  const proof = await prove(box, ["--harness", "claude,copilot"]);
  expect(proof.cell("rule/types", "copilot").result).toBe("loaded");
  expect(proof.cell("rule/all", "claude").result).toBe("loaded");
});

test("of more scoped rules than one run reads, each is judged by its own file", async () => {
  const rule = (at) => `---\npaths: ["area-${at}/**"]\n---\nArea ${at} has an owner of its own.\n`;
  const box = applied(
    "",
    Object.fromEntries(Array.from({ length: 110 }, (_, at) => [`.tackroom/rules/r${100 + at}.md`, rule(at)])),
  );
  box.write({ ".claude/rules/r205.md": box.read(".claude/rules/r205.md").replace("area-105", "elsewhere") });
  const proof = await prove(box, ["--harness", "claude"]);
  expect(proof.where("missing")).toEqual({ "rule/r205": "claude" });
  expect(Object.keys(proof.where("loaded")).filter((id) => id.startsWith("rule/"))).toHaveLength(109);
});

test("of more deny rules than one run tries, each is tried, and the last is missed when it is gone", async () => {
  const rules = Array.from({ length: 105 }, (_, at) => `Bash(tool-${100 + at} *)`);
  const box = applied(`[permissions]\ndeny = ${JSON.stringify(rules)}\n`);
  const policy = async () => (await prove(box, ["--harness", "pi"])).cell("permission/policy", "pi");
  expect(await policy()).toMatchObject({ result: "loaded", reason: expect.stringContaining("105 deny rules held") });
  const spec = ".tackroom/runtime/hooks/permissions__policy.json";
  box.write({ [spec]: box.read(spec).replaceAll("tool-204", "other") });
  expect((await policy()).result).toBe("missing");
});

test("on Codex, a plugin's prefix hides no skill, and its own skill of the same name is no double", async () => {
  const skills = { ".agents/skills/ship/SKILL.md": skill("ship") };
  const prefixed = await prove(unmanaged({ ...skills, ".claude-plugin/plugin.json": { name: "kit" } }), [
    "--show",
    "codex",
  ]);
  expect(JSON.stringify(prefixed.request)).toContain("- kit:ship:");
  expect(prefixed.cell("skill/ship", "codex").result).toBe("loaded");

  const box = unmanaged({ ".agents/skills/skill-creator/SKILL.md": skill("skill-creator") });
  expect((await prove(box, ["--harness", "codex"])).cell("skill/skill-creator", "codex")).toMatchObject({
    result: "loaded",
    warning: expect.stringMatching(/Codex has a skill of its own with that name/),
  });
});

test("a server that answers with an error is missing, with its message, and one that wants a login is unchecked", async () => {
  const login = createServer((_, response) => response.writeHead(401, { "www-authenticate": "Bearer" }).end());
  await once(login.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void login.close());
  const failing = (method, message) =>
    readFileSync(PROBE, "utf8").replace(
      "const outcome =",
      `const outcome = method === "${method}" ? { error: { code: -32602, message: "${message}" } } :`,
    );
  const remote = `[mcp.remote]\nurl = "http://127.0.0.1:${login.address().port}/mcp"\nheaders = { X-Team = "shop" }\n`;
  const box = applied(server("orders") + server("future") + remote);
  box.write({
    "tools/orders.mjs": failing("tools/list", "The database is locked"),
    "tools/future.mjs": failing("initialize", "Only 2026-07-28 is spoken"),
  });
  const proof = await prove(box, ["--harness", "claude,codex"]);
  for (const key of ["claude", "codex"])
    expect(["orders", "future", "remote"].map((name) => proof.cell(`mcp/${name}`, key))).toMatchObject([
      { result: "missing", reason: "it answers tools/list with an error: The database is locked." },
      { result: "missing", reason: "it refuses to begin a session: Only 2026-07-28 is spoken." },
      { result: "unchecked", reason: "it wants a login, and prove carries none." },
    ]);
});

test("a guard that only a linked worktree's branch has is missing on Codex, until the first checkout has it", async () => {
  const box = applied("");
  const git = box.gitIn(box.project);
  git("add", "--all");
  git("commit", "--message", "Apply");
  const cwd = join(box.top, "linked");
  git("worktree", "add", "-b", "guard", cwd);
  const toml = { "tackroom.toml": box.read("tackroom.toml") + hook("guard", "PreToolUse", 'matcher = "Bash"') };
  write(cwd, toml);
  box.ok("apply", { cwd });
  const proof = await prove(box, ["--harness", "claude,codex"], {}, cwd);
  expect(proof.cell("hook/guard", "claude").result).toBe("loaded");
  expect(proof.cell("hook/guard", "codex")).toMatchObject({
    result: "missing",
    reason: expect.stringContaining("takes its hooks from the first checkout"),
  });
  box.write(toml);
  box.ok("apply");
  expect((await prove(box, ["--harness", "codex"], {}, cwd)).cell("hook/guard", "codex").result).toBe("loaded");
});

test("prove and doctor both blame the import that gives Copilot AGENTS.md twice", async () => {
  const box = unmanaged({ "AGENTS.md": AGENTS, "CLAUDE.md": "@AGENTS.md\n" });
  const cause = expect.stringContaining("from AGENTS.md, and from the import in CLAUDE.md");
  const proof = await prove(box, ["--harness", "claude,copilot"]);
  expect(proof.cell("instructions/AGENTS.md", "claude").result).toBe("loaded");
  expect(proof.cell("instructions/AGENTS.md", "copilot")).toMatchObject({ result: "duplicated", reason: cause });
  const { checks } = await onHarnesses(box, ["doctor", "--project", "--harness", "claude,copilot"]);
  expect(checks.filter(({ status }) => status === "gap")).toMatchObject([{ harnesses: ["copilot"], message: cause }]);
});

test("a skill whose argument-hint reads as a list is written so that it loads", async () => {
  const box = applied("", {
    ".tackroom/skills/ship/SKILL.md":
      "---\nname: ship\ndescription: Ships a release.\nargument-hint: [version]\n---\nShip.\n",
  });
  expect((await prove(box, ["--harness", "claude,copilot"])).where("loaded")["skill/ship"]).toBe("claude copilot");
});

test("a policy is proved without running what it denies, and is missing once its check is gone", async () => {
  const deny = '["Bash(touch *)", "Read(.env)", "Edit(db/**)", "mcp__orders__echo"]';
  const box = applied(`${server("orders")}[permissions]\ndeny = ${deny}\n`, { ".env": "KEY=1\n" });
  const before = box.tree();
  const policy = (proof, result) =>
    proof.cells.filter((cell) => cell.kind === "permission" && cell.result === result).map(({ key }) => key);
  expect(
    policy(await prove(box), "loaded")
      .sort()
      .join(" "),
  ).toBe(EVERYONE);
  box.write({ ".tackroom/runtime/relay.cjs": "" });
  expect(policy(await prove(box, ["--harness", "gemini,pi"]), "missing")).toContain("gemini");
  expect({ ...box.tree(), ".tackroom/runtime/relay.cjs": 0 }).toEqual({ ...before, ".tackroom/runtime/relay.cjs": 0 });
});

test("a cause names what happened: a file that hides AGENTS.md, one that is left out whole, a rule in two folders", async () => {
  const box = applied("");
  const rule = (key) => `---\n${key}: "**/*.ts"\n---\nEvery export has a type.\n`;
  box.write({
    "CLAUDE.md": "Answer in English.\n",
    "AGENTS.md":
      AGENTS + Array.from({ length: 2000 }, (_, index) => `- Rule ${index} says that things stay small.\n`).join(""),
    ".claude/rules/types.md": rule("paths"),
    ".github/instructions/types.instructions.md": rule("applyTo"),
  });
  const { cell } = await prove(box, ["--harness", "claude,dsh,copilot"]);
  expect(cell("instructions/AGENTS.md", "claude").reason).toBe("it reads CLAUDE.md in place of AGENTS.md.");
  expect(cell("instructions/AGENTS.md", "dsh").reason).toMatch(/leaves out a file .* 64 KiB/);
  expect(cell("rule/types", "copilot").reason).toMatch(/twice: from .*types.*, and from .*types/);
});
