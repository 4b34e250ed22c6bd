import type { Notice } from "../model/notice.ts";
import type { FileDiff, PlanView, SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { count, someOf } from "../model/wording.ts";
import { groupBy } from "../system/collections.ts";
import type { Outcome } from "./command.ts";
import { table, wrap } from "./layout.ts";
import { bold, cyan, dim, green, red, yellow } from "./terminal.ts";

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

const CHANGE_MARKS = { missing: green("+"), stale: yellow("~"), orphaned: red("-") };

export function paragraphs(...blocks: (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}

export function conflictLines({ conflicts }: Pick<PlanView, "conflicts">): string[] {
  return conflicts.flatMap(({ path, message }) =>
    wrap(bold(path) + message.slice(path.length), red("conflict: "), "  "),
  );
}

type Drift = PlanView["drift"][number];
const STATE_OF = { create: "missing", update: "stale", remove: "orphaned" } as const;

/** One line for each place, or for each folder once there are many. */
export function driftLines(
  plan: PlanView & Partial<Pick<SetupChanged, "edited">>,
  marks: Readonly<Record<Drift["state"], string>>,
  verbose = false,
): string[] {
  // A file that only gains or loses entries is neither new nor gone.
  const rewritten = new Set(plan.changes.flatMap(({ path, action }) => (action === "update" ? [path] : [])));
  const drift = plan.drift.map((each): Drift => (rewritten.has(each.path) ? { ...each, state: "stale" } : each));
  const edited = new Set(plan.edited);
  const drifted = new Set(drift.map(({ path }) => path));
  const isDrifted = (path: string): boolean =>
    drifted.has(path) || (path.includes("/") && isDrifted(path.slice(0, path.lastIndexOf("/"))));
  const own = plan.changes
    .filter(({ path }) => edited.has(path) || drift.length === 0)
    .filter(({ path }) => !isDrifted(path))
    .map(({ path, action }): Drift => ({ path, state: STATE_OF[action], items: [] }));
  const groupedBy = (name: (place: string) => string): Map<string, Drift[]> =>
    groupBy([...own, ...drift], ({ path, state }) => `${name(path)}\n${state}`);
  const byPlace = groupedBy((place) => place);
  const folderOf = (place: string): string =>
    /^.*?\/(skills|agents|commands|prompts|rules|instructions|runtime)\//.exec(place)?.[0] ?? place;
  const groups = verbose || byPlace.size <= MOST_LINES ? byPlace : groupedBy(folderOf);
  const rows = [...groups.keys()].sort().map((key) => {
    const members = groups.get(key) ?? [];
    const items = [...new Set(members.flatMap((each) => each.items[0] ?? []))];
    const { state, path } = members[0] as Drift;
    const name = members.every((each) => each.path === path) ? path : (key.split("\n")[0] ?? "");
    const owners = items.length === 1 ? (items[0] ?? "") : count(items.length, "item");
    return [marks[state], name, items.length > 0 ? dim(owners) : ""];
  });
  return table(rows, 1);
}

/** A mark and a path for each change, up to a screenful. */
export function changeLines(changes: PlanView["changes"]): string[] {
  const rows = changes.slice(0, MOST_LINES).map(({ path, action }) => `${CHANGE_MARKS[STATE_OF[action]]} ${path}`);
  return changes.length > rows.length ? [...rows, dim(`and ${changes.length - rows.length} more`)] : rows;
}

export function diffLines(diffs: readonly FileDiff[]): string[] {
  const paints: Record<string, (text: string) => string> = { "@": cyan, "+": green, "-": red };
  return diffs.flatMap(({ path, action, lines, omitted }) => [
    bold(`--- ${action === "create" ? "/dev/null" : path}`),
    bold(`+++ ${action === "remove" ? "/dev/null" : path}`),
    ...(omitted ? [dim(`(${omitted})`)] : lines.map((line) => paints[line.charAt(0)]?.(line) ?? line)),
  ]);
}

export interface ReportOptions {
  readonly verbose?: boolean | undefined;
  /** What the command itself has to say, before the changes. */
  readonly lead?: readonly string[];
  /** Remarks to show although their item did not change. */
  readonly shows?: (notice: Notice) => boolean;
  /** The command has no warnings of its own, so with nothing to do it only counts those that stand. */
  readonly isRoutine?: boolean;
  readonly global?: boolean | undefined;
}

/** The end of the one line that a run with nothing to do prints. */
export function warningCount(notices: readonly Notice[], global = false): string {
  const warnings = new Set(notices.flatMap(({ level, message }) => (level === "warning" ? message : []))).size;
  const command = `tackroom status${global ? " -g" : ""} --verbose`;
  return warnings > 0 ? dim(` \`${command}\` shows ${count(warnings, "warning")}.`) : "";
}

/** The outcome of any command that changes a set-up. */
export function reportChange(
  result: Result<SetupChanged>,
  { verbose, lead = [], shows, isRoutine, global }: ReportOptions = {},
): Outcome {
  const { changes, drift, notices, diff, trust, dryRun, error } = result;
  const lines = (): string[] => {
    if (isRoutine && !verbose && !error && changes.length + lead.length === 0)
      return [`Everything is up to date.${warningCount(notices, global)}`];
    // Remarks on what did not change have been made before.
    const touched = new Set(drift.flatMap(({ items }) => items));
    const shown = notices.filter(
      (notice) => verbose || notice.level !== "info" || touched.has(notice.item ?? "") || shows?.(notice),
    );
    const total = count(changes.length, "file");
    const unchanged = error ? "Nothing was written." : "Everything is up to date.";
    const summary =
      changes.length === 0 ? unchanged : dryRun ? `Would change ${total}. Nothing was written.` : `Changed ${total}.`;
    const steps = trust.flatMap(({ harness, step }) => wrap(`${step}.`, `  ${bold(harness)}: `, "    "));
    return paragraphs(
      lead,
      diff ? diffLines(diff) : driftLines(result, CHANGE_MARKS, verbose),
      [...noticeLines(shown, verbose), ...conflictLines(result)],
      steps.length > 0 ? ["Still yours to do, if you have not:", ...steps] : [],
      [error ? `${summary} ${red(error.message)}` : summary],
    );
  };
  return { result, lines };
}
