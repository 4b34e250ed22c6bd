// Lists a folder's files.
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";

export const digest = (data) => createHash("sha256").update(data).digest("hex");

const entriesOf = (folder) => readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".git");

/** Files and links, without following any. */
export function pathsIn(root, folder = "") {
  return entriesOf(join(root, folder)).flatMap((entry) =>
    entry.isDirectory() ? pathsIn(root, posix.join(folder, entry.name)) : [posix.join(folder, entry.name)],
  );
}

function targetOf(link) {
  try {
    return realpathSync(link);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(error.code)) return undefined;
    throw error;
  }
}

/**
 * Each file under every `path` by which a harness can reach it, with its `real` path. `loops` are the links that lead
 * back to a folder above them, and so give endless paths.
 */
export function walk(root) {
  const [files, loops] = [[], []];
  const placeOf = (path) => relative(root, path).replaceAll(sep, "/");
  const visit = (folder, above) => {
    for (const entry of entriesOf(above.at(-1))) {
      const [path, place] = [posix.join(folder, entry.name), join(above.at(-1), entry.name)];
      const target = entry.isSymbolicLink() ? targetOf(place) : place;
      if (!target?.startsWith(root + sep) && target !== root) continue;
      const stats = statSync(target);
      if (stats.isFile()) files.push({ path, real: placeOf(target), size: stats.size });
      else if (above.includes(target)) loops.push(placeOf(place));
      else if (stats.isDirectory()) visit(path, [...above, target]);
    }
  };
  visit("", [root]);
  return { files, loops: [...new Set(loops)] };
}

/** By path, what a comparison of bytes, modes and links needs. */
export function snapshot(root) {
  const stateOf = (file) => {
    const stats = lstatSync(file);
    return stats.isSymbolicLink() ? `link ${readlinkSync(file)}` : `${stats.mode} ${digest(readFileSync(file))}`;
  };
  return new Map(pathsIn(root).map((path) => [path, stateOf(join(root, path))]));
}

export function differences(one, other) {
  return [...new Set([...one.keys(), ...other.keys()])].filter((path) => one.get(path) !== other.get(path)).sort();
}
