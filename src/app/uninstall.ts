import { findScope, LOCK_FILE, nearestWith, projectScope } from "../config/scope.ts";
import { makePlan } from "../engine/plan.ts";
import { emptySetup } from "../engine/setup.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { change } from "./change.ts";
import { decisionOf, uninstallWarnings } from "./change-setup.ts";
import { contextOf, scopeOf } from "./context.ts";
import { changedResult } from "./views.ts";

export interface UninstallOptions extends ChangeOptions {
  /** Also remove outputs that were edited by hand. They go to the trash. */
  readonly force?: boolean | undefined;
}

export type UninstallResult = Result<SetupChanged & { readonly root: string }>;

export async function uninstall(options: UninstallOptions = {}): Promise<UninstallResult> {
  const context = contextOf(options);
  const { cwd, global, machine } = context;
  // The lock alone says what to remove, so this works after tackroom.toml is deleted too.
  const locked = findScope(cwd, global, machine) ? undefined : nearestWith(cwd, LOCK_FILE);
  const scope = locked === undefined ? scopeOf(context) : projectScope(locked, machine);
  const { plan } = await change(context, scope, (planning) =>
    decisionOf(makePlan(emptySetup(scope), { ...planning, force: options.force, uninstall: true }), ["uninstall"]),
  );
  return changedResult(context, plan, { root: scope.root }, uninstallWarnings(plan));
}
