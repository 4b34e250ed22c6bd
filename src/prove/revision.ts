// Another revision of the project, in a scratch folder. The checkout and its repository are only read.

import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { PERSONAL_CONFIG_FILE, PERSONAL_FOLDER, pathOf } from "../config/scope.ts";
import type { Plan } from "../engine/plan.ts";
import { TackroomError } from "../model/errors.ts";
import type { Path } from "../model/paths.ts";
import { liveDisk } from "../system/disk.ts";
import type { GitRun } from "../system/git.ts";
import { askGit, runGit } from "../system/git.ts";
import { ignoredIn, withoutRepository } from "../system/git-files.ts";
import { isInside } from "../system/paths.ts";
import type { CheckInput } from "./input.ts";
import { linkOrCopy, writeScratch } from "./run/scratch-files.ts";

export interface Revision {
  readonly commit: string;
  /** The project's folder in it. */
  readonly root: Path;
  /** Writes the output that git does not hold, as far as the checkout has that too. */
  complete(plan: Plan): void;
  remove(): void;
}

export function checkOut(input: CheckInput, revision: string): Revision {
  const {
    machine,
    folders: [top],
  } = input;
  const env = { ...withoutRepository(machine.env), GIT_LFS_SKIP_SMUDGE: "1" };
  const refuse = (cause: string): TackroomError =>
    new TackroomError("unknown_revision", `--against ${revision}: ${cause}`);
  const gitFolder = top && input.project ? askGit(top, env, ["rev-parse", "--absolute-git-dir"]) : undefined;
  if (!top || !input.project || gitFolder === undefined) throw refuse("this needs a project in a git repository.");
  const commit = askGit(top, env, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  if (commit === undefined) throw refuse("git knows no such commit. A shallow clone must fetch it first.");

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-revision-")));
  const remove = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  try {
    const copy = join(scratch, basename(top));
    askGit(scratch, env, ["init", "--quiet", "--template=", copy]);
    const git = (...args: string[]): GitRun | undefined =>
      runGit(copy, { ...env, GIT_DIR: gitFolder, GIT_WORK_TREE: copy, GIT_INDEX_FILE: join(copy, ".git", "index") }, [
        ...["core.sparseCheckout=false", "core.splitIndex=false", `core.hooksPath=${join(scratch, "none")}`].flatMap(
          (setting) => ["-c", setting],
        ),
        ...args,
      ]);
    const listed = git("read-tree", commit);
    if (!listed?.ok) throw refuse(`git cannot read it: ${listed?.stderr.trim()}`);
    const { ok, stderr = "" } = git("checkout-index", "--all") ?? {};
    // A clone may lack some large files, which then matter to neither side.
    const lacking = ok ? [] : (git("ls-files", "-z", "--deleted")?.stdout.toString().split("\0") ?? []);
    if (lacking.some((name) => name !== "" && liveDisk.kind(join(top, name))))
      throw refuse(`git cannot check it out: ${stderr.trim().split("\n")[0]}`);

    const copied = bringUntracked(input, top, copy);
    const complete = ({ changes }: Plan): void =>
      writeScratch(changes, (path) => copied.some((folder) => isInside(folder, path)));
    return { commit, root: join(copy, relative(top, input.project.scope.root)), complete, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/**
 * What git ignores is the same for both sides: installed packages, the personal layer. So is a submodule. All is linked,
 * except what holds tackroom's output, which is copied so that it can be made anew. Returns those copies.
 */
function bringUntracked({ project, machine }: CheckInput, top: Path, copy: Path): Path[] {
  const scope = project?.scope;
  const outputs = scope
    ? [PERSONAL_FOLDER, PERSONAL_CONFIG_FILE, ...(project.plan?.outputs ?? []).map(({ place }) => place)].map((place) =>
        pathOf(scope, place),
      )
    : [];
  const rows = askGit(top, withoutRepository(machine.env), ["ls-files", "-z", "--stage"]) ?? "";
  const submodules = [...rows.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)].map(([, name = ""]) => join(top, name));
  const copies: Path[] = [];
  for (const path of [...ignoredIn(machine.env, top), ...submodules]) {
    const there = join(copy, relative(top, path));
    const isTaken = liveDisk.kind(there) && !(submodules.includes(path) && liveDisk.list(there).length === 0);
    // The other revision may have a link where this one has a folder.
    if (isTaken || !liveDisk.kind(path) || !isInside(copy, liveDisk.realPath(dirname(there)))) continue;
    rmSync(there, { force: true, recursive: true });
    mkdirSync(dirname(there), { recursive: true });
    const isOutput = outputs.some((output) => isInside(path, output));
    const isConfig =
      /^\.|\.md$/.test(relative(scope?.root ?? top, path)) && !/^\.(venv|env|cache|next|turbo)/.test(basename(path));
    if (isOutput || (isConfig && liveDisk.kind(path) === "file"))
      cpSync(path, there, { recursive: true, verbatimSymlinks: true });
    else linkOrCopy(there, path);
    if (isOutput) copies.push(there);
  }
  return copies;
}
