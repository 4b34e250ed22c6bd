import { findingOf } from "../../app/views.ts";
import { findScope, globalScope, placeOf, type Scope } from "../../config/scope.ts";
import type { Plan } from "../../engine/plan.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { hookEdits, hookedIn, manualWiring, scopeFor } from "../../fleet/status-hooks.ts";
import { type Harnesses, harnessNamed, installedProgram, loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { paragraphs } from "../plan-report.ts";
import { alter, obtainConsent, reportPlan } from "../session.ts";
import { bold, dim, green } from "../terminal.ts";

type Options = { dryRun: boolean };

interface Choice {
  readonly known: Harnesses;
  /** The project's, where there is one, then the global one. */
  readonly scopes: readonly Scope[];
  readonly harnesses: readonly Harness[];
}

/** The harnesses that are named; else the project's, or outside one, those that are installed. */
async function choose({ machine, cwd, global, args }: Invocation): Promise<Choice> {
  const known = await loadHarnesses(machine);
  const here = findScope(cwd, global, machine);
  const project = here?.kind === "project" ? here : undefined;
  const scopes = [...(project ? [project] : []), globalScope(machine)];
  if (args.length > 0) return { known, scopes, harnesses: [...new Set(args)].map((key) => harnessNamed(known, key)) };
  if (!project)
    return { known, scopes, harnesses: [...known.values()].filter((each) => installedProgram(each, machine)) };
  const { selected, extra } = await loadConfigs(project);
  return { known, scopes, harnesses: [...selected, ...extra] };
}

export async function install(invocation: Invocation<Options>): Promise<Outcome> {
  const { known, scopes, harnesses } = await choose(invocation);
  const homes = new Map(harnesses.map((harness) => [harness, scopeFor(harness, scopes, known)]));
  const steps = scopes.flatMap((scope) => {
    const keys = harnesses.filter((harness) => homes.get(harness) === scope).map(({ key }) => key);
    return keys.length > 0 ? [{ scope, edit: () => hookEdits(scope, (old) => [...old, ...keys]) }] : [];
  });
  const carryOut = async (dryRun: boolean): Promise<Plan[]> => {
    const plans: Plan[] = [];
    for (const { scope, edit } of steps) plans.push(await alter(invocation, scope, { edit, dryRun }));
    return plans;
  };
  const previews = await carryOut(true);
  const files = previews.flatMap(placesTouched);
  if (!invocation.options.dryRun && files.length > 0 && !invocation.yes) {
    const heading =
      "On each prompt, tool call and stop, these will run a script of tackroom's that notes the agent's status:";
    await obtainConsent(invocation, wrap(heading).join("\n"), files);
  }
  const manual = harnesses.filter((harness) => !homes.get(harness));
  const installed = harnesses.filter((harness) => homes.get(harness));
  // `apply` tells such steps only for the harnesses that a set-up selects.
  const trust = installed.flatMap(({ key, trust }) =>
    trust?.hook &&
    previews.some(
      ({ setup, drift }) =>
        ![...setup.selected, ...setup.extra].some((each) => each.key === key) &&
        drift.some((each) => each.harnesses.includes(key)),
    )
      ? wrap(`${trust.hook}.`, `${bold(key)}: `, "  ")
      : [],
  );
  const data = {
    installed: installed.map((harness) => ({ harness: harness.key, scope: homes.get(harness)?.kind })),
    manual: manual.map((harness) => ({ harness: harness.key, wiring: manualWiring(harness) })),
  };
  const plans = invocation.options.dryRun ? previews : await carryOut(false);
  return report(invocation, plans, data, [trust, ...manual.map((harness) => wiringLines(harness, scopes))]);
}

function placesTouched({ setup, deliveries, drift }: Plan): string[] {
  const places = deliveries.flatMap(({ item, places }) => (item.startsWith("hook/fleet-") ? places : []));
  const touched = [...new Set(places)].filter((place) => drift.some((each) => each.place === place));
  return touched.length > 0 ? touched : [...setup.edits.keys()].map((path) => placeOf(setup.scope, path));
}

export async function remove(invocation: Invocation<Options>): Promise<Outcome> {
  const { scopes, harnesses } = await choose(invocation);
  const goes = (key: string, scope: Scope): boolean =>
    (invocation.args.length === 0 && scope === scopes[0]) || harnesses.some((harness) => harness.key === key);
  const plans: Plan[] = [];
  const removed: { harness: string; scope: string }[] = [];
  for (const scope of scopes) {
    const keys = hookedIn(scope).filter((key) => goes(key, scope));
    if (keys.length === 0) continue;
    const edit = (): ReturnType<typeof hookEdits> =>
      hookEdits(scope, (old) => old.filter((key) => !keys.includes(key)));
    plans.push(await alter(invocation, scope, { edit, dryRun: invocation.options.dryRun }));
    removed.push(...keys.map((harness) => ({ harness, scope: scope.kind })));
  }
  return report(invocation, plans, { removed }, []);
}

async function report(
  { options: { dryRun } }: Invocation<Options>,
  plans: readonly Plan[],
  data: object,
  after: readonly string[][],
): Promise<Outcome> {
  const outcomes = await Promise.all(
    plans.map((plan) =>
      reportPlan(plan, {
        dryRun,
        lead: [bold(plan.setup.scope.kind === "global" ? "In your home, for every project:" : "In this checkout:")],
        notices: plan.notices.filter(({ level, item }) => level === "info" && item === undefined),
      }),
    ),
  );
  const lines = (): string[] => paragraphs(...outcomes.map((outcome) => outcome.lines()), ...after);
  return {
    data: { ...data, plans: outcomes.map((outcome) => outcome.result) },
    finding: plans.map(findingOf).find(Boolean),
    lines: () => (lines().length > 0 ? lines() : ["There is nothing to change."]),
  };
}

export async function list(invocation: Invocation): Promise<Outcome> {
  const { known, scopes, harnesses } = await choose(invocation);
  const hooked = invocation.args.length > 0 ? [] : scopes.flatMap(hookedIn);
  const keys = new Set([...harnesses.map(({ key }) => key), ...hooked]);
  const rows = [...keys]
    .flatMap((key) => known.get(key) ?? [])
    .map((harness) => {
      const installed = scopes.filter((scope) => hookedIn(scope).includes(harness.key)).map(({ kind }) => kind);
      const automatic = scopeFor(harness, scopes, known) !== undefined;
      return { harness, installed, automatic };
    });
  const cells = rows.map(({ harness, installed, automatic }) => [
    harness.key,
    installed.length > 0 ? green(`installed (${installed.join(", ")})`) : dim(automatic ? "not installed" : "by hand"),
  ]);
  const manual = rows.filter(({ automatic }) => !automatic).map(({ harness }) => wiringLines(harness, scopes));
  return {
    data: {
      harnesses: rows.map(({ harness, ...rest }) => ({ key: harness.key, ...rest, wiring: manualWiring(harness) })),
    },
    lines: () => paragraphs(table(cells), ...manual),
  };
}

function wiringLines(harness: Harness, scopes: readonly Scope[]): string[] {
  const { config, docs, notes, install } = harness.hooks ?? {};
  const wiring = manualWiring(harness);
  if (wiring.length === 0) return wrap(`${bold(harness.name)} has no hooks, so its status is read from its screen.`);
  const cause = !install
    ? ""
    : scopes.length > 1
      ? " That file is shared through git."
      : " In a project, tackroom can.";
  return [
    ...wrap(`${bold(harness.name)} is wired by hand${config ? `, in ${config}` : ""}.${cause}`),
    ...table(wiring.map(({ event, matcher, command }) => [`  ${event}${matcher ? ` (${matcher})` : ""}`, command])),
    ...[notes, docs].flatMap((text) => (text ? wrap(text, "  ") : [])),
  ];
}
