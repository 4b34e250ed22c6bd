import { basename, dirname, join } from "node:path";
import { defines } from "../../config/definitions.ts";
import { policiesIn } from "../../config/policies.ts";
import { CONFIG_FORMAT, type HookSettings, hookSchema, serverSchema } from "../../config/schema.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import { tomlEditor, tomlLine } from "../../formats/toml.ts";
import { DECISIONS } from "../../hooks/protocol.ts";
import { type Hook, hookFrom } from "../../kinds/hook/item.ts";
import { type Server, serverFrom } from "../../kinds/mcp/item.ts";
import { policyFrom } from "../../kinds/permission/item.ts";
import { type ItemRoot, readTree } from "../../kinds/shared/item-root.ts";
import { SHARED_SKILLS } from "../../kinds/skill/item.ts";
import { HOOK_EVENTS } from "../../model/vocabulary.ts";
import { inFile } from "../../system/read.ts";
import { type FieldPath, invalid, type SourceFile, validate } from "../../system/validate.ts";
import { shown } from "../address.ts";
import { addEntries, type CatalogEntry, fileEntry, type Listing, warn } from "./entries.ts";
import { kindAt, locate, readShared, type SourceFolder, textAt, textOf, wordsOf } from "./files.ts";

interface Table {
  readonly value: JsonObject;
  readonly sourceFile: SourceFile;
}

function tomlAt(itemRoot: ItemRoot, path: string): Table {
  const text = textAt(itemRoot, path);
  const sourceFile: SourceFile = {
    file: itemRoot.label(path),
    code: "invalid_item",
    lineOf: (at) => tomlLine(text, at),
  };
  const value = inFile(sourceFile.file, sourceFile.code, () => tomlEditor.parse(text));
  return { value: isObject(value) ? value : {}, sourceFile };
}

function below(sourceFile: SourceFile, at: FieldPath): SourceFile {
  return { ...sourceFile, lineOf: (path) => sourceFile.lineOf([...at, ...path]) };
}

/** A command runs in the user's project, where the catalog's other files are not. */
function strandedFiles(place: SourceFolder, origin: string, words: readonly string[]): string[] {
  const file = words.find((word) => word.includes("/") && !word.startsWith("/") && kindAt(place, word) === "file");
  return file === undefined
    ? []
    : [`${origin} names ${shown(file)}, a file of the source that is not installed with it.`];
}

function serverEntry(place: SourceFolder, name: string, value: JsonObject, sourceFile: SourceFile): CatalogEntry {
  const { description, name: _, ...table } = value;
  const read = (as: string): Server => {
    const settings = validate(serverSchema, table, sourceFile);
    const server = serverFrom(as, settings, sourceFile, []);
    const remarks = strandedFiles(place, sourceFile.file, [server.command ?? "", ...server.args]);
    return { ...server, harnesses: settings.harnesses, remarks };
  };
  const describe = (): string => textOf(description) ?? wordsOf(table.url ?? table.command, table.args);
  return { kind: "mcp", name, address: `${sourceFile.file} (${name})`, read, describe };
}

function hookEntry(
  place: SourceFolder,
  name: string,
  value: JsonObject,
  sourceFile: SourceFile,
  remarks: string[] = [],
): CatalogEntry {
  const { itemRoot } = place;
  const read = (as: string): Hook => {
    const settings = validate(hookSchema, value, sourceFile);
    const hook = { ...hookFrom(as, settings, sourceFile, []), harnesses: settings.harnesses, remarks };
    if (hook.script === undefined) {
      return { ...hook, remarks: strandedFiles(place, sourceFile.file, hook.command?.split(/[\s"']+/) ?? []) };
    }
    const path = locate(place, hook.script);
    const script = { path: basename(path), ...readShared(itemRoot, path) };
    // The siblings of a script at the top would be the whole source.
    const alone = dirname(path) === place.folder || dirname(path) === itemRoot.boundary;
    return { ...hook, script: script.path, files: alone ? [script] : readTree(itemRoot, dirname(path)) };
  };
  const describe = (): string =>
    textOf(value.description) ?? `${wordsOf(value.event)}: ${wordsOf(value.script ?? value.command)}`;
  return { kind: "hook", name, address: `${sourceFile.file} (${name})`, read, describe };
}

function policyEntries(table: Json | undefined, ownName: string, sourceFile: SourceFile): CatalogEntry[] {
  const policies = Object.entries(isObject(table) ? policiesIn(table, ownName, sourceFile) : {});
  return policies
    .filter(([, settings]) => settings.enabled !== false && DECISIONS.some((decision) => settings[decision]))
    .map(([name, settings]) => ({
      kind: "permission",
      name,
      address: `${sourceFile.file} (permissions.${name})`,
      describe: () =>
        settings.description ??
        DECISIONS.flatMap((each) => (settings[each]?.length ? `${each} ${settings[each].join(", ")}` : [])).join("; "),
      read: (as) => ({
        ...policyFrom(as, settings, sourceFile, name === ownName ? ["permissions"] : ["permissions", name], "project"),
        harnesses: settings.harnesses,
      }),
    }));
}

/** What a catalog's tackroom.toml defines itself. Items that it takes from other sources are not passed on. */
export function configEntries(place: SourceFolder, file: string): CatalogEntry[] {
  const { value, sourceFile } = tomlAt(place.itemRoot, locate(place, file));
  if (typeof value.format === "number" && value.format > CONFIG_FORMAT) {
    throw invalid(sourceFile, ["format"], `format ${value.format} is newer than this tackroom knows. Update tackroom.`);
  }
  const tables = (key: string): [string, JsonObject][] =>
    Object.entries(isObject(value[key]) ? value[key] : {}).flatMap(([name, table]): [string, JsonObject][] =>
      isObject(table) && table.enabled !== false && defines(name, table as HookSettings) ? [[name, table]] : [],
    );
  const inPlace = tables("skills").filter(([, table]) => table["in-place"] === true);
  return [
    ...inPlace.map(([name]) =>
      fileEntry(place.itemRoot, { kind: "skill", name, path: locate(place, `${SHARED_SKILLS}/${name}`) }),
    ),
    ...tables("mcp").map(([name, table]) => serverEntry(place, name, table, below(sourceFile, ["mcp", name]))),
    ...tables("hooks").map(([name, table]) => hookEntry(place, name, table, below(sourceFile, ["hooks", name]))),
    // The user's own policy is named "policy", and both must fit in one set-up.
    ...policyEntries(value.permissions, "shared", sourceFile),
  ];
}

function filesIn(place: SourceFolder, folder: string, ending: RegExp): string[] {
  const names = place.itemRoot.disk
    .list(locate(place, folder))
    .filter(({ name, kind }) => kind !== "folder" && ending.test(name));
  return names.map(({ name }) => name);
}

/** `mcp/<name>.toml`, each with the keys of an `[mcp.<name>]` table. */
export function listServerFiles(listing: Listing, place: SourceFolder): void {
  for (const file of filesIn(place, "mcp", /^(?!pyproject\.|Cargo\.)[^.].*\.toml$/)) {
    addEntries(listing, () => {
      const { value, sourceFile } = tomlAt(place.itemRoot, locate(place, join("mcp", file)));
      return [serverEntry(place, basename(file, ".toml"), value, sourceFile)];
    });
  }
}

const HEADER = /^# ?---[ \t]*\n((?:#.*\n)+?)# ?---[ \t]*$/m;

/** `hooks/<name>.sh`, with its settings in a comment between two `# ---` lines. A script without one is a helper. */
export function listHookScripts(listing: Listing, place: SourceFolder): void {
  for (const file of filesIn(place, "hooks", /^[^.].*\.(sh|bash|py)$/)) {
    addEntries(listing, () => {
      const script = `hooks/${file}`;
      const path = locate(place, script);
      const origin = place.itemRoot.label(path);
      const header = HEADER.exec(textAt(place.itemRoot, path).slice(0, 16_000))?.[1]?.replace(/^# ?/gm, "");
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
      const sourceFile: SourceFile = { file: origin, code: "invalid_item", lineOf: () => undefined };
      return [hookEntry(place, file.replace(/\.\w+$/, ""), table, sourceFile, remarks)];
    });
  }
}
