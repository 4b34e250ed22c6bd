import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { CONFIG_FILE, ITEMS_FOLDER, nearestWith, pathOf, type Scope } from "../../config/scope.ts";
import { isObject, type Json, valueAt } from "../../formats/editor.ts";
import { escapeRegExp } from "../../formats/values.ts";
import type { Harness } from "../../harness/schema.ts";
import { isHook } from "../../kinds/hook/item.ts";
import { COMMAND_KEYS, commandOf, handlersIn } from "../../kinds/hook/read.ts";
import { foreignCommand, withLogging } from "../../kinds/hook/run-log.ts";
import { importsOf } from "../../kinds/instructions/imports.ts";
import { TOKEN } from "../../kinds/shared/evidence.ts";
import { locationsOf } from "../../kinds/shared/found.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { KINDS } from "../../model/kinds.ts";
import { liveDisk } from "../../system/disk.ts";
import { firstCheckoutOf } from "../../system/git-files.ts";
import { type ConfigFile, configFilesOf, isStructured, readConfig } from "../config-files.ts";
import { type CheckInput, isText } from "../input.ts";
import { scopesOf } from "../judge/faults.ts";
import type { Isolation } from "./isolation.ts";
import { Mirror } from "./mirror.ts";
import { dropping, keeping, mapStrings, restate } from "./restate.ts";
import type { Confinement } from "./sandbox.ts";
import type { Stubs } from "./stub-servers.ts";
import { withStubs } from "./stub-servers.ts";

/** Where the harnesses run: a mirror of the project, and a shadow home with the config that the manifests allow. */
export interface Workspace {
  readonly mirror: Mirror;
  /** The real paths of the project's root, and of the folder to start in. */
  readonly root: string;
  readonly start: string;
  /** A folder for the run's own files. */
  readonly scratch: string;
  readonly confinement: Confinement | undefined;
  /** Text from a run, with the paths that the user knows. */
  unveil(text: string): string;
  remove(): void;
}

export interface WorkspaceOptions {
  /** Files that the harnesses will be asked to read, relative to the root. */
  readonly samples?: readonly string[];
  readonly isolation?: Isolation | undefined;
  readonly stubs?: Stubs | undefined;
}

export function buildWorkspace(
  input: CheckInput,
  harnesses: readonly Harness[],
  { samples = [], isolation, stubs }: WorkspaceOptions,
): Workspace {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-prove-")));
  const remove = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  try {
    const { home } = input.machine;
    const mirror = new Mirror(join(scratch, "m"), input.folders[0], isolation);
    const root = input.project?.scope.root ?? join(home, "project");
    const start = input.from ?? root;
    for (const folder of [home, start]) mirror.folder(folder);
    for (const path of [...projectConfig(input), ...(input.projectOnly ? [] : homeConfig(input, harnesses))])
      mirror.carry(path);
    for (const path of imported(input)) mirror.carry(path);
    for (const sample of samples) {
      const path = join(root, sample);
      const kind = liveDisk.kind(liveDisk.realPath(path));
      if (kind === "file") mirror.carry(path);
      else if (kind === undefined && sample.includes(TOKEN)) mirror.write(path, `${TOKEN}\n`);
    }
    for (const scope of scopesOf(input)) restateConfig(input, scope, harnesses, mirror, stubs);
    for (const path of namedInHome(input)) mirror.link(path);
    mirror.linkTheRest();
    const repository = input.project && nearestWith(root, ".git");
    if (repository) mirror.emptyRepository(repository);
    if (repository) restateWorktree(input, repository, harnesses, mirror);
    const confinement = isolation?.sandbox && { ...isolation.sandbox, writable: [scratch, isolation.folder] };
    const unveil = (text: string): string => mirror.unveil(text).replaceAll(root, input.standsFor?.root ?? root);
    return { mirror, root, start, scratch, confinement, unveil, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Every harness's config, even of those that do not run, and the instruction files in the folders above. */
export function projectConfig(input: CheckInput): string[] {
  const everyone = [...input.known.values()];
  const texts = [INSTRUCTIONS_FILE, ...everyone.flatMap(({ context }) => context?.reads ?? [])];
  const inFolders = scopesOf(input)
    .filter(({ kind }) => kind === "project")
    .flatMap((scope) => {
      const places = everyone.flatMap((harness) => [
        ...(harness.markers ?? []),
        ...(harness.headless?.runs ?? []).map(({ path }) => path),
        ...KINDS.flatMap((kind) => locationsOf(harness, kind, scope).map(({ path }) => path)),
      ]);
      return [...new Set([CONFIG_FILE, ITEMS_FOLDER, ...texts, ...places])].map((place) => pathOf(scope, place));
    });
  const root = input.project?.scope.root ?? "";
  const nested = new Set(input.expectations.flatMap(({ dir }) => dir ?? []));
  for (const dir of nested) inFolders.push(...texts.map((file) => join(root, dir, file)));
  const above: string[] = [];
  for (let folder = input.folders[0]; folder !== undefined && dirname(folder) !== folder; folder = dirname(folder))
    above.push(...texts.map((file) => join(dirname(folder ?? ""), file)));
  // A folder is carried before what is in it, so that a link to it stays one.
  return [...inFolders.sort(), ...above];
}

/** Plugins stay out: they bring code and logins of their own. */
function homeConfig({ global: { scope } }: CheckInput, harnesses: readonly Harness[]): string[] {
  return harnesses
    .flatMap((harness) => KINDS.flatMap((kind) => (kind === "plugin" ? [] : locationsOf(harness, kind, scope))))
    .filter((surface) => !isStructured(surface))
    .flatMap(({ path, masks }) => [path, ...masks].map((place) => pathOf(scope, place)));
}

export function imported(input: CheckInput): string[] {
  const prose = input.expectations.filter(isText);
  const files = new Set(prose.flatMap(({ copies }) => copies.map(({ path }) => path)));
  for (const folder of input.folders) files.add(join(folder, INSTRUCTIONS_FILE));
  return [...files].flatMap((file) => importsOf(input.files, file, input.machine.home));
}

function restateConfig(
  input: CheckInput,
  scope: Scope,
  harnesses: readonly Harness[],
  mirror: Mirror,
  stubs: Stubs | undefined,
): void {
  const files = new Map<string, ConfigFile>();
  // One harness may read another's file, so a provider is dropped from it whoever runs.
  for (const harness of scope.kind === "global" ? harnesses : input.known.values()) {
    for (const file of configFilesOf(harness, scope)) {
      const { keep = [], drop = [], kinds = [] } = files.get(file.path) ?? {};
      const joined = { keep: [...keep, ...file.keep], drop: [...drop, ...file.drop], kinds: [...kinds, ...file.kinds] };
      files.set(file.path, { ...file, ...joined });
    }
  }
  const move = mover(input, mirror);
  const root = input.project?.scope.root ?? "";
  for (const { path, syntax, keep, drop, kinds } of files.values()) {
    const allowed = keep.map((keys) => keys.map((key) => (key === "$project" ? root : key)));
    if (!mirror.mayShow(path)) continue;
    const text = restate(input.files, path, syntax, (given) => {
      const value = stubs ? withStubs(input, scope, path, given, stubs) : given;
      const kept = dropping(scope.kind === "global" ? keeping(value, allowed) : value, drop);
      return mapStrings(kinds.includes("hook") ? logged(input, path, kept) : kept, move);
    });
    if (text !== undefined) mirror.write(path, text);
  }
}

/**
 * A harness that takes hooks from the first checkout must find one. It gets only those that the worktree has too, as the
 * others are no part of what is proved, and have no consent.
 */
function restateWorktree(input: CheckInput, top: string, harnesses: readonly Harness[], mirror: Mirror): void {
  const first = firstCheckoutOf(top);
  const readers = harnesses.filter(({ first_checkout: kinds }) => kinds?.includes("hook"));
  if (first === undefined || !input.project || readers.length === 0) return;
  mirror.linkedWorktree(top, first);
  const scope = input.project.scope;
  for (const { path, syntax } of readers
    .flatMap((harness) => configFilesOf(harness, scope))
    .filter(({ kinds }) => kinds.includes("hook"))) {
    const theirs = join(first, relative(top, path));
    const commands = handlersIn(valueAt(readConfig(input.files, theirs, "jsonc")?.value, ["hooks"])).map(
      ({ handler }) => commandOf(handler),
    );
    const text = restate(input.files, path, syntax, (value) => {
      const shared = handlersIn(valueAt(value, ["hooks"])).filter(({ handler }) =>
        commands.includes(commandOf(handler)),
      );
      const hooks: Record<string, Json[]> = {};
      for (const { written, matcher, handler } of shared)
        hooks[written] = [...(hooks[written] ?? []), { ...(matcher && { matcher }), hooks: [handler] }];
      return mapStrings(logged(input, path, { hooks }), mover(input, mirror));
    });
    if (text !== undefined && mirror.mayShow(path)) mirror.write(theirs, text);
  }
}

/** Paths in a setting lead into the mirror: those in the project always, and those in the home where it has them. */
function mover({ folders: [top] }: CheckInput, mirror: Mirror): (text: string) => string {
  const inProject = top === undefined ? undefined : new RegExp(`(?<![\\w./-])${escapeRegExp(top)}(?![\\w.-])`, "g");
  return (text) => {
    const moved = inProject && top !== undefined ? text.replace(inProject, () => mirror.pathOf(top)) : text;
    const isCarried = moved === text && isAbsolute(text) && /\.md$/.test(text) && liveDisk.kind(mirror.pathOf(text));
    return isCarried ? mirror.pathOf(text) : moved;
  };
}

/** Hooks that do not go through the relay are made to log their own runs. */
function logged({ expectations }: CheckInput, path: string, value: Json): Json {
  const foreign = expectations.filter(
    ({ kind, copies }) => kind === "hook" && copies.some((copy) => copy.found && copy.path === path),
  );
  const copy = structuredClone(value);
  for (const expected of foreign) {
    const [command, logging] = [foreignCommand(expected), withLogging(expected)];
    for (const { found } of expected.copies.filter((each) => each.path === path)) {
      const at = found?.at ?? [];
      for (const { written, handler } of handlersIn(valueAt(copy, at.slice(0, -1)))) {
        if (logging === undefined || written !== at.at(-1) || !isObject(handler)) continue;
        for (const key of COMMAND_KEYS) if (handler[key] === command) handler[key] = logging;
      }
    }
  }
  return copy;
}

const SCRIPT = /\.(sh|bash|py|[cm]?[jt]s|rb)$/;

/** The files that hooks and servers name from `~`, and the scripts beside them, which the shadow home would lack. */
function namedInHome({ expectations, machine }: CheckInput): string[] {
  const words = expectations.flatMap((expected) => {
    const { item, server } = expected;
    const own = isHook(item) ? item.command : foreignCommand(expected);
    return [own ?? "", server?.command ?? "", ...(server?.args ?? []), ...Object.values(server?.env ?? {})];
  });
  const paths = [...new Set(words)].flatMap((text) =>
    [...text.matchAll(/(?:~|\$HOME|\$\{HOME\})"?\/([\w@./-]+)/g)].map(([, rest = ""]) => resolve(machine.home, rest)),
  );
  const besides = (path: string): string[] =>
    liveDisk.list(dirname(path)).flatMap(({ name }) => (SCRIPT.test(name) ? [join(dirname(path), name)] : []));
  return paths
    .filter((path) => liveDisk.kind(liveDisk.realPath(path)) === "file")
    .flatMap((path) => [path, ...besides(path)]);
}
