// What an ejection tells the user.

import { join, relative, sep } from "node:path";
import { PERSONAL_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import { MEMORY_FOLDER } from "../memory/places.ts";
import { parseId } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { Path, Place } from "../model/paths.ts";
import { someOf } from "../model/wording.ts";
import { isInside } from "../system/paths.ts";
import type { Moves } from "./moves.ts";
import type { Site } from "./site.ts";

export interface Account {
  /** Where what is left of tackroom's folder now is; null where nothing is. */
  readonly folder: Place | null;
  readonly moved: readonly { readonly from: Place; readonly to: Place }[];
  readonly notices: readonly Notice[];
  readonly trust: readonly { readonly harness: string; readonly step: string }[];
}

interface Outcome {
  /** The files that leave tackroom's folder. */
  readonly moving: readonly Path[];
  /** The user's other files that name a new place. */
  readonly followed: readonly Path[];
  readonly configs: ReadonlyMap<Path, readonly string[]>;
  /** The shared output that git ignores, and the new files that it does. */
  readonly ignored: ReadonlySet<Path>;
  readonly hidden: readonly Path[];
  readonly isLinked: boolean;
}

export function accountOf(site: Site, moves: Moves, outcome: Outcome): Account {
  const { scope, from, to } = site;
  const shown = (path: Path): Place => placeOf(scope, path);
  const inNewFolder = outcome.moving.filter((path) => isInside(to, moves.of(path)));
  const parts = new Set(inNewFolder.map((path) => join(from, relative(from, path).split(sep)[0] ?? "")));
  const moved = [...parts, ...moves.renamed.keys(), ...moves.homes.keys()].map((path) => ({
    from: shown(isInside(from, path) ? join(scope.items, relative(from, path)) : path),
    to: shown(moves.of(path)),
  }));
  return {
    folder: parts.size + outcome.configs.size > 0 ? shown(to) : null,
    moved,
    notices: [...keptNotes(site, moves, outcome, inNewFolder), ...warnings(site, moves, outcome)],
    trust: trustSteps(site),
  };
}

function keptNotes({ scope, from, outputs }: Site, moves: Moves, outcome: Outcome, kept: readonly Path[]): Notice[] {
  const shown = (paths: readonly Path[]): string => someOf([...new Set(paths.map((p) => placeOf(scope, p)))], 6);
  const [runtime, personal, memory] = [
    join(from, "runtime"),
    pathOf(scope, PERSONAL_FOLDER),
    pathOf(scope, MEMORY_FOLDER),
  ];
  const holds = (folder: Path): boolean => kept.some((path) => isInside(folder, path));
  const rest = kept.filter((path) => ![runtime, personal, memory].some((folder) => isInside(folder, path)));
  const users = outputs.filter(({ path }) => isInside(runtime, path) && kept.some((each) => isInside(path, each)));
  const items = [...new Set(users.flatMap((output) => output.items[0] ?? []))];
  const messages = [
    items.length > 0 &&
      `${shown([moves.of(runtime)])} is your own code now, and needs only Node. It serves ${someOf(items, 6)}.`,
    rest.length > 0 && `kept, as no native file replaces them: ${shown(rest.map((path) => moves.of(path)))}.`,
    holds(memory) && `the project's memory is in ${shown([moves.of(memory)])}.`,
    holds(personal) && `the personal layer is in ${shown([moves.of(personal)])}, which git ignores.`,
    ...[...outcome.configs].map(
      ([path, parts]) =>
        `the set-up is kept as ${shown([path])}${parts.length > 0 ? `, as no native file holds ${someOf(parts, 6)}` : ""}.`,
    ),
    outcome.followed.length > 0 && `paths that have moved are rewritten in ${shown(outcome.followed)}.`,
    outcome.isLinked && `${shown([scope.items])} was a link. Only that is removed, and ${shown([from])} is as it was.`,
  ];
  return messages.flatMap((message): Notice[] => (message ? [{ level: "info", message }] : []));
}

function warnings({ scope, plan: { setup }, outputs }: Site, moves: Moves, { ignored, hidden }: Outcome): Notice[] {
  const shared = new Set(outputs.flatMap(({ layer, path }) => (layer === "committed" ? [moves.of(path)] : [])));
  const absent = [...[...ignored].map((path) => moves.of(path)), ...hidden.filter((path) => shared.has(path))];
  const places = [...new Set(absent)].map((path) => placeOf(scope, path));
  const message = `git ignores ${someOf(places)}, and nothing writes that again. Commit it, or other clones will lack it.`;
  const flags = [...setup.selected, ...setup.extra].flatMap(({ key, launch_files: launchFiles = [] }) =>
    launchFiles
      .filter(({ path }) => outputs.some(({ place }) => place === path))
      .map(
        ({ flag, path }): Notice => ({
          level: "warning",
          harnesses: [key],
          message: `start it with \`${flag} ${path}\`, or it gets no hooks, servers or agents. That file holds this machine's paths, and is not in git.`,
        }),
      ),
  );
  return [...(places.length > 0 ? [{ level: "warning", message } as const] : []), ...flags];
}

/** A harness that ties its trust to a hook's command asks again, and skips the hook until then. */
function trustSteps({ plan: { setup }, outputs }: Site): Account["trust"] {
  const hooks = outputs.filter(({ items }) => /^(hook|permission)$/.test(parseId(items[0])?.kind ?? ""));
  return [...setup.selected, ...setup.extra].flatMap(({ key, trust }) =>
    trust?.hook && hooks.some(({ harnesses }) => harnesses.includes(key)) ? [{ harness: key, step: trust.hook }] : [],
  );
}
