import { isDeepStrictEqual as same } from "node:util";
import { TackroomError } from "../model/errors.ts";
import type { State } from "../model/memory.ts";
import { STATE_FILE } from "./places.ts";

export const SIDES = ["ours", "theirs"] as const;
export type Side = (typeof SIDES)[number];

interface Versions<T> {
  readonly base: T | undefined;
  readonly ours: T;
  readonly theirs: T;
}
type Fields = Readonly<Record<string, unknown>>;

const CLASH = Symbol("clash");
const RECORD_LISTS = ["tasks", "decisions", "project_model"];

/** The version that one side alone changed, or that both agree on. */
function oneSided<T>({ base, ours, theirs }: Versions<T>): T | typeof CLASH {
  return same(ours, theirs) || same(base, theirs) ? ours : same(base, ours) ? theirs : CLASH;
}

/** Keeps what either side added to a list, and drops what either took out. */
function mergedList(base: readonly unknown[], ours: readonly unknown[], theirs: readonly unknown[]): unknown[] {
  const has = (list: readonly unknown[], member: unknown): boolean => list.some((each) => same(each, member));
  const all = [...ours, ...theirs.filter((member) => !has(ours, member))];
  return all.filter((member) => !has(base, member) || (has(ours, member) && has(theirs, member)));
}

function mergedField(key: string, versions: Versions<unknown>): unknown {
  const { base = [], ours, theirs } = versions;
  if (key === "revision") return Math.max(Number(ours), Number(theirs)) + 1;
  const value = oneSided(versions);
  const areLists = Array.isArray(base) && Array.isArray(ours) && Array.isArray(theirs);
  return value === CLASH && areLists ? mergedList(base, ours, theirs) : value;
}

function byField({ base, ours, theirs }: Versions<Fields>, merge = mergedField): Fields {
  const keys = Object.keys({ ...ours, ...theirs });
  return Object.fromEntries(
    keys.map((key) => [key, merge(key, { base: base?.[key], ours: ours[key], theirs: theirs[key] })]),
  );
}

function mergedRecord(versions: Versions<Fields | undefined>): Fields | undefined | typeof CLASH {
  const { base, ours, theirs } = versions;
  const whole = oneSided(versions);
  // One side's text with the other's fingerprints would make a section look verified that nobody has checked.
  if (whole !== CLASH || !ours || !theirs || "evidence" in ours) return whole;
  const merged = byField({ base, ours, theirs });
  return Object.values(merged).includes(CLASH) ? CLASH : merged;
}

/** A three-way merge. Where the two sides contradict each other, `prefer` says whose record stands, whole. */
export function mergeStates(states: Versions<State>, prefer: Side | undefined): State {
  const clashes: string[] = [];
  const settle = <T>(name: string, merged: T | typeof CLASH, versions: Versions<T>): T => {
    if (merged !== CLASH) return merged;
    clashes.push(name);
    return versions[prefer ?? "ours"];
  };
  const merged = byField(states as unknown as Versions<Fields>, (key, versions) => {
    if (!RECORD_LISTS.includes(key)) return settle(`"${key}"`, mergedField(key, versions), versions);
    const byId = (list: unknown): Map<unknown, Fields> =>
      new Map(((list ?? []) as Fields[]).map((each) => [each.id, each]));
    const [base, ours, theirs] = [byId(versions.base), byId(versions.ours), byId(versions.theirs)];
    return [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((id) => {
      const record = { base: base.get(id), ours: ours.get(id), theirs: theirs.get(id) };
      return settle(String(id), mergedRecord(record), record) ?? [];
    });
  });
  if (clashes.length === 0 || prefer) return merged as unknown as State;
  const message = `the two sides disagree on ${clashes.join(", ")}. Choose with --prefer ours or --prefer theirs.`;
  throw new TackroomError("merge_conflict", `${STATE_FILE}: ${message}`);
}
