import type { HarnessInfo, Plan as PlanView } from "./api-types.ts";
import { placeOf } from "./config/scope.ts";
import type { Plan } from "./engine/plan.ts";
import { capabilitiesOf } from "./harness/capabilities.ts";
import { evidenceOf, installedProgram } from "./harness/load.ts";
import type { Harness } from "./harness/schema.ts";
import { located } from "./model/errors.ts";
import type { Machine } from "./system/machine.ts";

// The library and `--json` give the same plain values.

export function planView({ setup, changes, drift, conflicts, notices }: Plan): PlanView {
  return {
    clean: changes.length + conflicts.length === 0 && !notices.some(({ level }) => level === "error"),
    changes: changes.map(({ path, before, after }) => ({
      path: placeOf(setup.scope, path),
      action: !after ? "remove" : before ? "update" : "create",
    })),
    drift: drift.map(({ place, state, items }) => ({ path: place, state, items })),
    conflicts: conflicts.map(({ place, line, cause, items, message }) => ({
      path: place,
      line,
      cause,
      items,
      message: located(place, line, message),
    })),
    notices,
  };
}

export function harnessView(harness: Harness, machine: Machine): HarnessInfo {
  return {
    key: harness.key,
    name: harness.name,
    origin: harness.origin,
    installed: installedProgram(harness, machine) !== undefined,
    evidence: evidenceOf(harness),
    observed: harness.evidence?.observed !== undefined,
    docs: harness.evidence?.docs,
    capabilities: capabilitiesOf(harness),
  };
}
