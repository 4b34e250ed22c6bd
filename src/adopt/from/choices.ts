// Decides what becomes of each of the tool's items.

import { declarationsOf } from "../../config/config.ts";
import { CONFIG_FILE, pathOf } from "../../config/scope.ts";
import { ignoredAmong } from "../../engine/git-ignored.ts";
import type { Setup } from "../../engine/setup.ts";
import { sameValue } from "../../formats/values.ts";
import { installKey, nameFault } from "../../harness/names.ts";
import type { Found } from "../../kinds/shared/found.ts";
import { itemFilesIn } from "../../kinds/shared/item-files.ts";
import { isLeftBehind, isLitter } from "../../kinds/shared/item-root.ts";
import { SHARED_SKILLS, SKILL_FILE } from "../../kinds/skill/item.ts";
import { idOf } from "../../model/item-id.ts";
import { TABLES } from "../../model/kinds.ts";
import type { Place } from "../../model/paths.ts";
import { isCopyOf, isUnedited } from "./copies.ts";
import type { ForeignItem, ForeignSetup } from "./foreign.ts";
import { ignoredByUser } from "./ignore-block.ts";
import type { Pinned, Pinning } from "./pins.ts";
import { type Reader, without } from "./reader.ts";

export interface Choice {
  readonly item: ForeignItem;
  /** Undefined for all. */
  readonly harnesses: readonly string[] | undefined;
  readonly pinned: Pinned | undefined;
  /** A skill that stays in the shared tree. */
  readonly inPlace: boolean;
  /** Its source was kept out of git, so it goes to the personal layer. */
  readonly personal: boolean;
  /** Its output as the tool wrote it, and as somebody has changed it since. */
  readonly generated: readonly Found[];
  readonly edited: readonly Found[];
}

export interface Facts {
  readonly setup: Setup;
  readonly foreign: ForeignSetup;
  readonly held: readonly Found[];
  readonly pinning: Pinning;
  /** The harnesses that the tool wrote for. */
  readonly targeted: readonly string[];
  readonly asFound: boolean;
}

export const sharedPlace = ({ name }: ForeignItem): Place => `${SHARED_SKILLS}/${name}`;

export function choicesOf(reader: Reader, { setup, foreign, held, pinning, targeted, asFound }: Facts): Choice[] {
  const { scope, disk } = setup;
  const ignored = ignoredAmong(scope, [CONFIG_FILE, ...foreign.items.map(({ place }) => place)], "throw");
  const skillFiles = foreign.items.flatMap((item) =>
    item.kind === "skill" ? [`${sharedPlace(item)}/${SKILL_FILE}`] : [],
  );
  const hidden = ignoredByUser(scope, foreign.ignoreBlock, skillFiles);
  const declared = new Map(
    setup.configs.flatMap(({ settings }) => declarationsOf(settings)).map((each) => [installKey(each), each.declared]),
  );
  const own = (["rule", "skill", "agent", "command"] as const).flatMap((kind) =>
    itemFilesIn(reader.itemRoot, `${scope.items}/${TABLES[kind]}`, kind),
  );
  const taken = new Set([...own.map(installKey), ...declared.keys()]);
  const holdsMore = (path: string): boolean =>
    disk
      .list(path)
      .some(({ name, kind }) =>
        isLitter(name) ? !isLeftBehind(name) : kind === "folder" && holdsMore(`${path}/${name}`),
      );

  return foreign.items.flatMap((given): Choice[] => {
    const leave = (why: string): [] => reader.leave(given.place, why, idOf(given));
    const outcome = pinning.get(given);
    const pinned = typeof outcome === "object" ? outcome : undefined;
    const personal = ignored.has(given.place) && !ignored.has(CONFIG_FILE) && !given.upstream;
    const item = personal && given.kind === "instructions" ? undefined : given;
    if (!item || (personal && item.table)) return leave("git ignores it, and its new place would be shared.");

    // An earlier run may have kept a fetched skill in place, for want of its source.
    const earlier = declared.get(installKey(item));
    const isStopgap = item.isFetched && earlier?.["in-place"];
    if (earlier && (earlier.source ? item.upstream : sameValue(without(earlier as never, ["harnesses"]), item.table)))
      return [];
    if (typeof outcome === "string" && (item.files === undefined || isStopgap)) return leave(outcome);
    if (isStopgap && !pinned) return [];
    if (item.kind !== "instructions") {
      if (nameFault(item.name)) return leave(`its name ${nameFault(item.name)}.`);
      if (taken.has(installKey(item)) && !isStopgap) return leave("the set-up has an item of that name.");
    }
    if (item.kind === "skill" && !item.isFetched && holdsMore(pathOf(scope, item.place)))
      return leave("its folder holds installed packages or a repository, which a copy would lose.");
    if (item.harnesses?.length === 0) return leave("it is only for tools that tackroom does not set up.");

    const copies = held.filter((found) => isCopyOf(item, found));
    if (item.dormant && copies.length === 0) return leave(item.dormant);
    const generated = copies.filter((found) => isUnedited(reader, foreign, item, found));
    const isMeant = ({ place, surface }: Found): boolean =>
      place === sharedPlace(item) || (item.harnesses?.includes(surface.harness.key) ?? true);
    const edited = copies.filter((found) => !generated.includes(found) && isMeant(found));

    const isThere = item.kind === "skill" && disk.kind(pathOf(scope, sharedPlace(item))) !== undefined;
    const isHidden = hidden.has(`${sharedPlace(item)}/${SKILL_FILE}`);
    if (isThere && isHidden && item.isFetched && !pinned)
      return leave(
        `git ignores it, so other clones need its source. ${typeof outcome === "string" ? outcome : ""}`.trim(),
      );
    const isFolder = disk.kind(pathOf(scope, sharedPlace(item))) === "folder";
    const inPlace = isThere && !pinned && !personal && !isHidden && (isFolder || item.isFetched === true);
    // What all of the tool's targets had is shared with every harness, but for what widens access.
    const isForAll = item.kind !== "permission" && targeted.every((key) => item.harnesses?.includes(key) ?? true);
    const harnesses =
      isForAll && !asFound
        ? undefined
        : (item.harnesses ?? targeted).filter((key) => isKept(key, item, targeted, setup));
    taken.add(installKey(item));
    return [{ item, harnesses, pinned, inPlace, personal, generated, edited }];
  });
}

/** A list of "all but one" would otherwise name every harness that there is. */
function isKept(key: string, item: ForeignItem, targeted: readonly string[], { selected }: Setup): boolean {
  const isLive = (each: string): boolean => targeted.includes(each) || selected.some((harness) => harness.key === each);
  return isLive(key) || !item.harnesses?.some(isLive);
}
