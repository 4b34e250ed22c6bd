import { findScope, globalScope, placeOf, type Scope } from "../../config/scope.ts";
import type { Plan } from "../../engine/plan.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { hookedIn, manualWiring, scopeFor, setHooked } from "../../fleet/status-hooks.ts";
import { type Harnesses, harnessNamed, isAtHand, loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import type { CallOptions, ChangeOptions } from "../../model/options.ts";
import type { SetupChanged } from "../../model/plan-view.ts";
import { type Result, resultOf } from "../../model/result.ts";
import type { ScopeKind } from "../../model/vocabulary.ts";
import { changeSetup } from "../change-setup.ts";
import { type Context, contextOf } from "../context.ts";
import { changedResult, findingOf } from "../views.ts";

export interface StatusHooksListOptions extends CallOptions {
  /** The default is the project's harnesses or, outside a project, those that are installed. */
  readonly harnesses?: readonly string[] | undefined;
}

/** They may change two scopes, so there is no one digest to `expect`. */
export interface StatusHooksOptions extends StatusHooksListOptions, Pick<ChangeOptions, "dryRun" | "diff"> {}

/** How to register a harness's status hooks by hand. */
export interface ManualHooks {
  /** The harness's own name. */
  readonly name: string;
  /** Empty for a harness that has no hooks. */
  readonly wiring: readonly {
    readonly event: string;
    readonly matcher?: string | undefined;
    readonly command: string;
  }[];
  /** The file that they go in. */
  readonly config?: string | undefined;
  /** Why tackroom does not write that file, though it knows how: git shares it, or there is no project. */
  readonly obstacle?: "tracked" | "no-project" | undefined;
  readonly notes?: string | undefined;
  readonly docs?: string | undefined;
}

/** What changed in one scope. */
export type ScopeChanged = Result<SetupChanged & { readonly scope: ScopeKind }>;

export interface HookedHarness {
  readonly harness: string;
  readonly scope: ScopeKind;
}

export type StatusHooksInstallResult = Result<{
  readonly installed: readonly HookedHarness[];
  readonly manual: readonly (ManualHooks & { readonly harness: string })[];
  readonly plans: readonly ScopeChanged[];
  /** The user's steps in harnesses that the set-up does not select, and that `plans` therefore leave out. */
  readonly trust: SetupChanged["trust"];
}>;

export type StatusHooksRemoveResult = Result<{
  readonly removed: readonly HookedHarness[];
  readonly plans: readonly ScopeChanged[];
}>;

export type StatusHooksListResult = Result<{
  readonly harnesses: readonly (ManualHooks & {
    readonly key: string;
    readonly installed: readonly ScopeKind[];
    /** Whether `install` can put them in place. */
    readonly automatic: boolean;
  })[];
}>;

interface Selection {
  readonly known: Harnesses;
  /** The project's, where there is one, then the global one. */
  readonly scopes: readonly Scope[];
  readonly harnesses: readonly Harness[];
}

async function selectionOf({ machine, cwd, global }: Context, keys: readonly string[]): Promise<Selection> {
  const known = await loadHarnesses(machine);
  const here = findScope(cwd, global, machine);
  const project = here?.kind === "project" ? here : undefined;
  const scopes = [...(project ? [project] : []), globalScope(machine)];
  if (keys.length > 0) return { known, scopes, harnesses: [...new Set(keys)].map((key) => harnessNamed(known, key)) };
  if (!project) return { known, scopes, harnesses: [...known.values()].filter((each) => isAtHand(each, machine)) };
  const { selected, extra } = await loadConfigs(project);
  return { known, scopes, harnesses: [...selected, ...extra] };
}

export async function statusHooksInstall(options: StatusHooksOptions = {}): Promise<StatusHooksInstallResult> {
  const context = contextOf(options);
  const { harnesses: named = [] } = options;
  const { known, scopes, harnesses } = await selectionOf(context, named);
  const placed = harnesses.map((harness) => ({ harness, scope: scopeFor(harness, scopes, known) }));
  const install = async (dryRun: boolean): Promise<Plan[]> => {
    const plans: Plan[] = [];
    for (const scope of scopes) {
      const keys = placed.filter((each) => each.scope === scope).map(({ harness }) => harness.key);
      if (keys.length === 0) continue;
      const { plan } = await changeSetup({ ...context, dryRun }, scope, {
        words: ["status-hooks install", ...named],
        edit: (edits) => setHooked(edits, scope, [...hookedIn(scope), ...keys]),
      });
      plans.push(plan);
    }
    return plans;
  };
  const previews = await install(true);
  const details = previews.flatMap(placesTouched);
  if (!context.dryRun && details.length > 0) {
    const heading =
      "On each prompt, tool call and stop, these will run a script of tackroom's that notes the agent's status:";
    await context.consent({ topic: "status-hooks", heading, details });
  }
  const plans = context.dryRun ? previews : await install(false);
  const fields = {
    installed: placed.flatMap(({ harness, scope }) => (scope ? [{ harness: harness.key, scope: scope.kind }] : [])),
    manual: placed.flatMap(({ harness, scope }) =>
      scope ? [] : [{ harness: harness.key, ...manualHooks(harness, scopes) }],
    ),
    plans: await scopesChanged(context, plans),
    trust: placed.flatMap(({ harness: { key, trust }, scope }) =>
      scope && trust?.hook && plans.some((plan) => changesUnselected(plan, key))
        ? [{ harness: key, step: trust.hook }]
        : [],
    ),
  };
  return resultOf(fields, plans.map(findingOf).find(Boolean));
}

function placesTouched({ setup, deliveries, drift }: Plan): string[] {
  const places = deliveries.flatMap(({ item, places }) => (item.startsWith("hook/fleet-") ? places : []));
  const touched = [...new Set(places)].filter((place) => drift.some((each) => each.place === place));
  return touched.length > 0 ? touched : [...setup.edits.keys()].map((path) => placeOf(setup.scope, path));
}

function changesUnselected({ setup, drift }: Plan, key: string): boolean {
  const isSelected = [...setup.selected, ...setup.extra].some((each) => each.key === key);
  return !isSelected && drift.some((each) => each.harnesses.includes(key));
}

function scopesChanged(context: Context, plans: readonly Plan[]): Promise<ScopeChanged[]> {
  return Promise.all(plans.map((plan) => changedResult(context, plan, { scope: plan.setup.scope.kind })));
}

export async function statusHooksRemove(options: StatusHooksOptions = {}): Promise<StatusHooksRemoveResult> {
  const context = contextOf(options);
  const { harnesses: named = [] } = options;
  const { scopes, harnesses } = await selectionOf(context, named);
  const plans: Plan[] = [];
  const removed: HookedHarness[] = [];
  for (const scope of scopes) {
    const goes = (key: string): boolean =>
      (named.length === 0 && scope === scopes[0]) || harnesses.some((harness) => harness.key === key);
    if (!hookedIn(scope).some(goes)) continue;
    const { plan, edited } = await changeSetup(context, scope, {
      words: ["status-hooks remove", ...named],
      edit(edits) {
        const hooked = hookedIn(scope);
        setHooked(
          edits,
          scope,
          hooked.filter((key) => !goes(key)),
        );
        return hooked.filter(goes);
      },
    });
    plans.push(plan);
    removed.push(...edited.map((harness) => ({ harness, scope: scope.kind })));
  }
  return resultOf({ removed, plans: await scopesChanged(context, plans) }, plans.map(findingOf).find(Boolean));
}

export async function statusHooksList(options: StatusHooksListOptions = {}): Promise<StatusHooksListResult> {
  const { harnesses: named = [] } = options;
  const { known, scopes, harnesses } = await selectionOf(contextOf(options), named);
  const keys = new Set([...harnesses.map(({ key }) => key), ...(named.length > 0 ? [] : scopes.flatMap(hookedIn))]);
  const rows = [...keys]
    .flatMap((key) => known.get(key) ?? [])
    .map((harness) => {
      const automatic = scopeFor(harness, scopes, known) !== undefined;
      return {
        key: harness.key,
        installed: scopes.filter((scope) => hookedIn(scope).includes(harness.key)).map(({ kind }) => kind),
        automatic,
        ...manualHooks(harness, scopes),
        ...(automatic && { obstacle: undefined }),
      };
    });
  return resultOf({ harnesses: rows });
}

function manualHooks(harness: Harness, scopes: readonly Scope[]): ManualHooks {
  const { config, docs, notes, install } = harness.hooks ?? {};
  const inProject = scopes.some(({ kind }) => kind === "project");
  const obstacle = !install ? undefined : inProject ? "tracked" : "no-project";
  return { name: harness.name, wiring: manualWiring(harness), config, obstacle, notes, docs };
}
