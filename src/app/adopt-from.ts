import { readApm } from "../adopt/from/apm.ts";
import { heldIn } from "../adopt/from/copies.ts";
import type { ForeignSetup } from "../adopt/from/foreign.ts";
import { laterRuns } from "../adopt/from/later-runs.ts";
import { pinningOf } from "../adopt/from/pins.ts";
import { Reader } from "../adopt/from/reader.ts";
import { readRuler } from "../adopt/from/ruler.ts";
import { readRulesync } from "../adopt/from/rulesync.ts";
import { readSkillsLock } from "../adopt/from/skills.ts";
import { type TakenOver, takeOver } from "../adopt/from/take-over.ts";
import { harnessesOf, unknownTargets } from "../adopt/from/targets.ts";
import { TOOL_MARKERS, TOOLS, type Tool, toolsUsedIn } from "../adopt/from/tools.ts";
import { type Config, configPath } from "../config/config.ts";
import type { Scope } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { loadConfigs, providerContext } from "../engine/setup.ts";
import { isUsedIn, loadHarnesses } from "../harness/load.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import { someOf } from "../model/wording.ts";
import { readAsset } from "../system/assets.ts";
import { fileState } from "../system/disk.ts";
import type { SetupChange } from "./change-setup.ts";
import type { Context } from "./context.ts";
import { withSources } from "./load.ts";

const READERS: Readonly<Record<Tool, (reader: Reader) => ForeignSetup>> = {
  rulesync: readRulesync,
  ruler: readRuler,
  apm: readApm,
  skills: readSkillsLock,
};

interface FromOptions {
  readonly items?: readonly string[] | undefined;
  readonly prefer?: string | undefined;
  readonly asFound?: boolean | undefined;
}

/** The change that takes over another tool's set-up. It makes tackroom.toml where there is none. */
export function takeOverFrom(
  context: Context,
  scope: Scope,
  name: string,
  { items = [], prefer, asFound = false }: FromOptions,
): SetupChange<TakenOver> {
  const tool = TOOLS.find((each) => each === name);
  if (!tool) throw new TackroomError("usage", `--from cannot be "${name}". ${suggestion(name, TOOLS)}`);
  if (scope.kind === "global") throw new TackroomError("usage", "--from is for a project, and not the global scope.");
  if (items.length > 0 || prefer !== undefined)
    throw new TackroomError("usage", "--from takes over a whole set-up, so it takes no items and no --prefer.");
  const { disk } = scope.machine;
  return {
    words: ["adopt", "--from", tool],
    async edit(edits) {
      if (!toolsUsedIn(disk, scope.root).includes(tool))
        throw new TackroomError(
          "empty_source",
          `${scope.root} has no set-up of ${tool}: there is no ${TOOL_MARKERS[tool][0]}.`,
        );
      const known = await loadHarnesses(scope.machine);
      const reader = new Reader({ scope, disk, known });
      const foreign = READERS[tool](reader);
      const named = harnessesOf(foreign.targets ?? [], known);
      const inUse = [...known.values()].filter((harness) => isUsedIn(harness, scope.root)).map(({ key }) => key);
      if (!disk.kind(configPath(scope, false))) startConfig(edits, scope, tool, named.length > 0 ? named : inUse);

      const setup = await loadConfigs(scope, new Map(edits.edits));
      const selected = setup.selected.map(({ key }) => key);
      const pinning = await withSources(context, scope, (access) =>
        pinningOf(foreign.items, providerContext(setup, setup.configs[0] as Config, access), context.canConsent),
      );
      const { found: held, notices: unreadable } = heldIn(reader, setup, foreign);
      const targeted = named.length > 0 ? named : selected;
      const { adopted, notices } = takeOver(edits, reader, { setup, foreign, held, pinning, targeted, asFound });
      const dropped = [
        ...unknownTargets(foreign.targets ?? [], known),
        ...named.filter((key) => !selected.includes(key)),
      ];
      const stale: Notice = {
        level: "warning",
        message: `${tool} also wrote for ${someOf(dropped, 6)}, which this set-up does not select. Those files stay, and are no longer updated.`,
      };
      return {
        adopted,
        notices: [...notices, ...unreadable, ...(dropped.length > 0 ? [stale] : []), ...laterRuns(reader.site, tool)],
      };
    },
  };
}

function startConfig(edits: EditSet, scope: Scope, tool: Tool, keys: readonly string[]): void {
  if (keys.length === 0)
    throw new TackroomError(
      "not_initialized",
      `the set-up of ${tool} names no harness that tackroom knows. Run \`tackroom init\` first.`,
    );
  const list = JSON.stringify(keys).replaceAll(",", ", ");
  edits.put(
    configPath(scope, false),
    fileState(readAsset("builtin/templates/tackroom.toml").replace("HARNESSES", () => list)),
  );
}
