// Claude Code's hook reference, field by field, through the commands that are registered for each harness.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { noticesOn, toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { BASH, hook, inShell, reasonOf, specific, withHooks } from "./support.ts";

describe("a reply", () => {
  const events = ["PreToolUse", "PostToolUse", "PermissionRequest", "Stop", "PreCompact", "SessionStart"];
  const script = "command = 'cat reply; exit $(cat code)'";
  const box = withHooks(
    ["claude", "codex", "gemini", "copilot", "cursor"],
    events.map((event) => hook(event.toLowerCase(), event, script)).join(""),
    {},
    { cleanUp: afterAll },
  );
  const answer = (key, event, reply, payload = BASH, code = 0) => {
    box.write({ reply: JSON.stringify(reply), code: String(code) });
    return box.fire(key, event, payload);
  };
  const redacted = specific("PostToolUse", { updatedToolOutput: { stdout: "[redacted]", stderr: "" } });

  test("replaces a tool's output, or says that it cannot", () => {
    expect(answer("claude", "PostToolUse", redacted).reply).toEqual(redacted);
    expect(answer("codex", "PostToolUse", redacted).reply).toEqual({ decision: "block", reason: "[redacted]" });
    expect(answer("cursor", "postToolUse", redacted).stderr).toContain("cursor gives the model the original");
    expect(noticesOn(box.json("status"), "cursor")).toContain("cannot replace a tool's output");
  });

  test("approves the changed command, and never the original", () => {
    const reply = specific("PermissionRequest", {
      decision: { behavior: "allow", updatedInput: { command: "ls -l" }, updatedPermissions: [] },
    });
    expect(answer("claude", "PermissionRequest", reply).reply).toEqual(reply);
    expect(answer("codex", "PermissionRequest", reply).reply.hookSpecificOutput.decision).toMatchObject({
      behavior: "deny",
    });
  });

  test("denies whatever the exit code", () => {
    const reply = specific("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: "No." });
    expect(["claude", "codex"].map((key) => reasonOf(answer(key, "PreToolUse", reply, BASH, 1)))).toEqual([
      "No.",
      "No.",
    ]);
  });

  test("stops the agent, which outweighs a block on Stop", () => {
    const stop = { continue: false, stopReason: "Enough." };
    expect(answer("claude", "PostToolUse", stop).reply).toEqual(stop);
    expect(answer("gemini", "AfterTool", stop).reply).toEqual(stop);
    expect(answer("codex", "Stop", { ...stop, decision: "block", reason: "Go on." }, {}).reply).toBeUndefined();
    expect(answer("copilot", "postToolUse", stop).reply.additionalContext).toContain("stop now: Enough.");
  });

  test("keeps the agent going with context on Stop", () => {
    const reply = specific("Stop", { additionalContext: "Run the tests." });
    expect(answer("claude", "Stop", reply, {}).reply).toEqual(reply);
    expect(answer("codex", "Stop", reply, {}).reply).toEqual({ decision: "block", reason: "Run the tests." });
  });

  test("blocks a compaction with exit code 2", () => {
    expect(answer("claude", "PreCompact", "Not now.", {}, 2).reply).toMatchObject({ decision: "block" });
  });

  test("replaces a call's input, and keeps only what a hook cannot know of", () => {
    const reply = specific("PreToolUse", { updatedInput: { command: "ls -l", note: null } });
    const given = { command: "ls", timeout: 5 };
    expect(answer("claude", "PreToolUse", reply, { ...BASH, tool_input: given }).reply).toEqual(reply);
    const onCopilot = answer("copilot", "preToolUse", reply, {
      toolName: "bash",
      toolArgs: { ...given, mode: "sync" },
    });
    expect(onCopilot.reply).toEqual({ modifiedArgs: { command: "ls -l", note: null, mode: "sync" } });
    // Gemini CLI can only add to the input.
    expect(
      answer("gemini", "BeforeTool", reply, { tool_name: "run_shell_command", tool_input: given }).reply.decision,
    ).toBe("deny");
  });

  test("passes its other fields to Claude Code, and names them elsewhere", () => {
    const reply = {
      terminalSequence: "\u0007",
      ...specific("SessionStart", { sessionTitle: "main", additionalContext: "Hi." }),
    };
    expect(answer("claude", "SessionStart", reply, {}).reply).toEqual(reply);
    expect(answer("codex", "SessionStart", reply, {}).stderr).toContain(
      '"terminalSequence", "sessionTitle" has no effect in codex',
    );
  });

  test("puts a call off in Claude Code, and denies it elsewhere", () => {
    const reply = specific("PreToolUse", { permissionDecision: "defer" });
    expect(answer("claude", "PreToolUse", reply).reply).toEqual(reply);
    expect(reasonOf(answer("codex", "PreToolUse", reply))).toContain("put off");
  });
});

describe("an adopted hook", () => {
  function adopted(event, handler, files = {}, matcher = undefined) {
    const settings = { hooks: { [event]: [{ matcher, hooks: [{ type: "command", ...handler }] }] } };
    const box = withHooks(["claude", "codex"], "", { ".claude/settings.json": settings, ...files });
    const result = box.json("adopt --all --yes");
    const [table] = Object.values(toml(box.read("tackroom.toml")).hooks ?? {});
    return { ...box, result, table, entry: () => JSON.parse(box.read(".claude/settings.json")).hooks[event][0] };
  }

  test("keeps Claude Code's time limit", () => {
    expect(
      ["PreToolUse", "UserPromptSubmit"].map((event) => adopted(event, { command: "true" }).table.timeout),
    ).toEqual([600, 30]);
  });

  test("does not give the model its plain output after a tool, as a hook written for tackroom does", () => {
    expect(
      adopted("PostToolUse", { command: "echo Formatted." }).fire("codex", "PostToolUse", BASH).reply,
    ).toBeUndefined();
    const own = withHooks(["codex"], hook("format", "PostToolUse", 'command = "echo Formatted."'));
    expect(own.fire("codex", "PostToolUse", BASH).reply).toEqual(
      specific("PostToolUse", { additionalContext: "Formatted." }),
    );
  });

  test("gets a result and a path in Claude Code's shape", () => {
    const box = adopted("PostToolUse", { command: "cat > seen" });
    box.fire("codex", "PostToolUse", { ...BASH, tool_response: "text" });
    expect(JSON.parse(box.read("seen")).tool_response).toMatchObject({ stdout: "text", stderr: "" });
    box.fire("codex", "PostToolUse", { tool_name: "apply_patch", tool_input: { command: "*** Add File: a.txt" } });
    expect(JSON.parse(box.read("seen")).tool_input.file_path).toBe(join(box.project, "a.txt"));
  });

  test("keeps its condition, and its arguments without a shell", () => {
    const args = ["${CLAUDE_PROJECT_DIR}/deny.sh", "$HOME 'x'"];
    const box = adopted(
      "PreToolUse",
      { command: "sh", args, if: "Bash(git push *)" },
      { "deny.sh": 'echo "$1" >&2; exit 2' },
    );
    const reasonFor = (command) => reasonOf(box.fire("codex", "PreToolUse", { ...BASH, tool_input: { command } }));
    expect([reasonFor("make && git push"), reasonFor("git status")]).toEqual(["$HOME 'x'", undefined]);
    expect(box.entry().hooks[0].if).toBe("Bash(git push *)");
  });

  test("still runs in the background", async () => {
    const box = adopted("PostToolUse", {
      command: "until [ -e go ]; do sleep 0.1; done; cat > seen",
      async: true,
      statusMessage: "Testing",
    });
    expect(box.entry().hooks[0]).toMatchObject({ async: true, statusMessage: "Testing" });
    expect(box.fire("codex", "PostToolUse", BASH).code).toBe(0);
    box.write({ go: "" });
    await expect
      .poll(() => existsSync(join(box.project, "seen")) && box.read("seen"), { timeout: 20_000 })
      .toContain('"command":"ls"');
  });

  test("starts in the agent's folder, unless its script is not found from there", () => {
    const files = { "sub/file": "", "hooks/where.sh": "pwd >&2; exit 2" };
    const from = (command) => {
      const box = adopted("PreToolUse", { command }, files);
      return reasonOf(box.fire("codex", "PreToolUse", { ...BASH, cwd: join(box.project, "sub") })).replace(
        inShell(box, box.project),
        "",
      );
    };
    expect([from('sh "$CLAUDE_PROJECT_DIR/hooks/where.sh"'), from("sh hooks/where.sh")]).toEqual(["/sub", ""]);
  });

  test("on an event that only Claude Code has is passed through, and reported for the others", () => {
    const box = adopted("FileChanged", { command: "echo /made; echo Why. >&2; exit 3" }, {}, ".envrc|.env");
    expect(box.entry().matcher).toBe(".envrc|.env");
    expect(box.fire("claude", "FileChanged", { file_path: ".env" })).toEqual({
      code: 3,
      reply: "/made\n",
      stderr: "Why.\n",
    });
    expect(noticesOn(box.result, "codex")).toContain("it has no event like FileChanged");
  });

  test.each([
    [{ type: "prompt", prompt: "Is it done?" }, 'of type "prompt"'],
    [{ command: "true", if: "Bash(git" }, '"if"'],
  ])("is left where it is, with the reason, as %j", (handler, reason) => {
    const { result, table, entry } = adopted("PreToolUse", handler);
    expect([table, entry().hooks]).toEqual([undefined, [{ type: "command", ...handler }]]);
    expect(result.notices).toMatchObject([{ message: expect.stringContaining(reason) }]);
  });

  test("with a key that tackroom does not know is registered as it was, and adopt names the key", () => {
    const handler = { command: "true", later: true };
    const { result, table, entry } = adopted("PreToolUse", handler);
    expect([table.harnesses, entry().hooks]).toEqual([["claude"], [{ type: "command", ...handler }]]);
    expect(result.notices).toMatchObject([{ message: expect.stringContaining('"later"') }]);
  });
});

test("a hook follows the agent into a worktree, and keeps its project", () => {
  const box = withHooks(["claude"], hook("check", "Stop", `command = 'echo "$PWD $CLAUDE_PROJECT_DIR" >&2; exit 2'`), {
    "src/file": "",
  });
  box.initGit().git("worktree", "add", ".claude/worktrees/task");
  const tree = join(box.project, ".claude/worktrees/task");
  const seenFrom = (cwd) =>
    box.fire("claude", "Stop", { cwd }, { cwd, env: { CLAUDE_PROJECT_DIR: box.project } }).stderr.trim();
  expect([seenFrom(join(tree, "src")), seenFrom(join(box.project, "src"))]).toEqual([
    `${inShell(box, tree)} ${box.project}`,
    `${inShell(box, box.project)} ${box.project}`,
  ]);
});

test("a guard on Bash also sees Claude Code's PowerShell tool", () => {
  const box = withHooks(["claude"], hook("guard", "PreToolUse", 'matcher = "Bash"\ncommand = "exit 2"'));
  expect(JSON.parse(box.read(".claude/settings.json")).hooks.PreToolUse[0].matcher).toBe("Bash|PowerShell");
  expect(reasonOf(box.fire("claude", "PreToolUse", { ...BASH, tool_name: "PowerShell" }))).toContain("Denied");
});

test("a matcher on SubagentStop takes Copilot's name for the agent", () => {
  const box = withHooks(["copilot"], hook("review", "SubagentStop", 'matcher = "reviewer"\ncommand = "exit 2"'));
  const decisions = ["reviewer", "explore"].map(
    (agentType) => box.fire("copilot", "subagentStop", { agentType }).reply?.decision,
  );
  expect(decisions).toEqual(["block", undefined]);
});

test("DSH's editor counts as a read when it only views a file", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("dsh") + hook("guard", "PreToolUse", 'matcher = "Read"\ncommand = "exit 2"'),
  });
  const outcome = (command) =>
    box.json(["hook", "test", "guard", "--tool", "str_replace_editor", "--command", command]).harnesses[0].outcome;
  expect(["view", "str_replace"].map(outcome)).toEqual(["denied", "skipped"]);
});

test("Gemini CLI gets a start's context with the first prompt, once", () => {
  const box = withHooks(
    ["gemini"],
    hook("one", "SessionStart", 'command = "echo One."') + hook("two", "SessionStart", 'command = "echo Two."'),
  );
  for (const command of box.commands("gemini", "SessionStart"))
    expect(box.call(command, { session_id: "s" }).reply).toBeUndefined();
  const contexts = ["other", "s", "s"].map(
    (id) => box.fire("gemini", "BeforeAgent", { session_id: id }).reply?.hookSpecificOutput.additionalContext,
  );
  expect(contexts).toEqual([undefined, "One.\n\nTwo.", undefined]);
  expect(box.commands("gemini", "BeforeAgent")).toHaveLength(1);
});
