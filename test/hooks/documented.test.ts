// Cursor, Antigravity and CodeBuddy cannot be started here, so the registered commands run on their documented payloads.
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { hook, REPAIR, specific, withHooks } from "./support.ts";

// Written once, and knowing only the portable protocol.
const SCRIPT = `
const event = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const deny = (reason) => { console.error(reason); process.exit(2); };
if (event.hook_event_name === "PreToolUse") {
  if (/force|\\.env/.test(event.tool_input.command ?? event.tool_input.file_path)) deny("No " + event.tool_name + ".");
  if (event.tool_input.command === "crash") process.exit(1);
} else if (event.hook_event_name === "Stop") { if (!event.stop_hook_active) deny("Go on."); }
else if (event.prompt === "forbidden") deny("Not that.");
else console.log([event.hook_event_name, event.session_id, event.prompt ?? event.tool_name ?? event.source].join(" "));
`;
const script = 'script = "hook.cjs"';
const box = withHooks(
  ["claude", "cursor", "antigravity", "codebuddy"],
  hook("start", "SessionStart", script) +
    hook("prompt", "UserPromptSubmit", script) +
    hook("guard", "PreToolUse", `${script}\nmatcher = "Bash|Write"\nfail-closed = true`) +
    hook("after", "PostToolUse", script) +
    hook("stop", "Stop", script),
  { "hook.cjs": SCRIPT },
  { cleanUp: afterAll },
);
const crashed = `The hook "guard" exited with 1.${REPAIR}`;

describe("Cursor", () => {
  const env = { CURSOR_PROJECT_DIR: box.project, CLAUDE_PROJECT_DIR: box.project, CURSOR_VERSION: "3.20.17" };
  const base = {
    conversation_id: "c1",
    generation_id: "g1",
    cursor_version: "3.20.17",
    workspace_roots: [box.project],
  };
  const shell = (command) => ({ tool_name: "Shell", tool_input: { command }, cwd: box.project });
  const denial = (reason) => ({ permission: "deny", user_message: reason, agent_message: reason });

  test.each([
    ["sessionStart", { session_id: "c1" }, { additional_context: "SessionStart c1 startup" }],
    ["beforeSubmitPrompt", { prompt: "hi" }, { continue: true, additional_context: "UserPromptSubmit c1 hi" }],
    ["beforeSubmitPrompt", { prompt: "forbidden" }, { continue: false, user_message: "Not that." }],
    ["preToolUse", shell("git push --force"), denial("No Bash.")],
    ["preToolUse", { tool_name: "Write", tool_input: { file_path: ".env" } }, denial("No Write.")],
    ["preToolUse", shell("crash"), denial(crashed)],
    ["preToolUse", shell("ls"), undefined],
    ["postToolUse", { ...shell("ls"), tool_output: "{}" }, { additional_context: "PostToolUse c1 Bash" }],
    ["stop", { status: "completed", loop_count: 0 }, { followup_message: "Go on." }],
    ["stop", { status: "completed", loop_count: 1 }, undefined],
  ])("%s on %j", (event, more, reply) => {
    const payload = { ...base, hook_event_name: event, ...more };
    expect(box.fire("cursor", event, payload, { env })).toEqual({ code: 0, stderr: "", reply });
  });

  test("is not told to block on empty output, which is how a call is let through without an approval", () => {
    expect(JSON.parse(box.read(".cursor/hooks.json")).hooks.preToolUse[0]).not.toHaveProperty("failClosed");
  });

  test("also runs Claude Code's registration, which then steps aside", () => {
    const payload = { ...base, tool_name: "Bash", tool_input: { command: "git push --force" } };
    expect(box.fire("claude", "PreToolUse", payload, { env }).reply).toBeUndefined();
    expect(box.fire("claude", "PreToolUse", payload).reply.hookSpecificOutput.permissionDecision).toBe("deny");
  });
});

describe("Antigravity", () => {
  const cwd = join(box.project, ".agents");
  const base = { conversationId: "c1", workspacePaths: [box.project], transcriptPath: "/none", modelName: "pro" };
  const shell = (CommandLine) => ({ toolCall: { name: "run_command", args: { CommandLine } } });
  const fire = (event, more) => box.fire("antigravity", event, { ...base, ...more }, { cwd });

  test.each([
    ["SessionStart", {}, { injectSteps: [{ systemMessage: { systemMessage: "SessionStart c1 startup" } }] }],
    ["PreToolUse", shell("git push --force"), { decision: "deny", reason: "No Bash." }],
    [
      "PreToolUse",
      { toolCall: { name: "write_to_file", args: { TargetFile: ".env" } } },
      { decision: "deny", reason: "No Write." },
    ],
    ["PreToolUse", shell("crash"), { decision: "deny", reason: crashed }],
    // There `{}` would deny, and `allow` would skip the user's own approval.
    ["PreToolUse", shell("ls"), undefined],
    ["PostToolUse", shell("ls"), {}],
    ["Stop", { terminationReason: "NO_TOOL_CALL" }, { decision: "continue", reason: "Go on." }],
  ])("%s on %j", (event, more, reply) => {
    expect(fire(event, more)).toEqual({ code: 0, stderr: "", reply });
  });

  test("a matcher reaches its tool for several edits, and a server's tool behind its one tool for all", () => {
    const echo = `command = '''node -p "e=JSON.parse(fs.readFileSync(0)),e.tool_name+JSON.stringify(e.tool_input.table??e.tool_input.file_path)" >&2; exit 2'''`;
    const own = withHooks(["antigravity"], hook("guard", "PreToolUse", `matcher = "Edit|mcp__db__drop"\n${echo}`));
    const reasonFor = (name, args) => own.fire("antigravity", "PreToolUse", { toolCall: { name, args } }).reply?.reason;
    const onServer = (ToolName) =>
      reasonFor("call_mcp_tool", { ServerName: "db", ToolName, Arguments: { table: "t" } });
    expect([reasonFor("multi_replace_file_content", { TargetFile: "a" }), onServer("drop"), onServer("list")]).toEqual([
      'Edit"a"',
      'mcp__db__drop"t"',
      undefined,
    ]);
  });

  test("a prompt's hook runs once, although its event fires before every model call", () => {
    const steps = (lastUserInput, invocationNum) =>
      fire("PreInvocation", { lastUserInput, invocationNum }).reply?.injectSteps;
    expect([steps("hi", 0), steps("hi", 1), steps("more", 2)]).toEqual([
      [{ ephemeralMessage: "UserPromptSubmit c1 hi" }],
      undefined,
      [{ ephemeralMessage: "UserPromptSubmit c1 more" }],
    ]);
  });
});

describe("CodeBuddy", () => {
  const base = { session_id: "c1", transcript_path: "/none", cwd: box.project, permission_mode: "default" };
  const shell = (command, tool_name = "Bash") => ({ tool_name, tool_input: { command } });

  const context = (event, text) => specific(event, { additionalContext: `${event} c1 ${text}` });
  const denial = (reason) => specific("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: reason });

  test.each([
    ["SessionStart", { source: "resume" }, context("SessionStart", "resume")],
    ["UserPromptSubmit", { prompt: "hi" }, { continue: true, ...context("UserPromptSubmit", "hi") }],
    ["UserPromptSubmit", { prompt: "forbidden" }, { continue: false, reason: "Not that." }],
    ["PreToolUse", shell("git push --force"), denial("No Bash.")],
    ["PreToolUse", shell("git push --force", "execute_command"), denial("No Bash.")],
    ["PreToolUse", shell("crash"), denial(crashed)],
    ["PreToolUse", shell("ls"), undefined],
    // Its matchers are not anchored.
    ["PreToolUse", { tool_name: "NotebookWrite", tool_input: { file_path: ".env" } }, undefined],
    ["PostToolUse", { ...shell("ls"), tool_response: {} }, context("PostToolUse", "Bash")],
    ["Stop", { stop_hook_active: false }, { continue: false, reason: "Go on." }],
    ["Stop", { stop_hook_active: true }, undefined],
  ])("%s on %j", (event, more, reply) => {
    const settings = { cwd: box.home, env: { CODEBUDDY_PROJECT_DIR: box.project } };
    const payload = { ...base, hook_event_name: event, ...more };
    expect(box.fire("codebuddy", event, payload, settings)).toEqual({ code: 0, stderr: "", reply });
  });
});
