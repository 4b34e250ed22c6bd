import type { KindModule } from "../kind-module.ts";
import { locationsOf } from "../shared/found.ts";
import { fileReader } from "../shared/item-files.ts";
import { fileFlaw, listingCost } from "../shared/listing.ts";
import { auditProse } from "../shared/passages.ts";
import { skillFlaw } from "../skill/prove.ts";
import { adoptCommand } from "./adopt.ts";
import { type Command, commandFrom } from "./item.ts";
import { expectCommand, judgeCommand } from "./prove.ts";
import { renderCommands } from "./render.ts";

export const commandKind: KindModule<Command> = {
  readFile: fileReader(commandFrom),
  readOwn: null,
  configure: (command, { "keep-folder": keepsFolder, verbatim, native }) => ({
    ...command,
    keepsFolder,
    verbatim,
    native,
  }),
  checkSettings: null,

  render: renderCommands,
  needsRuntime: false,
  pack: (command) => [command],

  locations: (harness, scope) => locationsOf(harness, "command", scope),
  scan: (surface, scanner) => scanner.entries(surface),
  adopt: adoptCommand,

  runs: null,
  nativeRuns: null,
  audit: auditProse,

  knownBy: "name",
  expect: expectCommand,
  probes: null,
  judge: judgeCommand,
  flaw: (expected, copy, files) =>
    expected.storedAs === "skill" ? skillFlaw(expected, copy, files) : fileFlaw(files, copy.path),
  cost: listingCost,
};
