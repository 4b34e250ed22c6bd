import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses } from "../support/sandbox.ts";
import { BASH, hook, reasonOf, specific, withHooks } from "./support.ts";

const closed = (event, command = "true") =>
  hook(event.toLowerCase(), event, `command = "${command}"\nfail-closed = true`);
const REPAIR = "Install Node 20.19 or newer, or run tackroom apply.";
const BY_EXIT = { code: 2, stderr: expect.stringContaining(REPAIR) };

function withoutNode(box) {
  needs("a Unix shell");
  mkdirSync(join(box.top, "bin"), { recursive: true });
  symlinkSync("/bin/sh", join(box.top, "bin/sh"));
  return { env: { PATH: join(box.top, "bin") } };
}

test("with no Node, each harness gets a denial that it understands", () => {
  const events = ["PreToolUse", "UserPromptSubmit", "PermissionRequest"].map((event) => closed(event));
  const box = withHooks(["claude", "codex", "gemini", "copilot", "cursor"], events.join(""));
  const settings = withoutNode(box);
  const reason = expect.stringContaining(REPAIR);
  for (const [key, event, outcome] of [
    ["claude", "PreToolUse", BY_EXIT],
    ["claude", "UserPromptSubmit", BY_EXIT],
    [
      "claude",
      "PermissionRequest",
      { code: 0, reply: specific("PermissionRequest", { decision: { behavior: "deny", message: reason } }) },
    ],
    ["codex", "PreToolUse", BY_EXIT],
    ["gemini", "BeforeTool", BY_EXIT],
    ["cursor", "preToolUse", BY_EXIT],
    ["copilot", "preToolUse", { code: 0, reply: { permissionDecision: "deny", permissionDecisionReason: reason } }],
    ["copilot", "userPromptSubmitted", { code: 0, reply: { decision: "block", reason } }],
  ])
    expect(box.fire(key, event, BASH, settings), `${key} ${event}`).toMatchObject(outcome);
});

test("with no Node, a policy warns, and a fail-closed one denies", () => {
  const box = withHooks(["claude", "copilot"], '[permissions]\ndeny = ["Read(.env)"]\n');
  const settings = withoutNode(box);
  expect(box.fire("claude", "PreToolUse", BASH, settings)).toMatchObject({
    code: 0,
    reply: { systemMessage: expect.stringContaining(REPAIR) },
  });
  // Copilot denies every call for a hook that fails.
  expect(box.fire("copilot", "preToolUse", BASH, settings)).toEqual({
    code: 0,
    stderr: expect.stringContaining(REPAIR),
    reply: undefined,
  });
  box.write({ "tackroom.toml": `${box.read("tackroom.toml")}fail-closed = true\n` });
  box.ok("apply");
  expect(box.fire("claude", "PreToolUse", BASH, settings)).toMatchObject(BY_EXIT);
});

describe.each(["project", "global"])("in the %s scope", (scope) => {
  test.each([
    ["relay.cjs", "<<<<<<< HEAD\n"],
    ["relay.cjs", ""],
    ["relay.cjs", null],
    ["hooks/pretooluse.json", '{"harnesses":[]}'],
    ["dialects/claude.json", "{}"],
    ["", null],
  ])("a guard denies once runtime/%s is %j", (file, text) => {
    const box = withHooks(["claude"], closed("PreToolUse"));
    const base = write(join(box.home, ".config/tackroom"), {
      "tackroom.toml": harnesses("claude") + closed("PreToolUse"),
    });
    box.ok("apply --global");
    const settings = join(scope === "global" ? box.home : box.project, ".claude/settings.json");
    const { command } = JSON.parse(readFileSync(settings, "utf8")).hooks.PreToolUse[0].hooks[0];
    expect(box.call(command, { ...BASH, cwd: box.project })).toEqual({ code: 0, stderr: "", reply: undefined });
    write(scope === "global" ? base : join(box.project, ".tackroom"), { [`runtime/${file}`]: text });
    expect(box.call(command, BASH)).toMatchObject(BY_EXIT);
  });
});

test("a patch of hundreds of files is checked file by file, with few descriptors to spare", () => {
  const box = withHooks(["codex"], closed("PreToolUse", "grep -q 'file_path.:.f299' && exit 2; exit 0"));
  const outcomeFor = (count) => {
    const files = Array.from({ length: count }, (_, index) => `*** Add File: f${index}\n+x\n`).join("");
    const call = { tool_name: "apply_patch", tool_input: { command: `*** Begin Patch\n${files}*** End Patch` } };
    return box.call(`ulimit -n 100; ${box.commands("codex", "PreToolUse")[0]}`, call);
  };
  expect(reasonOf(outcomeFor(300))).toBe('Denied by the hook "pretooluse".');
  expect(outcomeFor(40)).toEqual({ code: 0, stderr: "", reply: undefined });
});

test("one time limit covers all the files of a patch, so the harness's own is never reached", () => {
  const box = withHooks(["codex"], `${closed("PreToolUse", "sleep 0.8")}timeout = 1\n`);
  const command = Array.from({ length: 40 }, (_, index) => `*** Add File: f${index}\n`).join("");
  expect(reasonOf(box.fire("codex", "PreToolUse", { tool_name: "apply_patch", tool_input: { command } }))).toContain(
    "timed out after 1 s",
  );
});

describe("a guard's reply", () => {
  const box = withHooks(["claude"], closed("PreToolUse", "cat reply"), {}, { cleanUp: afterAll });
  const deny = '"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}';
  const decisionOn = (reply) => {
    box.write({ reply });
    return box.fire("claude", "PreToolUse", BASH).reply?.hookSpecificOutput?.permissionDecision;
  };

  test.each([
    `checking\n{${deny},"systemMessage":"blocked"}`,
    `checking\n{"systemMessage":"blocked",${deny}}`,
    'checking\n{"reason":"no","decision":"block"}\ndone\n',
    'checking\n{\n  "reason": "no",\n  "decision": "block"\n}\n',
    '{"level":"info"}\n{"decision":"block"}\n',
    '{"decision":"block","reason":"use "x""}',
    '{"reason":"use "x"","decision":"block"}',
    '{"hookSpecificOutput":{"permissionDecision":"Deny"}}',
    '{"hookSpecificOutput":{"permissionDecision":"denied"}}',
    '{"permissionDecision":"deny"}',
    '\uFEFF{"decision":"block"}\r\n',
  ])("denies as %j", (reply) => {
    expect(decisionOn(reply)).toBe("deny");
  });

  test("denies after five megabytes of logging", () => {
    expect(decisionOn(`${"checking\n".repeat(600_000)}{${deny}}`)).toBe("deny");
  });

  test.each(["", "all is well\n", "{}", '{"level":"info"}', 'the "decision": pending'])(
    "lets the call through as %j",
    (reply) => {
      expect(decisionOn(reply)).toBeUndefined();
    },
  );
});
