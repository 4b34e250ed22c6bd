import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { pathOf } from "../../config/scope.ts";
import type { JsonObject } from "../../formats/editor.ts";
import { someOf } from "../../model/wording.ts";
import { DESCRIPTION_LIMIT, trimLines } from "../../render/prose.ts";
import { contentDigest } from "../../system/hash.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { isLeftBehind, isLitter, itemRootOf, readTree } from "../shared/item-root.ts";
import { type NativeCopy, NotAdoptable } from "../shared/native-copy.ts";
import { readSkill, SHARED_SKILLS, SKILL_FILE } from "./item.ts";

export function adoptSkill(found: Found, { scope, disk }: NativeSite): NativeCopy {
  const itemRoot = itemRootOf(scope, disk);
  const folder = disk.realPath(pathOf(scope, found.place));
  const odd = (path: string): string | undefined =>
    disk.list(path).flatMap(({ name, kind }) => {
      if (isLitter(name)) return isLeftBehind(name) ? [] : [name];
      return kind === "folder" ? (odd(join(path, name)) ?? []) : kind === "file" ? [] : [name];
    })[0];
  const skill = readSkill(itemRoot, pathOf(scope, found.place), found.name);
  const stray = odd(folder);
  // One that a harness would drop is written anew, and so needs a source elsewhere.
  const isSound =
    skill.text !== undefined && skill.fields.name === found.name && skill.description.length <= DESCRIPTION_LIMIT;
  const isShared =
    scope.kind === "project" && folder === join(disk.realPath(join(scope.root, SHARED_SKILLS)), found.name);
  const staysInPlace = isShared && (isSound || stray !== undefined || skill.skipped !== undefined);
  if (stray && !staysInPlace)
    throw new NotAdoptable(
      `${found.place} holds ${stray}, which a copy would lose. Declare it with in-place = true, or move that out.`,
    );
  if (skill.skipped && !staysInPlace)
    throw new NotAdoptable(
      `${found.place} holds ${someOf(skill.skipped)}, which git ignores, and which the skill would lose. Move that out, or declare the skill with in-place = true.`,
    );
  const tree = readTree(staysInPlace ? itemRoot : { ...itemRoot, ignores: undefined }, folder);
  const others = tree
    .filter(({ path }) => path !== SKILL_FILE)
    .map(({ path, bytes }) => `${path} ${contentDigest(bytes)}`);
  const { name: _name, ...fields } = skill.fields;
  const fieldsOf = (base: NativeCopy): JsonObject => Object.fromEntries(JSON.parse(base.essence.frontmatter ?? "[]"));
  const addedTo = (base: NativeCopy): JsonObject =>
    Object.fromEntries(Object.entries(fields).filter(([key]) => !Object.hasOwn(fieldsOf(base), key)));
  const isOwnFolder = !found.place.endsWith(`${SHARED_SKILLS}/${found.name}`);
  return {
    found,
    // The copy with the fewest keys suits every harness, and what another adds stays with its own.
    rank: -Object.keys(fields).length,
    keepsApart: (aspect, base) =>
      aspect === "frontmatter" && isOwnFolder && isDeepStrictEqual({ ...fieldsOf(base), ...addedTo(base) }, fields),
    specifics: (base) =>
      Object.keys(addedTo(base)).length > 0
        ? [[["skills", found.name, "native", found.surface.harness.key], addedTo(base)]]
        : [],
    staysInPlace: staysInPlace && found.place === `${SHARED_SKILLS}/${found.name}`,
    essence: {
      text: trimLines(skill.body),
      frontmatter: JSON.stringify(Object.entries(fields).sort()),
      files: others.join(),
    },
    files: tree.map((file) => ({ ...file, path: `skills/${found.name}/${file.path}` })),
  };
}
