import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bareNode, CLI, medians, row, scratch, timed, writeFiles } from "../measure.mjs";

/** What the relay adds to a guard: its registered command against the script alone, each started by `sh -c`. And a policy's check. */
export default function relay() {
  const { top, env } = scratch();
  const cwd = writeFiles(join(top, "project"), [
    [
      "tackroom.toml",
      'harnesses = ["gemini"]\n[hooks.guard]\nevent = "PreToolUse"\nmatcher = "Bash"\nscript = "guard.sh"\n',
    ],
    ["guard.sh", '#!/bin/sh\nread -r event\necho "Not here." >&2\nexit "${DENY:-2}"\n'],
  ]);
  const command = "npm run build && FOO=1 cat src/a.txt | sort > migrations/2.sql";
  const input = `${JSON.stringify({ session_id: "s", tool_name: "run_shell_command", tool_input: { command } })}\n`;
  const denying = (line, folder) => () => {
    const { ms, stdout } = timed(["sh", "-c", line], { cwd: folder, env, input });
    if (JSON.parse(stdout).decision !== "deny") throw new Error(`It did not deny: ${stdout}`);
    return ms;
  };
  // Half are on commands and half on paths, and only the last of all takes the call.
  const rules = Array.from({ length: 99 }, (_, at) => [
    `Bash(tool-${at} run --force*)`,
    `${at % 2 ? "Read" : "Edit"}(private-${at}/**/*.key)`,
  ]).flat();
  const deny = JSON.stringify([...rules, "Read(.env)", "Edit(migrations/**)"]);
  const policed = writeFiles(join(top, "policy"), [
    ["tackroom.toml", `harnesses = ["gemini"]\n[permissions]\ndeny = ${deny}\n`],
  ]);
  const { node, script, relayed, checked } = medians(101, {
    node: () => bareNode(env),
    script: () => timed(["sh", "-c", "sh guard.sh"], { cwd, env: { ...env, DENY: "0" }, input }).ms,
    relayed: denying(registered(cwd, env), cwd),
    checked: denying(registered(policed, env), policed),
  });
  const times = `${relayed.toFixed(1)} ms relayed, ${script.toFixed(1)} ms alone, node ${node.toFixed(1)} ms`;
  return [
    row("The relay's own time, against `node -e 0`", (relayed - script) / node, { atMost: 1.6, detail: times }),
    row("A permission check with 200 rules, against `node -e 0`", checked / node, {
      atMost: 2,
      detail: `${checked.toFixed(1)} ms, node ${node.toFixed(1)} ms`,
    }),
  ];
}

function registered(cwd, env) {
  timed([process.execPath, CLI, "apply"], { cwd, env });
  return JSON.parse(readFileSync(join(cwd, ".gemini/settings.json"), "utf8")).hooks.BeforeTool[0].hooks[0].command;
}
