import { resolve } from "node:path";
import type { HarnessInfo, LoadOptions, Plan, PlanOptions, Setup } from "./api-types.ts";
import { harnessView, planView } from "./api-views.ts";
import { requireScope } from "./config/scope.ts";
import { asOnlyWriter, claimsOf, commitPlan } from "./engine/apply.ts";
import { type Plan as EnginePlan, makePlan } from "./engine/plan.ts";
import { type Setup as EngineSetup, loadSetup } from "./engine/setup.ts";
import { loadHarnesses } from "./harness/load.ts";
import { errorCode, TackroomError } from "./model/errors.ts";
import { PROVIDERS } from "./providers.ts";
import { machineOf } from "./system/machine.ts";

export type * from "./api-types.ts";
export type { Kind } from "./model/kinds.ts";
export type {
  Capabilities,
  Capability,
  HookEvent,
  NameRule,
  ScopeKind,
  Transport,
} from "./model/vocabulary.ts";
export { TackroomError };

const setups = new WeakMap<Setup, EngineSetup>();
const plans = new WeakMap<Plan, { plan: EnginePlan; options: PlanOptions }>();

function behind<K extends object, V>(map: WeakMap<K, V>, view: K, maker: string): V {
  const value = map.get(view);
  if (value === undefined) throw new TackroomError("invalid_argument", `pass the very value that ${maker}() returned.`);
  return value;
}

/** Reads a set-up: `tackroom.toml`, its items and its sources. It writes only to the cache of git sources. */
export async function load(options: LoadOptions = {}): Promise<Setup> {
  const scope = requireScope(
    resolve(options.cwd ?? "."),
    options.global ?? false,
    machineOf(options.env ?? process.env),
  );
  const setup = await loadSetup(scope, {
    providers: PROVIDERS,
    frozen: options.frozen,
    mayRead: () => options.allowOutside ?? false,
  });
  const view: Setup = {
    scope: scope.kind,
    root: scope.root,
    harnesses: [...setup.selected, ...setup.extra].map(({ key }) => key),
    items: setup.items.map(({ kind, name, disabled, personal, source }) => ({
      kind,
      name,
      enabled: !disabled,
      personal: Boolean(personal),
      ...(source && { source }),
    })),
  };
  setups.set(view, setup);
  return view;
}

/** What would make the disk as the set-up wants it. It writes nothing. */
export function plan(setup: Setup, options: PlanOptions = {}): Plan {
  const loaded = behind(setups, setup, "load");
  const made = makePlan(loaded, { ...options, claims: claimsOf(loaded.scope) });
  const view = planView(made);
  plans.set(view, { plan: made, options });
  return view;
}

/** Makes all of a plan's changes or none, and returns the plan as it was carried out. Conflicts are left alone. */
export async function apply(planned: Plan): Promise<Plan> {
  const { plan: made, options } = behind(plans, planned, "plan");
  if (made.changes.length === 0) return planned;
  return asOnlyWriter(made.setup.scope, () => {
    const label = options.uninstall ? "uninstall" : "apply";
    try {
      commitPlan(made, label);
      return planned;
    } catch (error) {
      if (errorCode(error) !== "link_failed") throw error;
      const withCopies = makePlan(made.setup, { ...options, links: false });
      commitPlan(withCopies, label);
      return planView(withCopies);
    }
  });
}

/** The built-in harnesses and the user's own, each with its capability table. */
export async function harnesses(options: Pick<LoadOptions, "env"> = {}): Promise<HarnessInfo[]> {
  const machine = machineOf(options.env ?? process.env);
  return [...(await loadHarnesses(machine)).values()].map((harness) => harnessView(harness, machine));
}
