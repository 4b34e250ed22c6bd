import { type Env, findProgram } from "./programs.ts";

export interface GitRun {
  readonly ok: boolean;
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Windows starts no script without a shell, so one named git must not hide the program. */
export function findGit(env: Env): string | undefined {
  return findProgram(process.platform === "win32" ? "git.exe" : "git", env);
}

/** Runs git on a local repository; undefined where git is not installed. */
export function runGit(cwd: string, env: Env, args: readonly string[], input?: string): GitRun | undefined {
  // By its full path, since Windows would first look for a git.exe in the project.
  const program = findGit(env);
  if (program === undefined) return undefined;
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const options = { cwd, env, input, maxBuffer: 1 << 30, windowsHide: true };
  const { status, stdout, stderr } = spawnSync(program, ["-c", "core.fsmonitor=false", ...args], options);
  return { ok: status === 0, status, stdout: stdout ?? Buffer.alloc(0), stderr: String(stderr ?? "") };
}

/** Git's output, or undefined where it fails or is not installed. */
export function askGit(cwd: string, env: Env, args: readonly string[], input?: string): string | undefined {
  const run = runGit(cwd, env, args, input);
  return run?.ok ? run.stdout.toString().replace(/\n$/, "") : undefined;
}

export function isTracked(cwd: string, env: Env, path: string): boolean {
  return askGit(cwd, env, ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", path]) !== undefined;
}
