// A skill's files, as they must read in one folder.

import { isDeepStrictEqual } from "node:util";
import { FormatError, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter, setFrontmatterField, withBody } from "../../formats/frontmatter.ts";
import { idOf } from "../../model/item-id.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { noteOnce, type RenderContext } from "../../render/context.ts";
import type { Destination } from "../../render/place.ts";
import { bodyOf, cutDescription, DESCRIPTION_LIMIT, namesFolders, withFolders } from "../../render/prose.ts";
import { relocated, relocatedFile } from "../../render/relocate.ts";
import { isNoText, SHARED_SKILLS, SKILL_FILE, type Skill, withTextAt } from "./item.ts";

const FOLDERS_LEGEND =
  "If a variable above is not filled in: CLAUDE_SKILL_DIR is this skill's folder, and CLAUDE_PROJECT_DIR is the project's root.";

/** Most folders and plugins get SKILL.md as it was written, and share one copy of it in memory. */
const authoredBytes = new WeakMap<Skill, Buffer>();

/** Whether the skill's files can differ from one folder to the next. */
export function dependsOnFolder({ references, native, body }: Skill): boolean {
  return references !== undefined || native !== undefined || namesFolders(body);
}

export function filesAt(
  context: RenderContext,
  source: Skill,
  name: string,
  { surface, serves }: Destination,
): TreeFile[] {
  const folder = `${surface.path}/${name}`;
  const skill = relocated(context, source, { place: `${folder}/${SKILL_FILE}`, serves });
  const isShared = surface.path.endsWith(SHARED_SKILLS);
  const isAsWritten = source.inPlace || (!isShared && surface.harness.skills?.expands);
  const written = bodyOf(context, skill);
  const needsLegend = !source.inPlace && namesFolders(written) && serves.some(({ skills }) => skills?.any_copy);
  const kept = needsLegend ? `${written.trimEnd()}\n\n${FOLDERS_LEGEND}\n` : written;
  const fields = { ...skill.fields, ...(!isShared && source.native?.[surface.harness.key]) };
  const text = skillText(context, source, name, {
    fields,
    description: skill.description,
    body: isAsWritten ? kept : withFolders(context, written, folder),
  });
  const files = source.files.map((file) =>
    relocatedFile(
      context,
      source,
      file,
      { place: `${folder}/${file.path}`, serves },
      source.references?.paths.get(file.path),
    ),
  );
  const bytes = (text === source.text && authoredBytes.get(source)) || Buffer.from(text);
  if (text === source.text) authoredBytes.set(source, bytes);
  return [{ path: SKILL_FILE, bytes, executable: false }, ...files];
}

/** The author's own frontmatter where every loader can read it, changed only as far as they need. */
function skillText(
  context: RenderContext,
  source: Skill,
  name: string,
  { fields, body, description: whole }: { fields: JsonObject; body: string; description: string },
): string {
  const description = cutDescription(whole);
  if (description !== whole && !source.inPlace) {
    const message = `its description is cut to ${DESCRIPTION_LIMIT} characters, as a longer one makes some harnesses drop it.`;
    noteOnce(context, { level: "info", item: idOf(source), message });
  }
  const { name: _name, description: _description, ...rest } = fields;
  const textKeys = [...context.known.values()]
    .flatMap(({ skills }) => skills?.text_keys ?? [])
    .filter((key) => isNoText(rest[key]));
  const rewritten = (): string => {
    const texts = textKeys.map((key) => [key, `[${[rest[key]].flat().join("] [")}]`]);
    return formatFrontmatter({ name, description, ...rest, ...Object.fromEntries(texts) }, body);
  };
  if (source.text === undefined) return rewritten();
  let text = withBody({ text: source.text, body: source.body }, body);
  const authored = source.fields.description;
  const fits = typeof authored === "string" && authored.trim() === description && authored.length <= DESCRIPTION_LIMIT;
  try {
    for (const [key, value] of Object.entries(rest))
      if (!isDeepStrictEqual(value, source.fields[key])) text = setFrontmatterField(text, key, value);
    text = textKeys.reduce((each, key) => withTextAt(each, key), text);
    if (source.fields.name !== name) text = setFrontmatterField(text, "name", name);
    return fits ? text : setFrontmatterField(text, "description", description);
  } catch (error) {
    // Valid YAML need not have a line for each key.
    if (error instanceof FormatError) return rewritten();
    throw error;
  }
}
