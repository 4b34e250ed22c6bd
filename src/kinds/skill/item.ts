import { join } from "node:path";
import type { Json, JsonObject } from "../../formats/editor.ts";
import { parseFrontmatter, setFrontmatterField } from "../../formats/frontmatter.ts";
import type { ProseItem } from "../../model/item.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { descriptionOf, parseDocument } from "../shared/item-document.ts";
import { follow, type ItemRoot, isIgnored, readTree, refuse } from "../shared/item-root.ts";

export interface Skill extends ProseItem {
  readonly kind: "skill";
  /** SKILL.md as written, where every loader can read it so. */
  readonly text?: string | undefined;
  /** All but SKILL.md. */
  readonly files: readonly TreeFile[];
  /** What its folder holds that git ignores, and that is left out. */
  readonly skipped?: readonly string[];
  /** With `source`, every harness's folder links to the skill's own, as long as no loader needs it changed. */
  readonly method?: "link" | "copy" | "source" | undefined;
  /** By harness, frontmatter that only its copy gets. */
  readonly native?: Readonly<Record<string, JsonObject>> | undefined;
  /** Authored in the shared tree itself, and so only linked, never rendered there. */
  readonly inPlace?: boolean;
  /** A carrier that can register skills registers this one too, wherever its harness was started. */
  readonly carried?: boolean;
}

export const SKILL_FILE = "SKILL.md";

export function skillFrom(name: string, tree: readonly TreeFile[], origin: string): Skill {
  const main = tree.find(({ path }) => path === SKILL_FILE) ?? tree.find(({ path }) => /^skill\.md$/i.test(path));
  const document = parseDocument(main?.bytes ?? Buffer.alloc(0), origin);
  const { fields, body, strict, text } = document;
  return {
    kind: "skill",
    name,
    origin,
    ...descriptionOf(document, name, true),
    fields,
    body,
    text: strict && text.startsWith("---\n") ? text : undefined,
    files: tree.filter((file) => file !== main),
  };
}

export function readSkill(itemRoot: ItemRoot, folder: string, name: string): Skill {
  const real = follow(itemRoot, folder).path;
  const main = itemRoot.disk.list(real).find(({ name }) => /^skill\.md$/i.test(name));
  // All of an ignored skill is ignored, so that tells nothing about one of its files.
  const ignored =
    main !== undefined && (isIgnored(itemRoot, join(real, main.name), main.kind) || isIgnored(itemRoot, folder));
  const skipped: string[] = [];
  const tree = readTree(ignored ? { ...itemRoot, ignores: undefined } : itemRoot, folder, skipped);
  if (!tree.some(({ path }) => /^skill\.md$/i.test(path))) throw refuse(itemRoot, folder, `has no ${SKILL_FILE}.`);
  const skill = skillFrom(name, tree, itemRoot.label(join(folder, SKILL_FILE)));
  return { ...skill, ...(ignored && { ignored }), ...(skipped.length > 0 && { skipped }) };
}

export const SHARED_SKILLS = ".agents/skills";

export function isNoText(value: Json | undefined): boolean {
  return value !== undefined && value !== null && typeof value !== "string";
}

/** YAML reads `argument-hint: [version]` as a list, and its author meant the brackets. */
export function withTextAt(text: string, key: string): string {
  const { fields, body } = parseFrontmatter(text);
  const line = text
    .slice(0, text.length - body.length)
    .split(/\r?\n/)
    .find((each) => each.startsWith(`${key}:`));
  const written = line
    ?.slice(key.length + 1)
    .replace(/\s#.*/, "")
    .trim();
  return setFrontmatterField(
    text,
    key,
    written ||
      [fields[key]]
        .flat()
        .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
        .join(" "),
  );
}
