import type { KindModule } from "../kind-module.ts";
import { judgeText } from "../shared/evidence.ts";
import { locationsOf } from "../shared/found.ts";
import { adoptHook } from "./adopt.ts";
import { auditHook, hookRunnable, nativeHookRuns } from "./consent.ts";
import type { Hook } from "./item.ts";
import { readOwnHooks } from "./load.ts";
import { packHook } from "./pack.ts";
import { eventFlaw, hookProbes, judgeHook } from "./prove.ts";
import { renderHooks } from "./render.ts";
import { scanHooks } from "./scan.ts";

// Where a harness runs no hooks, one is stored as advice to the model, and is judged and counted as text.
export const hookKind: KindModule<Hook> = {
  readFile: null,
  readOwn: readOwnHooks,
  configure: null,
  checkSettings: null,

  render: renderHooks,
  needsRuntime: true,
  pack: packHook,

  locations: (harness, scope) =>
    harness.hooks?.carrier || !harness.hooks?.dialect ? [] : locationsOf(harness, "hook", scope),
  scan: scanHooks,
  adopt: adoptHook,

  runs: hookRunnable,
  nativeRuns: nativeHookRuns,
  audit: auditHook,

  knownBy: "action",
  expect: () => ({}),
  probes: hookProbes,
  judge: (expected, seen) => (expected.storedAs === "hook" ? judgeHook(expected, seen) : judgeText(expected, seen)),
  flaw: ({ harness }, { found }) => found && eventFlaw(harness, found),
  cost: ({ storedAs }, { body }) => (storedAs === "hook" ? undefined : { always: body.trim(), onUse: "" }),
};
