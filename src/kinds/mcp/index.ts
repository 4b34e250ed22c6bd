import { defines } from "../../config/definitions.ts";
import { idOf } from "../../model/item-id.ts";
import type { KindModule } from "../kind-module.ts";
import { locationsOf } from "../shared/found.ts";
import { adoptServer } from "./adopt.ts";
import { auditServer, nativeServerRuns, serverRunnable } from "./consent.ts";
import { type Server, serverFrom } from "./item.ts";
import { packServer } from "./pack.ts";
import { judgeServer, serverFlaw, serverProbes } from "./prove.ts";
import { serverIn } from "./read.ts";
import { renderServers } from "./render.ts";

export const serverKind: KindModule<Server> = {
  readFile: null,
  readOwn({ config, add }) {
    for (const [name, settings] of Object.entries(config.settings.mcp ?? {})) {
      if (!defines(name, settings)) continue;
      // A fault in tackroom.toml stops the run, so this is outside `add`.
      const server = serverFrom(name, settings, config, ["mcp", name]);
      add(idOf(server), () => server);
    }
  },
  configure: (server, { native }) => (native ? { ...server, native } : server),
  checkSettings: null,

  render: renderServers,
  needsRuntime: false,
  pack: packServer,

  locations: (harness, scope) => locationsOf(harness, "mcp", scope),
  scan: (surface, scanner) => scanner.entries(surface, { row: Object.values(surface.harness.mcp?.entries ?? {})[0] }),
  adopt: adoptServer,

  runs: serverRunnable,
  nativeRuns: nativeServerRuns,
  audit: auditServer,

  knownBy: "name",
  expect: (found) => ({ server: serverIn(found) }),
  probes: serverProbes,
  judge: judgeServer,
  flaw: (expected, { found }) => serverFlaw(expected, found),
  cost: null,
};
