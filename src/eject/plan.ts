// Turns the plan of a set-up into the change that leaves its output to the user.

import { basename, dirname, join, relative, sep } from "node:path";
import { pathOf, placeOf } from "../config/scope.ts";
import type { Change } from "../engine/changes.ts";
import type { Plan } from "../engine/plan.ts";
import { MEMORY_FOLDER } from "../memory/places.ts";
import { TackroomError } from "../model/errors.ts";
import type { Path } from "../model/paths.ts";
import type { FileState } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import { upwards } from "../system/real-paths.ts";
import { releaseEntries } from "./entries.ts";
import { Moves } from "./moves.ts";
import { nativeHooks, unneededRuntime } from "./native-hooks.ts";
import { keepConfigs, ownFiles, withoutRecords } from "./own-files.ts";
import { copiesToShare, ignoredOf, keepPrivate } from "./privacy.ts";
import { outputFiles, usersFiles } from "./readers.ts";
import { type Account, accountOf } from "./report.ts";
import { type Site, siteOf } from "./site.ts";
import { replacedSources, settleLinkedSources } from "./sources.ts";
import { isBundle, withoutAdvice, withoutMarkers } from "./wording.ts";

/** Beside the global set-up, and in use by every project that still has one. */
const MACHINE_FOLDERS = ["harnesses", "profiles"];

export interface Ejection extends Account {
  readonly changes: readonly Change[];
  /** Folders in tackroom's that hold nothing. */
  readonly emptyFolders: readonly Path[];
}

/** `plan` must have no conflict. What it has yet to write is a part of the result. */
export function planEjection(plan: Plan): Ejection {
  const site = siteOf(plan);
  const { scope, files, from, outputs } = site;
  const moves = new Moves(site);
  const native = nativeHooks(site);
  releaseEntries(site, native);
  settleLinkedSources(site, moves);

  const committed = outputs.filter(({ layer }) => layer === "committed").map(({ path }) => path);
  const copies = copiesToShare(site);
  const ignored = ignoredOf(
    site,
    committed.filter((path) => !copies.has(path)),
  );
  const own = [...ownFiles(site), ...unneededRuntime(site, native)];
  for (const path of own) files.put(path, undefined);
  const generated = outputFiles(site);
  const isGenerated = new Set([...generated, ...own]);
  const users = usersFiles(site).filter((path) => !isGenerated.has(path));
  for (const path of replacedSources(site, moves, [...generated, ...users], (each) => !ignored.has(each)))
    files.put(path, undefined);

  const emptyFolders: Path[] = [];
  const inFolder = files.below(from, emptyFolders);
  const machines = scope.kind === "global" ? MACHINE_FOLDERS.map((name) => join(from, name)) : [];
  const stays = (path: Path): boolean => machines.some((folder) => isInside(folder, path));
  for (const path of inFolder) if (basename(path) === ".gitkeep" && !stays(path)) files.put(path, undefined);
  const moving = inFolder.filter((path) => !stays(path) && files.get(path));

  reword(site, moves, [...generated, ...moving]);
  const followed = followIn(site, moves, users, moving);
  for (const path of [...moves.renamed.keys(), ...moving]) move(site, path, moves.of(path));
  const configs = keepConfigs(site, moves, ignored.size > 0);
  keepPrivate(site, moves, moving, copies);
  const isLinked = files.applied.kind(scope.items) === "link";
  if (isLinked) unlinkFolder(site, inFolder.filter(stays));

  const changes = files.changes();
  const written = changes.flatMap(({ path, before, after }) => (after && !before ? [path] : []));
  const hidden = [
    ...ignoredOf(site, scope.kind === "project" ? written.filter((path) => !isBehindLink(site, path)) : []),
  ];
  return {
    changes: [...changes, ...withoutRecords(site)],
    emptyFolders: isLinked ? [] : emptyFolders.filter((folder) => !stays(folder)),
    ...accountOf(site, moves, { moving, followed, configs, ignored, hidden, isLinked }),
  };
}

/** Git answers nothing about such a path. */
function isBehindLink({ scope }: Site, path: Path): boolean {
  return scope.machine.disk.realPath(dirname(path)) !== dirname(path);
}

/** Has the output, and all that moves, name the new places. */
function reword({ scope, files, name }: Site, moves: Moves, paths: readonly Path[]): void {
  for (const path of paths) {
    const state = files.get(path);
    if (state?.kind === "link") files.put(path, { kind: "link", target: moves.aimed(path, state.target) });
    // The memory's records are history, and its pages are checked against them.
    if (isInside(pathOf(scope, MEMORY_FOLDER), path)) continue;
    files.rewrite(path, (text) => {
      const moved = moves.inText(withoutMarkers(text, []), path);
      return isBundle(text) ? withoutAdvice(moved, name) : moved;
    });
  }
}

/** In the user's other files, only the name of something that is still there changes. Gives the files that did. */
function followIn({ files, from }: Site, moves: Moves, paths: readonly Path[], moving: readonly Path[]): Path[] {
  const firstStep = (path: Path): string | undefined => relative(from, path).split(sep)[0];
  const steps = new Set(moving.map(firstStep));
  const follows = (path: Path): boolean =>
    steps.has(firstStep(path)) || [...upwards(path)].some((each) => moves.homes.has(each));
  return paths.filter((path) => {
    const before = files.text(path);
    files.rewrite(path, (text) => moves.inText(text, path, follows));
    return files.text(path) !== before;
  });
}

function move({ scope, files }: Site, from: Path, to: Path): void {
  const state = files.get(from);
  if (!state) return;
  if (files.get(to)) throw new TackroomError("path_taken", `${placeOf(scope, to)}: is in the way. Move it aside.`);
  files.put(from, undefined);
  files.put(to, state);
}

/** A folder in a dotfiles repository serves other machines too, so only the link to it goes. */
function unlinkFolder({ scope, files, from }: Site, staying: readonly Path[]): void {
  const link = join(files.applied.realPath(dirname(scope.items)), basename(scope.items));
  const copies = staying.map((path): [Path, FileState | undefined] => [
    join(link, relative(from, path)),
    files.get(path),
  ]);
  for (const path of files.touched()) if (isInside(from, path)) files.leave(path);
  files.put(link, undefined);
  for (const [path, state] of copies) files.put(path, state);
}
