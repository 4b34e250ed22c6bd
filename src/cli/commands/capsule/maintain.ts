import { mkdirSync, rmdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as changing from "../../../app/change.ts";
import type { Problem } from "../../../capsules/check.ts";
import { planHook } from "../../../capsules/pre-commit.ts";
import {
  CAPSULES,
  capsuleNames,
  checkWord,
  type Registry,
  registryAt,
  unknownCapsule,
} from "../../../capsules/registry.ts";
import { type Reindexed, reindex } from "../../../capsules/reindex.ts";
import { type Files, newCapsule, scaffoldOf, withoutCapsule } from "../../../capsules/scaffold.ts";
import { withStaged } from "../../../capsules/staged.ts";
import { projectScope } from "../../../config/scope.ts";
import type { Change } from "../../../engine/changes.ts";
import { loadHarnesses } from "../../../harness/load.ts";
import { located, TackroomError } from "../../../model/errors.ts";
import { count } from "../../../model/wording.ts";
import { locate } from "../../../sources/catalog/files.ts";
import { liveDisk, overlay } from "../../../system/disk.ts";
import { expandHome, toPosix } from "../../../system/machine.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { CHANGE_MARKS, paragraphs } from "../../plan-report.ts";
import { contextFor } from "../../session.ts";
import { findRegistries, followUp, onlyOne, type RegistryOption } from "./find.ts";

const MOST_LINES = 24;

async function ownRegistry(invocation: Invocation<RegistryOption>): Promise<Registry> {
  const registry = onlyOne(await findRegistries(invocation), "is declared");
  if (registry.onDisk) return registryAt(registry.folder);
  throw new TackroomError("read_only_registry", "this registry is a git source. Clone it, and change it there.");
}

/** Makes the command's own changes and the index that follows from them, all or none. */
async function change(
  invocation: Invocation,
  registry: Registry,
  edit: () => Files,
  more: readonly Change[] = [],
): Promise<Reindexed> {
  const scope = projectScope(registry.folder, invocation.machine);
  const harnesses = await loadHarnesses(invocation.machine);
  return changing
    .change(contextFor(invocation), scope, () => {
      const files = edit();
      const result = reindex(
        { ...registry, itemRoot: { ...registry.itemRoot, disk: overlay(liveDisk, files) } },
        harnesses,
      );
      for (const { path, after } of result.changes) files.set(path, after);
      const read = new Map(result.changes.map(({ path, before }) => [path, before]));
      const changes = [...files].map(([path, after]): Change => {
        const before = liveDisk.kind(path) ? (read.get(path) ?? liveDisk.state(path)) : undefined;
        return { path, before, after, ...(before && { care: "flush" }) };
      });
      const mayPrune = (folder: string): boolean => folder !== join(registry.folder, CAPSULES);
      return {
        words: [invocation.name, ...invocation.args],
        changes: [...changes, ...more],
        mayPrune,
        own: { ...result, changes },
      };
    })
    .then(({ own }) => own);
}

function problemLines(problems: readonly Problem[]): string[] {
  return problems.flatMap(({ file, line, message }) => wrap(located(file, line, message), "", "  "));
}

function report(
  registry: Registry,
  { capsules, problems, changes }: Reindexed,
  data: object,
  closing: readonly string[],
): Outcome {
  const changed = changes.map(({ path }) => registry.itemRoot.label(path));
  const marks = changes.map(({ before, after }) => CHANGE_MARKS[!after ? "orphaned" : before ? "stale" : "missing"]);
  const rows = changed.map((path, index) => `${marks[index]} ${path}`);
  const message = `${count(problems.length, "problem")}, so the index was not written.`;
  return {
    data: { ...data, registry: registry.folder, capsules, changed, problems },
    finding: problems.length > 0 ? { code: "invalid_registry", message } : undefined,
    lines: () =>
      paragraphs(
        rows.length > MOST_LINES ? [...rows.slice(0, MOST_LINES), `… and ${rows.length - MOST_LINES} more`] : rows,
        problemLines(problems),
        problems.length > 0 ? [message] : closing.flatMap((line) => wrap(line)),
      ),
  };
}

export async function init(invocation: Invocation): Promise<Outcome> {
  const { args, cwd, machine } = invocation;
  if (!args[0]) throw new TackroomError("usage", "name a folder for the registry; `.` is this one.");
  const registry = registryAt(resolve(cwd, expandHome(args[0], machine.home)));
  if ((liveDisk.kind(registry.folder) ?? "folder") !== "folder")
    throw new TackroomError("path_taken", `${args[0]}: is a file. Name a folder for the registry.`);
  mkdirSync(registry.folder, { recursive: true });
  const hook = planHook(registry.folder, machine.env);
  const result = await change(invocation, registry, () => scaffoldOf(registry), hook.changes);
  const place = toPosix(relative(liveDisk.realPath(cwd), registry.folder));
  const next = `Next: run \`tackroom capsule new NAME\`${place ? ` in ${place}` : ""}.`;
  return report(registry, result, { hook: hook.state }, [hook.note, ...(result.capsules.length === 0 ? [next] : [])]);
}

export async function create(invocation: Invocation<RegistryOption>): Promise<Outcome> {
  const [name = ""] = invocation.args;
  checkWord(name, "capsule");
  const registry = await ownRegistry(invocation);
  const result = await change(invocation, registry, () => {
    const isFile = liveDisk.kind(join(registry.folder, CAPSULES, name)) === "file";
    if (!isFile && !capsuleNames(registry).includes(name)) return newCapsule(registry, name);
    throw new TackroomError("name_taken", `${CAPSULES}/${name}: is already there. Edit it, or choose another name.`);
  });
  const next = `Fill it in, then run ${followUp(invocation, "index")}.`;
  return report(registry, result, { capsule: name }, [next]);
}

export async function erase(invocation: Invocation<RegistryOption>): Promise<Outcome> {
  const [name = ""] = invocation.args;
  const registry = await ownRegistry(invocation);
  const result = await change(invocation, registry, () => {
    if (capsuleNames(registry).includes(name)) return withoutCapsule(registry, name);
    throw unknownCapsule(name, [registry]);
  });
  removeIfEmpty(join(locate(registry, CAPSULES), name));
  return report(registry, result, { capsule: name }, [
    `Deleted "${name}". A copy of its files is in tackroom's trash.`,
  ]);
}

/** A transaction removes only the folders that it empties, and not those that were empty before. */
function removeIfEmpty(folder: string): void {
  if (liveDisk.kind(folder) !== "folder") return;
  for (const { name } of liveDisk.list(folder)) removeIfEmpty(join(folder, name));
  if (liveDisk.list(folder).length === 0) rmdirSync(folder);
}

export async function index(
  invocation: Invocation<RegistryOption & { check: boolean; staged: boolean }>,
): Promise<Outcome> {
  const { check, staged } = invocation.options;
  if (check) return verify(invocation, staged ?? false);
  if (staged) throw new TackroomError("usage", "--staged goes with --check.");
  const registry = await ownRegistry(invocation);
  const result = await change(invocation, registry, () => new Map());
  const state = result.changes.length === 0 ? "; the index was up to date" : " indexed";
  return report(registry, result, {}, [`${count(result.capsules.length, "capsule")}${state}.`]);
}

async function verify(invocation: Invocation<RegistryOption>, staged: boolean): Promise<Outcome> {
  const { machine } = invocation;
  const registry = onlyOne(await findRegistries(invocation), "is declared");
  const look = async (each: Registry): Promise<Reindexed> => reindex(each, await loadHarnesses(machine));
  const result = await (staged ? withStaged(registry, machine.env, look) : look(registry));
  if (result === undefined) return { data: { capsules: [], problems: [] }, lines: () => [] };
  const problems = [...result.problems, ...result.stale];
  const code = result.problems.length > 0 ? "invalid_registry" : "stale_index";
  const hint = staged && problems.length > 0 ? ["This is about what git has staged; `git add` what you mend."] : [];
  return {
    data: { capsules: result.capsules, problems },
    finding: problems.length > 0 ? { code, message: `${count(problems.length, "problem")}.` } : undefined,
    lines: () => [...problemLines(problems), ...hint],
  };
}
