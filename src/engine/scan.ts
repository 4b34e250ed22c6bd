import type { Scope } from "../config/scope.ts";
import type { Harness } from "../harness/schema.ts";
import { kindModule } from "../kinds/index.ts";
import type { Found, NativeEntry } from "../kinds/shared/found.ts";
import { Scanner } from "../kinds/shared/scanner.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Disk } from "../system/disk.ts";
import { isMember } from "./entry-editor.ts";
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
  const isOurs = ({ place, at, value }: NativeEntry): boolean => {
    if (at === undefined) return records.some(({ owned }) => Object.hasOwn(owned, resolver.own(place).place));
    const entries = records.flatMap(({ shared }) => shared[resolver.through(place).place]?.entries ?? []);
    return entries.some(
      (entry) =>
        entry.at.join("\n") === at.join("\n") && (entry.member === undefined || isMember(value ?? null, entry.member)),
    );
  };
  const scanner = new Scanner(scope, disk);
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
