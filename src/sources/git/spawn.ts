import { spawn } from "node:child_process";
import { endWithChildren } from "../../system/end-process.ts";
import type { Env } from "../../system/programs.ts";

const MAX_OUTPUT_BYTES = 64 << 20;

export interface GitCall {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Env;
  readonly input?: string | undefined;
  /** A file descriptor that takes the output. */
  readonly output?: number | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

export interface GitExit {
  readonly ok: boolean;
  /** Why git was stopped, if it was. */
  readonly stopped: "timeout" | "overflow" | "abort" | undefined;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Settles only once git has ended, so that its folder can be removed. */
export function spawnGit({
  program,
  args,
  cwd,
  env,
  input = "",
  output,
  timeoutMs,
  signal,
}: GitCall): Promise<GitExit> {
  // In a session of its own, ssh finds no terminal to ask on, and git's helpers can be stopped along with it.
  const detached = process.platform !== "win32";
  const child = spawn(program, args, {
    cwd,
    env,
    detached,
    windowsHide: true,
    stdio: ["pipe", output ?? "pipe", "pipe"],
  });
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let stopped: GitExit["stopped"];
  const stop = (cause: GitExit["stopped"]): void => {
    if (stopped) return;
    stopped = cause;
    if (child.pid !== undefined) endWithChildren(child.pid);
    // A helper that got away would hold these open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  let bytes = 0;
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) stop("overflow");
      else chunks[name].push(chunk);
    });
  }
  // Git may end without reading its input.
  child.stdin?.on("error", () => {}).end(input);
  child.on("error", (error) => chunks.stderr.push(Buffer.from(error.message)));
  const timer = setTimeout(() => stop("timeout"), timeoutMs);
  const abort = (): void => stop("abort");
  signal?.addEventListener("abort", abort);
  return new Promise((resolve) => {
    child.once("close", (status) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      const stderr = Buffer.concat(chunks.stderr).toString();
      resolve({ ok: status === 0 && !stopped, stopped, stdout: Buffer.concat(chunks.stdout), stderr });
    });
  });
}
