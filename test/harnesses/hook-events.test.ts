// What each manifest claims of the rarer events and replies, on the real harness.

import { join } from "node:path";
import { expect, test } from "vitest";
import { hook } from "../hooks/support.ts";
import { prose } from "../support/files.ts";
import { harnesses, OBSERVED, ROOT, sandbox } from "../support/sandbox.ts";
import { MANIFESTS, start } from "./support/harness.ts";

const eventsOf = (key) => MANIFESTS[key].hooks.dialect.events;
const able = (event, reply) => OBSERVED.filter((key) => (reply ? eventsOf(key)[event]?.[reply] : eventsOf(key)[event]));
const says = (hookEventName, fields) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } })}'`;

function applied(key, scripts, files = {}, more = "") {
  const tables = Object.keys(scripts).map((event) =>
    hook(event.toLowerCase(), event, `script = "${event}.sh"\n${more}`),
  );
  const own = Object.fromEntries(Object.entries(scripts).map(([event, script]) => [`${event}.sh`, script]));
  const box = sandbox({ "tackroom.toml": harnesses(key) + tables.join(""), ...own, ...files });
  box.initGit();
  box.ok("apply");
  return box;
}

test.each(OBSERVED)(
  "in %s, a hook written for Claude Code redacts a command's output and a file, and stops the agent",
  async (key) => {
    const redact = `#!/usr/bin/env node
const { tool_response, tool_input } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const updatedToolOutput = JSON.parse(JSON.stringify(tool_response).replaceAll("sk-1234", "[hidden]"));
const reply = { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput, additionalContext: "REDACTED-NOTE" } };
console.log(JSON.stringify(tool_input.command === "echo last" ? { continue: false, stopReason: "ENOUGH" } : reply));`;
    const box = applied(key, { PostToolUse: redact }, { "key.txt": "key sk-1234\n" }, "exact = true");
    const steps = [{ shell: "cat key.txt" }, { read: "key.txt" }, { shell: "echo last" }, { shell: "touch later" }];
    const run = await start(key, box, { steps, mayFail: true });
    expect
      .soft(run.steps.slice(0, 2).map(({ output }) => output))
      .toEqual([expect.stringContaining("key [hidden]"), expect.stringContaining("key [hidden]")]);
    expect.soft(run.requests.filter(({ raw }) => raw.includes("sk-1234"))).toEqual([]);
    expect.soft(run.turns[1].text).toContain("REDACTED-NOTE");
    if (eventsOf(key).PostToolUse.stop) expect.soft(box.has("later")).toBe(false);
    else expect.soft(run.turns[3].text).toContain("stop now: ENOUGH");
  },
);

test.each(able("PreToolUse", "stop"))("in %s, a hook stops the agent before a call", async (key) => {
  const box = applied(key, { PreToolUse: `grep -q first && echo '{"continue":false}'; exit 0` });
  await start(key, box, { steps: [{ shell: "touch first" }, { shell: "touch later" }], mayFail: true });
  expect(["first", "later"].filter(box.has)).toEqual([]);
});

test.each(able("PostToolUseFailure"))("in %s, a failed call brings its hook's context", async (key) => {
  const box = applied(
    key,
    { PostToolUseFailure: says("PostToolUseFailure", { additionalContext: "FAILURE-NOTE" }) },
    { "here.txt": "" },
  );
  const { turns } = await start(key, box, { steps: [{ read: "here.txt" }, { read: "absent.txt" }] });
  expect(turns.slice(1).map(({ text }) => text.includes("FAILURE-NOTE"))).toEqual([false, true]);
});

test.each(able("SubagentStop"))("in %s, a subagent's start and stop reach their hooks", async (key) => {
  const scripts = {
    SubagentStart: says("SubagentStart", { additionalContext: "START-NOTE" }),
    SubagentStop: `tee -a stopped | grep -q 'active":false' && [ "$(grep -o SubagentStop stopped | wc -l)" = 1 ] && echo KEEP-GOING >&2 && exit 2; exit 0`,
  };
  const box = applied(key, scripts, { ".tackroom/agents/checker.md": prose() }, 'matcher = "checker"');
  const { steps, requests } = await start(key, box, { steps: [{ delegate: "checker" }] });
  const { SubagentStart, SubagentStop } = eventsOf(key);
  expect.soft(box.read("stopped")).toContain('"hook_event_name":"SubagentStop"');
  if (SubagentStart) expect.soft(steps[0].agent.turns[0].text).toContain("START-NOTE");
  if (SubagentStop.deny) expect.soft(requests.some(({ text }) => text.includes("KEEP-GOING"))).toBe(true);
});

test("Codex runs the hooks of a compaction, and one can block it", async () => {
  const compact = async (PreCompact) => {
    const box = applied("codex", { PreCompact, PostCompact: "touch after" });
    const steps = [{ shell: `echo ${"word ".repeat(200)}` }, { shell: "true" }];
    await start("codex", box, { steps, extraArgs: ["--config=model_auto_compact_token_limit=50"], mayFail: true });
    return ["before", "after"].filter(box.has);
  };
  expect([await compact("touch before"), await compact("touch before; exit 2")]).toEqual([
    ["before", "after"],
    ["before"],
  ]);
});

test("gemini -p expands a command although a SessionStart hook adds context", async () => {
  const box = applied(
    "gemini",
    { SessionStart: "echo START-NOTE" },
    { ".tackroom/commands/greet.md": prose("COMMAND-BODY") },
  );
  const { turns } = await start("gemini", box, { command: { name: "greet" }, steps: [{ shell: "true" }] });
  for (const { text } of turns) expect(text).toMatch(/COMMAND-BODY[\s\S]*START-NOTE/);
  expect(turns).toHaveLength(2);
});

test("a Bash guard holds for Claude Code's PowerShell tool", async () => {
  const box = applied("claude", { PreToolUse: "echo GUARD-REASON >&2; exit 2" }, {}, 'matcher = "Bash"');
  const env = { CLAUDE_CODE_USE_POWERSHELL_TOOL: "1", PATH: `${box.env.PATH}:${join(ROOT, ".tools/powershell/bin")}` };
  const { steps } = await start("claude", box, {
    env,
    steps: [{ tool: "PowerShell", input: { command: "New-Item made" } }],
  });
  expect(steps[0].output).toContain("GUARD-REASON");
});

test("a Stop hook runs in the worktree that Claude Code has entered", async () => {
  const box = applied("claude", { Stop: 'pwd > "$CLAUDE_PROJECT_DIR/where"' });
  box.initGit();
  await start("claude", box, { steps: [{ tool: "EnterWorktree", input: { name: "task" } }] });
  expect(box.read("where").trim()).toBe(join(box.project, ".claude/worktrees/task"));
});

test.each(OBSERVED)(
  "in %s, a fail-closed guard denies once its relay is broken, and says how to repair that",
  async (key) => {
    const box = applied(key, { PreToolUse: "true" }, {}, "fail-closed = true");
    box.write({ ".tackroom/runtime/relay.cjs": "<<<<<<< HEAD\n" });
    const { steps } = await start(key, box, { steps: [{ shell: "touch ran" }] });
    expect([box.has("ran"), steps[0].output]).toEqual([false, expect.stringContaining("tackroom apply")]);
  },
);
