// Which scopes read a repository, so that a snapshot can go once none of them pins it.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../model/errors.ts";
import type { Path } from "../../model/paths.ts";
import { digest } from "../../system/hash.ts";
import type { Machine } from "../../system/machine.ts";

const readersFolder = ({ cacheDir }: Machine): Path => join(cacheDir, "source-readers");
const namesIn = (folder: Path): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** The cache may be read-only, or another run may be tidying it. Neither is a reason to fail. */
function ifPossible(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
  }
}

/** Notes that the scope whose config is in `base` reads this repository. */
export function noteReader(machine: Machine, url: string, base: Path): void {
  const file = join(readersFolder(machine), digest(url), digest(base));
  if (existsSync(file)) return;
  ifPossible(() => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, base);
  });
}

/** Of the repositories that this scope reads, removes each snapshot that is not in `kept` and in no reader's locks. */
export function pruneSnapshots(
  machine: Machine,
  base: Path,
  kept: readonly string[],
  locksOf: (base: Path) => string,
): void {
  ifPossible(() => {
    for (const repository of namesIn(readersFolder(machine))) {
      const folder = join(readersFolder(machine), repository);
      const readers = namesIn(folder).map((name) => readFileSync(join(folder, name), "utf8"));
      if (!readers.includes(base)) continue;
      const pinned = [...kept, ...readers.map(locksOf)].join("\n");
      const snapshots = join(machine.cacheDir, "sources", repository);
      for (const name of namesIn(snapshots))
        if (!pinned.includes(name.replace(/-.*/, ""))) rmSync(join(snapshots, name), { force: true });
    }
  });
}
