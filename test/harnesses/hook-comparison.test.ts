// One script in real Claude Code, first as its author registered it and then adopted. The model must be sent the same.
import { expect, test } from "vitest";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { MANIFESTS, start } from "./support/harness.ts";

const says = (reply) => `echo '${JSON.stringify(reply)}'`;
const specific = (hookEventName, fields) => says({ hookSpecificOutput: { hookEventName, ...fields } });
const once = (script) => `grep -q 'active":false' || exit 0\n${script}`;
const DENY = { permissionDecision: "deny", permissionDecisionReason: "MARK" };
const shell = [{ shell: "touch ran; echo SECRET" }];
const asks = { args: ["--print"] };

const CASES = [
  ["SessionStart", "plain text", "echo MARK"],
  ["SessionStart", "exit 2", "echo MARK >&2; exit 2"],
  ["UserPromptSubmit", "context", specific("UserPromptSubmit", { additionalContext: "MARK" })],
  ["UserPromptSubmit", "exit 2", "echo MARK >&2; exit 2"],
  ["PreToolUse", "exit 2", "echo MARK >&2; exit 2"],
  ["PreToolUse", "a denial with exit 1", `${specific("PreToolUse", DENY)}; exit 1`],
  ["PreToolUse", "a crash", "echo MARK >&2; exit 1"],
  ["PreToolUse", "an order to stop", says({ continue: false, stopReason: "MARK" })],
  [
    "PreToolUse",
    "an input with a key left out",
    specific("PreToolUse", { updatedInput: { command: "echo MARK" } }),
    { steps: [{ tool: "Bash", input: { command: "touch ran", run_in_background: true } }] },
  ],
  [
    "PreToolUse",
    "a condition",
    "echo MARK >&2; exit 2",
    { handler: { if: "Bash(touch *)" }, steps: [{ shell: "mkdir made" }, ...shell] },
  ],
  [
    "PermissionRequest",
    "an approval of another command",
    specific("PermissionRequest", { decision: { behavior: "allow", updatedInput: { command: "touch made" } } }),
    asks,
  ],
  ["PermissionRequest", "exit 2", "echo MARK >&2; exit 2", asks],
  [
    "PostToolUse",
    "a redacted output",
    specific("PostToolUse", { updatedToolOutput: { stdout: "MARK", stderr: "", interrupted: false, isImage: false } }),
  ],
  ["PostToolUse", "plain text", "echo MARK"],
  ["PostToolUse", "exit 2", "echo MARK >&2; exit 2"],
  ["PostToolUse", "a block", says({ decision: "block", reason: "MARK" })],
  [
    "PostToolUseFailure",
    "context",
    specific("PostToolUseFailure", { additionalContext: "MARK" }),
    { steps: [{ shell: "exit 3" }] },
  ],
  ["PostToolBatch", "context", specific("PostToolBatch", { additionalContext: "MARK" })],
  ["Stop", "context", once(specific("Stop", { additionalContext: "MARK" }))],
  ["Stop", "a block", once(says({ decision: "block", reason: "MARK" }))],
  ["Stop", "exit 2", once("echo MARK >&2; exit 2"), { namesCommand: true }],
  [
    "SubagentStop",
    "a block",
    once(says({ decision: "block", reason: "MARK" })),
    { steps: [{ delegate: "general-purpose" }] },
  ],
  ["PreCompact", "exit 2", "echo MARK >&2; exit 2", { next: "/compact" }],
];

test.concurrent.for(CASES)("%s, %s", async ([event, , script, options = {}], { onTestFinished }) => {
  const { handler, steps = shell, args, next, namesCommand } = options;
  const box = sandbox({ "hook.sh": `echo >> fired\n${script}` }, { cleanUp: onTestFinished });
  const recipe = { ...MANIFESTS.claude.headless, ...(args && { args }) };
  const observe = async () => {
    let run = await start("claude", box, { recipe, steps, mayFail: true });
    if (next) run = await start("claude", box, { recipe, prompt: next, extraArgs: ["--continue"], mayFail: true });
    const told = run.requests.map(({ text }) => text.split("\n").filter((line) => /MARK|^SECRET/.test(line)));
    // Claude Code puts the registered command before the reason of a Stop hook's exit 2.
    const plain = told.map((lines) => lines.map((line) => (namesCommand ? line.replace(/^\[.*\]: /, "") : line)));
    const seen = { fired: box.read("fired").length, made: ["ran", "made"].filter(box.has), told: plain };
    box.write({ fired: null, ran: null, made: null });
    return seen;
  };
  box.write({
    ".claude/settings.json": {
      hooks: { [event]: [{ hooks: [{ type: "command", command: "sh hook.sh", ...handler }] }] },
    },
  });
  const native = await observe();
  box.write({ "tackroom.toml": harnesses("claude") });
  box.ok("adopt --all");
  expect(box.read(".claude/settings.json")).toContain("relay.cjs");
  expect(await observe()).toEqual(native);
});
