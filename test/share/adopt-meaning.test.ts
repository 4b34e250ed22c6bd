import { expect, test } from "vitest";
import { toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const handler = (command) => ({ hooks: [{ type: "command", command }] });

test("an adopted command keeps its folder where the harness reads folders, and reaches those that do not", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "gemini", "copilot", "pi"),
    ".claude/commands/db/seed.md": "Seed the database.\n",
  });
  expect(box.ok("adopt --all --yes").text).not.toContain("is now invoked");
  const files = Object.keys(box.tree()).filter((path) => /seed(\.md|\.toml|\/SKILL\.md)$/.test(path));
  expect(files.sort()).toEqual([
    ".claude/commands/db/seed.md",
    ".gemini/commands/db/seed.toml",
    ".github/skills/db-seed/SKILL.md",
    ".pi/prompts/db-seed.md",
    ".tackroom/commands/db/seed.md",
  ]);
  expect([box.json("adopt").items, box.run("status").code]).toEqual([[], 0]);
});

test("a command that one harness has in a folder and another under a joined name is one item", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("cursor", "claude"),
    ".claude/commands/db/seed.md": "Seed.\n",
    ".cursor/commands/db-seed.md": "---\nid: seed\n---\nSeed.\n",
  });
  expect(box.json("adopt --all --yes").adopted).toEqual(["command/db/seed"]);
  expect(box.read(".cursor/commands/db-seed.md")).toContain("id: seed");
  expect(box.has(".claude/commands/db/seed.md")).toBe(true);
});

test.each([
  [["Bash", "mcp__db__drop"], undefined, "Bash|mcp__db__drop"],
  [["Bash", "mcp__db__.*"], undefined, "^(Bash)$|mcp__db__.*"],
  [["Edit|MultiEdit|Write"], "apply_patch", "Edit|MultiEdit|Write"],
])("one handler under %j, and in Codex under %s, is one hook", (matchers, inCodex, matcher) => {
  const under = (...all) => ({ hooks: { PreToolUse: all.map((each) => ({ matcher: each, ...handler("./a.sh") })) } });
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    ".claude/settings.json": under(...matchers),
    ...(inCodex && { ".codex/hooks.json": under(inCodex) }),
  });
  box.ok("adopt --all --yes");
  expect(Object.values(toml(box.read("tackroom.toml")).hooks)).toMatchObject([{ matcher }]);
  expect(JSON.parse(box.read(".claude/settings.json")).hooks.PreToolUse).toHaveLength(1);
});

test("a command in a folder that was not adopted keeps its joined name", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ".tackroom/commands/db/seed.md": "Seed.\n" });
  box.ok("apply");
  expect(box.has(".claude/commands/db__seed.md")).toBe(true);
});

test("a command's own keys stay with its harness, and one with its own placeholder is given to no other", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "gemini", "opencode"),
    ".opencode/commands/plan.md": "---\ndescription: Plans.\nagent: plan\n---\nPlan $ARGUMENTS.\n",
    ".gemini/commands/read.toml": 'prompt = "Read @{docs/a.md} for {{args}}."\n',
  });
  box.ok("adopt --all --yes");
  expect(box.read(".opencode/commands/plan.md")).toContain("agent: plan");
  expect(box.read(".claude/commands/plan.md")).not.toContain("agent:");
  expect(box.read(".gemini/commands/read.toml")).toContain("Read @{docs/a.md} for {{args}}.");
  expect(box.has(".claude/commands/read.md")).toBe(false);
});

test("adopt says once that shell hooks will need Node", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude"),
    ".claude/settings.json": { hooks: { PreToolUse: [handler("./a.sh")], Stop: [handler("./b.sh")] } },
  });
  expect(box.ok("adopt --all --dry-run").text.match(/starts\s+through\s+Node/g)).toHaveLength(1);
});

test("a hook for Gemini CLI's own payloads is registered there as it was, and nowhere else", () => {
  const hooks = { BeforeTool: [{ matcher: "write_file", ...handler("./native.sh") }] };
  const box = sandbox({ "tackroom.toml": harnesses("claude", "gemini"), ".gemini/settings.json": { hooks } });
  const [id] = box.json("adopt --all --yes").adopted;
  expect([JSON.parse(box.read(".gemini/settings.json")).hooks, box.has(".claude")]).toEqual([hooks, false]);
  expect(box.json(["hook", "test", id]).harnesses.map(({ outcome }) => outcome)).toEqual(["skipped", "skipped"]);
  box.ok(["disable", id]);
  expect(box.read(".gemini/settings.json")).not.toContain("native.sh");
});

test("two such hooks stay apart where one's command ends with the other's", () => {
  const hooks = { BeforeTool: [handler("sh ./a.sh"), handler("./a.sh"), handler("nice sh ./a.sh")] };
  const box = sandbox({ "tackroom.toml": harnesses("gemini"), ".gemini/settings.json": { hooks } });
  box.ok("adopt --all --yes");
  expect(box.ok("apply").stdout).toContain("up to date");
  expect(JSON.parse(box.read(".gemini/settings.json")).hooks.BeforeTool).toEqual(
    expect.arrayContaining(hooks.BeforeTool),
  );
});

test.each([
  ['native.gemini.BeforeTool = "./a.sh"', /tackroom\.toml:\d+: hook "a" needs one handler with a command/],
  ['native.gemni.BeforeTool = { command = "./a.sh" }', /tackroom\.toml:\d+: .*"gemni"/],
])("a hook with %s is refused", (line, message) => {
  const box = sandbox({ "tackroom.toml": `${harnesses("gemini")}[hooks.a]\nevent = "PreToolUse"\n${line}\n` });
  expect(box.run("apply")).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
