// Keeps a path that names an adopted file leading to it.

import { posix } from "node:path";
import { ITEMS_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import type { Plan } from "../engine/plan.ts";
import { escapeRegExp } from "../formats/values.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { Place } from "../model/paths.ts";
import { someOf } from "../model/wording.ts";
import { fileState } from "../system/disk.ts";
import { askGit } from "../system/git.ts";
import { withoutRepository } from "../system/git-files.ts";
import type { Candidate } from "./candidates.ts";
import { instructionsPlace } from "./instructions.ts";

/** By each place that the plan leaves empty, where its contents are now. */
function movesIn({ setup, outputs }: Plan, candidates: readonly Candidate[]): Map<Place, Place> {
  const real = (place: Place): string =>
    setup.disk.realPath(pathOf(setup.scope, posix.dirname(place))) + posix.basename(place);
  const written = new Set(outputs.map(({ place }) => real(place)));
  const moves = new Map<Place, Place>();
  for (const candidate of candidates.filter(({ personal }) => !personal)) {
    const { found, joins, inPlace, versions } = candidate;
    const tree = outputs.find(
      ({ kind, items }) => (kind === "tree" || kind === "link") && items[0] === idOf(candidate),
    );
    const source = `${ITEMS_FOLDER}/${versions[0]?.files?.[0]?.path}`;
    const now = joins
      ? instructionsPlace(setup, found[0]?.dir)
      : (inPlace?.place ?? (candidate.kind === "skill" ? tree?.place : source));
    for (const { place, at } of found)
      if (now && !at && !written.has(real(place)) && !setup.disk.kind(pathOf(setup.scope, place)))
        moves.set(place, now);
  }
  return moves;
}

function withMoves(text: string, file: Place, moves: ReadonlyMap<Place, Place>): string {
  const folder = posix.dirname(file);
  const linked = text.replace(/(\]\(|(?<=^|\s)@)([^\s()#?]+\.\w+)/gm, (whole, lead: string, target: string) => {
    const now = moves.get(posix.join(folder, target));
    return now === undefined || now === file ? whole : lead + posix.relative(folder, now);
  });
  // A bare name such as CLAUDE.md is most often meant as a word.
  return [...moves]
    .filter(([old]) => old.includes("/") && linked.includes(old))
    .reduce(
      (each, [old, now]) =>
        each.replace(
          new RegExp(`(?<![\\w.~-]|(?:~|HOME\\}?"?)/)${escapeRegExp(old)}(?![\\w-]|\\.\\w)`, "g"),
          () => now,
        ),
      linked,
    );
}

/** Mends the set-up's own texts, and names the other files that still have an old path. */
export function mendReferences(edits: EditSet, trial: Plan, candidates: readonly Candidate[]): Notice[] {
  const { scope, items } = trial.setup;
  const moves = movesIn(trial, candidates);
  if (moves.size === 0) return [];
  const inPlace = items.flatMap((item) =>
    item.kind === "skill" && item.inPlace
      ? [item.origin, ...item.files.map(({ path }) => posix.join(item.origin, "..", path))]
      : [],
  );
  const instructions = items.flatMap(({ kind, origin }) => (kind === "instructions" ? origin : []));
  const edited = [...edits.edits.keys()].map((path) => placeOf(scope, path));
  const mended = [...new Set([...edited, ...instructions, ...inPlace])].filter((place) => {
    const state = edits.disk.state(pathOf(scope, place));
    // As Latin-1, every byte that is no part of a path stays as it is.
    const text = state?.kind === "file" && !state.bytes.includes(0) ? state.bytes.toString("latin1") : "";
    const result = withMoves(text, place, moves);
    if (state?.kind === "file" && result !== text)
      edits.put(pathOf(scope, place), fileState(Buffer.from(result, "latin1"), state.mode));
    return result !== text;
  });

  const patterns = [...moves.keys()].flatMap((old) => (old.includes("/") ? [old] : [`(${old})`, `(./${old})`]));
  const scripts = ["*.md", "*.json", "*.yml", "*.yaml", "*.toml", "*.sh", "Makefile"];
  const hits = askGit(
    scope.root,
    withoutRepository(scope.machine.env),
    ["grep", "-lzIF", "-f", "-", "--", ...scripts],
    patterns.join("\n"),
  );
  const changed = new Set([
    ...trial.changes.map(({ path }) => placeOf(scope, path)),
    ...trial.outputs.map(({ place }) => place),
    ...mended,
  ]);
  const others = (hits ?? "").split("\0").filter((place) => place !== "" && !changed.has(place));
  return [
    ...(mended.length > 0 ? [`paths to what has moved were mended in ${someOf(mended)}.`] : []),
    ...(others.length > 0 ? [`a path to what has moved is still in ${someOf(others)}. Mend it there.`] : []),
  ].map((message) => ({ level: "warning", message }));
}
