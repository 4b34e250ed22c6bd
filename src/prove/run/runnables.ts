import { join, relative } from "node:path";
import { pathOf, placeOf, projectScope, type Scope } from "../../config/scope.ts";
import { hasConsent, runnablesOf } from "../../engine/consent.ts";
import type { Plan } from "../../engine/plan.ts";
import { scan } from "../../engine/scan.ts";
import { type Json, valueAt } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import { sameValue } from "../../formats/values.ts";
import { lenient } from "../../harness/editors.ts";
import type { Harness } from "../../harness/schema.ts";
import { kindModule } from "../../kinds/index.ts";
import type { Found } from "../../kinds/shared/found.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import type { Runnable } from "../../kinds/shared/runnable.ts";
import { idOf } from "../../model/item-id.ts";
import { runtimePlace } from "../../render/runtime.ts";
import { liveDisk } from "../../system/disk.ts";
import { contentDigest, valueDigest } from "../../system/hash.ts";
import { isInside } from "../../system/paths.ts";
import { configFilesOf, readConfig } from "../config-files.ts";
import { personalServers } from "../expectations.ts";
import { type CheckInput, mainScope } from "../input.ts";
import { scopesOf } from "../judge/faults.ts";

export interface Asked extends Runnable {
  /** The item, or the file that holds the code. */
  readonly id: string;
  readonly scope: Scope;
}

/** All that these harnesses would run, as it stands on disk, and that has no consent on this machine. */
export function unconsentedOnDisk(input: CheckInput, harnesses: readonly Harness[]): Asked[] {
  const all = scopesOf(input).flatMap((scope) => {
    const plan = [input.project, input.global].find((scopePlan) => scopePlan?.scope.base === scope.base)?.plan;
    const keys = harnesses.map(({ key }) => key);
    const wanted = plan?.outputs ?? inPackage(input, scope);
    const entries = scan(scope, scope.machine.disk, [...input.known.values()], {})
      .found.filter(({ kind, readers }) => kindModule(kind).nativeRuns && readers.some((key) => keys.includes(key)))
      // The lock comes with the clone, so only what tackroom.toml gives now counts as tackroom's own.
      .filter(({ value }) => !wanted.some((output) => output.kind === "entry" && sameValue(output.value, value)));
    const isOwn = (place: string, value?: Json): boolean =>
      value === undefined
        ? wanted.some((output) => `${place}/`.startsWith(`${output.place}/`)) ||
          entries.some((found) => found.place === place)
        : wanted.some((output) => output.kind === "entry" && sameValue(output.value, value)) ||
          entries.some((found) => sameValue(found.value, value));
    const runnables = [
      ...(plan ? [...declared(plan, keys), ...altered(plan)] : []),
      ...[...entries, ...harnesses.flatMap((harness) => personalServers(input.files, scope, harness))].map((found) =>
        foreign(scope, found),
      ),
      ...(scope.kind === "project"
        ? [
            ...harnesses.flatMap((harness) => [
              ...otherCode(input, scope, harness, isOwn),
              ...linkedIn(scope, harness),
            ]),
            ...unknownRuntimeFiles(scope, isOwn),
          ]
        : []),
    ];
    const where =
      scope.kind === "global"
        ? " (global)"
        : scope.root === mainScope(input).root
          ? ""
          : ` (in ${placeOf(mainScope(input), scope.root)})`;
    // Consent is for the project, whichever revision of it runs.
    const { standsFor } = input;
    const holder =
      standsFor && scope.kind === "project"
        ? projectScope(join(standsFor.root, relative(mainScope(input).root, scope.root)), scope.machine)
        : scope;
    return runnables.map((runnable) => ({ ...runnable, id: runnable.id + where, scope: holder }));
  });
  const distinct = new Map(all.map((each) => [`${each.scope.base}\n${each.subject}`, each]));
  return [...distinct.values()].filter(({ scope, subject }) => !hasConsent(scope, subject));
}

/** The project's output in one of its subfolders, by its places from there. */
function inPackage({ project }: CheckInput, scope: Scope): Plan["outputs"] {
  const prefix = project ? `${placeOf(project.scope, scope.root)}/` : "";
  return (project?.plan?.outputs ?? []).flatMap((output) =>
    output.place.startsWith(prefix) ? { ...output, place: output.place.slice(prefix.length) } : [],
  );
}

type Named = Omit<Asked, "scope">;

function declared({ setup, deliveries }: Plan, keys: readonly string[]): Named[] {
  const delivered = deliveries.filter(({ harness, state }) => keys.includes(harness) && state !== "unsupported");
  const ids = new Set(delivered.map(({ item }) => item));
  return runnablesOf(
    setup,
    setup.items.filter((item) => ids.has(idOf(item))),
  ).filter(({ widens }) => !widens);
}

/** Generated code that is not what tackroom.toml gives, such as an edited relay. */
function altered({ setup: { scope }, drift, conflicts }: Plan): Named[] {
  const places = [...drift.filter(({ state }) => state !== "missing"), ...conflicts].map(({ place }) => place);
  return [...new Set(places)]
    .filter((place) => /\/runtime\/|\.[cm]?js$/.test(place))
    .flatMap((place) => filesBelow(pathOf(scope, place)))
    .map((path) => codeFile(scope, path, "code that differs from what tackroom would write"));
}

/** The relay runs every hook that it finds in its folder. */
function unknownRuntimeFiles(scope: Scope, isOwn: (place: string) => boolean): Named[] {
  return (["committed", "local"] as const)
    .flatMap((layer) => filesBelow(pathOf(scope, runtimePlace({ scope, layer }))))
    .filter((path) => !isOwn(placeOf(scope, path)))
    .map((path) => codeFile(scope, path, "a file among the generated code that tackroom would not write"));
}

/** No scan follows a link out of the project, but a harness does. */
function linkedIn(scope: Scope, harness: Harness): Named[] {
  return configFilesOf(harness, scope)
    .filter(({ kinds }) => kinds.some((kind) => kindModule(kind).nativeRuns))
    .filter(({ path }) => bytesAt(path) && !isInside(scope.root, liveDisk.realPath(path)))
    .map(({ path }) => codeFile(scope, path, `whatever ${liveDisk.realPath(path)} names, to which this links`));
}

function filesBelow(path: string, depth = 0): string[] {
  const real = liveDisk.realPath(path);
  if (liveDisk.kind(real) !== "folder") return liveDisk.kind(real) ? [path] : [];
  const names = depth > 4 ? [] : liveDisk.list(real).filter(({ name }) => !/^(node_modules|\.git)$/.test(name));
  return names.flatMap(({ name }) => filesBelow(join(path, name), depth + 1));
}

function codeFile(scope: Scope, path: string, command: string): Named {
  const id = placeOf(scope, path);
  return { id, command, subject: `load\n${id}\n${contentDigest(bytesAt(path) ?? Buffer.alloc(0))}` };
}

function foreign(scope: Scope, found: Found): Named {
  const { words = [], value = null } = kindModule(found.kind).nativeRuns?.(found) ?? {};
  // The scripts that it names are part of what is agreed to.
  const scripts = words
    .flatMap((word) => word.split(/[\s"']+/))
    .map((word) => word.replace(/^\$\{?\w+_DIR\}?|^(?=\/)/, "").replace(/^\//, ""))
    .flatMap((word) => (/^[\w.~][\w./-]*\.\w+$/.test(word) && bytesAt(pathOf(scope, word))) || []);
  const subject = ["run", found.at?.at(-1), valueDigest(value), ...scripts.map(contentDigest)].join("\n");
  return { id: `${idOf(found)} in ${found.place}`, command: masked(words.join(" ")), subject };
}

function masked(text: string): string {
  return findSecrets(text).reduceRight(
    (rest, { index, length }) => `${rest.slice(0, index)}…${rest.slice(index + length)}`,
    text,
  );
}

function otherCode(
  input: CheckInput,
  scope: Scope,
  harness: Harness,
  isOwn: (place: string, value?: Json) => boolean,
): Named[] {
  return (harness.headless?.runs ?? []).flatMap(({ path: place, key }) => {
    const path = pathOf(scope, place);
    if (key === undefined) {
      const files = filesBelow(path).filter((file) => !isOwn(placeOf(scope, file)));
      return files.map((file) => codeFile(scope, file, `code that ${harness.name} loads`));
    }
    const syntax = configFilesOf(harness, scope).find((file) => file.path === path)?.syntax ?? "jsonc";
    const value = valueAt(readConfig(input.files, path, lenient(syntax))?.value, key);
    const members = (Array.isArray(value) ? value : value === undefined ? [] : [value]).filter(
      (each) => !isOwn(place, each),
    );
    const id = key.length > 0 ? `${key.join(".")} in ${place}` : place;
    return members.map((each) => ({
      id,
      command: masked(JSON.stringify(each)),
      subject: `run\n${id}\n${valueDigest(each)}`,
    }));
  });
}
