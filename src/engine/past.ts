import type { Path, Place } from "../model/paths.ts";
import { digest } from "../system/hash.ts";
import { readTexts } from "./generated-texts.ts";
import { trackedAmong } from "./git-ignored.ts";
import { GitVersions } from "./git-versions.ts";
import { knownMerges, statePaths } from "./journal.ts";
import { readOwnRecord } from "./ledger.ts";
import { type Ledger, NO_RECORDS, type OwnRecord, type Records, type SharedRecord, withClaims } from "./records.ts";
import type { Setup } from "./setup.ts";

type Table = "owned" | "shared";

/**
 * What tackroom may have written in a scope. The lock alone is not enough: git moves it and the outputs apart, and
 * moves only those outputs that it tracks.
 */
export class Past {
  /** What was last written. A difference from these is an edit. */
  readonly ledger: Ledger;
  /** Other records, which vouch for a file or an entry that is still as they have it, whether it is wanted or not. */
  readonly others: readonly Records[];
  /** What `isMerged` has found. */
  readonly merges = new Set<string>();
  readonly #versions: GitVersions;
  readonly #setup: Setup;
  readonly #sides: readonly Records[];
  #earlier: Records[] | undefined;
  #generated: Buffer[] | undefined;

  constructor(setup: Setup, claims: Ledger) {
    const { scope, ledger, written, theirs } = setup;
    this.#setup = setup;
    this.#versions = new GitVersions(scope, setup.stored);
    const lock = ledger.committed;
    const isFirstHere = scope.kind === "global" && !written && ledger.global !== undefined;
    const sides = isFirstHere ? this.#versions.earlier() : this.#versions.sides();
    this.#sides = isFirstHere ? [] : sides;
    const own = scope.kind === "project" && written ? withUntracked(setup, lock ?? NO_RECORDS, written) : undefined;
    this.ledger = withClaims(own ? { ...ledger, committed: own.last } : ledger, claims);
    this.others = [...(own?.others ?? []), ...(theirs ? [theirs] : []), ...sides];
  }

  /** Every record that can be found of a place. These cost more to find, and only tell an old output from an edit. */
  everyRecord<T extends Table>(table: T, place: Place): Records[T][string][] {
    const { scope, stored, written } = this.#setup;
    this.#earlier ??= [
      written,
      readOwnRecord(scope, stored, statePaths(scope).undone),
      ...this.#versions.earlier(),
    ].filter((records) => records !== undefined);
    return recordsOf([...Object.values(this.ledger), ...this.others, ...this.#earlier], table, place);
  }

  generatedTexts(): Buffer[] {
    const { generated } = statePaths(this.#setup.scope);
    this.#generated ??= [generated, `${generated}.old`].flatMap(readTexts);
    return this.#generated;
  }

  /** A file as git's last commit has it. */
  committed(path: Path): Buffer | undefined {
    return this.#versions.committed(path);
  }

  /** Whether a side of an unfinished merge wrote this text at any place. Git follows a rename, and takes the text along. */
  isOnEitherSide(hash: string): boolean {
    const has = (record: OwnRecord): boolean =>
      record.hash === hash || Object.values(record.files ?? {}).includes(hash);
    return this.#sides.some(({ owned }) => Object.values(owned).some(has));
  }

  /** Whether a text is git's merge of two generated versions of a file, by `test`, or was found to be one before. */
  isMerged(path: Path, textDigest: string, test: (versions: [Buffer, Buffer]) => boolean): boolean {
    const key = digest(`${path}\n${textDigest}`);
    const isMerged =
      knownMerges(statePaths(this.#setup.scope)).includes(key) || this.#versions.mergedFrom(path).some(test);
    if (isMerged) this.merges.add(key);
    return isMerged;
  }
}

function recordsOf<T extends Table>(all: readonly Records[], table: T, place: Place): Records[T][string][] {
  return all.flatMap((records) =>
    Object.hasOwn(records[table], place) ? [records[table][place] as Records[T][string]] : [],
  );
}

/** The lock speaks for what git tracks, and this checkout's own record for the rest. */
function withUntracked({ scope }: Setup, lock: Records, written: Records): { last: Records; others: Records[] } {
  const differing = (table: Table): Place[] =>
    [...new Set([...Object.keys(lock[table]), ...Object.keys(written[table])])].filter(
      (place) => JSON.stringify(lock[table][place]) !== JSON.stringify(written[table][place]),
    );
  const [ownedPlaces, sharedPlaces] = [differing("owned"), differing("shared")];
  const tracked = trackedAmong(scope, [...ownedPlaces, ...sharedPlaces]);
  const owned = new Map(Object.entries(lock.owned));
  const shared = new Map(Object.entries(lock.shared));
  const other = { owned: new Map<Place, OwnRecord>(), shared: new Map<Place, SharedRecord>() };
  const prefer = <R>(place: Place, last: Map<Place, R>, rest: Map<Place, R>, own: R | undefined): void => {
    const locked = last.get(place);
    // What only one of them knows may since have given way to a file of the user's.
    if (locked && own) last.set(place, own);
    else last.delete(place);
    rest.set(place, (locked ?? own) as R);
  };
  for (const place of ownedPlaces) if (!tracked.has(place)) prefer(place, owned, other.owned, written.owned[place]);
  for (const place of sharedPlaces) {
    const [locked, own] = [lock.shared[place], written.shared[place]];
    if (!tracked.has(place)) prefer(place, shared, other.shared, own);
    // While git ignored the file, the lock did not say how to take the entries out again.
    else if (locked && own && !hasRestoreNotes(locked) && sameEntries(locked, own)) shared.set(place, own);
  }
  const records = (tables: typeof other): Records => ({
    sources: lock.sources,
    owned: Object.fromEntries(tables.owned),
    shared: Object.fromEntries(tables.shared),
  });
  return { last: records({ owned, shared }), others: [records(other)] };
}

const hasRestoreNotes = ({ created, seeded, marks }: SharedRecord): boolean => Boolean(created ?? seeded ?? marks);
const sameEntries = (a: SharedRecord, b: SharedRecord): boolean =>
  JSON.stringify(a.entries) === JSON.stringify(b.entries);
