// The two ways in which an operation hands this terminal to another program.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { x } from "tinyexec";
import { TackroomError } from "../../model/errors.ts";
import type { Terminal } from "../../model/fleet.ts";

/** What tmux prints on failure becomes the error. */
export const runTmuxClient: Terminal = ({ program, args, env }) => {
  const child = spawn(program, args, { env, stdio: ["inherit", "inherit", "pipe"] });
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint += chunk;
  });
  return new Promise((settle, fail) => {
    child.on("error", fail);
    child.on("close", (code) =>
      code && complaint ? fail(new TackroomError("tmux_failed", `tmux: ${complaint.trim()}`)) : settle(code ?? 0),
    );
  });
};

/** This process stays only to pass on signals and the exit code. */
export const runAgent: Terminal = ({ program, args, env, cwd }) => {
  const options = { cwd, env, stdio: "inherit" } as const;
  // On Windows, a harness from npm is a batch file, which tinyexec knows how to start.
  const child =
    process.platform === "win32"
      ? x(program, [...args], { nodePath: false, nodeOptions: options }).process
      : spawn(program, args, options);
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => {});
  for (const signal of ["SIGHUP", "SIGTERM"] as const) process.on(signal, () => child?.kill(signal));
  return new Promise((settle, fail) => {
    child?.on("error", (error) => fail(new TackroomError("launch_failed", `${program}: ${error.message}`)));
    child?.on("exit", (code, signal) => settle(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
};
