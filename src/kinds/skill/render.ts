import { FormatError } from "../../formats/editor.ts";
import { formatFrontmatter, setFrontmatterField } from "../../formats/frontmatter.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Item, Skill, TreeFile } from "../../model/item.ts";
import { deliver, emit, note, recipients, type Stage } from "../../render/context.ts";
import { accepting, nameAt, type Placer, placer, type Spot, spotsFor, surfacesFor } from "../../render/place.ts";
import { bodyOf, cutDescription, DESCRIPTION_LIMIT, withPluginRoot } from "../../render/prose.ts";
import { SHARED_SKILLS } from "../../sources/local.ts";
import { block } from "../rule/render.ts";
import { SKILL_FILE } from "../shared/item-document.ts";

export function renderSkills(stage: Stage, skills: readonly Skill[]): void {
  if (skills.length === 0) return;
  const shared = stage.layer === "global" ? `~/${SHARED_SKILLS}` : SHARED_SKILLS;
  const options = surfacesFor(stage, "skill");
  const place: Placer = placer(stage, "skill", options, shared);
  for (const skill of skills) {
    const wanted = accepting(stage, skill, recipients(stage, skill));
    const spots = spotsFor(stage, skill, place(wanted));
    const [first] = spots;
    if (!first) continue;
    // The one tree stays in the shared folder even where no selected harness reads it, so that selecting one moves nothing.
    const unread = !options.some((surface) => surface.path === shared);
    const home: Spot[] =
      first.surface.path !== shared && (skill.inPlace || (unread && skill.method !== "copy"))
        ? [{ surface: { ...first.surface, path: shared }, serves: [], kebab: true }]
        : [];
    const name = skill.inPlace ? skill.name : nameAt(stage, skill, [...home, ...spots]);
    if (name === undefined) continue;
    emitSkill(stage, skill, name, [...home, ...spots], withPolicy(stage, skill, wanted, filesOf(stage, skill, name)));
    if (skill.inPlace) annotateInPlace(stage, skill, `${shared}/${name}/${SKILL_FILE}`, wanted);
  }
}

/** The tree goes to the first spot, and the others link to it. */
export function emitSkill(
  stage: Stage,
  item: Item,
  name: string,
  spots: readonly Spot[],
  files: readonly TreeFile[],
): void {
  const skill = item.kind === "skill" ? item : undefined;
  const tree = { kind: "tree", files, verbatim: item.source === undefined } as const;
  const to = `${spots[0]?.surface.path}/${name}`;
  const everyone = [...new Set(spots.flatMap((spot) => spot.serves))];
  if (!skill?.inPlace) emit(stage, item, everyone, to, tree);
  for (const { surface, serves } of spots.slice(1)) {
    if (stage.facts.sameFile(surface.path, spots[0]?.surface.path ?? "")) continue;
    emit(
      stage,
      item,
      serves,
      `${surface.path}/${name}`,
      skill && skill.method !== "copy" ? { kind: "link", to, files } : tree,
    );
  }
  for (const harness of everyone) {
    const places = spots
      .filter((spot) => spot.serves.includes(harness))
      .map(({ surface }) => `${surface.path}/${name}`);
    deliver(stage, item, harness, { name, places, ...(!skill && { installsAs: "skill" }) });
  }
}

function filesOf(stage: Stage, skill: Skill, name: string): TreeFile[] {
  const files = skill.files.map((file) =>
    skill.plugin !== undefined && file.path.endsWith(".md") && file.bytes.includes("PLUGIN_ROOT")
      ? { ...file, bytes: Buffer.from(withPluginRoot(stage, skill, file.bytes.toString())) }
      : file,
  );
  return [{ path: SKILL_FILE, bytes: Buffer.from(skillText(stage, skill, name)), executable: false }, ...files];
}

/** A skill that only the user may start has to say so in each harness's own way. */
function withPolicy(stage: Stage, skill: Skill, wanted: readonly Harness[], files: TreeFile[]): TreeFile[] {
  if (skill.fields["disable-model-invocation"] !== true) return files;
  for (const harness of wanted) {
    let holds = !harness.skills?.listing?.lists_manual;
    for (const [path, text] of Object.entries(harness.commands?.skill_files ?? {})) {
      const own = files.find((file) => file.path === path);
      if (!own && !skill.inPlace) files.push({ path, bytes: Buffer.from(text), executable: false });
      else holds &&= Boolean(own?.bytes.includes(text.trim().split("\n").at(-1)?.trim() ?? ""));
    }
    if (!holds)
      note(stage, "warning", skill, harness, 'it ignores "disable-model-invocation", so the model may start it.');
  }
  return files;
}

/** The author's own frontmatter where every loader can read it, changed only as far as they need. */
function skillText(stage: Stage, skill: Skill, name: string): string {
  const description = cutDescription(skill.description);
  if (description !== skill.description && !skill.inPlace) {
    const message = `its description is cut to ${DESCRIPTION_LIMIT} characters, as a longer one makes some harnesses drop it.`;
    stage.notices.push({ level: "info", item: `skill/${skill.name}`, message });
  }
  const body = bodyOf(stage, skill);
  const { name: _name, description: authored, ...rest } = skill.fields;
  const rewritten = (): string => formatFrontmatter({ name, description, ...rest }, body);
  if (skill.text === undefined) return rewritten();
  let text = skill.text.slice(0, skill.text.length - skill.body.length) + body;
  const fits = typeof authored === "string" && authored.trim() === description && authored.length <= DESCRIPTION_LIMIT;
  try {
    if (skill.fields.name !== name) text = setFrontmatterField(text, "name", name);
    return fits ? text : setFrontmatterField(text, "description", description);
  } catch (error) {
    // Valid YAML need not have a line for each key.
    if (error instanceof FormatError) return rewritten();
    throw error;
  }
}

function annotateInPlace(stage: Stage, skill: Skill, file: string, wanted: readonly Harness[]): void {
  if (skill.extra !== undefined) emit(stage, skill, wanted, file, block("extra-instructions", skill.extra));
  const faults = [
    skill.description.length > DESCRIPTION_LIMIT && `its description is over ${DESCRIPTION_LIMIT} characters`,
    skill.text === undefined && "its frontmatter is not strict YAML",
    skill.fields.name !== skill.name && 'its "name" is not its folder\'s',
  ].filter(Boolean);
  const message = `is left as written, but ${faults.join(", and ")}, so it may be dropped.`;
  if (faults.length > 0) for (const harness of wanted) note(stage, "warning", skill, harness, message);
}
