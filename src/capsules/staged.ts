import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { TackroomError } from "../model/errors.ts";
import { askGit } from "../system/git.ts";
import { toPosix } from "../system/paths.ts";
import type { Env } from "../system/programs.ts";
import { type Registry, registryAt } from "./registry.ts";

/** Looks at the registry as the next commit would hold it; undefined where that holds none of it. */
export async function withStaged<T>(
  registry: Registry,
  env: Env,
  look: (staged: Registry) => Promise<T>,
): Promise<T | undefined> {
  // Git hands a hook these as paths from the top of the work tree, where the hook starts.
  const given = ["GIT_DIR", "GIT_INDEX_FILE"].flatMap((name) => (env[name] ? [[name, resolve(env[name])]] : []));
  const rooted: Env = {
    ...env,
    ...(env.GIT_DIR && { GIT_WORK_TREE: resolve(env.GIT_WORK_TREE ?? ".") }),
    ...Object.fromEntries(given),
  };
  const ask = (args: readonly string[], input?: string): string => {
    const answer = registry.onDisk ? askGit(registry.folder, rooted, args, input) : undefined;
    if (answer !== undefined) return answer;
    throw new TackroomError("usage", "--staged needs a registry in a git work tree, with no unresolved merge.");
  };
  const staged = ask(["ls-files", "-z"]);
  if (staged === "") return undefined;
  const copy = mkdtempSync(join(env.TMPDIR || tmpdir(), "tackroom-staged-"));
  try {
    ask(["checkout-index", "-z", "--stdin", `--prefix=${toPosix(copy)}/`], staged);
    return await look(registryAt(join(copy, ask(["rev-parse", "--show-prefix"]))));
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
