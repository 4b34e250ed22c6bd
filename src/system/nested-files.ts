// What a project holds below its root, as git sees it. Git is asked because it is quick, and knows what is ignored.

import { join } from "node:path";
import { errorCode } from "../model/errors.ts";
import type { Path, Place } from "../model/paths.ts";
import { liveDisk } from "./disk.ts";
import { runGit } from "./git.ts";
import { withoutRepository, workTreeFinder } from "./git-files.ts";
import { compare } from "./hash.ts";
import type { Env } from "./programs.ts";

const MOST_FOLDERS = 20_000;
const INSTALLED = /(^|\/)(node_modules|venv|__pycache__)\//;

/** The files that match git's globs and that it does not ignore. Without a repository, it is all files. */
function filesIn(env: Env, root: Path, globs: readonly string[]): Place[] {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
  const run = workTreeFinder()(join(root, "x"))
    ? runGit(root, withoutRepository(env), [...args, ...globs.map((glob) => `:(glob)${glob}`)])
    : undefined;
  const files = run?.ok ? run.stdout.toString().split("\0") : walked(root);
  return [...new Set(files)].filter((file) => !INSTALLED.test(file)).sort(compare);
}

/** It enters no hidden folder, and names it as if it were a file. */
function walked(root: Path): Place[] {
  const [files, queue]: [Place[], Place[]] = [[], [""]];
  for (const [index, folder] of queue.entries()) {
    try {
      for (const { name, kind } of index < MOST_FOLDERS ? liveDisk.list(join(root, folder)) : []) {
        if (kind !== "folder" || name.startsWith(".")) files.push(folder + name);
        else if (!INSTALLED.test(`${name}/`)) queue.push(`${folder}${name}/`);
      }
    } catch (error) {
      if (!/^E(ACCES|PERM)$/.test(errorCode(error) ?? "")) throw error;
    }
  }
  return files;
}

/** The Markdown files in a project's plain subfolders whose names start in capitals, as those of instructions do. */
export function nestedDocuments(env: Env, root: Path): Place[] {
  return filesIn(env, root, ["[!.]*/**/[A-Z][A-Z]*.md"]).filter(isNestedDocument);
}

export function isNestedDocument(place: Place): boolean {
  return /^([^./][^/]*\/)+(?!README|CHANGELOG)[A-Z]{2}[^/]*\.md$/.test(place);
}

/** The plain subfolders that hold a file or folder with one of these names. */
export function foldersWith(env: Env, root: Path, names: readonly string[]): Place[] {
  const globs = names.flatMap((name) => [`[!.]*/**/${name}`, `[!.]*/**/${name}/**`]);
  const folders = filesIn(env, root, globs).flatMap((file) => {
    const steps = file.split("/");
    const index = steps.findIndex((step) => step.startsWith(".") || names.includes(step));
    return index > 0 && names.includes(steps[index] ?? "") ? [steps.slice(0, index).join("/")] : [];
  });
  return [...new Set(folders)];
}
