import { posix } from "node:path";
import { windowsFault } from "../../harness/names.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Surface } from "../../harness/surfaces.ts";
import type { ItemBase } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { someOf } from "../../model/wording.ts";
import { carrierOf, deliver, emit, note, type RenderContext, recipients } from "../../render/context.ts";
import { block } from "../../render/entries.ts";
import {
  accepting,
  type Destination,
  destinationsFor,
  nameAt,
  type Placer,
  placer,
  surfacesFor,
} from "../../render/place.ts";
import { DESCRIPTION_LIMIT, namesFolders } from "../../render/prose.ts";
import { dependsOnFolder, filesAt } from "./files.ts";
import { SHARED_SKILLS, SKILL_FILE, type Skill } from "./item.ts";

export function renderSkills(context: RenderContext, skills: readonly Skill[]): void {
  if (skills.length === 0) return;
  const shared = context.layer === "global" ? `~/${SHARED_SKILLS}` : SHARED_SKILLS;
  const options = surfacesFor(context, "skill");
  const place: Placer = placer(context, "skill", options, shared);
  for (const skill of skills) {
    const wanted = accepting(context, skill, recipients(context, skill));
    const placeIt = skill.native ? placer(context, "skill", withOwnFolders(skill, options, shared), shared) : place;
    const destinations = destinationsFor(context, skill, placeIt(wanted));
    const [first] = destinations;
    if (!first) continue;
    // The one tree stays in the shared folder even where no selected harness reads it, so that selecting one moves nothing.
    const unread = !options.some((surface) => surface.path === shared);
    const home: Destination[] =
      first.surface.path !== shared && (skill.inPlace || (unread && skill.method !== "copy"))
        ? [{ surface: { ...first.surface, path: shared }, serves: [], kebab: true }]
        : [];
    const name = skill.inPlace ? skill.name : nameAt(context, skill, [...home, ...destinations]);
    if (name === undefined) continue;
    let files: TreeFile[] | undefined;
    const policy = policyFiles(context, skill, wanted);
    emitSkill(context, skill, name, [...home, ...destinations], (destination) => {
      if (!files || dependsOnFolder(skill)) files = [...filesAt(context, skill, name, destination), ...policy];
      return files;
    });
    reportUnfilled(context, skill, wanted);
    if (skill.skipped && !skill.inPlace) {
      const message = `git ignores its ${someOf(skill.skipped)}, so that is not copied to the harnesses.`;
      context.notices.push({ level: "warning", item: idOf(skill), message, aboutGit: true });
    }
    const unportable = skill.files.flatMap(({ path }) => (path.split("/").some(windowsFault) ? path : []));
    if (unportable.length > 0) {
      const message = `Windows cannot have a file named ${someOf(unportable)}, so git cannot check the project out there. Rename it.`;
      context.notices.push({ level: "warning", item: idOf(skill), message });
    }
    if (skill.inPlace) annotateInPlace(context, skill, `${shared}/${name}/${SKILL_FILE}`, wanted);
  }
}

/** Only a folder of its own can hold a harness's own keys. */
function withOwnFolders({ native = {} }: Skill, options: readonly Surface[], shared: string): Surface[] {
  const isOwn = ({ use, path }: Surface): boolean => use === "own" && path !== shared;
  const needsOwn = ({ harness }: Surface): boolean =>
    Object.hasOwn(native, harness.key) && options.some((each) => each.harness === harness && isOwn(each));
  return options.map((surface) => (needsOwn(surface) && !isOwn(surface) ? { ...surface, use: "sees" } : surface));
}

function isSame(a: readonly TreeFile[], b: readonly TreeFile[]): boolean {
  return a === b || (a.length === b.length && a.every((file, index) => b[index]?.bytes.equals(file.bytes)));
}

/** The tree goes to the first destination. The others link to it, unless their files must differ. */
export function emitSkill(
  context: RenderContext,
  item: ItemBase,
  name: string,
  destinations: readonly Destination[],
  filesFor: (destination: Destination) => readonly TreeFile[],
): void {
  const skill = item.kind === "skill" ? (item as Skill) : undefined;
  const verbatim = item.source === undefined ? skill?.files : undefined;
  const everyone = [...new Set(destinations.flatMap((destination) => destination.serves))];
  const trees: { place: string; files: readonly TreeFile[] }[] = [];
  for (const [index, destination] of destinations.entries()) {
    const { path } = destination.surface;
    if (index > 0 && context.facts.sameFile(path, destinations[0]?.surface.path ?? "")) continue;
    const [place, files] = [`${path}/${name}`, filesFor(destination)];
    const twin = skill && skill.method !== "copy" ? trees.find((tree) => isSame(tree.files, files)) : undefined;
    const needsCopy = destination.serves.some(({ skills }) => skills?.drops?.includes("linked-folder"));
    const to = needsCopy ? undefined : ((skill && servingSource(context, skill, name, files)) ?? twin?.place);
    if (to === undefined) trees.push({ place, files });
    if (index === 0 && skill?.inPlace) continue;
    const content =
      to === undefined ? ({ kind: "tree", files, verbatim } as const) : ({ kind: "link", to, files } as const);
    emit(context, item, index === 0 ? everyone : destination.serves, place, content);
  }
  for (const harness of everyone) {
    const places = destinations
      .filter((destination) => destination.serves.includes(harness))
      .map(({ surface }) => `${surface.path}/${name}`);
    deliver(context, item, harness, { name, places, ...(!skill && { installsAs: "skill" }) });
    if (skill?.carried)
      carrierOf(context, harness).skills.push({ name, description: skill.description, place: places[0] as string });
  }
}

/** The skill's own folder, where it is asked for and holds just what the harnesses are to get. */
function servingSource(
  { layer }: RenderContext,
  skill: Skill,
  name: string,
  files: readonly TreeFile[],
): string | undefined {
  const folder = posix.dirname(skill.origin);
  const isAsWritten =
    skill.method === "source" && files[0]?.bytes.toString() === skill.text && isSame(files.slice(1), skill.files);
  const isOwn =
    skill.source === undefined && !skill.inPlace && layer === "committed" && posix.basename(folder) === name;
  return isOwn && isAsWritten && !skill.skipped ? folder : undefined;
}

/** What Claude Code fills in or runs as it loads a skill. */
const FILLED_IN: readonly (readonly [string, RegExp])[] = [
  ["arguments", /(?<!\\)\$ARGUMENTS\b/],
  ["shell output", /(^|\s)!`[^`\n]+`|^\s*```!/m],
  ["session's id or effort", /\$\{CLAUDE_(SESSION_ID|EFFORT)\}/],
];

function reportUnfilled(
  context: RenderContext,
  { kind, name, body, inPlace }: Skill,
  wanted: readonly Harness[],
): void {
  const gaps = FILLED_IN.flatMap(([what, pattern]) => (pattern.test(body) ? what : []));
  if (inPlace && namesFolders(body)) gaps.push("folders");
  const message = `it does not fill in a skill's ${gaps.join(" or ")}, so the model reads that as written.`;
  for (const harness of gaps.length > 0 ? wanted : [])
    if (!harness.skills?.expands) note(context, "info", { kind, name }, harness, message);
}

/** A skill that only the user may start has to say so in each harness's own way. */
function policyFiles(context: RenderContext, skill: Skill, wanted: readonly Harness[]): TreeFile[] {
  const files: TreeFile[] = [];
  if (skill.fields["disable-model-invocation"] !== true) return files;
  for (const harness of wanted) {
    let holds = !harness.skills?.listing?.lists_manual;
    for (const [path, text] of Object.entries(harness.commands?.skill_files ?? {})) {
      const own = [...skill.files, ...files].find((file) => file.path === path);
      if (!own && !skill.inPlace) files.push({ path, bytes: Buffer.from(text), executable: false });
      else holds &&= Boolean(own?.bytes.includes(text.trim().split("\n").at(-1)?.trim() ?? ""));
    }
    if (!holds)
      note(context, "warning", skill, harness, 'it ignores "disable-model-invocation", so the model may start it.');
  }
  return files;
}

function annotateInPlace(context: RenderContext, skill: Skill, file: string, wanted: readonly Harness[]): void {
  if (skill.extra !== undefined) emit(context, skill, wanted, file, block("extra-instructions", skill.extra));
  const faults = [
    skill.description.length > DESCRIPTION_LIMIT && `its description is over ${DESCRIPTION_LIMIT} characters`,
    skill.text === undefined && "its frontmatter is not strict YAML",
    skill.fields.name !== skill.name && 'its "name" is not its folder\'s',
  ].filter(Boolean);
  const message = `is left as written, but ${faults.join(", and ")}, so it may be dropped.`;
  if (faults.length > 0) for (const harness of wanted) note(context, "warning", skill, harness, message);
}
