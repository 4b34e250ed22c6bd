import type { Scope } from "../config/scope.ts";
import type { Plan } from "../engine/plan.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import type { Machine } from "../system/machine.ts";

/** A scope, with its plan where it has a tackroom.toml. */
export interface ScopePlan {
  readonly scope: Scope;
  readonly plan: Plan | undefined;
}

export interface CheckTarget {
  readonly machine: Machine;
  readonly known: Harnesses;
  readonly files: ParsedFiles;
  /** Undefined where only the user's own set-up is looked at. */
  readonly project: ScopePlan | undefined;
  readonly global: ScopePlan;
  /** The folder that the harnesses start in, where that is below the project's root. */
  readonly from: string | undefined;
  readonly harnesses: readonly Harness[];
  /** Whether the user named the harnesses. */
  readonly areNamed?: boolean | undefined;
  /** Leave out the user's own set-up, and all else in the home. */
  readonly projectOnly?: boolean | undefined;
  /** Where the project is a copy of another revision: the checkout that it stands for. */
  readonly standsFor?: Scope | undefined;
}
