import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { snapshot } from "../support/files.ts";

export const GUARD = "#!/bin/sh\nif grep -q forbidden; then echo 'Not here.' >&2; exit 2; fi\n";

export const guard = (script, more = "") =>
  `[hooks.guard]\nevent = "PreToolUse"\nmatcher = "Bash"\nscript = "${script}"\n${more}\n`;

/** Runs Claude Code's registered PreToolUse hooks on a shell command, and gives the reasons of those that deny it. */
export function denials(box, command, { cwd = box.project, settings = join(cwd, ".claude/settings.json") } = {}) {
  const input = JSON.stringify({ session_id: "s", cwd, tool_name: "Bash", tool_input: { command } });
  const handlers = JSON.parse(readFileSync(settings, "utf8")).hooks.PreToolUse.flatMap(({ hooks }) => hooks);
  return handlers.flatMap((handler) => {
    const env = { ...box.env, CLAUDE_PROJECT_DIR: cwd };
    const { status, stdout, stderr } = spawnSync("sh", ["-c", handler.command], { cwd, env, input, encoding: "utf8" });
    const reply = stdout.startsWith("{") ? JSON.parse(stdout).hookSpecificOutput : undefined;
    return status === 2
      ? [stderr.trim()]
      : reply?.permissionDecision === "deny"
        ? [reply.permissionDecisionReason]
        : [];
  });
}

/** The files that are called after tackroom, or that name its folder, its markers or its commands. */
export function traces(folder) {
  const trace = /\.tackroom\b|\.config\/tackroom|tackroom:(begin|end)|tackroom (apply|hook test)/;
  return Object.entries(snapshot(folder)).flatMap(([place, content]) =>
    place.includes("tackroom") || trace.test(content) ? [place] : [],
  );
}
