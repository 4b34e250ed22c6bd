import { setTimeout as sleep } from "node:timers/promises";
import { x } from "tinyexec";
import { type ProcessMark, watchTree } from "./process-tree.ts";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: string;
  /** Keeps the input open, and ends the program once its output is enough. */
  until?: (stdout: string) => boolean;
  timeoutMs: number;
  mark: ProcessMark;
  signal?: AbortSignal;
  /** Brings the time limit forward. */
  halt?: AbortSignal;
}

export interface Exit {
  outcome: "finished" | "crashed" | "timeout" | "absent";
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end, and ends whatever it left running. An abort does the same, and then throws. */
export async function launch(options: Launch): Promise<Exit> {
  const { program, args, cwd, env, stdin, until, timeoutMs, mark, signal, halt } = options;
  signal?.throwIfAborted();
  // tinyexec, which starts Windows shims, adds our own variables unless each is unset.
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const nodeOptions = { cwd, env: { ...unset, ...env }, detached: process.platform !== "win32", windowsHide: true };
  const child = x(program, args, { nodePath: false, nodeOptions }).process;
  if (!child) throw new Error(`${program} was not started.`);
  const endTree = child.pid === undefined ? undefined : watchTree(child.pid, mark);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (chunk: string) => {
      output[name] += chunk;
    });
  }
  // A program may exit without reading its input.
  child.stdin?.on("error", () => {}).write(stdin);
  if (!until) child.stdin?.end();
  const closed = new Promise((resolve) => child.once("close", resolve));

  const over = new AbortController();
  const ending = await new Promise<Pick<Exit, "outcome" | "exitCode">>((resolve) => {
    const stop = (): void => resolve({ outcome: "timeout", exitCode: null });
    sleep(timeoutMs, undefined, { signal: over.signal }).then(stop, () => {});
    for (const each of [signal, halt]) each?.addEventListener("abort", stop, { signal: over.signal });
    child.stdout?.on("data", () => until?.(output.stdout) && resolve({ outcome: "finished", exitCode: null }));
    child.once("exit", (exitCode) => resolve({ outcome: exitCode === 0 ? "finished" : "crashed", exitCode }));
    child.once("error", (error: NodeJS.ErrnoException) => {
      output.stderr += error.message;
      resolve({ outcome: error.code === "ENOENT" ? "absent" : "crashed", exitCode: null });
    });
  });
  over.abort();
  await endTree?.();
  // A descendant that got away could hold the pipes open for ever.
  await Promise.race([closed, sleep(2000, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  signal?.throwIfAborted();
  return { ...ending, ...output };
}
