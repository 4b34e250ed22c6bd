import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT, writeFiles } from "../measure.mjs";
import { OWN_FILES, projectOf } from "./project.mjs";

const screen = (status) =>
  `printf '\\033[H\\033[2J'; cat "${join(ROOT, `test/fixtures/screens/claude-${status}.txt`)}"`;

/** Does some work, asks a question as Claude Code does, and has a turn after the answer and after each message. */
const AGENT = `#!/bin/sh
case "$PWD" in */one) echo Work > work.txt; esac
stty -icanon; ${screen("waiting")}
turn() { ${screen("working")}; sleep 1; ${screen("idle")}; }
head -c 1 > /dev/null; turn
while read -r _; do turn; done
`;
const WITH_ONE_AGENT = [
  ...["profile add work --harness claude", "profile list", "run @work --worktree one --detach --task Go"],
  ...["wait 1 --timeout 60", "ps", "peek 1", "answer 1 yes", "wait 1 --timeout 60", "reply 1"],
  ...["send 1 Hello --wait --timeout 60", "diff 1", "worktree list"],
];

/** The fleet's commands, with agents at work in a repository that has this set-up. */
export async function withAgents(files) {
  const { top, env, commit, measure } = projectOf([...OWN_FILES, ...files]);
  chmodSync(join(writeFiles(join(top, "bin"), [["claude", AGENT]]), "claude"), 0o755);
  measure("apply");
  commit();
  const tmux = (...words) => execFileSync("tmux", words, { env, encoding: "utf8" }).trim();
  try {
    const times = WITH_ONE_AGENT.map(measure);

    // Inside tmux, `attach` moves the client that is there.
    const client = spawn("tmux", ["-C", "attach"], { env });
    await once(client.stdout, "data");
    env.TMUX = tmux("display-message", "-p", "#{socket_path},#{pid},0");
    times.push(measure("attach 1"));
    delete env.TMUX;

    times.push(...["land 1", "run claude --worktree two --detach"].map(measure));
    tmux("kill-server");
    await sleep(500);
    times.push(...["restore", "kill --all"].map(measure));
    const pane = tmux("new-session", "-dP", "-F", "#{pane_id}", "-c", top, "cat");
    return [...times, ...[`enlist ${pane} claude`, "worktree remove two", "profile remove work"].map(measure)];
  } finally {
    spawnSync("tmux", ["kill-server"], { env });
  }
}
