import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { ALL, CLI, sandbox } from "../support/sandbox.ts";

const PROGRAM = join(import.meta.dirname, "scripted-agent.mjs");
const shQuoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export const eventually = (read, timeout = 40_000) => expect.poll(read, { timeout, interval: 100 });

function tmuxAt(env, ...first) {
  return (...words) =>
    spawnSync("tmux", ["-u", ...first, ...words], { env, encoding: "utf8" }).stdout.replace(/\n$/, "");
}

/** A sandbox with a tmux server of its own. With `scripted`, every harness's program is scripted-agent.mjs. */
export function fleet(files = {}, { scripted = [...ALL, "agy", "agent", "acme"], name = "shop" } = {}) {
  needs("tmux");
  const box = sandbox(files, { name });
  const bin = write(
    join(box.top, "bin"),
    Object.fromEntries(scripted.map((each) => [each, `#!/bin/sh\nexec node ${shQuoted(PROGRAM)} "$@"\n`])),
  );
  const stage = write(join(box.top, "stage"), {});
  Object.assign(box.env, { PATH: bin + delimiter + box.env.PATH, TMUX_TMPDIR: box.top, LANG: "C.UTF-8", STAGE: stage });
  const tmux = tmuxAt(box.env);
  const outer = tmuxAt(box.env, "-S", join(box.top, "terminal"), "-f", "/dev/null");
  /** Returns once the panes' programs have ended too. */
  const stopServer = async (server = tmux) => {
    const pids = server("list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}").split("\n").filter(Boolean);
    server("kill-server");
    const groups = () => spawnSync("ps", ["-eo", "pgid=,stat="], { encoding: "utf8" }).stdout;
    await eventually(() => pids.filter((pid) => new RegExp(`^ *${pid} +[^Z ]`, "m").test(groups()))).toEqual([]);
  };
  onTestFinished(async () => {
    await stopServer(outer);
    await stopServer();
  });

  const file = (agent, ending) => join(stage, `${agent.replaceAll("/", "_")}.${ending}`);
  const read = (agent, ending) => (existsSync(file(agent, ending)) ? readFileSync(file(agent, ending), "utf8") : "");
  const ps = (options = {}) => box.json("ps", options).agents;
  const find = (agent) => ps().find((each) => each.name === agent);
  let terminals = 0;

  return {
    ...box,
    bin,
    cli: CLI,
    tmux,
    stopServer,
    ps,
    find,
    /** Starts agents in the background, and gives the first one's name. */
    launch(words, options = {}) {
      const list = typeof words === "string" ? words.split(" ") : words;
      return JSON.parse(box.ok(["run", "--detach", "--json", ...list], options).stdout).agents[0].name;
    },
    /** How the scripted agent was started: `{args, cwd, env, pid}`. */
    async started(agent) {
      await eventually(() => read(agent, "start")).not.toBe("");
      return JSON.parse(read(agent, "start"));
    },
    forgetStart: (agent) => writeFileSync(file(agent, "start"), ""),
    /** Gives the scripted agent its next scene, and waits until it is on the screen. */
    async play(agent, scene) {
      const cue = JSON.stringify({ ...(typeof scene === "string" ? { screen: scene } : scene), id: Math.random() });
      writeFileSync(file(agent, "cue"), cue);
      await eventually(() => read(agent, "played")).toBe(cue);
    },
    /** All that has been typed into it. */
    typed: (agent) => read(agent, "input"),
    /** A shell on a real terminal: a pane of a second tmux server, which the command knows nothing of. */
    async terminal(width = 80, height = 24) {
      const id = `terminal${terminals++}`;
      write(bin, { tackroom: `#!/bin/sh\nexec node ${shQuoted(CLI)} "$@"\n` });
      const shell = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "PS1=$ ", "bash", "--norc", "--noprofile"];
      outer("new-session", "-d", "-s", id, "-x", String(width), "-y", String(height), "-c", box.project, ...shell);
      const target = ["-t", `=${id}:`];
      const terminal = {
        screen: (...flags) => outer("capture-pane", "-p", ...flags, ...target),
        keys: (...keys) => outer("send-keys", ...target, ...keys),
        enter: (line) => outer("send-keys", ...target, "-l", line, ";", "send-keys", ...target, "Enter"),
        paste: (text) => outer("set-buffer", text, ";", "paste-buffer", "-p", ...target),
        ask: (format) => outer("display-message", "-p", ...target, format),
        resize: (x, y) => outer("resize-window", ...target, "-x", String(x), "-y", String(y)),
        shows: (text) => eventually(() => terminal.screen()).toMatch(text),
      };
      await terminal.shows("$");
      return terminal;
    },
  };
}

export const PERMISSION = (command = "touch a") => ({
  above: `Bash command\n  ${command}\nDo you want to proceed?`,
  menu: ["Yes", "Yes, and don't ask again", "No"],
});
export const WORKING = "✻ Pondering… (3s · esc to interrupt)\n────────\n❯ \n────────";
export const IDLE = "● All done.\n────────\n❯ \n────────\n  ? for shortcuts";
