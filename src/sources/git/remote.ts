import { mkdirSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { TackroomError, throwIfCancelled } from "../../model/errors.ts";
import { findGit } from "../../system/git.ts";
import type { Machine } from "../../system/machine.ts";
import type { Env } from "../../system/programs.ts";
import { FULL_COMMIT, shown } from "../address.ts";
import type { Fetch } from "../fetcher.ts";
import { spawnGit } from "./spawn.ts";

const DEFAULT_TIMEOUT_SECONDS = 120;
const ABANDONED_AFTER_MS = 24 * 3600_000;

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
  /** The output was too long, and git was stopped. */
  readonly overflowed: boolean;
  readonly stdout: Buffer;
  readonly complaint: string;
}

/** A bare repository that lives for one look at one remote. Nothing is ever checked out, so no filter or hook runs. */
export interface ScratchRepository {
  readonly url: string;
  readonly folder: string;
  git(args: readonly string[], io?: { input?: string; output?: number }): Promise<GitResult>;
}

export function unreachable(url: string, cause: string): TackroomError {
  return new TackroomError("source_unreadable", `${shown(url)}: ${cause}`);
}

interface RemoteWork<T> extends Pick<Fetch<T>, "source" | "message"> {
  readonly url: string;
  /** With the URL, tells this work from any other. */
  readonly question: readonly (string | undefined)[];
  run(repository: ScratchRepository): Promise<T>;
}

/** Work on a remote, for a `Fetcher` to run. */
export function gitFetch<T>(machine: Machine, { url, question, run, ...named }: RemoteWork<T>): Fetch<T> {
  return {
    ...named,
    key: JSON.stringify([url, ...question]),
    host: /^(?:[^/]*:\/\/)?([^/:]*)/.exec(url)?.[1] || url,
    skipped: (cause) => unreachable(url, cause),
    run: (signal) => inScratchRepository(machine, url, signal, run),
  };
}

async function inScratchRepository<T>(
  machine: Machine,
  url: string,
  signal: AbortSignal | undefined,
  work: (repository: ScratchRepository) => Promise<T>,
): Promise<T> {
  const program = findGit(machine.env);
  if (program === undefined) throw unreachable(url, "git is not on the PATH. Install it to read this source.");
  const seconds = timeoutOf(machine.env);
  const parent = join(machine.cacheDir, "sources", "work");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  await sweep(parent);
  const folder = mkdtempSync(join(parent, "git-"));
  const kept = Object.entries(machine.env).filter(([key]) => !INHERITED.test(key));
  const env = { ...Object.fromEntries(kept), ...QUIET, GIT_DIR: join(folder, "repo") };
  const settings = [...SETTINGS, `core.hooksPath=${join(folder, "no-hooks")}`].flatMap((each) => ["-c", each]);
  const call = { program, cwd: folder, env, timeoutMs: Math.ceil(seconds * 1000), signal };
  const git: ScratchRepository["git"] = async (args, io) => {
    throwIfCancelled(signal);
    const { ok, stopped, stdout, stderr } = await spawnGit({ ...call, ...io, args: [...settings, ...args] });
    throwIfCancelled(signal);
    if (stopped === "timeout") {
      const cause = `git did not finish in ${seconds} s. Set TACKROOM_GIT_TIMEOUT to allow more seconds.`;
      throw new TackroomError("git_timeout", `${shown(url)}: ${cause}`);
    }
    return { ok, overflowed: stopped === "overflow", stdout, complaint: complaintIn(stderr) };
  };
  try {
    return await work({ url, folder, git });
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function complaintIn(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => /\S/.test(line) && !/^(hint|warning):/i.test(line));
  return shown(lines.slice(0, 2).join(" ")).slice(0, 400);
}

function timeoutOf(env: Env): number {
  const seconds = Number(env.TACKROOM_GIT_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0) return Math.min(seconds, 86_400);
  throw new TackroomError("invalid_source", "TACKROOM_GIT_TIMEOUT must be a number of seconds above 0.");
}

/** Clears what killed runs left behind. */
async function sweep(parent: string): Promise<void> {
  for (const name of readdirSync(parent)) {
    const changed = statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_AFTER_MS) await rm(join(parent, name), { recursive: true, force: true });
  }
}

export function failure(repository: ScratchRepository, result: GitResult): TackroomError {
  const cause = result.complaint.replace(/^fatal: |\.$/g, "") || "git failed";
  return unreachable(repository.url, `${cause}. Check that \`git ls-remote\` reaches it without asking for anything.`);
}

/** The remote's refs, with each annotated tag at the commit that it names. */
export async function listRefs(
  repository: ScratchRepository,
  patterns: readonly string[],
): Promise<Map<string, string>> {
  const result = await repository.git(["ls-remote", "--", repository.url, ...patterns]);
  if (!result.ok) throw failure(repository, result);
  const refs = new Map<string, string>();
  for (const line of result.stdout.toString().split("\n")) {
    const [commit = "", ref] = line.trim().split("\t");
    if (ref !== undefined && FULL_COMMIT.test(commit)) refs.set(ref.replace(/\^\{\}$/, ""), commit);
  }
  return refs;
}

/** A full commit, or else the start of one that only the history can complete. */
export async function resolveRev(repository: ScratchRepository, rev = "HEAD"): Promise<string> {
  const names = [rev, `refs/tags/${rev}`, `refs/heads/${rev}`];
  const refs = await listRefs(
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
export async function fetchCommit(repository: ScratchRepository, wanted: string): Promise<string> {
  const sample = FULL_COMMIT.test(wanted) ? wanted : ((await listRefs(repository, ["HEAD"])).get("HEAD") ?? "");
  const format = sample.length > 40 ? ["--object-format=sha256"] : [];
  const made = await repository.git(["init", "--quiet", "--bare", "--template=", ...format]);
  if (!made.ok) throw failure(repository, made);
  const attempts = [
    ...(FULL_COMMIT.test(wanted) ? [["--depth=1", "--", repository.url, wanted]] : []),
    ["--", repository.url, "+refs/heads/*:refs/seen/heads/*", "+refs/tags/*:refs/seen/tags/*"],
    ["--", repository.url, "+refs/*:refs/seen/all/*"],
  ];
  for (const attempt of attempts) {
    const result = await repository.git([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      "--update-shallow",
      ...attempt,
    ]);
    if (!result.ok && attempt[0] === "--depth=1") continue;
    if (!result.ok) throw failure(repository, result);
    const found = await repository.git(["rev-parse", "--quiet", "--verify", `${wanted}^{commit}`]);
    if (found.ok) return found.stdout.toString().trim();
  }
  const way = 'If its history was rewritten, run `tackroom update`, or correct the "rev".';
  throw unreachable(repository.url, `has no commit ${wanted}. ${way}`);
}
