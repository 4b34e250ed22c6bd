import {
  type ManualHooks,
  type ScopeChanged,
  statusHooksInstall,
  statusHooksList,
  statusHooksRemove,
} from "../../app/running-agents/status-hooks.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { paragraphs, reportChange } from "../plan-report.ts";
import { bold, dim, green } from "../terminal.ts";

const OBSTACLES = { tracked: " That file is shared through git.", "no-project": " In a project, tackroom can." };

export async function install({ call, args }: Invocation): Promise<Outcome> {
  const result = await statusHooksInstall({ ...call, harnesses: args });
  const steps = (): string[] =>
    result.trust.flatMap(({ harness, step }) => wrap(`${step}.`, `${bold(harness)}: `, "  "));
  return { result, lines: () => planLines(result.plans, steps(), ...result.manual.map(wiringLines)) };
}

export async function remove({ call, args }: Invocation): Promise<Outcome> {
  const result = await statusHooksRemove({ ...call, harnesses: args });
  return { result, lines: () => planLines(result.plans) };
}

export async function list({ call, args }: Invocation): Promise<Outcome> {
  const result = await statusHooksList({ ...call, harnesses: args });
  const cells = result.harnesses.map(({ key, installed, automatic }) => [
    key,
    installed.length > 0 ? green(`installed (${installed.join(", ")})`) : dim(automatic ? "not installed" : "by hand"),
  ]);
  const manual = result.harnesses.filter(({ automatic }) => !automatic);
  return { result, lines: () => paragraphs(table(cells), ...manual.map(wiringLines)) };
}

function planLines(plans: readonly ScopeChanged[], ...after: string[][]): string[] {
  // A warning about no item, such as that a harness is left out, is this command's own.
  const hasNews = ({ ok, changes, notices }: ScopeChanged): boolean =>
    !ok || changes.length > 0 || notices.some(({ item }) => item === undefined);
  const reports = plans.filter(hasNews).map((plan) =>
    reportChange(plan, {
      lead: [bold(plan.scope === "global" ? "In your home, for every project:" : "In this checkout:")],
      shows: ({ item }) => item === undefined,
    }),
  );
  const lines = paragraphs(...reports.map((report) => report.lines()), ...after);
  return lines.length > 0 ? lines : ["There is nothing to change."];
}

function wiringLines({ name, wiring, config, obstacle, notes, docs }: ManualHooks): string[] {
  if (wiring.length === 0) return wrap(`${bold(name)} has no hooks, so its status is read from its screen.`);
  return [
    ...wrap(`${bold(name)} is wired by hand${config ? `, in ${config}` : ""}.${obstacle ? OBSTACLES[obstacle] : ""}`),
    ...table(wiring.map(({ event, matcher, command }) => [`  ${event}${matcher ? ` (${matcher})` : ""}`, command])),
    ...[notes, docs].flatMap((text) => (text ? wrap(text, "  ") : [])),
  ];
}
