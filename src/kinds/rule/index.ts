import type { KindModule } from "../kind-module.ts";
import { locationsOf } from "../shared/found.ts";
import { fileReader } from "../shared/item-files.ts";
import { documentAt } from "../shared/native-document.ts";
import { auditProse } from "../shared/passages.ts";
import { adoptRule } from "./adopt.ts";
import { type Rule, ruleFrom } from "./item.ts";
import { judgeRule, ruleCost, ruleProbes } from "./prove.ts";
import { renderRules } from "./render.ts";

export const ruleKind: KindModule<Rule> = {
  readFile: fileReader(ruleFrom),
  readOwn: null,
  configure: (rule, declared) => (declared["keep-folder"] ? { ...rule, keepFolder: true } : rule),
  checkSettings: null,

  render: renderRules,
  needsRuntime: false,
  pack: (rule) => [rule],

  locations: (harness, scope) => locationsOf(harness, "rule", scope),
  scan: (surface, scanner) => scanner.entries(surface),
  adopt: adoptRule,

  runs: null,
  nativeRuns: null,
  audit: auditProse,

  knownBy: "text",
  expect: (_found, _harness, path, files) => ({ document: documentAt(files, path) }),
  probes: ruleProbes,
  judge: judgeRule,
  flaw: null,
  cost: ruleCost,
};
