import { basename, dirname, join } from "node:path";
import { defines, hookFrom, serverFrom } from "../../config/definitions.ts";
import { CONFIG_FORMAT, type HookSettings, hookSchema, serverSchema } from "../../config/schema.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import { tomlEditor, tomlLine } from "../../formats/toml.ts";
import { readFile, readTree, type Shelf } from "../../kinds/shared/item-root.ts";
import type { Hook, Server } from "../../model/item.ts";
import { HOOK_EVENTS } from "../../model/vocabulary.ts";
import { inFile } from "../../system/read.ts";
import { type FieldPath, invalid, type Subject, validate } from "../../system/validate.ts";
import { shown } from "../address.ts";
import { type Entry, fileEntry, type Listing, survey, warn } from "./entries.ts";
import { kindAt, locate, type Place, textAt, textOf, wordsOf } from "./files.ts";

interface Table {
  readonly value: JsonObject;
  readonly subject: Subject;
}

function tomlAt(shelf: Shelf, path: string): Table {
  const text = textAt(shelf, path);
  const subject: Subject = { file: shelf.label(path), code: "invalid_item", lineOf: (at) => tomlLine(text, at) };
  const value = inFile(subject.file, subject.code, () => tomlEditor.parse(text));
  return { value: isObject(value) ? value : {}, subject };
}

function below(subject: Subject, at: FieldPath): Subject {
  return { ...subject, lineOf: (path) => subject.lineOf([...at, ...path]) };
}

/** A command runs in the user's project, where the catalog's other files are not. */
function strandedFiles(place: Place, origin: string, words: readonly string[]): string[] {
  const file = words.find((word) => word.includes("/") && !word.startsWith("/") && kindAt(place, word) === "file");
  return file === undefined
    ? []
    : [`${origin} names ${shown(file)}, a file of the source that is not installed with it.`];
}

function serverEntry(place: Place, name: string, value: JsonObject, subject: Subject): Entry {
  const { description, name: _, ...table } = value;
  const read = (as: string): Server => {
    const settings = validate(serverSchema, table, subject);
    const server = serverFrom(as, settings, subject, []);
    const remarks = strandedFiles(place, subject.file, [server.command ?? "", ...server.args]);
    return { ...server, harnesses: settings.harnesses, remarks };
  };
  const describe = (): string => textOf(description) ?? wordsOf(table.url ?? table.command, table.args);
  return { kind: "mcp", name, address: `${subject.file} (${name})`, read, describe };
}

function hookEntry(place: Place, name: string, value: JsonObject, subject: Subject, remarks: string[] = []): Entry {
  const { shelf } = place;
  const read = (as: string): Hook => {
    const settings = validate(hookSchema, value, subject);
    const hook = { ...hookFrom(as, settings, subject, []), harnesses: settings.harnesses, remarks };
    if (hook.script === undefined) {
      return { ...hook, remarks: strandedFiles(place, subject.file, hook.command?.split(/[\s"']+/) ?? []) };
    }
    const path = locate(place, hook.script);
    const script = { path: basename(path), ...readFile(shelf, path) };
    // The siblings of a script at the top would be the whole source.
    const alone = dirname(path) === place.folder || dirname(path) === shelf.boundary;
    return { ...hook, script: script.path, files: alone ? [script] : readTree(shelf, dirname(path)) };
  };
  const describe = (): string =>
    textOf(value.description) ?? `${wordsOf(value.event)}: ${wordsOf(value.script ?? value.command)}`;
  return { kind: "hook", name, address: `${subject.file} (${name})`, read, describe };
}

/** What a catalog's tackroom.toml defines itself. Items that it takes from other sources are not passed on. */
export function configEntries(place: Place, file: string): Entry[] {
  const { value, subject } = tomlAt(place.shelf, locate(place, file));
  if (typeof value.format === "number" && value.format > CONFIG_FORMAT) {
    throw invalid(subject, ["format"], `format ${value.format} is newer than this tackroom knows. Update tackroom.`);
  }
  const tables = (key: string): [string, JsonObject][] =>
    Object.entries(isObject(value[key]) ? value[key] : {}).flatMap(([name, table]): [string, JsonObject][] =>
      isObject(table) && table.enabled !== false && defines(name, table as HookSettings) ? [[name, table]] : [],
    );
  const inPlace = tables("skills").filter(([, table]) => table["in-place"] === true);
  return [
    ...inPlace.map(([name]) =>
      fileEntry(place.shelf, { kind: "skill", name, path: locate(place, `.agents/skills/${name}`) }),
    ),
    ...tables("mcp").map(([name, table]) => serverEntry(place, name, table, below(subject, ["mcp", name]))),
    ...tables("hooks").map(([name, table]) => hookEntry(place, name, table, below(subject, ["hooks", name]))),
  ];
}

function filesIn(place: Place, folder: string, ending: RegExp): string[] {
  const names = place.shelf.disk
    .list(locate(place, folder))
    .filter(({ name, kind }) => kind !== "folder" && ending.test(name));
  return names.map(({ name }) => name);
}

/** `mcp/<name>.toml`, each with the keys of an `[mcp.<name>]` table. */
export function listServerFiles(listing: Listing, place: Place): void {
  for (const file of filesIn(place, "mcp", /^(?!pyproject\.|Cargo\.)[^.].*\.toml$/)) {
    survey(listing, () => {
      const { value, subject } = tomlAt(place.shelf, locate(place, join("mcp", file)));
      return [serverEntry(place, basename(file, ".toml"), value, subject)];
    });
  }
}

const HEADER = /^# ?---[ \t]*\n((?:#.*\n)+?)# ?---[ \t]*$/m;

/** `hooks/<name>.sh`, with its settings in a comment between two `# ---` lines. A script without one is a helper. */
export function listHookScripts(listing: Listing, place: Place): void {
  for (const file of filesIn(place, "hooks", /^[^.].*\.(sh|bash|py)$/)) {
    survey(listing, () => {
      const script = `hooks/${file}`;
      const path = locate(place, script);
      const origin = place.shelf.label(path);
      const header = HEADER.exec(textAt(place.shelf, path).slice(0, 16_000))?.[1]?.replace(/^# ?/gm, "");
      if (header === undefined || !/^event:/m.test(header)) return [];
      const { fields } = inFile(origin, "invalid_item", () => parseFrontmatter(`---\n${header}---\n`));
      if (!HOOK_EVENTS.some((event) => event === fields.event)) {
        warn(listing, `${origin}: is left out, as tackroom has no hook event "${shown(wordsOf(fields.event))}".`);
        return [];
      }
      const names = (value: Json | undefined): string[] =>
        wordsOf(value)
          .split(/[\s,]+/)
          .filter(Boolean);
      const kept = ["event", "matcher", "description", "timeout", "env", "fail-closed"].filter(
        (key) => (fields[key] ?? null) !== null,
      );
      const table: JsonObject = { ...Object.fromEntries(kept.map((key) => [key, fields[key] ?? null])), script };
      if (names(fields.harnesses).length > 0)
        table.harnesses = names(fields.harnesses).map((key) => key.replace(/-(code|cli)$/, ""));
      const needs = [...names(fields.requires), ...names(fields["requires-skills"])];
      const remarks = needs.length > 0 ? [`${origin} expects ${shown(needs.join(", "))} to be installed too.`] : [];
      const subject: Subject = { file: origin, code: "invalid_item", lineOf: () => undefined };
      return [hookEntry(place, file.replace(/\.\w+$/, ""), table, subject, remarks)];
    });
  }
}
