// For the commands that do not call an operation yet.

import * as changing from "../app/change-setup.ts";
import { type Context, contextOf } from "../app/context.ts";
import { changedResult } from "../app/views.ts";
import type { Scope } from "../config/scope.ts";
import type { Plan } from "../engine/plan.ts";
import type { Edits } from "../engine/setup.ts";
import { type Harnesses, harnessesNamed } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { Notice } from "../model/notice.ts";
import type { Pins } from "../sources/provider.ts";
import { type Invocation, keysIn, type Outcome } from "./command.ts";
import { reportChange } from "./plan-report.ts";

export const contextFor = ({ call }: Invocation, dryRun = call.dryRun): Context => contextOf({ ...call, dryRun });

export function harnessList(known: Harnesses, keys: string): Harness[] {
  return harnessesNamed(known, keysIn(keys) ?? []);
}

export async function obtainConsent(
  invocation: Invocation,
  heading: string,
  details: readonly string[],
): Promise<void> {
  await contextFor(invocation).consent({ topic: "command", heading, details });
}

export interface Alteration {
  readonly edit?: () => Edits | Promise<Edits>;
  readonly dryRun?: boolean | undefined;
  readonly pins?: Pins | undefined;
  readonly folders?: ReadonlySet<string>;
}

export async function alter(
  invocation: Invocation,
  scope: Scope,
  { edit, dryRun = false, pins, folders }: Alteration,
): Promise<Plan> {
  const context = { ...contextFor(invocation, dryRun), folders: new Set(folders) };
  const changed = await changing.changeSetup(context, scope, {
    words: [invocation.name, ...invocation.args],
    async edit(edits) {
      for (const [path, state] of (await edit?.()) ?? []) edits.put(path, state);
      edits.pins = pins;
    },
  });
  return changed.plan;
}

export async function reportPlan(
  plan: Plan,
  options: { dryRun?: boolean | undefined; lead?: readonly string[]; notices?: readonly Notice[]; data?: object },
): Promise<Outcome> {
  const { dryRun, data = {}, notices = [] } = options;
  const result = await changedResult(contextOf({ dryRun, diff: dryRun }), plan, data, notices);
  const { diff: _diff, ...plain } = result;
  return {
    ...reportChange(result, { lead: options.lead ?? [], shows: (notice) => notices.includes(notice) }),
    result: plain,
  };
}
