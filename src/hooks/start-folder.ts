import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { HookSpec } from "./protocol.ts";

/** The top of the git checkout that holds a folder. */
export function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

/** The folder that all of a repository's worktrees share. */
function repositoryOf(checkout: string): string {
  const git = join(checkout, ".git");
  const own = statSync(git).isFile() ? /^gitdir: (.*)/.exec(readFileSync(git, "utf8"))?.[1]?.trim() : undefined;
  return resolve(checkout, own?.replace(/[\\/]worktrees[\\/][^\\/]+$/, "") ?? ".git");
}

/** The project's root in the worktree that the agent has moved to, or else the root itself. */
export function currentRoot(root: string, cwd: string): string {
  const [own, current] = [checkoutOf(root), cwd === root ? undefined : checkoutOf(cwd)];
  if (!own || !current || own === current || repositoryOf(own) !== repositoryOf(current)) return root;
  const there = join(current, relative(own, root));
  return existsSync(there) ? there : root;
}

export function startFolder(spec: HookSpec, root: string, cwd: string): string {
  if (!existsSync(cwd)) return root;
  if (spec.layer === "global") return cwd;
  const wanted = spec.exact ? cwd : currentRoot(root, cwd);
  // A guard that could not find its script would let the call through.
  const words = [...(spec.command?.split(/[\s"';|&()]+/) ?? []), ...(spec.args ?? [])];
  const isOnlyAtRoot = (word: string): boolean =>
    /[./]/.test(word) && !isAbsolute(word) && existsSync(join(root, word)) && !existsSync(join(wanted, word));
  return wanted !== root && words.some(isOnlyAtRoot) ? root : wanted;
}
