import { relative } from "node:path";
import { pathOf, placeOf } from "../../config/scope.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { sameValue } from "../../formats/values.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { editorFor } from "../../harness/editors.ts";
import type { Harness } from "../../harness/schema.ts";
import { toSurface } from "../../harness/surfaces.ts";
import { agentFrom } from "../../kinds/agent/item.ts";
import { commandFrom } from "../../kinds/command/item.ts";
import { adoptServer } from "../../kinds/mcp/adopt.ts";
import { isSwitchedOff, readServerEntry, unknownType } from "../../kinds/mcp/read.ts";
import { ruleFrom } from "../../kinds/rule/item.ts";
import type { Found, NativeSite } from "../../kinds/shared/found.ts";
import { membersOf, parseDocument } from "../../kinds/shared/item-document.ts";
import { itemFilesIn } from "../../kinds/shared/item-files.ts";
import { type ItemRoot, isLitter, itemRootOf, readFile, readTree } from "../../kinds/shared/item-root.ts";
import { NotAdoptable } from "../../kinds/shared/native-copy.ts";
import { readSkill, SKILL_FILE, skillFrom } from "../../kinds/skill/item.ts";
import { errorCode, messageOf, TackroomError } from "../../model/errors.ts";
import type { Kind } from "../../model/kinds.ts";
import type { Place } from "../../model/paths.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { someOf } from "../../model/wording.ts";
import { isInside, toPosix } from "../../system/paths.ts";
import { inFile, withLf } from "../../system/read.ts";
import type { ForeignItem, Leftover } from "./foreign.ts";
import { harnessesOf } from "./targets.ts";

export type ProseKind = "rule" | "skill" | "agent" | "command";
export type Prose = ForeignItem & Required<Pick<ForeignItem, "fields" | "body" | "files">> & { kind: ProseKind };

const PARSERS = { rule: ruleFrom, agent: agentFrom, command: commandFrom };

export const tableOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const textOf = (value: Json | undefined): string | undefined => (typeof value === "string" ? value : undefined);
export const without = (table: JsonObject, keys: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));

/** Reads another tool's files in one project, and keeps the list of what is not taken over. */
export class Reader {
  readonly site: NativeSite;
  readonly itemRoot: ItemRoot;
  readonly left: Leftover[] = [];

  constructor(site: NativeSite) {
    this.site = site;
    this.itemRoot = itemRootOf(site.scope, site.disk);
  }

  path(place: Place): string {
    const path = pathOf(this.site.scope, place);
    if (isInside(this.site.scope.root, this.site.disk.realPath(path))) return path;
    throw new TackroomError("unsafe_path", `${place}: leads out of the project.`);
  }

  has(place: Place): boolean {
    return this.site.disk.kind(pathOf(this.site.scope, place)) !== undefined;
  }

  leave(place: Place, why: string, item?: string): [] {
    this.left.push({ place, why, ...(item && { item }) });
    return [];
  }

  /** One bad file is named and left, and the rest go on. */
  attempt<T>(place: Place, read: () => T | T[], item?: string): T[] {
    try {
      return [read()].flat() as T[];
    } catch (error) {
      if (!(error instanceof NotAdoptable) && errorCode(error) === undefined) throw error;
      return this.leave(place, messageOf(error), item);
    }
  }

  text(place: Place): string {
    const { bytes } = readFile(this.itemRoot, this.path(place));
    return inFile(place, "unreadable_file", () => withLf(decode(bytes).text));
  }

  /** Empty where there is no such file. */
  document(place: Place): JsonObject {
    if (!this.has(place)) return {};
    const parse = /\.ya?ml$/.test(place) ? parseYaml : editorFor(place.endsWith(".toml") ? "toml" : "jsonc").parse;
    const value = inFile(place, "invalid_config", () => parse(this.text(place))) ?? {};
    if (isObject(value)) return value;
    throw new TackroomError("invalid_config", `${place}: must be a table of keys and values.`);
  }

  /** The harnesses that a list of the tool's targets names; undefined for all. */
  reach(targets: Json | undefined): string[] | undefined {
    const names = membersOf(targets);
    return !names || names.includes("*") ? undefined : harnessesOf(names, this.site.known);
  }

  /** Every item in one of the tool's folders, each as `convert` gives it back. */
  itemsIn(folder: Place, kind: ProseKind, convert: (item: Prose) => ForeignItem = (item) => item): ForeignItem[] {
    return this.attempt(folder, () => itemFilesIn(this.itemRoot, this.path(folder), kind)).flatMap(({ name, path }) => {
      const place = placeOf(this.site.scope, path);
      const stem = toPosix(relative(this.site.disk.realPath(this.path(folder)), path)).replace(/\.md$/, "");
      const read = (): ForeignItem => {
        const skipped = kind === "skill" ? readSkill(this.itemRoot, path, name).skipped : undefined;
        if (skipped) throw new NotAdoptable(`git ignores its ${someOf(skipped)}, which a move could expose.`);
        return convert({ ...this.prose(kind, name, place), stem });
      };
      return this.attempt(place, read, `${kind}/${name}`);
    });
  }

  prose(kind: ProseKind, name: string, place: Place): Prose {
    const path = this.path(place);
    if (kind === "skill") readSkill(this.itemRoot, path, name);
    const files =
      kind === "skill"
        ? readTree({ ...this.itemRoot, ignores: undefined }, path)
        : [{ path: "", ...readFile(this.itemRoot, path) }];
    const { fields, body } = parseDocument(mainFile(files).bytes, place);
    return checked({ kind, name, place, fields, body, files, vocabulary: JSON.stringify(fields) });
  }

  /** A stand-in for an entry of the tool's, so that the kind's own reader can take it. They all use Claude Code's forms. */
  asFound(kind: Kind, name: string, place: Place, more: Partial<Found>): Found {
    const harness = [...this.site.known.values()].find(({ hooks }) => hooks?.portable) as Harness;
    const surface = toSurface(harness, kind, { path: place }, this.site.scope.machine);
    return { kind, name, place, surface, readers: [], disabled: false, index: 0, ...more };
  }

  server(name: string, entry: JsonObject, place: Place, harnesses?: readonly string[]): ForeignItem[] {
    const read = (): ForeignItem => {
      const { transport, words, env, url = "", headers, rest } = readServerEntry(entry);
      if (unknownType(entry)) throw new NotAdoptable(`tackroom has no transport "${unknownType(entry)}".`);
      // A list of tools is a limit, which must not be dropped.
      const lost = Object.keys(without(rest, ["description", "disabled", "enabled"]));
      if (lost.length > 0) throw new NotAdoptable(`its "${lost.join('", "')}" has no counterpart.`);
      const value: JsonObject =
        transport === "stdio"
          ? { command: words[0] ?? "", args: words.slice(1), env }
          : { type: transport, url, headers };
      const { table, remarks = [] } = adoptServer(this.asFound("mcp", name, place, { value }), this.site);
      const off = isSwitchedOff(entry) && { enabled: false };
      return { kind: "mcp", name, place, harnesses, entry, remarks, table: { ...table, ...off } };
    };
    return this.attempt(place, read, `mcp/${name}`);
  }

  /** The project's folders below the root that hold one of `names`. */
  foldersWith(names: readonly string[], skipped: readonly string[] = [], folder = ""): Place[] {
    const entries = this.site.disk.list(pathOf(this.site.scope, folder));
    if (folder !== "" && entries.some(({ name }) => name === ".git")) return [];
    const below = entries
      .filter(({ name, kind }) => kind === "folder" && !name.startsWith(".") && !isLitter(name))
      .filter(({ name }) => !skipped.includes(name))
      .flatMap(({ name }) => this.foldersWith(names, skipped, folder ? `${folder}/${name}` : name));
    return folder !== "" && entries.some(({ name }) => names.includes(name)) ? [folder, ...below] : below;
  }
}

export function mainFile(files: readonly TreeFile[]): TreeFile {
  return files.find(({ path }) => path === "" || path.toLowerCase() === SKILL_FILE.toLowerCase()) as TreeFile;
}

/** Throws where tackroom could not load the item. */
function checked(item: Prose): Prose {
  const { kind, name, files, place } = item;
  if (kind === "skill") skillFrom(name, files, place);
  else PARSERS[kind](name, mainFile(files).bytes, place);
  return item;
}

/** The item with other frontmatter. A file that needs no change keeps its bytes. */
export function rewritten(item: Prose, fields: JsonObject, body = item.body): Prose {
  if (sameValue(item.fields, fields) && body === item.body) return item;
  const main = mainFile(item.files);
  const bytes = Buffer.from(formatFrontmatter(fields, body));
  return checked({
    ...item,
    fields,
    body,
    files: item.files.map((file) => (file === main ? { ...main, bytes } : file)),
  });
}
