// A harness's own instruction files, such as CLAUDE.md, which may bring a folder's AGENTS.md or hide it.

import { posix } from "node:path";
import type { Harness } from "../../harness/schema.ts";
import { surfacesOf, toSurface } from "../../harness/surfaces.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import type { Place } from "../../model/paths.ts";
import { emit, type Facts, type RenderContext } from "../../render/context.ts";
import { block } from "../../render/entries.ts";
import { importsIn } from "./imports.ts";
import type { Instructions } from "./item.ts";

export const BLOCK = "instructions";

export function pathFrom(file: Place, target: Place = INSTRUCTIONS_FILE): string {
  return posix.relative(posix.join("/", posix.dirname(file)), `/${target}`);
}

const standIn = (path: string): string => `<!-- tackroom: this stands in for a link -->\n@${path}\n`;

/** Whether the file is a link to `target`, or what git or tackroom leaves in place of one. */
export function isLinkTo(facts: Facts, file: Place, target: Place): boolean {
  const path = pathFrom(file, target);
  return facts.sameFile(file, target) || [path, standIn(path)].includes(facts.usersText(file));
}

/** The file of the user's that a harness reads in place of a folder's AGENTS.md. */
export function hiderIn(facts: Facts, { context: loading }: Harness, dir = ""): Place | undefined {
  const isOurs = (file: string): boolean =>
    file === loading?.import_in && isLinkTo(facts, posix.join(dir, file), posix.join(dir, INSTRUCTIONS_FILE));
  const hider = loading?.hidden_by?.find(
    (file) => facts.usersText(posix.join(dir, file)).trim() !== "" && !isOurs(file),
  );
  return hider && posix.join(dir, hider);
}

/** For a harness that reads no AGENTS.md at all once it has met a file of its own: whether it may meet one. */
export function isHiddenAnywhere(facts: Facts, harness: Harness): boolean {
  const { hidden_by: names = [], hidden_by_ancestors: reachesFar } = harness.context ?? {};
  const isThere = (place: Place): boolean => facts.usersText(place).trim() !== "";
  return Boolean(reachesFar) && (hiderIn(facts, harness) !== undefined || facts.nested(names).some(isThere));
}

/** Files that are not committed must not shape committed output, so their shim is local too. */
export function isHiddenOnThisMachine({ facts, scope }: RenderContext, harness: Harness): boolean {
  const { hidden_by = [], hidden_by_local = [], hidden_by_ancestors } = harness.context ?? {};
  if (hidden_by_local.some((file) => facts.usersText(file).trim() !== "")) return true;
  const global = surfacesOf(harness, "instructions", "global", scope.machine).map(({ path }) => path);
  return (
    Boolean(hidden_by_ancestors) && [...hidden_by, ...hidden_by_local].some((file) => facts.inAncestor(file, global))
  );
}

/** Whether a file of the user's already imports the instructions, or holds a copy of them. */
export function repeats(facts: Facts, item: Instructions, harness: Harness, file: Place): boolean {
  const text = facts.usersText(file);
  if (item.body.trim() !== "" && text.trim() === item.body.trim()) return true;
  if (!harness.context?.imports || harness.context.no_imports_in?.includes(posix.basename(file))) return false;
  return importsIn(text).some((target) => posix.join(posix.dirname(file), target) === item.name);
}

/** The file of the user's through which the harness gets these instructions already. */
export function carrierOf(facts: Facts, item: Instructions, harness: Harness): Place | undefined {
  const { reads = [], file, hidden_by_local: personal = [], import_in: shim } = harness.context ?? {};
  const inFolder = (name: string): Place => posix.join(item.dir ?? "", name);
  return [...reads, ...(file ? [file] : [])]
    .filter((name) => !personal.includes(name) && !(name === shim && isLinkTo(facts, inFolder(name), item.name)))
    .map(inFolder)
    .find((place) => facts.sameFile(place, item.name) || repeats(facts, item, harness, place));
}

/**
 * Makes `file` bring the instructions. An import does not reach above the folder that the harness starts in, so with
 * `mayLink` a file that is not there yet is a link.
 */
export function bringThrough(
  context: RenderContext,
  item: Instructions,
  harness: Harness,
  file: Place,
  { mayLink, local }: { mayLink: boolean; local: boolean },
): Place {
  const path = pathFrom(file, item.name);
  const isLink = isLinkTo(context.facts, file, item.name) || (mayLink && !context.facts.exists(file));
  const files = [{ path: "", bytes: Buffer.from(standIn(path)), executable: false }];
  emit(
    context,
    item,
    [harness],
    file,
    isLink ? { kind: "link", to: item.name, files } : block(BLOCK, `@${path}`),
    local,
  );
  return file;
}

export function nameInSetting(context: RenderContext, item: Instructions, harness: Harness): Place | undefined {
  const setting = harness.context?.setting;
  if (!setting) return undefined;
  const format = toSurface(harness, "instructions", { syntax: "json", ...setting }, context.scope.machine);
  const place = posix.join(item.dir ?? "", format.path);
  const entry = { format, at: format.key, member: INSTRUCTIONS_FILE, value: INSTRUCTIONS_FILE };
  emit(context, item, [harness], place, { kind: "entry", ...entry });
  return place;
}
