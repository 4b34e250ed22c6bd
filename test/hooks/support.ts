import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { harnesses, sandbox } from "../support/sandbox.ts";

const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  copilot: ".github/hooks/tackroom.json",
  cursor: ".cursor/hooks.json",
  antigravity: ".agents/hooks.json",
  codebuddy: ".codebuddy/settings.json",
  vscode: ".github/hooks/tackroom-vscode.json",
};

export const REPAIR = "\nIt is fail-closed. Ask the user to mend it; `tackroom hook test` runs it alone.";
export const BASH = { session_id: "s", tool_name: "Bash", tool_input: { command: "ls" } };
export const reasonOf = ({ reply }) => reply?.hookSpecificOutput?.permissionDecisionReason;
/** Claude Code's reply for an event. */
export const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });

/** A folder as `pwd` prints it, which on Windows is not as Node writes it. */
export const inShell = ({ env }, cwd) => spawnSync("sh", ["-c", "pwd"], { cwd, env, encoding: "utf8" }).stdout.trim();

export const hook = (name, event, rest) => `[hooks.${name}]\nevent = "${event}"\n${rest}\n`;

export function withHooks(keys, config, files = {}, options = {}) {
  const box = sandbox({ "tackroom.toml": harnesses(keys) + config, ...files }, options);
  box.ok("apply --yes");
  /** The commands that a harness has registered under its own name for an event. */
  const commands = (key, event) => {
    const { hooks, tackroom } = JSON.parse(readFileSync(join(box.project, FILES[key]), "utf8"));
    return (hooks ?? tackroom)[event].flatMap((entry) => entry.hooks ?? entry).map((each) => each.command ?? each.bash);
  };
  /** Runs a registered command as a harness does. */
  const call = (command, payload, { cwd = box.project, env = {}, shell = "sh" } = {}) => {
    const input = typeof payload === "string" ? payload : JSON.stringify(payload);
    const ran = spawnSync(shell, ["-c", command], { cwd, env: { ...box.env, ...env }, input, encoding: "utf8" });
    const reply = ran.stdout.startsWith("{") ? JSON.parse(ran.stdout) : ran.stdout || undefined;
    return { code: ran.status, stderr: ran.stderr, reply };
  };
  const fire = (key, event, payload, settings = {}) => call(commands(key, event)[0], payload, settings);
  return { ...box, commands, call, fire };
}
