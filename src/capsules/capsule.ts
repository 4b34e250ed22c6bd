import { join, posix } from "node:path";
import * as z from "zod/mini";
import { isObject, type Json, type JsonObject } from "../formats/editor.ts";
import { frontmatterLine, parseFrontmatter } from "../formats/frontmatter.ts";
import { attempt, listOf, locate, textAt } from "../sources/catalog/files.ts";
import { leavesFolder } from "../system/paths.ts";
import { inFile } from "../system/read.ts";
import { type FieldPath, invalid, type SourceFile, validate } from "../system/validate.ts";
import { CAPSULES, COMMONS, hasCapsule, MANIFEST_FILE, type Registry, unknownCapsule, wordFault } from "./registry.ts";

const maybe = z.optional;
const filled = z.string().check(z.regex(/\S/, "cannot be empty"));
const variable = z.string().check(z.regex(/^[A-Za-z_]\w*$/, "must be a variable's name"));
const paths = maybe(z.array(filled));
const remotePlugin = z.strictObject({ name: filled, git: filled, rev: maybe(filled), subdir: maybe(filled) });

const manifestSchema = z.strictObject({
  name: filled,
  "when-to-use": filled,
  "when-not-to-use": maybe(z.string()),
  status: z.enum(["stable", "draft", "deprecated"]),
  tokens: maybe(z.number()),
  files: maybe(z.strictObject({ required: paths, recommended: paths })),
  permissions: maybe(z.strictObject({ env: maybe(z.array(variable)) })),
  capabilities: maybe(
    z.strictObject({
      mcp: maybe(z.record(z.string(), filled)),
      skills: paths,
      plugins: maybe(z.array(z.union([filled, remotePlugin]))),
    }),
  ),
});

export type RemotePlugin = z.infer<typeof remotePlugin>;

/** One capsule.md, checked. What it names has not been looked at yet. */
export interface Capsule extends SourceFile {
  readonly registry: Registry;
  readonly name: string;
  /** Relative to the registry. */
  readonly path: string;
  /** With LF line ends. */
  readonly text: string;
  readonly body: string;
  readonly manifest: z.infer<typeof manifestSchema>;
}

/** A file or folder that a capsule names. */
export interface Located {
  /** Relative to the registry. */
  readonly path: string;
  /** For `registry.itemRoot`. */
  readonly real: string;
}

export function readCapsule(registry: Registry, name: string): Capsule {
  if (!hasCapsule(registry, name)) throw unknownCapsule(name, [registry]);
  const { itemRoot } = registry;
  const path = `${CAPSULES}/${name}/${MANIFEST_FILE}`;
  const file = itemRoot.label(join(registry.folder, path));
  const code = "invalid_capsule";
  const text = textAt(itemRoot, locate(registry, path));
  const { fields, body, present } = inFile(file, code, () => parseFrontmatter(text));
  const sourceFile: SourceFile = { file, code, lineOf: (at) => frontmatterLine(text, at) ?? 1 };
  if (!present)
    throw invalid(sourceFile, [], 'has no frontmatter. Start it with "---", "name", "when-to-use" and "status".');
  const manifest = validate(manifestSchema, asMeant(fields), sourceFile);
  if (manifest.name !== name) throw invalid(sourceFile, ["name"], `"name" must be "${name}", as its folder is.`);
  for (const key of Object.keys(manifest.capabilities?.mcp ?? {})) {
    const fault = wordFault(key);
    if (fault)
      throw invalid(sourceFile, ["capabilities", "mcp", key], `the server name ${JSON.stringify(key)} ${fault}.`);
  }
  return { ...sourceFile, registry, name, path, text, body, manifest };
}

const LISTS = new Set(["required", "recommended", "env", "skills", "plugins"]);

/** To YAML, `recommended:` alone is null, `required: role.md` is no list, and `name: 2024` is no text. */
function asMeant(fields: JsonObject, isTop = true): JsonObject {
  const meant = (key: string, value: Json): Json => {
    if (isTop && key === "name" && typeof value === "number") return String(value);
    if (isTop) return isObject(value) ? asMeant(value, false) : value;
    return LISTS.has(key) ? listOf(value) : value;
  };
  const kept = Object.entries(fields).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, meant(key, value)]));
}

/** What the path at `at` names: it starts at the capsule, or at the registry if it starts with `commons/`. */
export function locateIn(capsule: Capsule, given: string, at: FieldPath, wanted: "file" | "folder"): Located {
  const fail = (cause: string): Error => invalid(capsule, at, `${JSON.stringify(given)} ${cause}.`);
  const plain = posix.normalize(given.replaceAll("\\", "/")).replace(/\/$/, "");
  if (/\p{C}/u.test(given)) throw fail("holds an invisible character");
  if (leavesFolder(given) || given.startsWith("\\"))
    throw fail(`leads out of the capsule. Put what capsules share in ${COMMONS}/`);
  const path = plain.startsWith(`${COMMONS}/`) ? plain : posix.join(CAPSULES, capsule.name, plain);
  const real = attempt(
    () => locate(capsule.registry, path),
    () => undefined,
  );
  if (real === undefined) throw fail("leads out of the registry through a link");
  const kind = capsule.registry.itemRoot.disk.kind(real);
  if (kind === wanted) return { path, real };
  throw fail(kind === undefined ? `is missing: there is no ${path}` : `must be a ${wanted}`);
}

export function variablesOf({ manifest }: Capsule): string[] {
  return [...new Set(manifest.permissions?.env)];
}

export function hasCapabilities({ manifest: { capabilities = {} } }: Capsule): boolean {
  return Object.values(capabilities).some((list) => Object.keys(list ?? {}).length > 0);
}
