import { basename, dirname, join, relative } from "node:path";
import { pathOf, placeOf, projectScope, type Scope } from "../../config/scope.ts";
import { FormatError, isObject, type Json, valueAt } from "../../formats/editor.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Syntax } from "../../harness/surfaces.ts";
import { commandOf, handlersIn } from "../../kinds/hook/read.ts";
import { foreignCommand } from "../../kinds/hook/run-log.ts";
import { kindModule } from "../../kinds/index.ts";
import { importsOf } from "../../kinds/instructions/imports.ts";
import type { Flaw } from "../../kinds/shared/evidence.ts";
import { type Copy, type Expectation, ownCopies } from "../../kinds/shared/expectation.ts";
import { locationsOf } from "../../kinds/shared/found.ts";
import { bytesAt, documentAt } from "../../kinds/shared/native-document.ts";
import type { Repair } from "../../kinds/shared/repairs.ts";
import { asPlainUtf8, withNumbersAt, withoutTrailingCommas } from "../../kinds/shared/repairs.ts";
import { located } from "../../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import type { Kind } from "../../model/kinds.ts";
import type { Place } from "../../model/paths.ts";
import { liveDisk } from "../../system/disk.ts";
import { firstCheckoutOf } from "../../system/git-files.ts";
import { configFilesOf, parseConfigFile, readConfig } from "../config-files.ts";
import { type CheckInput, mainScope } from "../input.ts";

/** Two clauses that start in lower case, or with a name, and end in a full stop. */
export interface Fault {
  readonly cause: string;
  readonly fix?: string | undefined;
  readonly file?: Place | undefined;
  readonly line?: number | undefined;
  /** Set where it has one right answer. */
  readonly repair?: Repair | undefined;
}

export interface VoidFile extends Fault {
  readonly path: string;
  readonly kinds: readonly Kind[];
}

export function scopesOf({ folders, machine, global, projectOnly }: CheckInput): Scope[] {
  return [...folders.map((folder) => projectScope(folder, machine)), ...(projectOnly ? [] : [global.scope])];
}

/** The files that the harness cannot read. Most harnesses pass over such a file in silence. */
export function voidFiles(input: CheckInput, harness: Harness): VoidFile[] {
  const files = scopesOf(input).flatMap((scope) => configFilesOf(harness, scope));
  return files.flatMap(({ path, syntax, rejectsBom, kinds }): VoidFile[] => {
    const reading = readConfig(input.files, path, syntax);
    const place = placeOf(mainScope(input), path);
    const flaw: Flaw | undefined =
      (reading?.fault && [reading.fault.message, reading.fault.fix ?? "mend the file.", repairOf(path, syntax)]) ??
      (reading?.bom && rejectsBom
        ? ["it starts with a byte order mark", "save it as plain UTF-8.", asPlainUtf8]
        : undefined) ??
      (kinds.includes("hook") ? hookFileFlaw(harness, reading?.value) : undefined);
    if (flaw === undefined) return [];
    const [what, fix, repair] = flaw;
    const cause = located(place, reading?.fault?.line, `${what.replace(/\.$/, "")}, which voids the whole file.`);
    return [{ path, kinds, cause, fix, file: place, line: reading?.fault?.line, repair }];
  });
}

/** A comment would be lost, so only an encoding or a trailing comma is repaired. */
function repairOf(path: string, syntax: Syntax): Repair | undefined {
  const bytes = bytesAt(path) ?? Buffer.alloc(0);
  return [asPlainUtf8, withoutTrailingCommas].find((repair) => !parseConfigFile(repair(bytes), syntax).fault);
}

function hookFileFlaw({ hooks }: Harness, file: Json | undefined): Flaw | undefined {
  const stray = Object.keys(isObject(file) ? file : {}).find((key) => hooks?.top_keys?.includes(key) === false);
  return stray === undefined
    ? mistypedLimit(valueAt(file, ["hooks"]))
    : [`it has the top-level key "${stray}"`, "remove that key."];
}

function mistypedLimit(value: Json | undefined): Flaw | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const key = isObject(value) && ["timeout", "timeoutSec"].find((each) => typeof value[each] === "string");
  return key
    ? [`a hook's "${key}" is text and not a number`, "remove the quotes around it.", withNumbersAt(key)]
    : Object.values(value).map(mistypedLimit).find(Boolean);
}

/** Why the harness would leave out this file or entry, as it stands on disk. */
export function dropFault(input: CheckInput, expected: Expectation, copy: Copy): Fault | undefined {
  const flaw = kindModule(expected.kind).flaw?.(expected, copy, input.files);
  if (!flaw) return undefined;
  const place = placeOf(mainScope(input), copy.path);
  if (flaw instanceof FormatError)
    return {
      cause: located(place, flaw.line, `${flaw.message}.`),
      fix: "mend the file.",
      file: place,
      line: flaw.line,
    };
  return {
    cause: `${place} ${flaw[0]}, which ${expected.harness.name} does not accept.`,
    fix: flaw[1],
    file: place,
    repair: copy.found && flaw[2],
  };
}

/** Another file that the harness reads in place of this subject's. */
export function hiddenFault(input: CheckInput, expected: Expectation): Fault | undefined {
  const scopePlan = expected.scope === "global" ? input.global : input.project;
  const [copy] = ownCopies(expected);
  const { harness, storedAs, item } = expected;
  const shared =
    item?.kind === "instructions" && expected.scope === "project" && scopePlan && pathOf(scopePlan.scope, item.name);
  // The file that would bring AGENTS.md past the one that hides it is not written yet.
  const document = shared && !(copy && liveDisk.kind(copy.path)) ? documentAt(input.files, shared) : undefined;
  if (shared && document) return unreadInstructions(input, expected, { path: shared, document });
  if (!scopePlan || !copy) return undefined;
  const exists = (place: string): boolean => liveDisk.size(pathOf(scopePlan.scope, place)) > 0;
  for (const { path, hides, instead } of locationsOf(harness, storedAs, scopePlan.scope)) {
    const isHere = (place: string): boolean => pathOf(scopePlan.scope, place) === copy.path;
    const alone = storedAs === "instructions" && isHere(path) && !instead.includes(path);
    const hider = hides.some(isHere) && !hides.includes(path) ? [path].find(exists) : alone && instead.find(exists);
    if (hider)
      return { cause: `it reads ${hider} in place of ${placeOf(scopePlan.scope, copy.path)}.`, fix: "merge the two." };
  }
  return storedAs === "instructions" && expected.scope === "project"
    ? unreadInstructions(input, expected, copy)
    : undefined;
}

function hiderIn(input: CheckInput, harness: Harness, folder: string): string | undefined {
  const { hidden_by = [], hidden_by_local = [], hidden_by_ancestors: looksUp } = harness.context ?? {};
  const global = locationsOf(harness, "instructions", input.global.scope).map(({ path }) =>
    pathOf(input.global.scope, path),
  );
  const here = [...hidden_by, ...hidden_by_local]
    .map((file) => join(folder, file))
    .find((path) => !global.includes(path) && documentAt(input.files, path)?.body.trim());
  if (here !== undefined) return placeOf(mainScope(input), here);
  return looksUp && dirname(folder) !== folder ? hiderIn(input, harness, dirname(folder)) : undefined;
}

/** Whether the harness reads this folder's AGENTS.md itself, and not only through an import. */
export function readsShared(input: CheckInput, harness: Harness, folder: string): boolean {
  const { mode, setting } = harness.context ?? {};
  if (mode !== "setting") return mode === "native" && hiderIn(input, harness, folder) === undefined;
  const files = scopesOf(input).flatMap((scope) => configFilesOf(harness, scope));
  return files.some(({ path, syntax }) =>
    [valueAt(readConfig(input.files, path, syntax)?.value, setting?.key ?? [])].flat().includes(INSTRUCTIONS_FILE),
  );
}

/** Where `apply` adds what makes a harness read the managed AGENTS.md, only the lack of that addition is a fault. */
function unreadInstructions(
  input: CheckInput,
  { harness, item }: Expectation,
  { path, found, document }: Copy,
): Fault | undefined {
  const folder = dirname(path);
  if (found || basename(path) !== INSTRUCTIONS_FILE || !harness.context) return undefined;
  const hasShim = harness.context.mode !== "native" || harness.context.import_in !== undefined;
  const isBehind = input.project?.plan?.drift.some(
    ({ state, items, harnesses }) =>
      state === "missing" && harnesses.includes(harness.key) && items.includes(`instructions/${INSTRUCTIONS_FILE}`),
  );
  if ((item && hasShim && !isBehind) || readsShared(input, harness, folder)) return undefined;
  const { reads = [], setting, imports, file: pointer } = harness.context;
  const bringsIt = (file: string): boolean =>
    Boolean(documentAt(input.files, join(folder, file))?.body.includes(document.body.trim())) ||
    Boolean(imports && importsOf(input.files, join(folder, file), input.machine.home).includes(path));
  if ([...reads, ...(pointer ? [pointer] : [])].some(bringsIt)) return undefined;
  const hider = hiderIn(input, harness, folder);
  const how = setting ? `${setting.key?.join(".")} in ${setting.path}` : pointer;
  return {
    cause: hider
      ? `it reads ${hider} in place of ${INSTRUCTIONS_FILE}.`
      : `it reads ${INSTRUCTIONS_FILE} only where ${how} names it.`,
    fix: !hasShim
      ? `move the text of ${hider} into ${INSTRUCTIONS_FILE}, and remove that file.`
      : item
        ? "run `tackroom apply`, which adds what it needs."
        : input.project?.plan
          ? "move that text to the root's file."
          : "`tackroom init` and `tackroom apply` add what it needs.",
  };
}

export function holdFault({ hold }: Expectation): Fault | undefined {
  return hold === undefined
    ? undefined
    : { cause: `it is switched off by ${hold.setting}.`, fix: "remove that setting." };
}

/** Where the disk is not as `apply` would leave it for this subject. */
export function driftFault(input: CheckInput, { item, scope, harness }: Expectation): Fault | undefined {
  const plan = (scope === "global" ? input.global : input.project)?.plan;
  if (!item || !plan) return undefined;
  const concerns = (each: { items: readonly string[]; harnesses: readonly string[] }): boolean =>
    each.items.includes(idOf(item)) && each.harnesses.includes(harness.key);
  const conflict = plan.conflicts.find(concerns);
  if (conflict)
    return {
      cause: located(conflict.place, conflict.line, conflict.message),
      file: conflict.place,
      line: conflict.line,
    };
  const drift = plan.drift.find((each) => each.state !== "orphaned" && concerns(each));
  const exists = drift && liveDisk.kind(pathOf(plan.setup.scope, drift.place));
  return (
    drift && {
      cause: `${drift.place} ${!exists ? "is absent" : drift.state === "stale" ? "is out of date" : "lacks it"}.`,
      file: drift.place,
      fix: `run \`tackroom apply${scope === "global" ? " --global" : ""}\`.`,
    }
  );
}

/** In a linked worktree, a harness may take an entry from the repository's first checkout, which is on another branch. */
export function firstCheckoutFault(input: CheckInput, expected: Expectation): Fault | undefined {
  const { harness, storedAs, scope, copies } = expected;
  const [path, top] = [copies[0]?.path, input.folders[0]];
  const first =
    scope === "project" && harness.first_checkout?.includes(storedAs) && top ? firstCheckoutOf(top) : undefined;
  if (!first || !path || !top) return undefined;
  const theirs = join(first, relative(top, path));
  const command = foreignCommand(expected) ?? ` ${expected.alias}`;
  const document = readConfig(input.files, theirs, "jsonc")?.value;
  if (handlersIn(valueAt(document, ["hooks"])).some(({ handler }) => commandOf(handler)?.endsWith(command)))
    return undefined;
  return {
    cause: `in a linked worktree it takes its hooks from the first checkout, and ${theirs} lacks this one.`,
    fix: "merge this change into the branch that is checked out there.",
  };
}

/** Why an item of the root does not reach a harness that starts in a subfolder. */
export function subfolderFault(
  { scope, harness, storedAs, item }: Expectation,
  { from, project }: CheckInput,
): Fault | undefined {
  if (from === undefined || !project || from === project.scope.root || scope !== "project") return undefined;
  const { outputs = [] } = project.plan ?? {};
  const own = outputs.filter(({ harnesses }) => harnesses.includes(harness.key));
  const shim = harness.context?.import_in;
  const isImported =
    storedAs === "instructions" &&
    shim !== undefined &&
    !own.some(({ place, kind }) => place === shim && kind === "link") &&
    (harness.context?.hidden_by ?? []).some((file) => liveDisk.kind(pathOf(project.scope, file)));
  const dir = placeOf(project.scope, from);
  const isRepeated = own.some(
    ({ place, items }) =>
      (harness.package_files ?? []).some(({ path, to = path, list }) =>
        place.startsWith(`${dir}/${list?.path ?? to}`),
      ) &&
      items.some((id) => (storedAs === "instructions" ? id.startsWith("instructions/") : item && id === idOf(item))),
  );
  if (isRepeated || (!harness.root_only?.includes(storedAs) && !isImported)) return undefined;
  return {
    cause: "started below the project's root, it does not look for this there.",
    fix:
      item && !isImported
        ? `add "${dir}" to \`packages\` in tackroom.toml, or start it at the root.`
        : "start it at the root, as `tackroom run` does.",
  };
}
