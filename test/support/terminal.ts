import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { needs } from "./machine.ts";
import { CLI } from "./sandbox.ts";

/** Runs the command on a real terminal of 80 columns, in a tmux server of its own. */
export function onTerminal(box, words) {
  needs("tmux");
  const socket = ["-u", "-f", "/dev/null", "-S", join(box.top, "terminal.sock")];
  const tmux = (...args) => execFileSync("tmux", [...socket, ...args], { env: box.env, encoding: "utf8" });
  const command = ["sh", "-c", '"$@"; echo "exit $?"; read -r _', "sh", process.execPath, CLI, ...words];
  tmux("new-session", "-d", "-x", "80", "-y", "200", "-c", box.project, ...command);
  onTestFinished(() => void spawnSync("tmux", [...socket, "kill-server"], { env: box.env }));
  const screen = (...flags) => tmux("capture-pane", "-p", "-J", ...flags).trimEnd();
  return {
    screen,
    shows: (text) => expect.poll(screen, { timeout: 60_000 }).toContain(text),
    press: (...keys) => tmux("send-keys", ...keys),
  };
}
