import { join } from "node:path";
import { toSurface } from "../../harness/surfaces.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { idOf } from "../../model/item-id.ts";
import { factsOf } from "../../render/facts.ts";
import type { KindModule } from "../kind-module.ts";
import type { Rule } from "../rule/item.ts";
import { judgeRule, ruleProbes } from "../rule/prove.ts";
import { locationsOf } from "../shared/found.ts";
import { isIgnored } from "../shared/item-root.ts";
import { loosePassages } from "../shared/passages.ts";
import { adoptInstructions } from "./adopt.ts";
import { type Instructions, readInstructions, readNestedInstructions } from "./item.ts";
import { isLinkTo } from "./own-files.ts";
import { expectInstructions, instructionsCost } from "./prove.ts";
import { renderInstructions } from "./render.ts";

export const instructionsKind: KindModule<Instructions> = {
  readFile: null,
  readOwn({ scope, config, itemRoot, disk, add }) {
    const path = join(scope.base, INSTRUCTIONS_FILE);
    if (!config.personal && itemRoot.disk.kind(path))
      add(`instructions/${INSTRUCTIONS_FILE}`, () => readInstructions(itemRoot, path));
    if (config.personal) return;
    for (const item of readNestedInstructions(factsOf(scope, disk))) add(idOf(item), () => item);
  },
  configure: null,
  checkSettings: null,

  render: renderInstructions,
  needsRuntime: false,
  pack(item, { scope, itemRoot }) {
    // A subfolder's instructions are of no use in another project.
    if (item.dir !== undefined || isIgnored(itemRoot, join(scope.base, INSTRUCTIONS_FILE))) return [];
    const rule: Rule = { ...item, kind: "rule", name: "instructions", description: "", fields: {}, paths: [] };
    return item.body.trim() === "" ? [] : [rule];
  },

  locations(harness, scope) {
    if (scope.kind === "global") return locationsOf(harness, "instructions", scope);
    const { reads = [], file } = harness.context ?? {};
    return [...reads, ...(file ? [file] : [])].map((path) =>
      toSurface(harness, "instructions", { path }, scope.machine),
    );
  },
  scan({ path }, { scope, disk }) {
    const facts = factsOf(scope, disk);
    const source = scope.kind === "global" ? join(scope.base, INSTRUCTIONS_FILE) : INSTRUCTIONS_FILE;
    const isEmpty = facts.usersText(path).trim() === "";
    return isEmpty || isLinkTo(facts, path, source) ? [] : [{ name: path, place: path }];
  },
  adopt: adoptInstructions,

  runs: null,
  nativeRuns: null,
  audit: (item) => ({ passages: loosePassages(item, item.body), settings: [] }),

  knownBy: "text",
  expect: (_found, _harness, path, files) => expectInstructions(path, files),
  probes: ruleProbes,
  judge: judgeRule,
  flaw: null,
  cost: instructionsCost,
};
