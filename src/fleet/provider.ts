import { CONFIG_FILE, PERSONAL_CONFIG_FILE, pathOf, type Scope } from "../config/scope.ts";
import { valueAt } from "../formats/editor.ts";
import { tomlEditor } from "../formats/toml.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import type { Hook } from "../kinds/hook/item.ts";
import { located } from "../model/errors.ts";
import { KINDS } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import { collect, type Provided, type ProviderContext } from "../sources/provider.ts";
import { readAsset } from "../system/assets.ts";
import type { Disk } from "../system/disk.ts";
import { inFile, readText } from "../system/read.ts";
import { notifyCommand, STATUS_MODULE, usesNotify, wiredItemName, wiredPlace, wiringFor } from "./wiring.ts";

const HOOKS: readonly { name: string; event: HookEvent; matcher?: string; unless?: HookEvent }[] = [
  { name: "fleet-prompt", event: "UserPromptSubmit" },
  // No event tells that a permission was granted, so the tool's end clears "waiting".
  { name: "fleet-tool", event: "PostToolUse" },
  { name: "fleet-question", event: "Notification", matcher: "permission_prompt|elicitation_dialog" },
  // Some harnesses fire this one even where they will not ask.
  { name: "fleet-permission", event: "PermissionRequest", unless: "Notification" },
  { name: "fleet-stop", event: "Stop" },
  { name: "fleet-end", event: "SessionEnd" },
];

function hasOwnPlace(harness: Harness, scope: Scope): boolean {
  const surfaces = surfacesOf(harness, "hook", scope.kind === "global" ? "global" : "local", scope.machine);
  return harness.hooks?.dialect !== undefined && surfaces.some(({ use }) => use === "own");
}

/** The file that the manifest's own strategy may write to in this scope: never one that can hold committed output. */
export function strategyPlace(harness: Harness, scope: Scope, known: Harnesses): string | undefined {
  const wired = harness.hooks?.dialect && !usesNotify(harness) ? undefined : wiredPlace(harness, scope);
  if (wired?.scope !== scope.kind || wired.place.split(/[\\/]/).includes("..")) return undefined;
  const isCommitted = (other: Harness): boolean =>
    KINDS.some((kind) =>
      surfacesOf(other, kind, "committed", scope.machine).some(
        ({ path, local }) => path === wired.place && !local && kind !== "plugin",
      ),
    );
  return scope.kind === "project" && [...known.values()].some(isCommitted) ? undefined : wired.place;
}

/** Whether status hooks can be put in this scope without touching what is committed. */
export function fitsIn(harness: Harness, scope: Scope, known: Harnesses): boolean {
  return hasOwnPlace(harness, scope) || strategyPlace(harness, scope, known) !== undefined;
}

/** The hooks that tell the fleet what each agent is doing, for the harnesses of `status-hooks` in `[fleet]`. */
export function statusProvider({ scope, disk, config, harnesses: known }: ProviderContext): Provided {
  const provided: Provided = { items: [], notices: [] };
  const warn = (message: string): number =>
    provided.notices.push({
      level: "warning",
      message: located(config.file, config.lineOf(["fleet", "status-hooks"]), message),
    });
  if (scope.kind === "project" && !config.personal) {
    warn(`status hooks are personal, so they have no effect in ${CONFIG_FILE}. Move this to ${PERSONAL_CONFIG_FILE}.`);
    return provided;
  }
  const chosen = [...known.values()].filter(({ key }) => config.settings.fleet?.["status-hooks"]?.includes(key));
  const bytes = Buffer.from(readAsset(`dist/runtime/${STATUS_MODULE}`));
  const files = [{ path: STATUS_MODULE, bytes, executable: false }];
  const hook = (name: string, event: HookEvent, harnesses: readonly Harness[]): Hook => ({
    kind: "hook",
    name,
    event,
    description: "Tells `tackroom ps` what the agent is doing.",
    origin: config.file,
    source: "fleet",
    builtin: true,
    harnesses: harnesses.map(({ key }) => key),
    module: STATUS_MODULE,
    files,
    timeout: 5,
    env: {},
    failClosed: false,
    enforcedOnly: true,
    anySelection: true,
  });

  for (const { name, event, matcher, unless } of HOOKS) {
    const runners = chosen.filter((harness) => {
      const events = harness.hooks?.dialect?.events;
      return hasOwnPlace(harness, scope) && events?.[event] && !(unless && events[unless]);
    });
    if (runners.length > 0) provided.items.push({ ...hook(name, event, runners), matcher, filesName: "fleet" });
  }
  for (const harness of chosen) {
    const place = strategyPlace(harness, scope, known);
    const name = wiredItemName(harness);
    if (!fitsIn(harness, scope, known))
      warn(`${harness.name} has no uncommitted place for status hooks here. See \`tackroom status-hooks\`.`);
    if (place === undefined) continue;
    collect(provided, `hook/${name}`, () => {
      const taken = usesNotify(harness) ? takenNotify(harness, scope, disk, place) : undefined;
      if (taken) provided.notices.push(taken);
      return taken ? [] : { ...hook(name, "Stop", [harness]), wiring: wiringFor(harness, scope, place) };
    });
  }
  return provided;
}

/** There is one `notify` program, and the user's own is never displaced. */
function takenNotify(harness: Harness, scope: Scope, disk: Disk, place: string): Notice | undefined {
  const text = readText(disk, pathOf(scope, place), place) ?? "";
  const notify = valueAt(
    inFile(place, "unreadable_file", () => tomlEditor.parse(text)),
    ["notify"],
  );
  if (notify === undefined || JSON.stringify(notify).includes(wiredItemName(harness))) return undefined;
  const chain = `${notifyCommand(harness)} "$1"`;
  return {
    level: "info",
    harnesses: [harness.key],
    message: `"notify" in ${place} is yours, and stays. To pass its events on, have your program run: ${chain}`,
  };
}
