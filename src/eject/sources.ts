// Which of the user's sources the native files replace.

import { basename, dirname, join, relative } from "node:path";
import { pathOf } from "../config/scope.ts";
import { SKILL_FILE } from "../kinds/skill/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Path } from "../model/paths.ts";
import { groupBy } from "../system/collections.ts";
import { isInside, toPosix } from "../system/paths.ts";
import { upwards } from "../system/real-paths.ts";
import type { Moves } from "./moves.ts";
import type { Placed, Site } from "./site.ts";

/** A source in tackroom's folder, whose item the harnesses have in files of their own. */
interface Source {
  readonly path: Path;
  readonly outputs: readonly Placed[];
}

/** A source that harnesses reach only by links moves to the first of those. */
export function settleLinkedSources({ scope, outputs, files, from }: Site, moves: Moves): void {
  for (const output of outputs) {
    const state = output.kind === "link" ? files.get(output.path) : undefined;
    if (output.kind !== "link" || state?.kind !== "link" || !isInside(scope.items, pathOf(scope, output.to))) continue;
    const source = moves.targetOf(output.path, state.target);
    if (!isInside(from, source) || moves.homes.has(source)) continue;
    moves.homes.set(source, output.path);
    files.put(output.path, undefined);
  }
}

/**
 * The files of the sources that can go. `readers` are the files outside tackroom's folder that may name one, and
 * `isShared` says whether git will carry a path to other clones.
 */
export function replacedSources(
  site: Site,
  moves: Moves,
  readers: readonly Path[],
  isShared: (path: Path) => boolean,
): Path[] {
  const { files, from, to } = site;
  const sources = deliveredSources(site, isShared).filter(({ path }) => !moves.homes.has(path));
  const going = new Map(sources.map((source) => [source.path, source]));
  const sourceOf = (path: Path): Source | undefined => going.get([...upwards(path)].find((p) => going.has(p)) ?? "");
  const treeOf = ({ outputs }: Source): Placed | undefined => outputs.find(({ kind }) => kind === "tree");
  const isFolder = ({ path }: Source): boolean => files.applied.kind(path) === "folder";

  // A text is compared only with the sources whose name's last word it holds.
  const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const byWord = groupBy(sources, ({ path }) => wordsIn(basename(path, ".md")).at(-1) ?? "");
  const mentioned = (text: string): Source[] =>
    [...new Set(["", ...wordsIn(text)])].flatMap((word) => byWord.get(word) ?? []);

  // A source that has to stay may name further ones.
  const unread = [...readers, ...files.below(from).filter((path) => !sourceOf(path))];
  for (const file of unread) {
    const [state, text = ""] = [files.get(file), files.text(file)];
    // A skill's own folder can stand in for its source, except where a path is relative.
    const named = moves.namedIn(text, file).flatMap((path) => sourceOf(path) ?? []);
    const linked = state?.kind === "link" ? (sourceOf(moves.targetOf(file, state.target)) ?? []) : [];
    const isBeside = ({ path }: Source): boolean =>
      [relative(dirname(file), path), join("..", relative(from, path))].some((way) => text.includes(toPosix(way)));
    const beside = isInside(to, moves.of(file)) ? mentioned(text).filter(isBeside) : [];
    for (const source of [...named.filter((each) => !isFolder(each) || !treeOf(each)), ...beside].concat(linked))
      if (going.delete(source.path)) unread.push(...files.below(source.path));
  }

  return [...going.values()].flatMap((source) => {
    const tree = treeOf(source);
    if (!isFolder(source)) return [source.path];
    if (tree?.kind !== "tree") return [];
    // What was never copied, such as a file that git ignores, joins the rest.
    moves.homes.set(source.path, tree.path);
    const copied = new Set(tree.files.flatMap(({ path }) => [...upwards(join(source.path, path))]));
    return files.below(source.path).filter((path) => copied.has(path));
  });
}

/** Git has no copy of a personal source, nor of output that it ignores, so the sources of those stay. */
function deliveredSources({ plan, scope, outputs, from }: Site, isShared: (path: Path) => boolean): Source[] {
  const shared = outputs.filter(({ path }) => !isInside(from, path) && isShared(path));
  const byItem = groupBy(shared, ({ items }) => items[0] ?? "");
  return plan.setup.items.flatMap((item): Source[] => {
    const origin = pathOf(scope, item.origin);
    const own = byItem.get(idOf(item));
    const isOwnFile = item.source === undefined && isInside(scope.items, origin) && origin.endsWith(".md");
    if (!own || !isOwnFile || item.personal || item.ignored) return [];
    const path = join(from, relative(scope.items, origin));
    return [{ path: basename(path) === SKILL_FILE ? dirname(path) : path, outputs: own }];
  });
}
