import { join, posix } from "node:path";
import { nestedFiles, ownFolderTest } from "../config/nested-folders.ts";
import { projectScope, type Scope } from "../config/scope.ts";
import type { Json } from "../formats/editor.ts";
import type { Harness } from "../harness/schema.ts";
import { kindModule } from "../kinds/index.ts";
import type { Found, NativeEntry } from "../kinds/shared/found.ts";
import { Scanner } from "../kinds/shared/scanner.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Place } from "../model/paths.ts";
import { groupBy, remembered } from "../system/collections.ts";
import type { Disk } from "../system/disk.ts";
import { foldersWith } from "../system/nested-files.ts";
import { memberTest } from "./members.ts";
import { pathResolver } from "./path-resolver.ts";
import type { Ledger } from "./records.ts";

export interface ScanResult {
  readonly found: readonly Found[];
  /** Files that could not be read. */
  readonly notices: readonly Notice[];
}

/** What these harnesses hold in a scope beside what `ledger` records. */
export function scan(
  scope: Scope,
  disk: Disk,
  harnesses: readonly Harness[],
  ledger: Ledger,
  kinds: readonly Kind[] = KINDS,
): ScanResult {
  const resolver = pathResolver(scope, disk);
  const records = Object.values(ledger);

  const found = new Map<string, Found>();
  const isOwned = remembered((place) => records.some(({ owned }) => Object.hasOwn(owned, resolver.own(place).place)));
  /** By their keys, whether a file's recorded entries name a value. An entry with no member is the whole value. */
  const testsIn = remembered((place) => {
    const entries = records.flatMap(({ shared }) => shared[resolver.through(place).place]?.entries ?? []);
    const groups = groupBy(entries, ({ at }) => at.join("\n"));
    return remembered((key): ((value: Json) => boolean) => {
      const members = (groups.get(key) ?? []).map(({ member }) => member);
      return members.every((member) => member !== undefined) ? memberTest(members) : () => true;
    });
  });
  const isOurs = ({ place, at, value }: NativeEntry): boolean =>
    at === undefined ? isOwned(place) : testsIn(place)(at.join("\n"))(value ?? null);
  const scanner = new Scanner(scope, disk, isOwned);
  for (const kind of kinds) {
    const module = kindModule(kind);
    const surfaces = harnesses.flatMap((harness) => module.locations(harness, scope));
    // The owner of a location comes first, since what is there is in its form.
    for (const surface of surfaces.toSorted((a, b) => Number(b.use === "own") - Number(a.use === "own"))) {
      for (const entry of module.scan(surface, scanner).filter((each) => !isOurs(each))) {
        const key = JSON.stringify([kind, entry.place, entry.at, entry.index, entry.name]);
        const first = found.get(key) ?? { kind, surface, readers: [], disabled: false, ...entry };
        found.set(key, { ...first, readers: [...new Set([...first.readers, surface.harness.key])] });
      }
    }
  }
  return { found: [...found.values()], notices: [...scanner.unreadable.values()] };
}

/** The same for the project's subfolders. Each entry's `place` is from the root, and so is the name of instructions. */
export function scanNested(
  scope: Scope,
  disk: Disk,
  harnesses: readonly Harness[],
  ledger: Ledger,
  kinds: readonly Kind[] = KINDS,
): ScanResult {
  if (scope.kind !== "project") return { found: [], notices: [] };
  const places = kinds.flatMap((kind) => harnesses.flatMap((harness) => kindModule(kind).locations(harness, scope)));
  const firsts = [...new Set(places.map(({ path }) => path.split("/")[0] ?? ""))];
  const others =
    kinds.length > 1
      ? foldersWith(
          scope.machine.env,
          scope.root,
          firsts.filter((name) => !name.endsWith(".md")),
        )
      : [];
  const folders = [
    ...nestedFiles(scope, disk, firsts).map(posix.dirname),
    ...others.filter(ownFolderTest(scope, disk)),
  ];
  const results = [...new Set(folders)].sort().map((dir): ScanResult => {
    const inner = projectScope(join(scope.root, dir), scope.machine);
    const { found, notices } = scan(inner, disk, harnesses, ledgerBelow(ledger, dir), kinds);
    return {
      found: found.map((each) => {
        const place = `${dir}/${each.place}`;
        return { ...each, dir, place, name: each.kind === "instructions" ? place : each.name };
      }),
      notices: notices.map((notice) => ({ ...notice, message: `${dir}/${notice.message}` })),
    };
  });
  return { found: results.flatMap(({ found }) => found), notices: results.flatMap(({ notices }) => notices) };
}

/** What is recorded in a subfolder, by its places from there. */
export function ledgerBelow(ledger: Ledger, dir: Place): Ledger {
  const below = <T>(table: Readonly<Record<Place, T>>): Record<Place, T> =>
    Object.fromEntries(
      Object.entries(table).flatMap(([place, record]) =>
        place.startsWith(`${dir}/`) ? [[place.slice(dir.length + 1), record]] : [],
      ),
    );
  return Object.fromEntries(
    Object.entries(ledger).map(([layer, records]) => [
      layer,
      { ...records, owned: below(records.owned), shared: below(records.shared) },
    ]),
  );
}
