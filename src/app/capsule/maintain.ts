import { mkdirSync, rmdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { onlyOne } from "../../capsules/find.ts";
import { ensureRepository, planHook } from "../../capsules/pre-commit.ts";
import {
  CAPSULES,
  capsuleNames,
  checkWord,
  type Registry,
  registryAt,
  unknownCapsule,
} from "../../capsules/registry.ts";
import { type Reindexed, reindex } from "../../capsules/reindex.ts";
import { type Files, newCapsule, scaffoldOf, withoutCapsule } from "../../capsules/scaffold.ts";
import { withStaged } from "../../capsules/staged.ts";
import { projectScope } from "../../config/scope.ts";
import { actionOf, type Change } from "../../engine/changes.ts";
import { loadHarnesses } from "../../harness/load.ts";
import type { CapsuleOptions, Problem, RegistryOptions } from "../../model/capsules.ts";
import { TackroomError } from "../../model/errors.ts";
import type { CallOptions } from "../../model/options.ts";
import type { PlanView } from "../../model/plan-view.ts";
import { type Finding, type Result, resultOf } from "../../model/result.ts";
import { count } from "../../model/wording.ts";
import { locate } from "../../sources/catalog/files.ts";
import { liveDisk, overlay } from "../../system/disk.ts";
import { expandHome } from "../../system/paths.ts";
import { change } from "../change.ts";
import { type Context, contextOf } from "../context.ts";
import { findRegistries } from "./registries.ts";

export interface RegistryChecked {
  readonly capsules: readonly { readonly name: string; readonly tokens: number }[];
  readonly problems: readonly Problem[];
}

/** With a problem, the operation's own files are written, and the index is not. */
export interface RegistryChanged extends RegistryChecked {
  /** Its folder. */
  readonly registry: string;
  /** Paths are relative to the registry. `changed` has them alone. */
  readonly changes: PlanView["changes"];
  readonly changed: readonly string[];
}

export interface CapsuleInitOptions extends CallOptions {
  readonly dir: string;
}

export type CapsuleInitResult = Result<
  RegistryChanged & {
    /** What became of git's pre-commit hook, as a word and as a sentence. */
    readonly hook: "installed" | "added" | "chained" | "present" | "skipped";
    readonly hookNote: string;
  }
>;

export type CapsuleNewResult = Result<RegistryChanged & { readonly capsule: string }>;
export type CapsuleDeleteResult = CapsuleNewResult;

export interface CapsuleIndexOptions extends RegistryOptions {
  /** Write nothing, and give what is invalid or stale as `problems`. */
  readonly check?: boolean | undefined;
  /** With `check`: check what git has staged. */
  readonly staged?: boolean | undefined;
}

export type CapsuleIndexResult = Result<RegistryChanged | RegistryChecked>;

export async function capsuleInit(options: CapsuleInitOptions): Promise<CapsuleInitResult> {
  const context = contextOf(options);
  const { cwd, machine } = context;
  const { dir } = options;
  if (!dir) throw new TackroomError("usage", "name a folder for the registry; `.` is this one.");
  const registry = registryAt(resolve(cwd, expandHome(dir, machine.home)));
  if ((liveDisk.kind(registry.folder) ?? "folder") !== "folder")
    throw new TackroomError("path_taken", `${dir}: is a file. Name a folder for the registry.`);
  mkdirSync(registry.folder, { recursive: true });
  ensureRepository(registry.folder, machine.env);
  return changeRegistry(context, registry, ["capsule init", dir], () => {
    const { state, note, changes } = planHook(registry.folder, machine.env);
    return { files: scaffoldOf(registry), outside: changes, fields: { hook: state, hookNote: note } };
  });
}

export async function capsuleNew(options: CapsuleOptions): Promise<CapsuleNewResult> {
  const context = contextOf(options);
  const { capsule } = options;
  checkWord(capsule, "capsule");
  const registry = await writableRegistry(context, options.registry);
  return changeRegistry(context, registry, ["capsule new", capsule], () => {
    if (liveDisk.kind(join(registry.folder, CAPSULES, capsule)) === "file" || capsuleNames(registry).includes(capsule))
      throw new TackroomError(
        "name_taken",
        `${CAPSULES}/${capsule}: is already there. Edit it, or choose another name.`,
      );
    return { files: newCapsule(registry, capsule), fields: { capsule } };
  });
}

export async function capsuleDelete(options: CapsuleOptions): Promise<CapsuleDeleteResult> {
  const context = contextOf(options);
  const { capsule } = options;
  const registry = await writableRegistry(context, options.registry);
  const result = await changeRegistry(context, registry, ["capsule delete", capsule], () => {
    if (!capsuleNames(registry).includes(capsule)) throw unknownCapsule(capsule, [registry]);
    return { files: withoutCapsule(registry, capsule), fields: { capsule } };
  });
  removeIfEmpty(join(locate(registry, CAPSULES), capsule));
  return result;
}

/** A transaction removes only the folders that it empties, and not those that were empty before. */
function removeIfEmpty(folder: string): void {
  if (liveDisk.kind(folder) !== "folder") return;
  for (const { name } of liveDisk.list(folder)) removeIfEmpty(join(folder, name));
  if (liveDisk.list(folder).length === 0) rmdirSync(folder);
}

export async function capsuleIndex(options: CapsuleIndexOptions = {}): Promise<CapsuleIndexResult> {
  const context = contextOf(options);
  if (options.check) return checkIndex(context, options);
  if (options.staged) throw new TackroomError("usage", "--staged goes with --check.");
  const registry = await writableRegistry(context, options.registry);
  return changeRegistry(context, registry, ["capsule index"], () => ({ files: new Map(), fields: {} }));
}

async function checkIndex(context: Context, options: CapsuleIndexOptions): Promise<Result<RegistryChecked>> {
  const { machine } = context;
  const registry = onlyOne(await findRegistries(context, options.registry), "is declared");
  const check = async (each: Registry): Promise<Reindexed> => reindex(each, await loadHarnesses(machine));
  const checked = await (options.staged ? withStaged(registry, machine.env, check) : check(registry));
  if (checked === undefined) return resultOf({ capsules: [], problems: [] });
  const problems = [...checked.problems, ...checked.stale];
  const code = checked.problems.length > 0 ? "invalid_registry" : "stale_index";
  const finding: Finding = { code, message: `${count(problems.length, "problem")}.` };
  return resultOf({ capsules: checked.capsules, problems }, problems.length > 0 ? finding : undefined);
}

async function writableRegistry(context: Context, text: string | undefined): Promise<Registry> {
  const registry = onlyOne(await findRegistries(context, text), "is declared");
  if (registry.onDisk) return registryAt(registry.folder);
  throw new TackroomError("read_only_registry", "this registry is a git source. Clone it, and change it there.");
}

interface RegistryEdit<Fields> {
  readonly files: Files;
  /** Changes that go with it, to files that are no part of the registry. */
  readonly outside?: readonly Change[];
  readonly fields: Fields;
}

/** Makes the operation's own changes and the index that follows from them, all or none. */
async function changeRegistry<Fields extends object>(
  context: Context,
  registry: Registry,
  words: readonly string[],
  edit: () => RegistryEdit<Fields>,
): Promise<Result<Fields & RegistryChanged>> {
  const { folder, itemRoot } = registry;
  const harnesses = await loadHarnesses(context.machine);
  const { own, indexed, fields } = await change(context, projectScope(folder, context.machine), () => {
    const { files, outside = [], fields } = edit();
    const indexed = reindex({ ...registry, itemRoot: { ...itemRoot, disk: overlay(liveDisk, files) } }, harnesses);
    for (const { path, after } of indexed.changes) files.set(path, after);
    const read = new Map(indexed.changes.map(({ path, before }) => [path, before]));
    const own = [...files].map(([path, after]): Change => {
      const before = liveDisk.kind(path) ? (read.get(path) ?? liveDisk.state(path)) : undefined;
      return { path, before, after, ...(before && { care: "flush" }) };
    });
    const mayPrune = (each: string): boolean => each !== join(folder, CAPSULES);
    return { words, changes: [...own, ...outside], mayPrune, own, indexed, fields };
  });
  const { capsules, problems } = indexed;
  const changes = own.map((each) => ({ path: itemRoot.label(each.path), action: actionOf(each) }));
  const message = `${count(problems.length, "problem")}, so the index was not written.`;
  return resultOf(
    { ...fields, registry: folder, capsules, changed: changes.map(({ path }) => path), changes, problems },
    problems.length > 0 ? { code: "invalid_registry", message } : undefined,
  );
}
