// The files outside tackroom's folder that may name something in it.

import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { CONFIG_FILE, nearestWith, pathOf } from "../config/scope.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import type { Path } from "../model/paths.ts";
import { askGit } from "../system/git.ts";
import { isInside } from "../system/paths.ts";
import { upwards } from "../system/real-paths.ts";
import type { Site } from "./site.ts";

/** The output's files and links, and the user's links on the way to them. */
export function outputFiles({ scope, outputs, files, from }: Site): Path[] {
  const folders = new Set(outputs.flatMap(({ place }) => [...upwards(dirname(pathOf(scope, place)))]));
  const links = [...folders]
    .filter((folder) => folder !== scope.items && isInside(scope.root, folder) && files.applied.kind(folder) === "link")
    .map((link) => join(files.applied.realPath(dirname(link)), basename(link)));
  // What a skill's scripts have installed beside themselves is not looked through.
  const written = outputs.flatMap((output) =>
    "files" in output && files.applied.kind(output.path) === "folder"
      ? output.files.map(({ path }) => join(output.path, path))
      : [output.path],
  );
  return [...new Set([...written, ...links])].filter((path) => !isInside(from, path));
}

/** The user's own: the hooks' scripts, the harnesses' hook settings, and in a repository all that git finds the name in. */
export function usersFiles({ scope, plan: { setup }, files, from }: Site): Path[] {
  const words = setup.items.flatMap((item) =>
    item.kind === "hook" && !item.files
      ? [item.script ?? [], item.args ?? [], item.command?.split(/[\s"';|&()]+/) ?? []].flat()
      : [],
  );
  const scripts = words.map((word) => resolve(scope.base, word.replace(/^(\$\{?\w+\}?)?\/(?=.)/, "")));
  const layers = scope.kind === "global" ? (["global"] as const) : (["committed", "local"] as const);
  const settings = setup.selected.flatMap((harness) =>
    layers.flatMap((layer) => surfacesOf(harness, "hook", layer, scope.machine).map(({ path }) => pathOf(scope, path))),
  );
  const grep = ["grep", "--untracked", "--no-full-name", "--no-color", "-lIzF", "-e", "tackroom"];
  const found = scope.kind === "project" ? (askGit(scope.root, scope.machine.env, grep)?.split("\0") ?? []) : [];
  const all = [join(scope.base, INSTRUCTIONS_FILE), ...scripts, ...words.filter(isAbsolute), ...settings];
  const paths = [...all, ...found.map((name) => join(scope.root, name))].map((path) => files.applied.realPath(path));
  const root = files.applied.realPath(scope.root);
  const isNested = (path: Path): boolean =>
    scope.kind === "project" && nearestWith(dirname(path), CONFIG_FILE) !== scope.root;
  // A teammate's ignored files stay in the old folder, so the rules for that stay too.
  return [...new Set(paths)].filter(
    (path) =>
      isInside(root, path) &&
      !isInside(from, path) &&
      !path.endsWith(".gitignore") &&
      files.applied.kind(path) === "file" &&
      !isNested(path),
  );
}
