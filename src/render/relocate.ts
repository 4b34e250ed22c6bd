// An item is moved and renamed on its way to a harness. This has what points at it follow.

import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { pathOf } from "../config/scope.ts";
import { type Rename, withFieldNames, withNames } from "../formats/field-references.ts";
import {
  nameReferencesIn,
  type PathReference,
  pathReferencesIn,
  referenceTest,
  spelledAs,
  withReplaced,
} from "../formats/text-references.ts";
import type { Harness } from "../harness/schema.ts";
import type { ItemBase, ProseItem } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Place } from "../model/paths.ts";
import { isMarkdown, type LinkedFile, nameKey, type Target, type Targets } from "../model/references.ts";
import type { TreeFile } from "../model/tree-file.ts";
import { someOf } from "../model/wording.ts";
import { compare } from "../system/hash.ts";
import { toPosix } from "../system/paths.ts";
import { emit, noteOnce, type RenderContext } from "./context.ts";
import { withPluginRoot } from "./prose.ts";
import { runtimePlace } from "./runtime.ts";

/** A file that an item's text goes to, and the harnesses that read it there. */
export interface Arrival {
  readonly place: Place;
  readonly serves: readonly Harness[];
}

function linkedPlace(context: RenderContext, path: string): Place {
  return `${runtimePlace(context)}/linked/${path}`;
}

/** One of an item's texts as it must read at its new place. */
export function relocatedText(
  context: RenderContext,
  item: ItemBase,
  text: string,
  arrival: Arrival,
  targets: Targets | undefined = item.references?.paths.get(""),
): string {
  const paths = targets ? pathReferencesIn(text).filter(({ path }) => targets.has(path)) : [];
  const names = item.references?.names.size ? nameReferencesIn(text) : [];
  if (paths.length + names.length === 0) return text;
  const rename = renamer(context, item, arrival.serves);
  const isReal = referenceTest(text);
  return withReplaced(
    text,
    [...paths, ...names],
    (reference) => {
      if (reference.form === "name") return rename(reference);
      const target = targets?.get(reference.path) as Target;
      const place = placeOfTarget(context, target, reference, arrival.place);
      const isCopy = target.copy !== undefined && place === linkedPlace(context, target.copy);
      if (isCopy && isReal(reference)) bringAlong(context, item, target);
      // A skill's text may be one file for several folders, so a path that holds is left alone there.
      const holds = item.kind === "skill" && place === reachedBy(reference.path, arrival.place);
      if (place !== undefined) return holds ? undefined : pathTo(context, place, reference, arrival.place);
      if (target.loss && isReal(reference))
        tell(context, item, "warning", `its link to ${reference.path} leads nowhere once installed: ${target.loss}`);
      return undefined;
    },
    ({ form, written }, now) => {
      // A link in a code sample is shown, and not followed.
      if (form === "link" || form === "import" || (form === "name" && !/:|^plugin_/.test(written))) return;
      tell(context, item, "info", `a code sample in it is left as it is, though ${written} is now ${now}.`);
    },
    isReal,
  );
}

/** The item with its text and its frontmatter as they must read at its new place. */
export function relocated<I extends ProseItem>(context: RenderContext, item: I, arrival: Arrival): I {
  if (!item.references && item.plugin === undefined) return item;
  const rename = renamer(context, item, arrival.serves);
  return {
    ...item,
    body: relocatedText(context, item, item.body, arrival),
    description: withNames(item.description, rename),
    fields: withFieldNames(item.fields, rename, (text) => withPluginRoot(context, item, text)),
  };
}

/** One of a skill's further files, or a linked one. What is not Markdown in UTF-8 stays as it is. */
export function relocatedFile(
  context: RenderContext,
  item: ItemBase,
  file: TreeFile,
  arrival: Arrival,
  targets: Targets = new Map(),
): TreeFile {
  const hasRoot = item.plugin !== undefined && file.path.endsWith(".md") && file.bytes.includes("PLUGIN_ROOT");
  if (!(item.references ?? hasRoot) || !isMarkdown(file.path) || !isUtf8(file.bytes)) return file;
  const text = file.bytes.toString();
  const moved = relocatedText(context, item, text, arrival, targets);
  const result = hasRoot ? withPluginRoot(context, item, moved) : moved;
  return result === text ? file : { ...file, bytes: Buffer.from(result) };
}

/** Gives the name that these harnesses know a named item by. Where they differ, it is that of most of them. */
export function renamer(context: RenderContext, item: ItemBase, serves: readonly Harness[]): Rename {
  return (reference) => {
    const id = item.references?.names.get(nameKey(reference));
    const all = context.installed?.get(id ?? "")?.names ?? new Map<string, string>();
    const theirs = serves.flatMap(({ key }) => all.get(key) ?? []);
    const names = theirs.length > 0 ? theirs : [...all.values()];
    const uses = (name: string): number => names.filter((each) => each === name).length;
    const [name] = names.toSorted((a, b) => uses(b) - uses(a));
    for (const { key } of serves.filter((harness) => (all.get(harness.key) ?? name) !== name)) {
      const message = `it says "${name}" for ${id}, which is called "${all.get(key)}" there.`;
      noteOnce(context, { level: "info", item: idOf(item), harnesses: [key], message });
    }
    return name;
  };
}

function tell(context: RenderContext, item: ItemBase, level: "info" | "warning", message: string): void {
  noteOnce(context, { level, item: idOf(item), message });
}

/** Of the places that hold the target, the one that the path leads to already, or else the nearest. */
function placeOfTarget(
  context: RenderContext,
  target: Target,
  { path }: PathReference,
  from: Place,
): Place | undefined {
  const { item = "", inner, place, copy } = target;
  const isSkill = inner !== undefined;
  const homes = [...(context.installed?.get(item)?.places ?? [])].filter((each) => isSkill || isMarkdown(each));
  const isBeside = (home: Place): number => Number(from.startsWith(`${posix.dirname(home)}/`));
  const installed = homes.sort((a, b) => isBeside(b) - isBeside(a)).map((home) => posix.join(home, inner ?? ""));
  const own = place === undefined ? [] : [place];
  const all = [
    ...(isSkill ? [...installed, ...own] : [...own, ...installed]),
    ...(copy === undefined ? [] : [linkedPlace(context, copy)]),
  ];
  return all.find((each) => each === reachedBy(path, from)) ?? all[0];
}

function reachedBy(path: string, from: Place): Place {
  return posix.join(posix.dirname(from), path, ".").replace(/\/$/, "");
}

function pathTo(context: RenderContext, place: Place, reference: PathReference, from: Place): string {
  const [file, target] = [from, place].map((each) => toPosix(pathOf(context.scope, each))) as [string, string];
  const steps = posix.relative(posix.dirname(file), target) || ".";
  const isNoHigher = steps.split("../").length <= reference.path.split("../").length;
  const isDetour = steps.split("../").length < reference.path.split("../").length;
  if (place === reachedBy(reference.path, from) && !isDetour) return reference.written;
  // A global folder may be a link into a dotfiles repository, so only a path to a neighbour is sure to hold.
  const isNear = isNoHigher && from.includes("/skills/") && place.includes("/skills/");
  const path = context.layer === "global" && !isNear && reference.form !== "variable" ? target : steps;
  return spelledAs(reference, reference.path.endsWith("/") ? `${path}/` : path);
}

function bringAlong({ linked }: RenderContext, item: ItemBase, { files = [] }: Target): void {
  for (const file of files) linked.set(file, (linked.get(file) ?? new Set()).add(item));
}

/** One folder for each source, with the files that its items' links lead to. */
export function renderLinkedFiles(context: RenderContext): void {
  const trees = new Map<string, { files: TreeFile[]; items: Set<ItemBase> }>();
  // The links of a file that is copied add to the map, and so are reached too.
  for (const [file, items] of context.linked) {
    const [folder = "", ...steps] = file.path.split("/");
    const tree = trees.get(folder) ?? { files: [], items: new Set() };
    trees.set(folder, tree);
    for (const item of items) tree.items.add(item);
    tree.files.push({ ...copyOf(context, [...items][0] as ItemBase, file), path: steps.join("/") });
  }
  for (const [folder, { files, items }] of trees) {
    const [first, ...others] = [...items].sort((a, b) => compare(idOf(a), idOf(b))) as [ItemBase, ...ItemBase[]];
    const via = [...new Set([...others.map(idOf), ...[...items].flatMap((item) => item.via ?? [])])];
    const tree = { kind: "tree", files: files.sort((a, b) => compare(a.path, b.path)) } as const;
    emit(context, { kind: first.kind, name: first.name, via }, [], linkedPlace(context, folder), tree);
  }
}

function copyOf(context: RenderContext, item: ItemBase, { targets, ...file }: LinkedFile): TreeFile {
  // Several items share it, so what it says must not depend on which of them comes first.
  const owner = { ...item, plugin: undefined, references: { paths: new Map(), names: new Map(), linked: [] } };
  const inner: RenderContext["linked"] = new Map();
  const copy = relocatedFile(
    { ...context, linked: inner },
    owner,
    file,
    { place: linkedPlace(context, file.path), serves: [] },
    targets,
  );
  bringAlong(context, item, { files: [...inner.keys()] });
  return copy;
}

/** A harness that follows no imports gives its model only the path. */
export function warnOfImports(
  context: RenderContext,
  item: ItemBase & { readonly body: string },
  harnesses: readonly Harness[],
  exists: (path: string) => boolean = (path) => item.references?.paths.get("")?.has(path) ?? false,
): void {
  const others = harnesses.filter(({ context: loading }) => !loading?.imports).map(({ key }) => key);
  if (others.length === 0 || !item.body.includes("@")) return;
  const isImport = ({ form, path }: PathReference): boolean => form === "import" && /\.\w+$/.test(path) && exists(path);
  const imports = pathReferencesIn(item.body).filter(isImport).filter(referenceTest(item.body));
  if (imports.length === 0) return;
  const message = `it follows no imports, so its model gets only the path of ${someOf([...new Set(imports.map(({ path }) => path))])}. To have that text sent, make it a rule.`;
  noteOnce(context, { level: "warning", item: idOf(item), harnesses: others, message });
}
