// The tools keep no record of most of their output. A file counts as generated where it holds nothing that its source lacks.

import { pathOf, projectScope } from "../../config/scope.ts";
import { scan } from "../../engine/scan.ts";
import type { Setup } from "../../engine/setup.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { installKey } from "../../harness/names.ts";
import { commandOf } from "../../kinds/hook/read.ts";
import { isSwitchedOff, readServerEntry } from "../../kinds/mcp/read.ts";
import { type Found, locationsOf } from "../../kinds/shared/found.ts";
import { readTree } from "../../kinds/shared/item-root.ts";
import { bytesOf, parseNative } from "../../kinds/shared/native-copy.ts";
import { SHARED_SKILLS } from "../../kinds/skill/item.ts";
import { errorCode } from "../../model/errors.ts";
import { KINDS, type Kind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import type { Place } from "../../model/paths.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { contentDigest } from "../../system/hash.ts";
import type { ForeignItem, ForeignSetup } from "./foreign.ts";
import { mainFile, type Reader, tableOf, without } from "./reader.ts";

/** All that the selected harnesses hold where the tool writes, and that is not tackroom's. */
export function heldIn(
  reader: Reader,
  setup: Setup,
  foreign: ForeignSetup,
): { found: Found[]; notices: readonly Notice[] } {
  const { scope, disk, selected, ledger } = setup;
  const root = scan(scope, disk, selected, ledger);
  const unselected = [...setup.known.values()]
    .filter((harness) => !selected.includes(harness))
    .flatMap((harness) => KINDS.flatMap((kind) => locationsOf(harness, kind, scope)))
    .filter(({ use }) => use === "own");
  const below = (folder: Place, kinds?: readonly Kind[]): Found[] =>
    scan(projectScope(pathOf(scope, folder), scope.machine), disk, selected, {}, kinds).found.map((each) => ({
      ...each,
      place: `${folder}/${each.place}`,
    }));
  const nested = foreign.items.flatMap(({ kind, name }) =>
    kind === "instructions" && name.includes("/") ? [name.slice(0, name.lastIndexOf("/"))] : [],
  );
  // A scan looks one folder deep, and the tools keep any depth.
  const deep = foreign.items.flatMap(({ kind, name, stem = "" }) =>
    (stem.split("/").length > 2 ? selected : [])
      .flatMap((harness) => locationsOf(harness, kind === "instructions" ? "rule" : kind, scope))
      .map((surface): Found => {
        const place = `${surface.path}/${stem}${surface.ext}`;
        return { kind: surface.kind, name, place, surface, readers: [surface.harness.key], disabled: false };
      })
      .filter(({ place }) => disk.kind(pathOf(scope, place))),
  );
  const odd = (foreign.oddFolders ?? [])
    .filter(({ target }) => selected.some(({ key }) => reader.reach(target)?.includes(key)))
    .flatMap(({ kind, folder }) =>
      foreign.items
        .flatMap(({ name, stem }) => (stem ? [reader.asFound(kind, name, `${folder}/${stem}.md`, {})] : []))
        .filter(({ place }) => reader.has(place)),
    );
  // tackroom writes to the shared tree whoever reads it.
  const shared = foreign.items
    .flatMap(({ kind, name }) => (kind === "skill" ? [reader.asFound(kind, name, `${SHARED_SKILLS}/${name}`, {})] : []))
    .filter(({ place }) => reader.has(place));
  // What lies in the folder of a harness that is not selected would not be written again.
  const isReplaced = ({ kind, place, surface }: Found): boolean =>
    (kind === "instructions" || surface.use === "own" || !unselected.some((other) => other.path === surface.path)) &&
    !shared.some((each) => each.place === place);
  const found = [
    ...root.found.filter(isReplaced),
    ...shared,
    ...odd,
    ...deep,
    ...(foreign.packages ?? []).flatMap((folder) => below(folder)),
    ...[...new Set([...nested, ...(foreign.folders ?? [])])].flatMap((folder) => below(folder, ["instructions"])),
  ];
  return { found: found.filter(({ disabled }) => !disabled), notices: root.notices };
}

const withoutRoot = (command: string | undefined): string =>
  (command ?? "").replace(/"?\$\{?\w+_PROJECT_DIR\}?"?\/|(?<=^|\s)\.\/|"/g, "");

/** Whether the tool would have written the item there. */
export function isCopyOf(item: ForeignItem, found: Found): boolean {
  const { kind, table = {} } = item;
  if (found.kind !== (kind === "instructions" ? "rule" : kind)) return false;
  if (kind === "permission")
    return (
      Boolean(item.harnesses?.includes(found.surface.harness.key)) &&
      [table[found.at?.at(-1) ?? ""]].flat().includes(found.value)
    );
  if (kind === "hook") {
    const { event, matcher = "", handler } = found.hook ?? {};
    const isTranslated = !found.surface.harness.hooks?.portable;
    return (
      event === table.event &&
      withoutRoot(commandOf(handler)) === withoutRoot(commandOf(item.entry)) &&
      (isTranslated || matcher === (item.entry?.matcher ?? ""))
    );
  }
  return [item.name, item.stem ?? ""].some((name) => installKey({ kind: found.kind, name }) === installKey(found));
}

/** Whether a copy is as the tool wrote it. */
export function isUnedited(reader: Reader, foreign: ForeignSetup, item: ForeignItem, found: Found): boolean {
  if (item.kind === "mcp") return isSameServer(item.entry ?? {}, found);
  if (found.at) return item.table !== undefined;
  const recorded = foreign.pristine?.get(found.place);
  if (recorded !== undefined) return recorded || found.place === item.place;
  try {
    if (item.kind !== "skill") {
      const format = found.place.endsWith(".toml") ? "toml" : undefined;
      const { fields, body } = parseNative(bytesOf(reader.site, found), found.place, format);
      const bodyKeys = ["prompt", "developer_instructions"];
      const text = format ? String(bodyKeys.map((key) => fields[key]).find(Boolean)) : body;
      const bare = (foreign.boilerplate ?? []).reduce((each, pattern) => each.replace(pattern, ""), text);
      return (
        [text, bare].some((each) => isSameText(each, item.body ?? "")) && explains(item, without(fields, bodyKeys))
      );
    }
    const files = readTree({ ...reader.itemRoot, ignores: undefined }, reader.path(found.place));
    const { fields, body } = parseNative(mainFile(files).bytes, found.place, undefined);
    const isOwn = filesBeyond(files, item.files ?? []).length === 0;
    return isOwn && isSameText(body, item.body ?? "") && explains(item, fields);
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return false;
  }
}

/** A skill's files beside SKILL.md that `others` lacks, or has with other content. */
export function filesBeyond(files: readonly TreeFile[], others: readonly TreeFile[]): TreeFile[] {
  const digests = new Map(others.map(({ path, bytes }) => [path, contentDigest(bytes)]));
  return files.filter(({ path, bytes }) => !/^skill\.md$/i.test(path) && digests.get(path) !== contentDigest(bytes));
}

/** The tools trim a text, and translate a command's placeholders. */
export function isSameText(a: string, b: string): boolean {
  const plain = (text: string): string =>
    text
      .replace(/\$ARGUMENTS|\{\{args\}\}/g, "$ARGUMENTS")
      .replace(/!\{(.*?)\}/g, "!`$1`")
      .replace(/\s+/g, " ")
      .trim();
  return plain(a) === plain(b);
}

const DERIVED_KEYS = ["name", "alwaysApply", "trigger", "turbo", "sandbox_mode"];
const DEFAULTS: readonly Json[] = [false, null, "", "inherit", "subagent"];

/** Each target spells frontmatter its own way, so only its words are compared. */
function explains({ vocabulary = "", body = "" }: ForeignItem, fields: JsonObject): boolean {
  const wordsOf = (text: string): string[] => text.replaceAll("\\n", " ").match(/[\p{L}\p{N}_]+/gu) ?? [];
  const known = new Set(wordsOf(vocabulary));
  return Object.entries(without(fields, DERIVED_KEYS)).every(
    ([key, value]) =>
      DEFAULTS.includes(value) ||
      (key === "description" && body.includes(String(value))) ||
      wordsOf(value === true ? key : JSON.stringify(value)).every((word) => known.has(word)),
  );
}

function isSameServer(source: JsonObject, { value, surface }: Found): boolean {
  if (!isObject(value) || isSwitchedOff(value) !== isSwitchedOff(source)) return false;
  const [ours, theirs] = [readServerEntry(source), readServerEntry(value, surface.harness)];
  // A reference is written in the harness's syntax, or filled in.
  const fits = (a: Json | undefined, b: Json | undefined): boolean => String(a) === String(b) || /\$\{/.test(String(a));
  const covers = (a: JsonObject, b: JsonObject): boolean => Object.keys(b).every((key) => fits(a[key], b[key]));
  const added = Object.entries(without(theirs.rest, ["enabled", "disabled", "id", "name", ...Object.keys(source)]));
  return (
    fits(ours.url, theirs.url) &&
    ours.words.length === theirs.words.length &&
    ours.words.every((word, index) => fits(word, theirs.words[index])) &&
    covers(ours.env, theirs.env) &&
    covers(ours.headers, theirs.headers) &&
    added.every(
      ([, each]) => String(each) === "*" || (isObject(each) && covers({ ...ours.env, ...ours.headers }, tableOf(each))),
    )
  );
}
