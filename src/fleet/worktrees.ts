import { cpSync, mkdirSync, rmdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { CONFIG_FILE, ITEMS_FOLDER, LOCK_FILE, PERSONAL_CONFIG_FILE, PERSONAL_FOLDER } from "../config/scope.ts";
import { TackroomError } from "../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { liveDisk } from "../system/disk.ts";
import { runGit } from "../system/git.ts";
import { digest } from "../system/hash.ts";
import type { Machine } from "../system/machine.ts";
import { isInside, toPosix } from "../system/paths.ts";
import { checkName } from "./names.ts";
import { readState, writeState } from "./store.ts";

const INCLUDE_FILE = ".worktreeinclude";
/** In the worktree's own git folder, which goes with it. */
const SEED_FILE = "tackroom-seed.json";
/** Set when tackroom runs inside a git hook or alias, and about another checkout. */
const INHERITED = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;

export interface Worktree {
  readonly name: string;
  readonly folder: string;
  /** The project's root in it. */
  readonly root: string;
  /** The repository's first checkout. */
  readonly main: string;
}

/** What tackroom put into a worktree, which is therefore nobody's work while it is unchanged. */
interface Seed {
  readonly files: Record<string, string>;
  readonly ownsBranch: boolean;
}

function attempt(machine: Machine, cwd: string, args: string[]): { ok: boolean; stdout: string; complaint: string } {
  const env = Object.fromEntries(Object.entries(machine.env).filter(([key]) => !INHERITED.test(key)));
  const run = runGit(cwd, env, args);
  if (!run) throw new TackroomError("git_failed", "a worktree needs git, which is not on the PATH.");
  return { ok: run.ok, stdout: run.stdout.toString(), complaint: run.stderr.trim().split("\n").at(-1) ?? "" };
}

function git(machine: Machine, cwd: string, ...args: string[]): string {
  const { ok, stdout, complaint } = attempt(machine, cwd, args);
  if (!ok) throw new TackroomError("git_failed", `${cwd}: git ${args[0]}: ${complaint.replace(/^fatal: /, "")}`);
  return stdout.replace(/\n$/, "");
}

const listed = (output: string): string[] => output.split("\0").filter(Boolean);

/** Beside the repository, not in it: there, harnesses would load the instructions of both checkouts. */
function layout(machine: Machine, root: string): { top: string; main: string; home: string; folders: string[] } {
  const top = liveDisk.realPath(resolve(git(machine, root, "rev-parse", "--show-toplevel")));
  const folders = [...git(machine, root, "worktree", "list", "--porcelain").matchAll(/^worktree (.*)$/gm)].map(
    ([, folder = ""]) => liveDisk.realPath(resolve(folder)),
  );
  const main = folders[0] ?? top;
  return { top, main, folders, home: join(dirname(main), `${basename(main)}.worktrees`) };
}

export function listWorktrees(machine: Machine, root: string): Worktree[] {
  const { top, main, home, folders } = layout(machine, root);
  return folders
    .filter((folder) => dirname(folder) === home && liveDisk.kind(folder))
    .map((folder) => ({ name: basename(folder), folder, main, root: join(folder, relative(top, root)) }));
}

/** The worktree of this name, on the branch of this name. `setUp` applies the set-up there. */
export async function openWorktree<T>(
  machine: Machine,
  root: string,
  name: string,
  setUp: (root: string) => Promise<{ result: T; written: readonly string[] }>,
): Promise<Worktree & { result: T }> {
  const { top, main, home, folders } = layout(machine, root);
  const folder = join(home, checkName(name, "a worktree"));
  const worktree = { name, folder, main, root: join(folder, relative(top, root)) };
  const created = !(folders.includes(folder) && liveDisk.kind(folder));
  const exists = (revision: string): boolean => attempt(machine, root, ["rev-parse", "--verify", revision]).ok;
  if (!exists("HEAD")) throw new TackroomError("git_failed", `${top}: has no commit for a worktree to start from.`);
  const ownsBranch = created && !exists(`refs/heads/${name}`);
  if (created) {
    // git would make the branch before it refuses.
    if (liveDisk.list(folder).length > 0)
      throw new TackroomError("git_failed", `${folder}: exists, and is no worktree. Move it, or choose another name.`);
    if (folders.includes(folder)) git(machine, root, "worktree", "remove", folder);
    git(machine, root, "worktree", "add", "--quiet", ...(ownsBranch ? ["-b", name, folder] : [folder, name]));
    copyUntracked(machine, top, root, folder);
  }
  mkdirSync(worktree.root, { recursive: true });
  const before = fingerprints(machine, folder);
  const seed = created ? { files: Object.fromEntries(before), ownsBranch } : readState<Seed>(seedPath(machine, folder));
  writeState(seedPath(machine, folder), seed);
  const { result, written } = await setUp(worktree.root);
  // An agent may be at work here, so only what the set-up wrote can count as tackroom's.
  const isWritten = (path: string): boolean => written.some((each) => isInside(join(folder, path), each));
  // A file that already held someone's work stays theirs, even if the set-up has written to it too.
  const ours = [...fingerprints(machine, folder)].filter(
    ([path]) => isWritten(path) && before.get(path) === seed.files?.[path],
  );
  writeState(seedPath(machine, folder), { ...seed, files: { ...seed.files, ...Object.fromEntries(ours) } });
  return { ...worktree, result };
}

function seedPath(machine: Machine, folder: string): string {
  return resolve(folder, git(machine, folder, "rev-parse", "--git-dir"), SEED_FILE);
}

/** A checkout lacks the personal set-up, a set-up that is not committed yet, and what `.worktreeinclude` names. */
function copyUntracked(machine: Machine, top: string, root: string, folder: string): void {
  const others = (cwd: string, ...args: string[]): string[] =>
    listed(git(machine, cwd, "ls-files", "-z", "--others", "--full-name", ...args));
  const within = (place: string): string => toPosix(relative(top, join(root, place)));
  const generated = [`${ITEMS_FOLDER}/runtime/`, `${PERSONAL_FOLDER}/runtime/`, `${PERSONAL_FOLDER}/${LOCK_FILE}`];
  const setup = others(
    root,
    "--",
    CONFIG_FILE,
    PERSONAL_CONFIG_FILE,
    LOCK_FILE,
    INSTRUCTIONS_FILE,
    ITEMS_FOLDER,
  ).filter((path) => !generated.some((place) => `${path}/`.startsWith(`${within(place)}/`)));
  const included = liveDisk.kind(join(top, INCLUDE_FILE))
    ? others(top, "--ignored", `--exclude-from=${INCLUDE_FILE}`)
    : [];
  for (const path of [...setup, ...included]) {
    if (!liveDisk.kind(join(folder, path)))
      cpSync(join(top, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
  }
}

/** Paths that differ from the last commit. An ignored folder is one entry, which ends in `/`. */
function changes(machine: Machine, folder: string): { path: string; ignored: boolean; staged: boolean }[] {
  const flags = ["--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=none"];
  return listed(git(machine, folder, "status", "--porcelain", "-z", ...flags)).map((entry) => ({
    path: entry.slice(3),
    ignored: entry.startsWith("!!"),
    staged: /^[^ ?!]/.test(entry),
  }));
}

/** A large folder such as node_modules is never tackroom's, so the reading stops early. */
function fingerprint(path: string, budget = { files: 2000 }): string {
  if (--budget.files < 0) return `unread ${Math.random()}`;
  if (liveDisk.kind(path) === "folder")
    return digest(
      liveDisk
        .list(path)
        .map(({ name }) => `${name} ${fingerprint(join(path, name), budget)}`)
        .join("\n"),
    );
  const state = liveDisk.state(path);
  return state?.kind === "file" ? digest(state.bytes) : `link ${state?.target}`;
}

function fingerprints(machine: Machine, folder: string): Map<string, string> {
  return new Map(changes(machine, folder).map(({ path }) => [path, fingerprint(join(folder, path))]));
}

/** What removing the worktree would lose. */
export function workIn(machine: Machine, { folder }: Worktree): { uncommitted: string[]; ignored: string[] } {
  const { files = {} } = readState<Seed>(seedPath(machine, folder));
  const work = changes(machine, folder).filter(
    ({ path, staged }) => staged || files[path] !== fingerprint(join(folder, path)),
  );
  const uncommitted = work.filter(({ ignored }) => !ignored).map(({ path }) => path);
  // git does not look at a file that is marked as unchanged, so it may hold anything.
  const unwatched = listed(git(machine, folder, "ls-files", "-z", "-v")).filter((entry) => /^[a-zS]/.test(entry));
  uncommitted.push(...unwatched.map((entry) => entry.slice(2)).filter((path) => liveDisk.kind(join(folder, path))));
  if (git(machine, folder, "for-each-ref", "--count=1", "--contains=HEAD") === "")
    uncommitted.push("commits that are on no branch");
  return { uncommitted, ignored: work.filter(({ ignored }) => ignored).map(({ path }) => path) };
}

export function checkRemovable(machine: Machine, worktree: Worktree, dropIgnored: boolean): void {
  const { uncommitted, ignored } = workIn(machine, worktree);
  const some = (paths: string[]): string => paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
  if (uncommitted.length > 0) {
    const message = `${worktree.folder}: holds uncommitted work (${some(uncommitted)}). Commit it or delete it first.`;
    throw new TackroomError("uncommitted_work", message, { uncommitted });
  }
  if (/^[^-]/m.test(git(machine, worktree.folder, "submodule", "status"))) {
    const message = `${worktree.folder}: has submodules, whose commits would go with it. Remove it with git.`;
    throw new TackroomError("uncommitted_work", message);
  }
  if (ignored.length > 0 && !dropIgnored) {
    const message = `${worktree.folder}: holds files that git ignores (${some(ignored)}). --drop-ignored deletes them.`;
    throw new TackroomError("ignored_files", message, { ignored });
  }
}

/** Removes the folder, and the branch too where tackroom made it and it has been merged. */
export function removeWorktree(machine: Machine, worktree: Worktree, dropIgnored: boolean): { branchKept: boolean } {
  const { name, folder, main } = worktree;
  checkRemovable(machine, worktree, dropIgnored);
  const { ownsBranch } = readState<Seed>(seedPath(machine, folder));
  // git would refuse over the set-up's own files.
  git(machine, main, "worktree", "remove", "--force", folder);
  if (liveDisk.list(dirname(folder)).length === 0) rmdirSync(dirname(folder));
  return { branchKept: !(ownsBranch && attempt(machine, main, ["branch", "--delete", name]).ok) };
}
