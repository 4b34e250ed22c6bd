// What every clone had before a take-over, every clone must have after it.

import { join } from "node:path";
import { CONFIG_FILE, pathOf } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { ignoredAmong } from "../engine/git-ignored.ts";
import type { Plan } from "../engine/plan.ts";
import { decode, encode, lineEnding } from "../formats/text.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { Place } from "../model/paths.ts";
import { someOf } from "../model/wording.ts";
import { fileState, liveDisk, readBytes } from "../system/disk.ts";
import type { Candidate } from "./candidates.ts";
import { instructionsPlace } from "./instructions.ts";

/** The files through which the harnesses that had these items get them now. */
function neededPlaces({ setup, outputs }: Plan, candidates: readonly Candidate[]): Place[] {
  return candidates.flatMap((candidate) => {
    const own = candidate.joins ? instructionsPlace(setup, candidate.found[0]?.dir) : undefined;
    const id = own === undefined ? idOf(candidate) : `instructions/${own}`;
    const readers = candidate.found.flatMap((each) => each.readers);
    const needed = outputs.filter(
      ({ layer, items, harnesses }) =>
        layer === "committed" && items.includes(id) && harnesses.some((key) => readers.includes(key)),
    );
    return [...(own === undefined ? [] : [own]), ...needed.map(({ place }) => place)];
  });
}

/** Adds an exception to .gitignore for each of those that git would ignore. One that is there already may be private, and gets none. */
export function keepTracked(edits: EditSet, trial: Plan, candidates: readonly Candidate[]): Notice[] {
  const { scope } = trial.setup;
  const isNew = (place: Place): boolean =>
    !readBytes(liveDisk, pathOf(scope, place))?.toString().trim() && liveDisk.list(pathOf(scope, place)).length === 0;
  const places = [
    ...new Set(
      neededPlaces(
        trial,
        candidates.filter(({ personal }) => !personal),
      ),
    ),
  ].filter(isNew);
  const foldersOf = (place: Place): Place[] =>
    place
      .split("/")
      .slice(0, -1)
      .map((_, index, steps) => steps.slice(0, index + 1).join("/"));
  const folders = [...new Set(places.flatMap(foldersOf))].sort();
  // Of a folder that is not there yet, git can tell only by a file in it.
  const probe = (folder: Place): Place => `${folder}/tackroom-probe`;
  const ignored = ignoredAmong(scope, [CONFIG_FILE, ...places, ...folders.map(probe)], "throw");
  const hidden = places.filter((place) => ignored.has(place));
  if (hidden.length === 0 || ignored.has(CONFIG_FILE)) return [];

  const pattern = (place: Place): string => `/${place.replace(/[\\*?[\]!# ]/g, "\\$&")}`;
  const closed = folders.filter(
    (folder) => ignored.has(probe(folder)) && hidden.some((place) => place.startsWith(`${folder}/`)),
  );
  const lines = [
    "# Every clone needs these.",
    ...closed.flatMap((folder) => [`!${pattern(folder)}/`, `${pattern(folder)}/*`]),
    ...hidden.map((place) => `!${pattern(place)}`),
  ];
  const path = edits.disk.realPath(join(scope.root, ".gitignore"));
  const { text, encoding } = decode(readBytes(edits.disk, path) ?? Buffer.alloc(0));
  const added = `${text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n"}${lines.join("\n")}\n`;
  edits.put(path, fileState(encode(text + added.replaceAll("\n", lineEnding(text)), encoding)));
  return [
    {
      level: "warning",
      message: `.gitignore now makes an exception for ${someOf(hidden)}, as other clones would lose what is moved there.`,
    },
  ];
}
