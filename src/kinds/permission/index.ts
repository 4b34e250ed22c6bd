import type { PermissionRule } from "../../hooks/permissions/rule.ts";
import { rulesIn } from "../../hooks/permissions/rule.ts";
import type { KindModule } from "../kind-module.ts";
import { locationsOf } from "../shared/found.ts";
import { loosePassages } from "../shared/passages.ts";
import { runnable } from "../shared/runnable.ts";
import { adoptPermission, scanRules } from "./adopt.ts";
import type { Policy } from "./item.ts";
import { readOwnPolicies } from "./item.ts";
import { judgePolicy, policyProbes } from "./prove.ts";
import { renderPolicies } from "./render.ts";

export const permissionKind: KindModule<Policy> = {
  readFile: null,
  readOwn: readOwnPolicies,
  configure(policy, _declared, settings) {
    const { "allow-in": allowIn = policy.allowIn, "fail-closed": failClosed = policy.failClosed } =
      settings.permissions?.[policy.name] ?? {};
    return { ...policy, allowIn, failClosed };
  },
  checkSettings: null,

  render: renderPolicies,
  needsRuntime: true,
  pack: (policy) => [policy],

  locations: (harness, scope) =>
    harness.permissions?.style === "portable" ? locationsOf(harness, "permission", scope) : [],
  scan: scanRules,
  adopt: adoptPermission,

  runs: ({ allow, allowIn }) =>
    allow.length === 0
      ? undefined
      : {
          ...runnable([`allows, without asking${allowIn ? ` in ${allowIn.join(", ")}` : ""}:`, allow.join(", ")], []),
          widens: true,
        },
  nativeRuns: null,
  audit: (policy) => ({
    // A rule that denies a dangerous command only names it.
    passages: loosePassages(
      policy,
      policy.description,
      ...policy.allow,
      ...[...policy.deny, ...policy.ask].map((text) => text.replaceAll("|", " ")),
    ),
    settings: [],
    findings: rulesIn(policy.allow)
      .filter(allowsAnyCode)
      .map(({ text }) => ({ rule: "broad-allow", message: `${text} lets the agent run any code without asking.` })),
  }),

  knownBy: "action",
  expect: () => ({}),
  probes: policyProbes,
  judge: judgePolicy,
  flaw: null,
  cost: () => undefined,
};

function allowsAnyCode(rule: PermissionRule): boolean {
  if (rule.tool !== "Bash" && rule.tool !== "PowerShell") return false;
  const program = /^(\*.*|((ba|z)?sh|pwsh|eval|env|sudo|xargs|npx|uvx|bunx|node|python3?|ruby|perl)( -[ce])? ?\*)$/;
  return rule.form === "tool" || (rule.form === "command" && program.test(rule.pattern));
}
