import type { KindModule } from "../kind-module.ts";
import { namedDocument } from "../shared/expectation.ts";
import { locationsOf } from "../shared/found.ts";
import { fileReader } from "../shared/item-files.ts";
import { withExtraInstructions } from "../shared/own-items.ts";
import { auditProse } from "../shared/passages.ts";
import { adoptAgent } from "./adopt.ts";
import { type Agent, agentFrom } from "./item.ts";
import { agentCost, agentFlaw, judgeAgent } from "./prove.ts";
import { renderAgents } from "./render.ts";
import { checkAgentSettings, strayOverrides } from "./settings.ts";

export const agentKind: KindModule<Agent> = {
  readFile: fileReader(agentFrom),
  readOwn: null,
  configure: (agent, { native }, { "extra-instructions": extra }) =>
    withExtraInstructions(native ? { ...agent, native } : agent, extra?.all, extra?.agents),
  checkSettings(config, known, agents) {
    checkAgentSettings(config, known);
    // The personal layer may override a shared agent.
    return config.personal ? [] : strayOverrides(config, agents);
  },

  render: renderAgents,
  needsRuntime: true,
  pack: (agent) => [agent],

  locations: (harness, scope) => locationsOf(harness, "agent", scope),
  scan: (surface, scanner) =>
    scanner.entries(surface, {
      row: surface.harness.agents?.fields,
      endings: surface.ext.endsWith(".md") ? [".md"] : [],
    }),
  adopt: adoptAgent,

  runs: null,
  nativeRuns: null,
  audit: auditProse,

  knownBy: "name",
  expect: (found, _harness, path, files) => namedDocument(found, path, files),
  probes: null,
  judge: judgeAgent,
  flaw: agentFlaw,
  cost: agentCost,
};
