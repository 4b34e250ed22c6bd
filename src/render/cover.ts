// Which locations to write so that each harness gets an item is a set cover, for which no exact method is quick. This is
// a beam search: it serves one reader after another, and keeps a bounded number of partial answers.

/** A harness, with locations given by their index. */
export interface Reader {
  /** Whether the item is meant for it. */
  readonly wanted: boolean;
  readonly reads: readonly number[];
  /** Those of `reads` from which it loads the item properly, in ascending order. */
  readonly servedBy: readonly number[];
  /** Whether it loads two copies once. */
  readonly dedupes: boolean;
}

export interface CoverProblem {
  readonly readers: readonly Reader[];
  /** For each location, how far down its owners' lists it stands. */
  readonly ranks: readonly number[];
  /** A location to use unless that leaks the item. */
  readonly preferred: number | undefined;
}

/** Up to this many partial answers, the search is exact. The built-in harnesses never have as many. */
const BEAM_WIDTH = 64;
const LOCATION_COST = 100;
const RANK_COST = 2;

type Choice = ReadonlySet<number>;
/** Compared in order, so no amount of a later member makes up for an earlier one. */
type Cost = readonly [leaks: number, withoutPreferred: number, doubles: number, size: number];

/**
 * Locations that serve each wanted reader that any can. Of such sets it seeks the one that leaks to the fewest other
 * readers, then has the preferred location, then doubles for the fewest, and then is smallest. Ties go to the first.
 */
export function cheapestCover(problem: CoverProblem): Choice {
  const needy = problem.readers.filter(({ wanted, servedBy }) => wanted && servedBy.length > 0);
  let choices: Choice[] = [new Set(), ...(problem.preferred === undefined ? [] : [new Set([problem.preferred])])];
  for (const [index, { servedBy }] of needy.entries()) {
    choices = choices.flatMap((choice) =>
      countIn(choice, servedBy) > 0 ? [choice] : servedBy.map((location) => new Set(choice).add(location)),
    );
    if (choices.length > BEAM_WIDTH) choices = narrowed(problem, choices, needy.slice(index + 1));
  }
  return byCost(problem, choices)[0] as Choice;
}

/** The most promising choices, in their order. Of those that leave the `waiting` readers the same problem, one is enough. */
function narrowed(problem: CoverProblem, choices: readonly Choice[], waiting: readonly Reader[]): Choice[] {
  const open = new Set(waiting.flatMap(({ servedBy }) => servedBy));
  const affected = problem.readers.filter(({ reads }) => countIn(open, reads) > 0);
  const kept = new Map<string, Choice>();
  for (const choice of byCost(problem, choices)) {
    const outlook = JSON.stringify([
      [...open].filter((location) => choice.has(location)),
      affected.map(({ reads, servedBy }) => [Math.min(2, countIn(choice, reads)), countIn(choice, servedBy) > 0]),
    ]);
    if (!kept.has(outlook) && kept.set(outlook, choice).size === BEAM_WIDTH) break;
  }
  const survivors = new Set(kept.values());
  return choices.filter((choice) => survivors.has(choice));
}

function byCost(problem: CoverProblem, choices: readonly Choice[]): Choice[] {
  return choices
    .map((choice) => ({ choice, cost: costOf(problem, choice) }))
    .sort(({ cost: a }, { cost: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3])
    .map(({ choice }) => choice);
}

/** A reader that is not served yet counts as one more location, so that partial answers can be compared. */
function costOf({ readers, ranks, preferred }: CoverProblem, choice: Choice): Cost {
  let [leaks, doubles, size] = [0, 0, 0];
  for (const location of choice) size += LOCATION_COST + RANK_COST * (ranks[location] ?? 0);
  for (const { wanted, reads, servedBy, dedupes } of readers) {
    const copies = countIn(choice, reads);
    if (!wanted) leaks += Number(copies > 0);
    else if (countIn(choice, servedBy) === 0) size += LOCATION_COST;
    else if (copies > 1 && dedupes) size += 1;
    else if (copies > 1) doubles += 1;
  }
  return [leaks, Number(preferred !== undefined && !choice.has(preferred)), doubles, size];
}

function countIn(choice: Choice, locations: readonly number[]): number {
  return locations.reduce((count, location) => count + Number(choice.has(location)), 0);
}
