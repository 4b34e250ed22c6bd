import type { JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter } from "../../formats/frontmatter.ts";
import { fillText } from "../../formats/template.ts";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import { installKey } from "../../harness/names.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { deliver, emit, note, type RenderContext, recipients, textFile, unsupported } from "../../render/context.ts";
import { accepting, type Destination, destinationsFor, nameAt, placer, surfacesFor } from "../../render/place.ts";
import { bodyOf, cutDescription, formatDocument, trimLines } from "../../render/prose.ts";
import { relocated } from "../../render/relocate.ts";
import { SKILL_FILE } from "../skill/item.ts";
import { emitSkill } from "../skill/render.ts";
import type { Command } from "./item.ts";
import { translate } from "./placeholders.ts";

/** Keys that narrow what a command may do, or change where it runs. */
const WEIGHTY_KEYS = ["model", "context", "agent", "hooks", "disallowed-tools"];

export function renderCommands(context: RenderContext, commands: readonly Command[]): void {
  if (commands.length === 0) return;
  const asSkill = (harness: Harness): boolean =>
    capabilitiesOf(harness).command[context.scope.kind].installsAs === "skill";
  const skillSurfaces = surfacesFor(context, "skill").map((surface): Surface => {
    if (asSkill(surface.harness)) return surface;
    return { ...surface, use: surface.harness.commands?.as_skill === "also" ? "serves" : "sees" };
  });
  const surfaces = [...surfacesFor(context, "command"), ...skillSurfaces];
  const place = placer(context, "command", surfaces);
  const skillNames = new Set(context.items.filter(({ kind }) => kind === "skill").map(installKey));

  for (const command of commands) {
    const namesake = skillNames.has(installKey({ kind: "skill", name: command.name }));
    const free = recipients(context, command).filter((harness) => {
      const taken = namesake && (asSkill(harness) || harness.commands?.yields_to_skill);
      if (taken) unsupported(context, command, harness, "the skill of the same name answers to it there");
      return !taken;
    });
    const wanted = free.filter(
      (harness) =>
        accepting(context, command, accepting(context, command, [harness]), asSkill(harness) ? "skill" : "command")
          .length > 0,
    );
    const isPlain = !command.native && !inFolder(command);
    const placement = (isPlain ? place : placer(context, "command", optionsFor(command, surfaces)))(wanted);
    const destinations = destinationsFor(context, command, placement);
    const skillDestinations = destinations.filter(({ surface }) => surface.kind === "skill");
    if (skillDestinations.length > 0) emitAsSkill(context, command, skillDestinations);
    for (const destination of destinations)
      if (destination.surface.kind === "command") emitCommand(context, command, destination);
  }
}

const inFolder = ({ keepsFolder, name }: Command): boolean => Boolean(keepsFolder) && name.includes("/");

/** Where folders are not read, people write `db/seed` as `db-seed`, and so may know it by that name already. */
function flatName(context: RenderContext, command: Command, destinations: readonly Destination[]): string | undefined {
  const dashed = destinations.map((destination) => ({ ...destination, kebab: true }));
  return nameAt(context, command, inFolder(command) ? dashed : destinations);
}

/** A harness misses another's subfolders unless it reads such, and only a file of its own can hold its own keys. */
function optionsFor(command: Command, surfaces: readonly Surface[]): Surface[] {
  const ownFiles = surfaces.filter(({ kind, use }) => kind === "command" && use === "own");
  const isNested = ({ path }: Surface): boolean =>
    inFolder(command) && ownFiles.some((own) => own.path === path && own.harness.commands?.separator);
  const needsFile = ({ harness }: Surface): boolean =>
    command.native?.[harness.key] !== undefined && ownFiles.some((own) => own.harness === harness);
  return surfaces
    .filter((surface) => !isNested(surface) || surface.harness.commands?.separator)
    .map((surface) => (needsFile(surface) && !ownFiles.includes(surface) ? { ...surface, use: "sees" } : surface));
}

function emitCommand(context: RenderContext, source: Command, destination: Destination): void {
  const { surface, serves } = destination;
  const separator = inFolder(source) ? surface.harness.commands?.separator : undefined;
  const file = separator ? source.name : flatName(context, source, [destination]);
  if (file === undefined) return;
  const place = `${surface.path}/${file}${surface.ext}`;
  const command = relocated(context, source, { place, serves });
  const name = file.replace("/", separator ?? "/");
  const { format, keeps = [], body_key: bodyKey = "prompt", arguments: placeholders } = surface.harness.commands ?? {};
  const body = surface.harness.skills?.expands
    ? bodyOf(context, command)
    : translate(context, command, placeholders, { place, serves });
  const { name: _name, ...given }: JsonObject = { ...command.fields, description: command.description };
  const native = command.native?.[surface.harness.key] ?? {};
  const kept = keeps === "all" ? given : pick(context, command, given, [...keeps, ...Object.keys(native)], serves);
  const fields = { ...kept, ...native };
  const text = formatDocument(
    format,
    format === "toml" ? { ...fields, [bodyKey]: `${trimLines(body)}\n` } : fields,
    body,
  );
  emit(context, command, serves, place, textFile(text));
  for (const harness of serves) deliver(context, command, harness, { name, places: [place] });
}

function emitAsSkill(context: RenderContext, source: Command, destinations: readonly Destination[]): void {
  const name = flatName(context, source, destinations);
  if (name === undefined) return;
  for (const destination of destinations) {
    const { serves } = destination;
    const arrival = { place: `${destination.surface.path}/${name}/${SKILL_FILE}`, serves };
    const command = relocated(context, source, arrival);
    const [first, ...others] = serves.map((harness) =>
      harness.commands?.as_skill === "only" ? harness.commands.arguments : undefined,
    );
    const body = translate(
      context,
      command,
      others.every((each) => each?.all === first?.all) ? first : undefined,
      arrival,
    );
    const kept = pick(context, command, command.fields, ["argument-hint"], serves);
    const fields = {
      name,
      description: cutDescription(command.description),
      ...kept,
      "disable-model-invocation": true,
    };
    const extras = serves.flatMap((harness) => filesBeside(command, harness));
    const files = [[SKILL_FILE, formatFrontmatter(fields, body)] as const, ...new Map(extras)];
    const tree = files.map(([path, text]) => ({ path, bytes: Buffer.from(text), executable: false }));
    emitSkill(context, command, name, [destination], () => tree);
  }
}

/** What a harness needs beside the SKILL.md of a command. */
function filesBeside({ labels }: Command, { commands = {} }: Harness): [string, string][] {
  const files = { ...commands.skill_files };
  for (const [path, template] of Object.entries((labels && commands.skill_labels) ?? {})) {
    const values = { title: JSON.stringify(labels?.title), summary: JSON.stringify(labels?.summary) };
    files[path] = fillText(template, values) + (files[path] ?? "");
  }
  return Object.entries(files);
}

function pick(
  context: RenderContext,
  command: Command,
  given: JsonObject,
  keeps: readonly string[],
  serves: readonly Harness[],
): JsonObject {
  const lost = [...WEIGHTY_KEYS, "allowed-tools"].filter((key) => given[key] !== undefined && !keeps.includes(key));
  const level = lost.some((key) => WEIGHTY_KEYS.includes(key)) ? "warning" : "info";
  const message = `its commands have no ${lost.map((key) => `"${key}"`).join(" or ")}, so the session's own settings hold.`;
  if (lost.length > 0) for (const harness of serves) note(context, level, command, harness, message);
  return Object.fromEntries(Object.entries(given).filter(([key]) => keeps.includes(key)));
}
