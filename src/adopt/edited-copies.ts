// Finds what was edited in an item's installed copies.

import { join } from "node:path";
import { pathOf } from "../config/scope.ts";
import { locate } from "../engine/entry-editor.ts";
import { entryRecordOf } from "../engine/entry-judge.ts";
import { readTexts } from "../engine/generated-texts.ts";
import { statePaths } from "../engine/journal.ts";
import type { Plan } from "../engine/plan.ts";
import type { Json } from "../formats/editor.ts";
import type { Item } from "../kinds/index.ts";
import { readDocument } from "../kinds/shared/found.ts";
import { itemRootOf, readFile, readTree } from "../kinds/shared/item-root.ts";
import { NotAdoptable } from "../kinds/shared/native-copy.ts";
import { idOf } from "../model/item-id.ts";
import type { Path, Place } from "../model/paths.ts";
import type { TreeFile } from "../model/tree-file.ts";
import type { Entry, Output } from "../render/context.ts";
import { contentDigest } from "../system/hash.ts";

export interface FileEdit {
  readonly output: Output;
  readonly path: Path;
  readonly place: Place;
  /** Its path in the output's folder; "" where the output is this file. */
  readonly inner: string;
  /** Undefined for a file that was added, and `after` for one that was deleted. */
  readonly before: Buffer | undefined;
  readonly after: Omit<TreeFile, "path"> | undefined;
}

export interface EntryEdit {
  readonly output: Output & Entry;
  readonly after: Json;
}

const changedToo = (place: Place): NotAdoptable =>
  new NotAdoptable(
    `its source has changed since ${place} was written, so the edit cannot be told apart. Move it by hand.`,
  );

export function editsIn(plan: Plan, item: Item): { files: FileEdit[]; entries: EntryEdit[] } {
  const { scope, stored } = plan.setup;
  const own = plan.outputs.filter(({ items, place }) => items[0] === idOf(item) && !place.includes("/runtime/"));
  const isEdited = ({ place }: Output): boolean =>
    plan.conflicts.some(
      (each) => each.cause === "edited" && each.items.includes(idOf(item)) && `${each.place}/`.startsWith(`${place}/`),
    );
  const entries = own.flatMap((output): EntryEdit[] => {
    if (output.kind !== "entry" || !isEdited(output)) return [];
    const after = locate(
      readDocument(stored, stored.realPath(pathOf(scope, output.place)), output.format.syntax) ?? {},
      output,
    )?.value;
    const { hash } = entryRecordOf(output);
    if (!plan.past[output.layer]?.shared[output.place]?.entries.some((entry) => entry.hash === hash))
      throw changedToo(output.place);
    return after === undefined ? [] : [{ output, after }];
  });
  // A file that is added to a skill's folder is no conflict, and is an edit all the same.
  const files = own.flatMap((output) => fileEdits(plan, output, isEdited(output)));
  return { files, entries };
}

function fileEdits({ setup: { scope, disk }, past }: Plan, output: Output, isEdited: boolean): FileEdit[] {
  const root = pathOf(scope, output.place);
  // A copy that stands in for a link is this checkout's own, whoever shares the link.
  const standIn = past.local?.owned[output.place];
  const record = standIn?.standsIn ? standIn : past[output.layer]?.owned[output.place];
  const kind = disk.kind(root);
  if (output.kind === "entry" || !record || kind !== (output.kind === "file" ? "file" : "folder")) return [];
  const itemRoot = itemRootOf(scope, disk);
  // Where all of the copy is ignored, that tells nothing about one of its files.
  const ignores = itemRoot.ignores?.(root) ? undefined : itemRoot.ignores;
  const found =
    kind === "file" ? [{ path: "", ...readFile(itemRoot, root) }] : readTree({ ...itemRoot, ignores }, root);
  const wanted = output.kind === "file" ? [{ path: "", bytes: output.bytes }] : output.files;
  const hashes: Readonly<Record<string, string | undefined>> = record.files ?? { "": record.hash };
  const written = (inner: string): Buffer => {
    const isIt = (bytes: Buffer): boolean => contentDigest(bytes) === hashes[inner];
    const { generated } = statePaths(scope);
    const text =
      wanted.find(({ path, bytes }) => path === inner && isIt(bytes))?.bytes ??
      [generated, `${generated}.old`].flatMap(readTexts).find(isIt);
    if (!text) throw changedToo(output.place);
    return text;
  };
  return [...new Set([...found.map(({ path }) => path), ...Object.keys(hashes)])].flatMap((inner): FileEdit[] => {
    const after = found.find(({ path }) => path === inner);
    const isAdded = hashes[inner] === undefined;
    if (!isAdded && (!isEdited || (after && contentDigest(after.bytes) === hashes[inner]))) return [];
    const place = inner === "" ? output.place : `${output.place}/${inner}`;
    return [{ output, path: join(root, inner), place, inner, before: isAdded ? undefined : written(inner), after }];
  });
}
