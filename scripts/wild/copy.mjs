// Copies a repository's tracked files, and nothing of its .git, so none of its hooks, filters or config come along.
import { copyFileSync, existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { pathsIn } from "./tree.mjs";

const isPlain = (path) => !isAbsolute(path) && !path.split("/").some((part) => part === ".." || part === ".git");

/** Where `..` comes only first, the text tells where a link leads, whatever other links lie on the way. */
function staysInside(path, target) {
  return isPlain(target.replace(/^(\.\.?(\/|$))*/, "")) && !isAbsolute(target) && isPlain(join(dirname(path), target));
}

/** A folder that is no repository is copied whole. Gives what was left out. */
export async function copyTracked(folder, copy, { git }) {
  const source = realpathSync(folder);
  const paths = existsSync(join(source, ".git"))
    ? (await git(source, "ls-files", "-z")).split("\0").filter(Boolean)
    : pathsIn(source);
  if (paths.length === 0) throw new Error("it has no tracked file.");
  const removed = [];
  mkdirSync(copy, { recursive: true });
  for (const path of new Set(paths.filter(isPlain))) {
    const [from, to] = [join(source, path), join(copy, path)];
    // A sparse checkout lacks files, and a tracked folder may have become a link.
    if (!existsSync(dirname(from)) || realpathSync(dirname(from)) !== dirname(from)) continue;
    const stats = lstatSync(from, { throwIfNoEntry: false });
    mkdirSync(dirname(to), { recursive: true });
    if (stats?.isFile()) copyFileSync(from, to);
    else if (!stats?.isSymbolicLink()) continue;
    else if (staysInside(path, readlinkSync(from))) symlinkSync(readlinkSync(from), to);
    else removed.push({ path, why: "the link may lead out of the repository" });
  }
  return removed;
}
