import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, TackroomError } from "../../model/errors.ts";
import { type Env, findProgram, type Machine } from "../../system/machine.ts";
import { FULL_COMMIT, shown } from "../address.ts";

const DEFAULT_TIMEOUT_SECONDS = 120;
const ABANDONED_AFTER_MS = 24 * 3600_000;
const MAX_OUTPUT_BYTES = 64 << 20;

/** Set when tackroom runs inside a git hook or alias, and all about another repository. */
const INHERITED =
  /^(GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|INTERNAL_SUPER_PREFIX|SHALLOW_FILE|GRAFT_FILE|REPLACE_REF_BASE|QUARANTINE_PATH|DEFAULT_HASH|CONFIG|\w+_PATHSPECS)|SSH_ASKPASS)$/i;
const QUIET: Env = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
};
const SETTINGS = ["protocol.ext.allow=never", "gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false"];

export interface GitResult {
  readonly ok: boolean;
  /** The output passed `MAX_OUTPUT_BYTES`, and git was stopped. */
  readonly overflowed: boolean;
  readonly stdout: Buffer;
  readonly complaint: string;
}

/** A bare repository that lives for one look at one remote. Nothing is ever checked out, so no filter or hook runs. */
export interface ScratchRepository {
  readonly url: string;
  readonly folder: string;
  git(args: readonly string[], io?: { input?: string; output?: number }): GitResult;
}

export function unreachable(url: string, cause: string): TackroomError {
  return new TackroomError("source_unreadable", `${shown(url)}: ${cause}`);
}

export function inScratchRepository<T>(machine: Machine, url: string, work: (repository: ScratchRepository) => T): T {
  const program = findProgram("git", machine.env);
  if (program === undefined) throw unreachable(url, "git is not on the PATH. Install it to read this source.");
  const parent = join(machine.cacheDir, "sources", "work");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  sweep(parent);
  const folder = mkdtempSync(join(parent, "git-"));
  const kept = Object.entries(machine.env).filter(([key]) => !INHERITED.test(key));
  const env = { ...Object.fromEntries(kept), ...QUIET, GIT_DIR: join(folder, "repo") };
  const settings = [...SETTINGS, `core.hooksPath=${join(folder, "no-hooks")}`].flatMap((each) => ["-c", each]);
  const git: ScratchRepository["git"] = (args, io = {}) => {
    const stdio: SpawnSyncOptions["stdio"] = ["pipe", io.output ?? "pipe", "pipe"];
    return run(program, [...settings, ...args], { cwd: folder, env, input: io.input ?? "", stdio }, url);
  };
  try {
    return work({ url, folder, git });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function run(program: string, args: readonly string[], options: SpawnSyncOptions, url: string): GitResult {
  const seconds = timeoutOf(options.env ?? {});
  // In a session of its own, ssh finds no terminal to ask on, and git's helpers can be stopped along with it.
  const detached = process.platform !== "win32";
  const limits = { timeout: Math.ceil(seconds * 1000), maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const;
  const result = spawnSync(program, args, { ...options, ...limits, windowsHide: true, detached } as SpawnSyncOptions);
  const code = errorCode(result.error);
  if (detached && result.pid > 0 && (code === "ETIMEDOUT" || code === "ENOBUFS")) stopGroup(result.pid);
  if (code === "ETIMEDOUT") {
    const cause = `git did not finish in ${seconds} s. Set TACKROOM_GIT_TIMEOUT to allow more seconds.`;
    throw new TackroomError("git_timeout", `${shown(url)}: ${cause}`);
  }
  const lines = String(result.stderr ?? result.error?.message ?? "").split("\n");
  return {
    ok: result.status === 0 && result.error === undefined,
    overflowed: code === "ENOBUFS",
    stdout: Buffer.isBuffer(result.stdout) ? result.stdout : Buffer.alloc(0),
    complaint: shown(
      lines
        .filter((line) => /\S/.test(line) && !/^(hint|warning):/i.test(line))
        .slice(0, 2)
        .join(" "),
    ).slice(0, 400),
  };
}

function timeoutOf(env: Env): number {
  const seconds = Number(env.TACKROOM_GIT_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0) return Math.min(seconds, 86_400);
  throw new TackroomError("invalid_source", "TACKROOM_GIT_TIMEOUT must be a number of seconds above 0.");
}

function stopGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // All of them have ended already.
  }
}

/** Clears what killed runs left behind. */
function sweep(parent: string): void {
  for (const name of readdirSync(parent)) {
    const changed = statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_AFTER_MS) rmSync(join(parent, name), { recursive: true, force: true });
  }
}

export function failure(repository: ScratchRepository, result: GitResult): TackroomError {
  const cause = result.complaint.replace(/^fatal: |\.$/g, "") || "git failed";
  return unreachable(repository.url, `${cause}. Check that \`git ls-remote\` reaches it without asking for anything.`);
}

/** The remote's refs, with each annotated tag at the commit that it names. */
export function listRefs(repository: ScratchRepository, patterns: readonly string[]): Map<string, string> {
  const result = repository.git(["ls-remote", "--", repository.url, ...patterns]);
  if (!result.ok) throw failure(repository, result);
  const refs = new Map<string, string>();
  for (const line of result.stdout.toString().split("\n")) {
    const [commit = "", ref] = line.trim().split("\t");
    if (ref !== undefined && FULL_COMMIT.test(commit)) refs.set(ref.replace(/\^\{\}$/, ""), commit);
  }
  return refs;
}

/** A full commit, or else the start of one that only the history can complete. */
export function resolveRev(repository: ScratchRepository, rev = "HEAD"): string {
  const names = [rev, `refs/tags/${rev}`, `refs/heads/${rev}`];
  const refs = listRefs(
    repository,
    names.flatMap((name) => [name, `${name}^{}`]),
  );
  const commit = names.map((name) => refs.get(name)).find(Boolean);
  if (commit !== undefined) return commit;
  if (/^[0-9a-f]{4,}$/i.test(rev)) return rev.toLowerCase();
  const cause = rev === "HEAD" ? 'has no default branch. Give a "rev".' : `has no branch or tag "${rev}".`;
  throw unreachable(repository.url, cause);
}

/** Brings one commit, alone where the server allows it, and returns its full name. */
export function fetchCommit(repository: ScratchRepository, wanted: string): string {
  const sample = FULL_COMMIT.test(wanted) ? wanted : (listRefs(repository, ["HEAD"]).get("HEAD") ?? "");
  const format = sample.length > 40 ? ["--object-format=sha256"] : [];
  const made = repository.git(["init", "--quiet", "--bare", "--template=", ...format]);
  if (!made.ok) throw failure(repository, made);
  const attempts = [
    ...(FULL_COMMIT.test(wanted) ? [["--depth=1", "--", repository.url, wanted]] : []),
    ["--", repository.url, "+refs/heads/*:refs/seen/heads/*", "+refs/tags/*:refs/seen/tags/*"],
    ["--", repository.url, "+refs/*:refs/seen/all/*"],
  ];
  for (const attempt of attempts) {
    const result = repository.git([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      "--update-shallow",
      ...attempt,
    ]);
    if (!result.ok && attempt[0] === "--depth=1") continue;
    if (!result.ok) throw failure(repository, result);
    const found = repository.git(["rev-parse", "--quiet", "--verify", `${wanted}^{commit}`]);
    if (found.ok) return found.stdout.toString().trim();
  }
  const way = 'If its history was rewritten, run `tackroom update`, or correct the "rev".';
  throw unreachable(repository.url, `has no commit ${wanted}. ${way}`);
}
