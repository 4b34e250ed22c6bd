import { claimsOf } from "../engine/history.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import type { Setup } from "../engine/setup.ts";
import { TackroomError } from "../model/errors.ts";
import type { Kind } from "../model/kinds.ts";
import type { PlanView } from "../model/plan-view.ts";
import type { ScopeKind } from "../model/vocabulary.ts";
import type { ApplyOptions } from "./apply.ts";
import { change } from "./change.ts";
import { decisionOf, thirdPartyWarnings, uninstallWarnings } from "./change-setup.ts";
import { contextOf, scopeOf } from "./context.ts";
import { currentSetup } from "./load.ts";
import { planView } from "./views.ts";

export interface LoadOptions {
  /** Where to look for `tackroom.toml`, upward. The default is the working folder. */
  readonly cwd?: string;
  /** Use the user's own scope, not a project's. */
  readonly global?: boolean;
  /** The source of `HOME`, the XDG folders and each harness's root variable. The default is `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Refuse to resolve a source that the lock does not pin. */
  readonly frozen?: boolean;
  /** Consent, for this call, to read path sources outside the project. */
  readonly allowOutside?: boolean;
}

export interface ItemInfo {
  readonly kind: Kind;
  readonly name: string;
  readonly enabled: boolean;
  readonly personal: boolean;
  readonly source?: string;
}

export interface SetupView {
  readonly scope: ScopeKind;
  readonly root: string;
  readonly harnesses: readonly string[];
  readonly items: readonly ItemInfo[];
}

export interface PlanViewOptions {
  /** Replace hand-edited outputs and foreign files in the way. They go to the trash. */
  readonly force?: boolean;
  /** Plan to remove all that tackroom wrote. */
  readonly uninstall?: boolean;
}

// What stands behind each value that was handed out. An entry goes when its caller lets go of the value.
const setups = new WeakMap<SetupView, Setup>();
const plans = new WeakMap<PlanView, { plan: Plan; options: PlanViewOptions }>();

function behind<K extends object, V>(map: WeakMap<K, V>, view: K, maker: string): V {
  const value = map.get(view);
  if (value === undefined) throw new TackroomError("invalid_argument", `pass the very value that ${maker}() returned.`);
  return value;
}

/** Reads a set-up: `tackroom.toml`, its items and its sources. It writes only to the cache of git sources. */
export async function load({ cwd, global, env, frozen, allowOutside }: LoadOptions = {}): Promise<SetupView> {
  const context = contextOf({ cwd, global, env, yes: allowOutside, dryRun: true });
  const scope = scopeOf(context);
  const setup = await currentSetup(context, scope, { frozen });
  const view: SetupView = {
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

function viewOf(made: Plan, { uninstall }: PlanViewOptions): PlanView {
  const warnings = uninstall ? uninstallWarnings(made) : thirdPartyWarnings(made);
  return planView({ ...made, notices: [...warnings, ...made.notices] });
}

/** What would make the disk as the set-up wants it. It writes nothing. */
export function plan(setup: SetupView, options: PlanViewOptions = {}): PlanView {
  const loaded = behind(setups, setup, "load");
  const made = makePlan(loaded, { ...options, claims: claimsOf(loaded.scope) });
  const view = viewOf(made, options);
  plans.set(view, { plan: made, options });
  return view;
}

/** Makes exactly these changes or none, and returns the plan as it was carried out. Conflicts are left alone. */
export async function carryOut(planned: PlanView): Promise<PlanView> {
  const { plan: made, options } = behind(plans, planned, "plan");
  if (made.changes.length === 0) return planned;
  const { scope } = made.setup;
  const words = [options.uninstall ? "uninstall" : "apply"];
  const asPlanned = decisionOf(made, words);
  const done = await change(contextOf({ cwd: scope.root, env: scope.machine.env }), scope, ({ links }) =>
    links ? asPlanned : decisionOf(makePlan(made.setup, { ...options, links }), words),
  );
  return done === asPlanned ? planned : viewOf(done.plan, options);
}

const APPLY_OPTIONS = "cwd global env yes consent choose progress signal dryRun diff expect frozen force".split(" ");

/** A copy of a plan, or a set-up passed by mistake, must be refused, and not taken for options that apply the working folder. */
export function areApplyOptions(value: PlanView | ApplyOptions): value is ApplyOptions {
  const isPlain = typeof value === "object" && value !== null && !("then" in value);
  return isPlain && Object.keys(value).every((key) => APPLY_OPTIONS.includes(key));
}
