import { isAbsolute, join, posix } from "node:path";
import { nestedFiles } from "../config/nested-folders.ts";
import { pathOf, placeOf, projectScope, type Scope } from "../config/scope.ts";
import { holdFinder } from "../engine/holds.ts";
import { unmanagedIn } from "../engine/inventory.ts";
import type { Plan } from "../engine/plan.ts";
import type { Ledger } from "../engine/records.ts";
import { ledgerBelow, scan, scanNested } from "../engine/scan.ts";
import { isObject, valueAt } from "../formats/editor.ts";
import type { Harness } from "../harness/schema.ts";
import { toSurface } from "../harness/surfaces.ts";
import { type Item, kindModule } from "../kinds/index.ts";
import { withoutSharedImport } from "../kinds/instructions/imports.ts";
import type { Copy, Expectation } from "../kinds/shared/expectation.ts";
import type { Found, Hold } from "../kinds/shared/found.ts";
import { BLANK, documentAt, documentOf } from "../kinds/shared/native-document.ts";
import type { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import { SKILL_FILE } from "../kinds/skill/item.ts";
import { INSTRUCTIONS_FILE, type ItemBase } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import { KINDS } from "../model/kinds.ts";
import type { Delivery, Output } from "../render/context.ts";
import { liveDisk } from "../system/disk.ts";
import { compare } from "../system/hash.ts";
import { isInside } from "../system/paths.ts";
import type { CheckTarget, ScopePlan } from "./check-target.ts";
import { readConfig } from "./config-files.ts";

export function expectationsOf(setting: CheckTarget, folders: readonly string[]): Expectation[] {
  const { project, global, machine } = setting;
  const own = project
    ? fromTheStart(setting, project, [...expectationsAt(setting, project), ...nestedFound(setting, project)])
    : [];
  const isKnown = ({ harness, copies }: Expectation): boolean =>
    own.some((each) => each.item && each.harness === harness && each.copies[0]?.path === copies[0]?.path);
  const others = folders
    .filter((folder) => folder !== project?.scope.root)
    .flatMap((folder) => {
      const ledger = project?.plan && ledgerBelow(project.plan.past, placeOf(project.scope, folder));
      return expectationsAt(setting, { scope: projectScope(folder, machine), plan: undefined }, ledger);
    })
    .filter((expected) => !isKnown(expected))
    .map((expected): Expectation => {
      if (expected.kind !== "instructions") return { ...expected, incidental: true };
      return { ...expected, name: placeOf(project?.scope ?? global.scope, expected.copies[0]?.path ?? "") };
    });
  const all = merged([...own, ...others, ...(setting.projectOnly ? [] : expectationsAt(setting, global))]);
  const rank = ({ scope, item }: Expectation): number => Number(scope === "global") * 2 + Number(!item);
  return all.sort(
    (a, b) => rank(a) - rank(b) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || compare(a.name, b.name),
  );
}

/** The subfolders' instructions that tackroom does not manage. Harnesses differ in which they read, so none is owed. */
function nestedFound({ harnesses, known, files }: CheckTarget, { scope, plan }: ScopePlan): Expectation[] {
  const { disk } = scope.machine;
  const { found } = scanNested(scope, disk, [...known.values()], plan?.past ?? {}, ["instructions"]);
  const shared = plan ? [] : nestedFiles(scope, disk, [INSTRUCTIONS_FILE]);
  return harnesses
    .flatMap((harness) => [
      ...found
        .filter(({ readers }) => readers.includes(harness.key))
        .map((each) => ({ ...unmanaged(files, scope, harness, each), dir: each.dir })),
      ...shared.flatMap((name) =>
        sharedInstructions(files, scope, harness, name).map((each) => ({ ...each, dir: posix.dirname(name) })),
      ),
    ])
    .filter(hasText)
    .map((expected) => ({ ...expected, incidental: true }));
}

/** A file that only imports AGENTS.md is judged as that. */
function hasText({ kind, item, copies }: Expectation): boolean {
  return (
    kind !== "instructions" || item !== undefined || withoutSharedImport(copies[0]?.document.body ?? "").trim() !== ""
  );
}

/** A folder below the start is used during the run, one above it counts from the first, and one beside it is out of reach. */
function fromTheStart(
  { from }: CheckTarget,
  { scope }: ScopePlan,
  expectations: readonly Expectation[],
): Expectation[] {
  const start = from ?? scope.root;
  return expectations.flatMap((expected) => {
    const folder = expected.dir === undefined ? undefined : pathOf(scope, expected.dir);
    if (folder === undefined) return expected;
    if (isInside(folder, start)) return expected.item ? { ...expected, dir: undefined } : [];
    return isInside(start, folder) ? expected : [];
  });
}

function expectationsAt(
  { harnesses, known, project, files, projectOnly }: CheckTarget,
  { scope, plan }: ScopePlan,
  ledger: Ledger = {},
): Expectation[] {
  // Every harness is scanned, since a file is in the form of its owner, who may not be among those asked for.
  const everyone = [...known.values()];
  const { found } = plan
    ? unmanagedIn({ ...plan, setup: { ...plan.setup, selected: everyone, extra: [] } })
    : scan(scope, scope.machine.disk, everyone, ledger);
  // A project's settings can switch a global item off too.
  const finders = [scope, ...(scope.kind === "global" && project ? [project.scope] : [])].map((each) =>
    holdFinder(each, each.machine.disk),
  );
  const holdOn = ({ harness, storedAs, alias }: Expectation): Hold | undefined =>
    finders
      .map((find) => find(harness, storedAs, alias))
      .find((hold) => hold && !(projectOnly && isOutside(hold.place)));
  const outputs = plan ? outputsByItem(plan) : new Map<string, Output[]>();
  // For want of an AGENTS.md, some harnesses read another's file.
  const lacksShared = scope.kind === "project" && !liveDisk.kind(join(scope.root, INSTRUCTIONS_FILE));
  const fallbacks = lacksShared ? found.filter(({ kind }) => kind === "instructions") : [];
  const expectations = harnesses.flatMap((harness) => [
    ...(plan ? managed(files, plan, harness, outputs) : sharedInstructions(files, scope, harness)),
    ...[...found, ...(projectOnly ? [] : personalServers(files, scope, harness))]
      .filter(({ readers, disabled }) => readers.includes(harness.key) && !disabled)
      .map((each) => unmanaged(files, scope, harness, each)),
    ...fallbacks
      .filter(({ readers }) => !readers.includes(harness.key))
      .map((each) => ({ ...unmanaged(files, scope, harness, each), incidental: true })),
  ]);
  return expectations
    .filter(hasText)
    .map((expected) => ({ ...expected, hold: holdOn(expected) }))
    .filter((expected) => !isMeantToBeOff(scope, expected));
}

/** Whether a place lies in the home, or elsewhere outside the project. */
export function isOutside(place: string): boolean {
  return place.startsWith("~") || isAbsolute(place);
}

/** The servers that a harness keeps in the user's home for this project alone. */
export function personalServers(files: ParsedFiles, scope: Scope, harness: Harness): Found[] {
  const spec = scope.kind === "project" ? harness.mcp?.per_project : undefined;
  if (!spec) return [];
  const surface = toSurface(harness, "mcp", spec, scope.machine);
  const key = spec.key.map((step) => (step === "$project" ? scope.root : step));
  const table = valueAt(readConfig(files, pathOf(scope, surface.path), "jsonc")?.value, key);
  return Object.entries(isObject(table) ? table : {}).map(([name, value]) => {
    const place = surface.path;
    return { kind: "mcp", name, place, surface, readers: [harness.key], disabled: false, at: [...key, name], value };
  });
}

/** The user's own item that the user's own settings switch off, or an entry that says so itself, is no fault. */
function isMeantToBeOff(scope: Scope, { item, hold, kind, copies }: Expectation): boolean {
  if (item || hold === undefined) return false;
  return scope.kind === "global" || (kind === "mcp" && hold.place === copies[0]?.found?.place);
}

/** The managed items that are meant for other harnesses alone, as this one would know them if they reached it. */
export function notMeantFor({ project, global, known, files }: CheckTarget, harness: Harness): Expectation[] {
  const isBarred = (item: ItemBase | undefined): boolean => item?.harnesses?.includes(harness.key) === false;
  return [project?.plan, global.plan].flatMap((plan) => {
    if (!plan?.setup.items.some(isBarred)) return [];
    const outputs = outputsByItem(plan);
    return [...known.values()]
      .flatMap((other) => managed(files, plan, other, outputs))
      .filter(({ item, unsupported }) => isBarred(item) && unsupported === undefined)
      .map((expected) => ({ ...expected, harness }));
  });
}

function outputsByItem(plan: Plan): Map<string, Output[]> {
  const byItem = new Map<string, Output[]>();
  for (const output of plan.outputs) for (const id of output.items) byItem.set(id, [...(byItem.get(id) ?? []), output]);
  return byItem;
}

function managed(
  files: ParsedFiles,
  { setup, deliveries }: Plan,
  harness: Harness,
  outputs: ReadonlyMap<string, Output[]>,
): Expectation[] {
  const items = new Map(setup.items.map((item) => [idOf(item), item]));
  const own = new Map<string, Delivery>();
  // Where a harness reads a command both as such and as a skill, the skill wins.
  for (const each of deliveries)
    if (each.harness === harness.key && !own.get(each.item)?.installsAs) own.set(each.item, each);
  return [...own.values()].flatMap((delivery): Expectation[] => {
    const item = items.get(delivery.item);
    // Even without text of its own, the file's row says why the rules in it do not arrive.
    const isBlank = item?.kind === "instructions" && item.body.trim() === "" && delivery.state !== "unsupported";
    if (!item || isBlank) return [];
    const storedAs = delivery.installsAs ?? item.kind;
    const copies = delivery.places.map((place) =>
      wantedCopy(files, setup.scope, item, delivery, place, outputs.get(delivery.item) ?? []),
    );
    return [
      {
        kind: item.kind,
        name: item.name,
        scope: setup.scope.kind,
        harness,
        item,
        dir: item.dir,
        alias: delivery.name ?? item.name,
        storedAs,
        copies,
        server: item.kind === "mcp" ? item : undefined,
        unsupported: delivery.state === "unsupported" ? delivery.reason : undefined,
      },
    ];
  });
}

function wantedCopy(
  files: ParsedFiles,
  scope: Scope,
  item: Item,
  delivery: Delivery,
  place: string,
  outputs: readonly Output[],
): Copy {
  const isSkill = (delivery.installsAs ?? item.kind) === "skill";
  const path = isSkill ? join(pathOf(scope, place), SKILL_FILE) : pathOf(scope, place);
  const output = outputs.find((each) => each.place === place);
  if (item.kind === "instructions")
    return { path, document: documentOf(files, Buffer.from(item.body), INSTRUCTIONS_FILE) };
  if (output?.kind === "entry" && output.format.syntax === "markdown")
    return { path, document: { ...BLANK, body: String(output.value) } };
  const bytes =
    output?.kind === "file"
      ? output.bytes
      : output?.kind === "entry"
        ? undefined
        : output?.files.find((file) => file.path === SKILL_FILE)?.bytes;
  const own = "description" in item && "body" in item ? item : undefined;
  if (bytes && own) return { path, document: documentOf(files, bytes, path) };
  if (bytes && delivery.state === "advisory") return { path, document: documentOf(files, bytes, path) };
  const document = own ? { ...BLANK, fields: own.fields, description: own.description, body: own.body } : BLANK;
  return { path, document };
}

/** Without a tackroom.toml, AGENTS.md is still meant for every harness. */
function sharedInstructions(
  files: ParsedFiles,
  scope: Scope,
  harness: Harness,
  name = INSTRUCTIONS_FILE,
): Expectation[] {
  const path = join(scope.root, name);
  const document = scope.kind === "project" && harness.context ? documentAt(files, path) : undefined;
  if (!document?.body.trim()) return [];
  const kind = "instructions";

  return [
    {
      kind,
      name,
      scope: scope.kind,
      harness,
      item: undefined,
      alias: name,
      storedAs: kind,
      copies: [{ path, document }],
    },
  ];
}

/** What a harness holds under one name in one scope is one expectation with several copies; a managed one leads. */
function merged(expectations: readonly Expectation[]): Expectation[] {
  const byName = new Map<string, Expectation>();
  for (const expected of expectations) {
    const { harness, scope, storedAs, kind, alias, name, item, unsupported } = expected;
    const apart = kindModule(kind).knownBy !== "name" || unsupported !== undefined;
    const key = JSON.stringify([harness.key, scope, ...(apart ? [kind, name, Boolean(item)] : [storedAs, alias])]);
    const first = byName.get(key);
    byName.set(key, first ? { ...first, copies: [...first.copies, ...expected.copies] } : expected);
  }
  return [...byName.values()];
}

function unmanaged(files: ParsedFiles, scope: Scope, harness: Harness, found: Found): Expectation {
  const { kind, name, place } = found;
  const given = kindModule(kind).expect(found, harness, pathOf(scope, place), files);
  const { path = pathOf(scope, place), document = BLANK, alias = name, ...rest } = given;
  const copies = [{ path, document, found }];
  return { kind, name, scope: scope.kind, harness, item: undefined, alias, storedAs: kind, copies, ...rest };
}
