// Turns another tool's set-up into edits: its items move into tackroom's, and its output makes way for the plan that follows.

import { join } from "node:path";
import { PERSONAL_FOLDER, pathOf } from "../../config/scope.ts";
import type { EditSet } from "../../engine/edits.ts";
import type { Setup } from "../../engine/setup.ts";
import type { Json, JsonObject, KeyPath } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import { surfacesOf } from "../../harness/surfaces.ts";
import { type Found, readDocument } from "../../kinds/shared/found.ts";
import { SHARED_SKILLS, SKILL_FILE } from "../../kinds/skill/item.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import { KINDS, TABLES } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import type { Place } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import { fileState, readBytes } from "../../system/disk.ts";
import { parentResolver } from "../../system/real-paths.ts";
import { removeEntries } from "../move.ts";
import { type Choice, choicesOf, type Facts, sharedPlace } from "./choices.ts";
import { stopIgnoring } from "./ignore-block.ts";
import { moveInstructions } from "./instructions.ts";
import { listOf, type Reader, tableOf, without } from "./reader.ts";

export interface TakenOver {
  readonly adopted: readonly string[];
  readonly notices: readonly Notice[];
}

export function takeOver(edits: EditSet, reader: Reader, facts: Facts): TakenOver {
  const { setup, foreign, held } = facts;
  const { scope } = setup;
  const choices = choicesOf(reader, facts);
  const items = choices.map(({ item }) => item);
  const notices = choices.flatMap((choice) => noticesOn(choice, facts));

  const generated = [...new Set(choices.flatMap((choice) => choice.generated))];
  for (const choice of choices) removeOutput(edits, setup, choice);
  removeEntries(
    edits,
    setup,
    generated.filter(({ at }) => at),
  );
  removeEmptied(edits, setup, generated);
  const others = held.filter((found) => !generated.includes(found));
  const unclaimed = others.filter((found) => !choices.some(({ edited }) => edited.includes(found)));
  const moved = moveInstructions(edits, reader, foreign, items, unclaimed);
  notices.push(...moved.notices, ...removeHookRunners(edits, reader, facts, choices));
  unlistRules(edits, reader, facts, [...generated.map(({ place }) => place), ...moved.places]);
  for (const choice of choices) writeFiles(edits, reader, choice);
  declare(edits, setup, choices);
  if (foreign.packages?.length) edits.set(["packages"], [...foreign.packages]);
  removeSources(edits, reader, facts, choices);

  const surfaces = setup.selected.flatMap((harness) =>
    KINDS.flatMap((kind) => surfacesOf(harness, kind, "committed", scope.machine)),
  );
  const isGone = (place: Place): boolean => !edits.disk.kind(pathOf(scope, place));
  const hasSecret = (place: Place): boolean =>
    findSecrets(String(readBytes(edits.disk, pathOf(scope, place)) ?? "")).length > 0;
  stopIgnoring(edits, scope, foreign.ignoreBlock, {
    sources: [
      ...new Set(items.flatMap(({ kind, name }) => (kind === "instructions" ? [name] : []))),
      ...choices.flatMap(({ item, inPlace }) => (inPlace ? [`${sharedPlace(item)}/${SKILL_FILE}`] : [])),
    ].filter((place) => !/[*?[\\]/.test(place)),
    outputs: [
      ...[SHARED_SKILLS, ...surfaces.map(({ path }) => path)].flatMap((path) => [path, `${path}/item`]),
      ...generated.map(({ place }) => place),
      ...moved.places,
      INSTRUCTIONS_FILE,
      ...setup.selected.flatMap(({ context }) => context?.import_in ?? []),
    ].filter((place) => !/\.local\b/.test(place)),
    kept: [
      ...others.map(({ place }) => place).filter((place) => !isGone(place)),
      ...surfaces.map(({ path }) => path).filter(hasSecret),
    ],
  });

  for (const { place, item, why } of reader.left) {
    const message = why.startsWith(place) ? why : `${place}: ${why}`;
    notices.push({ level: "warning", ...(item && { item }), message: `not adopted: ${message}` });
  }
  const written = items.filter(({ kind, name }) => kind !== "instructions" || moved.places.includes(name));
  return { adopted: [...new Set(written.map(idOf))], notices };
}

/** The edited copy that an in-place skill is. */
const isHome = ({ item, inPlace }: Choice, { place }: Found): boolean => inPlace && place === sharedPlace(item);

function noticesOn(choice: Choice, { pinning }: Facts): Notice[] {
  const { item, edited, personal, pinned } = choice;
  const outcome = pinning.get(item);
  const elsewhere = [...new Set(edited.filter((found) => !isHome(choice, found)).map(({ place }) => place))];
  const messages = [
    ...(item.remarks ?? []),
    personal && "it was kept out of git, so it goes to the personal layer.",
    typeof outcome === "string" && `the copy here is kept, without its source: ${outcome}`,
    pinned &&
      !item.files &&
      !item.upstream?.commit &&
      "it was not installed and its lock names no commit, so it has the newest.",
    elsewhere.length > 0 &&
      `what is in ${someOf(elsewhere)} differs from ${item.place}, and stays. Move what you want into the item, then delete it.`,
  ];
  return messages.flatMap((message) => (message ? [{ level: "warning", item: idOf(item), message }] : []));
}

function removeOutput(edits: EditSet, { scope, disk }: Setup, { item, inPlace, generated }: Choice): void {
  const real = parentResolver(disk);
  const home = pathOf(scope, sharedPlace(item));
  // A harness's folder may be a link to the shared one.
  const kept = inPlace ? [real(home), disk.realPath(home)] : [];
  const places = generated.flatMap(({ place, at }) => (at ? [] : [place]));

  for (const path of places.map((place) => pathOf(scope, place))) if (!kept.includes(real(path))) edits.remove(path);
}

/** A harness may take even an empty config file for a reason to skip another. */
function removeEmptied(edits: EditSet, { scope, disk }: Setup, generated: readonly Found[]): void {
  const isEmpty = (value: Json): boolean => typeof value === "object" && Object.values(value ?? {}).every(isEmpty);
  for (const [place, { surface }] of new Map(generated.flatMap((each) => (each.at ? [[each.place, each]] : [])))) {
    const path = pathOf(scope, place);
    const hasComments = /^\s*(#|\/[/*])/m.test(String(readBytes(edits.disk, path)));
    const document = tableOf(readDocument(edits.disk, path, surface.syntax));
    if (disk.kind(path) === "file" && !hasComments && isEmpty(without(document, ["version"]))) edits.remove(path);
  }
}

function unlistRules(edits: EditSet, reader: Reader, { foreign }: Facts, gone: readonly Place[]): void {
  for (const { place, key } of (foreign.ruleLists ?? []).filter(({ place }) =>
    edits.disk.kind(pathOf(reader.site.scope, place)),
  ))
    reader.attempt(place, () =>
      edits.edit(reader.path(place), "jsonc", (editor, draft) => {
        const list = listOf(tableOf(editor.parse(draft.text))[key]);
        const rest = list.filter((each) => !gone.includes(String(each)));
        if (rest.length === list.length) return draft;
        return rest.length > 0 ? editor.set(draft, [key], rest) : editor.unset(draft, [key]);
      }),
    );
}

function writeFiles(edits: EditSet, reader: Reader, choice: Choice): void {
  const { item, pinned, inPlace, personal, edited } = choice;
  const { scope } = reader.site;
  if (item.kind === "instructions" || pinned || (inPlace && item.isFetched)) return;
  if (edited.some((found) => isHome(choice, found))) {
    reader.leave(
      item.place,
      `${sharedPlace(item)} differs from it, and is the skill now. Merge them, and delete this.`,
    );
    return;
  }
  const folder = inPlace
    ? pathOf(scope, sharedPlace(item))
    : join(personal ? pathOf(scope, PERSONAL_FOLDER) : scope.items, TABLES[item.kind], item.name);
  for (const { path, bytes, executable } of item.files ?? [])
    edits.put(path === "" ? `${folder}.md` : join(folder, path), fileState(bytes, executable ? 0o755 : 0o644));
}

function declare(edits: EditSet, { configs }: Setup, choices: readonly Choice[]): void {
  type Table = readonly [KeyPath, JsonObject];
  const [shared, own]: [Table[], Table[]] = [[], []];
  const sources = new Set(configs.flatMap(({ settings }) => Object.keys(settings.sources ?? {})));
  for (const { item, harnesses, pinned, inPlace, personal } of choices) {
    const { kind, name } = item;
    if (kind === "instructions") continue;
    const tables = personal ? own : shared;
    if (pinned && !sources.has(pinned.source))
      tables.push([["sources", pinned.source], { ...pinned.settings } as JsonObject]);
    if (pinned) sources.add(pinned.source);
    if (pinned) edits.pins = { ...edits.pins, ...pinned.pins };
    const table: JsonObject = {
      ...item.table,
      ...(pinned && { source: pinned.source, ...(pinned.from !== name && { from: pinned.from }) }),
      ...(inPlace && { "in-place": true }),
      ...(harnesses && { harnesses: [...harnesses] }),
    };
    if (kind === "skill" && configs[0]?.settings.skills?.[name]?.["in-place"]) {
      for (const [key, value] of Object.entries(table)) edits.set([TABLES.skill, name, key], value);
      edits.unset([TABLES.skill, name, "in-place"]);
    } else if (Object.keys(table).length > 0) tables.push([[TABLES[kind], name], table]);
    for (const [key, keys] of Object.entries(item.overrides ?? {}))
      tables.push([["agent-frontmatter", key, name], keys]);
  }
  edits.declare(shared);
  edits.declare(own, true);
}

/** Generated code cannot be compared with the hooks that it runs, so the user is told where it went. */
function removeHookRunners(edits: EditSet, reader: Reader, { foreign }: Facts, choices: readonly Choice[]): Notice[] {
  const hook = choices.find(({ item }) => item.kind === "hook")?.item;
  const runners = (foreign.hookRunners ?? []).filter((place) => reader.has(place));
  if (!hook || runners.length === 0) return [];
  if (reader.left.some(({ place }) => place === hook.place))
    return [
      {
        level: "warning",
        message: `${someOf(runners)} stays for the other hooks, and runs the adopted ones a second time.`,
      },
    ];
  for (const place of runners) edits.remove(reader.path(place));
  return [{ level: "info", message: `${someOf(runners)} ran the hooks, and goes to the trash.` }];
}

/** A file goes only if all that is in it was taken. The config and the lock stay while anything needs them. */
function removeSources(edits: EditSet, reader: Reader, { foreign, pinning }: Facts, choices: readonly Choice[]): void {
  const { scope } = reader.site;
  const unwritten = (name: string): boolean => reader.left.some(({ place }) => place === name);
  const places = choices.flatMap(({ item: { kind, name, place, isFetched } }) =>
    isFetched || foreign.manifests.includes(place) || (kind === "instructions" && unwritten(name)) ? [] : [place],
  );
  const isDone = reader.left.length === 0 && [...pinning.values()].every((outcome) => typeof outcome !== "string");
  for (const place of new Set([...places, ...(isDone ? foreign.manifests : [])]))
    if (reader.has(place) && !unwritten(place)) edits.remove(pathOf(scope, place));
}
