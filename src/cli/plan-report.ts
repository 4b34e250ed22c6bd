import { planView } from "../api-views.ts";
import { placeOf } from "../config/scope.ts";
import type { Change, Drift } from "../engine/changes.ts";
import type { Plan } from "../engine/plan.ts";
import { located } from "../model/errors.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Outcome } from "./command.ts";
import { count, someOf, table, wrap } from "./layout.ts";
import { bold, dim, green, red, yellow } from "./terminal.ts";

const MOST_LINES = 24;

/** Notices that say the same thing stand once, with all of their items and harnesses. */
export function noticeLines(notices: readonly Notice[], verbose = false): string[] {
  const byItem = new Map<string, Notice>();
  for (const notice of notices) {
    const key = `${notice.item} ${notice.message}`;
    byItem.set(key, {
      ...notice,
      harnesses: [...new Set([...(byItem.get(key)?.harnesses ?? []), ...(notice.harnesses ?? [])])],
    });
  }
  const groups = new Map<string, Notice & { items: string[] }>();
  for (const notice of byItem.values()) {
    const key = `${notice.harnesses} ${notice.message}`;
    const group = groups.get(key) ?? { ...notice, items: [] };
    if (notice.item !== undefined) group.items.push(notice.item);
    groups.set(key, group);
  }
  const labels = { info: dim("note: "), warning: yellow("warning: "), error: red("error: ") };
  return (["info", "warning", "error"] as const).flatMap((level) => {
    const all = [...groups.values()].filter((group) => group.level === level);
    const shown = verbose || level === "error" ? all : all.slice(0, level === "info" ? 8 : MOST_LINES * 2);
    const lines = shown.flatMap(({ items, harnesses = [], message }) => {
      const subject = [someOf(items, verbose ? Number.POSITIVE_INFINITY : 3), harnesses.join(", ")]
        .filter(Boolean)
        .join(" on ");
      return wrap(subject ? `${bold(subject)}: ${message}` : message, labels[level], "  ");
    });
    return shown.length < all.length
      ? [
          ...lines,
          dim(
            `${count(all.length - shown.length, `more ${level === "info" ? "note" : level}`)}; \`tackroom status --verbose\` shows all.`,
          ),
        ]
      : lines;
  });
}

export function conflictLines({ conflicts }: Plan): string[] {
  return conflicts.flatMap(({ place, line, message }) =>
    wrap(located(bold(place), line, message), red("conflict: "), "  "),
  );
}

/** One line for each place, or for each folder once there are many. */
export function driftLines(plan: Plan, marks: Readonly<Record<Drift["state"], string>>, verbose = false): string[] {
  const { scope, edits } = plan.setup;
  const stateOf = ({ before, after }: Change): Drift["state"] => (!after ? "orphaned" : before ? "stale" : "missing");
  const driftOf = (change: Change): Drift => ({
    place: placeOf(scope, change.path),
    state: stateOf(change),
    items: [],
    harnesses: [],
  });
  // A file that only gains or loses entries is neither new nor gone.
  const rewritten = new Set(
    plan.changes.flatMap((change) => (stateOf(change) === "stale" ? [driftOf(change).place] : [])),
  );
  const drift = plan.drift.map((each): Drift => (rewritten.has(each.place) ? { ...each, state: "stale" } : each));
  const own = plan.changes
    .filter(({ path }) => edits.has(path) || drift.length === 0)
    .map(driftOf)
    .filter(({ place }) => !drift.some((each) => `${place}/`.startsWith(`${each.place}/`)));
  const all = [...own, ...drift];
  const groupBy = (name: (place: string) => string): Map<string, Drift[]> => {
    const groups = new Map<string, Drift[]>();
    for (const each of all) {
      const key = `${name(each.place)}\n${each.state}`;
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(each);
    }
    return groups;
  };
  const byPlace = groupBy((place) => place);
  const folderOf = (place: string): string =>
    /^.*?\/(skills|agents|commands|prompts|rules|instructions|runtime)\//.exec(place)?.[0] ?? place;
  const groups = verbose || byPlace.size <= MOST_LINES ? byPlace : groupBy(folderOf);
  const rows = [...groups.keys()].sort().map((key) => {
    const members = groups.get(key) ?? [];
    const items = [...new Set(members.flatMap((each) => each.items[0] ?? []))];
    const { state, place } = members[0] as Drift;
    const name = members.every((each) => each.place === place) ? place : (key.split("\n")[0] ?? "");
    return [
      marks[state],
      name,
      items.length > 0 ? dim(items.length === 1 ? (items[0] ?? "") : count(items.length, "item")) : "",
    ];
  });
  return table(rows, 1);
}

export const CHANGE_MARKS = { missing: green("+"), stale: yellow("~"), orphaned: red("-") };

/** What the user has yet to do in each harness for these changes to load. tackroom never does it for them. */
function trustSteps({ setup, drift }: Plan): { harness: string; step: string }[] {
  return [...setup.selected, ...setup.extra].flatMap(({ key, trust = {} }) => {
    const touched = drift.filter(({ state, harnesses }) => state !== "orphaned" && harnesses.includes(key));
    const kinds = new Set(touched.map(({ items }) => items[0]?.split("/")[0] as Kind));
    const isFirst = Object.keys(setup.ledger).length === 0 || kinds.has("hook") || kinds.has("mcp");
    const topics: (Kind | "project")[] =
      setup.scope.kind === "global"
        ? [...kinds].filter((kind) => kind === "hook")
        : [...(kinds.size > 0 && isFirst ? ["project" as const] : []), ...kinds];
    return topics.flatMap((topic) => (trust[topic] ? [{ harness: key, step: trust[topic] }] : []));
  });
}

export function findingOf({ conflicts, notices }: Plan): Outcome["finding"] {
  const errors = notices.filter(({ level }) => level === "error").length;
  if (conflicts.length > 0) return { code: "conflict", message: `${count(conflicts.length, "conflict")} left alone.` };
  return errors > 0 ? { code: "invalid_item", message: `${count(errors, "item")} left out.` } : undefined;
}

export interface ReportOptions {
  readonly dryRun?: boolean | undefined;
  readonly verbose?: boolean | undefined;
  /** What the command itself has to say, before the changes. */
  readonly lead?: readonly string[];
  readonly notices?: readonly Notice[];
  readonly data?: object;
}

/** The outcome of any command that applies a plan. */
export async function reportPlan(
  made: Plan,
  { dryRun, verbose, lead = [], notices = [], data }: ReportOptions,
): Promise<Outcome> {
  const plan = { ...made, notices: [...notices, ...made.notices] };
  const { changes, drift } = plan;
  const steps = dryRun ? [] : trustSteps(plan);
  const diff = dryRun ? (await import("./diff.ts")).diffLines(plan.setup.scope, changes) : undefined;
  const finding = findingOf(plan);
  // Remarks on what did not change have been made before.
  const touched = new Set(drift.flatMap(({ items }) => items));
  const shown = plan.notices.filter(
    (notice) => verbose || notice.level !== "info" || touched.has(notice.item ?? "") || notices.includes(notice),
  );
  const total = count(changes.length, "file");
  const summary =
    changes.length === 0
      ? finding
        ? "Nothing was written."
        : "Everything is up to date."
      : dryRun
        ? `Would change ${total}. Nothing was written.`
        : `Changed ${total}.`;
  return {
    data: { ...data, ...planView(plan), dryRun: dryRun ?? false, trust: steps },
    finding,
    lines: () =>
      paragraphs(
        lead,
        diff ?? driftLines(plan, CHANGE_MARKS, verbose),
        [...noticeLines(shown, verbose), ...conflictLines(plan)],
        steps.length > 0
          ? [
              "Still yours to do, if you have not:",
              ...steps.flatMap(({ harness, step }) => wrap(`${step}.`, `  ${bold(harness)}: `, "    ")),
            ]
          : [],
        [finding ? `${summary} ${red(finding.message)}` : summary],
      ),
  };
}

export function paragraphs(...blocks: (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}
