import { posix } from "node:path";
import { FormatError } from "../../formats/editor.ts";
import { formatFrontmatter, setFrontmatterField } from "../../formats/frontmatter.ts";
import type { Harness } from "../../harness/schema.ts";
import type { ItemBase, TreeFile } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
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
import { bodyOf, cutDescription, DESCRIPTION_LIMIT, withPluginRoot } from "../../render/prose.ts";
import { isNoText, SHARED_SKILLS, SKILL_FILE, type Skill, withTextAt } from "./item.ts";

export function renderSkills(context: RenderContext, skills: readonly Skill[]): void {
  if (skills.length === 0) return;
  const shared = context.layer === "global" ? `~/${SHARED_SKILLS}` : SHARED_SKILLS;
  const options = surfacesFor(context, "skill");
  const place: Placer = placer(context, "skill", options, shared);
  for (const skill of skills) {
    const wanted = accepting(context, skill, recipients(context, skill));
    const destinations = destinationsFor(context, skill, place(wanted));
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
    emitSkill(
      context,
      skill,
      name,
      [...home, ...destinations],
      withPolicy(context, skill, wanted, filesOf(context, skill, name)),
    );
    if (skill.skipped && !skill.inPlace) {
      const message = `git ignores its ${someOf(skill.skipped)}, so that is not copied to the harnesses.`;
      context.notices.push({ level: "warning", item: idOf(skill), message });
    }
    if (skill.inPlace) annotateInPlace(context, skill, `${shared}/${name}/${SKILL_FILE}`, wanted);
  }
}

/** The tree goes to the first destination, and the others link to it. */
export function emitSkill(
  context: RenderContext,
  item: ItemBase,
  name: string,
  destinations: readonly Destination[],
  files: readonly TreeFile[],
): void {
  const skill = item.kind === "skill" ? (item as Skill) : undefined;
  const tree = { kind: "tree", files, verbatim: item.source === undefined ? skill?.files : undefined } as const;
  const first = `${destinations[0]?.surface.path}/${name}`;
  const source = skill && servingSource(context, skill, name, files);
  const to = source ?? first;
  const everyone = [...new Set(destinations.flatMap((destination) => destination.serves))];
  if (!skill?.inPlace) emit(context, item, everyone, first, source ? { kind: "link", to, files } : tree);
  for (const { surface, serves } of destinations.slice(1)) {
    if (context.facts.sameFile(surface.path, destinations[0]?.surface.path ?? "")) continue;
    emit(
      context,
      item,
      serves,
      `${surface.path}/${name}`,
      skill && skill.method !== "copy" ? { kind: "link", to, files } : tree,
    );
  }
  for (const harness of everyone) {
    const places = destinations
      .filter((destination) => destination.serves.includes(harness))
      .map(({ surface }) => `${surface.path}/${name}`);
    deliver(context, item, harness, { name, places, ...(!skill && { installsAs: "skill" }) });
    if (skill?.carried)
      carrierOf(context, harness).skills.push({ name, description: skill.description, place: places[0] ?? to });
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
    files[0]?.bytes.toString() === skill.text && files.length === skill.files.length + 1 && !skill.skipped;
  const isOwn =
    skill.source === undefined && !skill.inPlace && layer === "committed" && posix.basename(folder) === name;
  return skill.method === "source" && isOwn && isAsWritten ? folder : undefined;
}

function filesOf(context: RenderContext, skill: Skill, name: string): TreeFile[] {
  const files = skill.files.map((file) =>
    skill.plugin !== undefined && file.path.endsWith(".md") && file.bytes.includes("PLUGIN_ROOT")
      ? { ...file, bytes: Buffer.from(withPluginRoot(context, skill, file.bytes.toString())) }
      : file,
  );
  return [{ path: SKILL_FILE, bytes: Buffer.from(skillText(context, skill, name)), executable: false }, ...files];
}

/** A skill that only the user may start has to say so in each harness's own way. */
function withPolicy(context: RenderContext, skill: Skill, wanted: readonly Harness[], files: TreeFile[]): TreeFile[] {
  if (skill.fields["disable-model-invocation"] !== true) return files;
  for (const harness of wanted) {
    let holds = !harness.skills?.listing?.lists_manual;
    for (const [path, text] of Object.entries(harness.commands?.skill_files ?? {})) {
      const own = files.find((file) => file.path === path);
      if (!own && !skill.inPlace) files.push({ path, bytes: Buffer.from(text), executable: false });
      else holds &&= Boolean(own?.bytes.includes(text.trim().split("\n").at(-1)?.trim() ?? ""));
    }
    if (!holds)
      note(context, "warning", skill, harness, 'it ignores "disable-model-invocation", so the model may start it.');
  }
  return files;
}

/** The author's own frontmatter where every loader can read it, changed only as far as they need. */
function skillText(context: RenderContext, skill: Skill, name: string): string {
  const description = cutDescription(skill.description);
  if (description !== skill.description && !skill.inPlace) {
    const message = `its description is cut to ${DESCRIPTION_LIMIT} characters, as a longer one makes some harnesses drop it.`;
    context.notices.push({ level: "info", item: `skill/${skill.name}`, message });
  }
  const body = bodyOf(context, skill);
  const { name: _name, description: authored, ...rest } = skill.fields;
  const textKeys = [...context.known.values()]
    .flatMap(({ skills }) => skills?.text_keys ?? [])
    .filter((key) => isNoText(rest[key]));
  const rewritten = (): string => {
    const texts = textKeys.map((key) => [key, `[${[rest[key]].flat().join("] [")}]`]);
    return formatFrontmatter({ name, description, ...rest, ...Object.fromEntries(texts) }, body);
  };
  if (skill.text === undefined) return rewritten();
  let text = skill.text.slice(0, skill.text.length - skill.body.length) + body;
  const fits = typeof authored === "string" && authored.trim() === description && authored.length <= DESCRIPTION_LIMIT;
  try {
    text = textKeys.reduce((each, key) => withTextAt(each, key), text);
    if (skill.fields.name !== name) text = setFrontmatterField(text, "name", name);
    return fits ? text : setFrontmatterField(text, "description", description);
  } catch (error) {
    // Valid YAML need not have a line for each key.
    if (error instanceof FormatError) return rewritten();
    throw error;
  }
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
