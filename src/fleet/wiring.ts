import { join } from "node:path";
import { pathOf, type Scope } from "../config/scope.ts";
import type { Json, JsonObject } from "../formats/editor.ts";
import type { Harness } from "../harness/schema.ts";
import { resolvePath } from "../harness/surfaces.ts";
import type { Wiring } from "../kinds/hook/item.ts";
import { runtimePlace, safeName, shellCommand } from "../render/runtime.ts";
import { shellWord } from "../system/shell.ts";

// The `hooks` block of a manifest that has no dialect: a config file, a strategy for writing to it, and three event names.

export const STATUS_MODULE = "status.cjs";

export interface StatusEvent {
  readonly state: string;
  readonly event: string;
  readonly matcher: string | undefined;
}

type Entry = (command: string, matcher: { matcher?: string }) => Json;

const JSON_STRATEGIES: Partial<Record<string, { seed?: JsonObject; entry: Entry }>> = {
  "settings-json": { entry: (command, matcher) => ({ ...matcher, hooks: [{ type: "command", command }] }) },
  "cursor-json": { seed: { version: 1 }, entry: (command, matcher) => ({ command, ...matcher }) },
  "copilot-json": {
    seed: { version: 1 },
    entry: (command, matcher) => ({ type: "command", bash: command, powershell: command, ...matcher }),
  },
};

export function statusEvents({ hooks }: Harness): StatusEvent[] {
  return Object.entries(hooks?.events ?? {}).flatMap(([state, given]) => {
    const { event, matcher } = typeof given === "object" ? given : { event: given, matcher: undefined };
    return event ? [{ state, event, matcher: matcher || undefined }] : [];
  });
}

/** The one strategy that is no list of hooks, and so of use beside a dialect too. */
export function usesNotify({ hooks }: Harness): boolean {
  return hooks?.install === "codex-toml";
}

export function wiredItemName({ key }: Harness): string {
  return `fleet-status-${key}`;
}

/** The file that the strategy writes to, and whose scope it is in; undefined where the wiring is manual. */
export function wiredPlace(harness: Harness, { machine }: Scope): { place: string; scope: Scope["kind"] } | undefined {
  const { config, install } = harness.hooks ?? {};
  if (!config || !install || statusEvents(harness).length === 0) return undefined;
  const place = resolvePath(harness, config.replace(/^\.\//, ""), machine);
  return { place, scope: /^([~/]|[A-Za-z]:)/.test(place) ? "global" : "project" };
}

/** What follows the program in `notify`: the event comes after these, as JSON. */
function notifyWords(harness: Harness): string[] {
  return [harness.key, "notify", ...statusEvents(harness).map(({ state, event }) => `${event}=${state}`)];
}

/** The same, for the user to put into a script. */
export function notifyCommand(harness: Harness): string {
  return ["tackroom", "signal", ...notifyWords(harness)].map(shellWord).join(" ");
}

export function wiringFor(harness: Harness, scope: Scope, place: string): Wiring {
  const site = { scope, layer: scope.kind === "global" ? "global" : "local" } as const;
  const program = `scripts/${safeName(wiredItemName(harness))}/${STATUS_MODULE}`;
  const strategy = JSON_STRATEGIES[harness.hooks?.install ?? ""];
  if (!strategy) {
    const value = ["node", join(pathOf(scope, runtimePlace(site)), program), ...notifyWords(harness)];
    return { place, syntax: "toml", entries: [{ at: ["notify"], value }] };
  }
  const entries = statusEvents(harness).map(({ state, event, matcher }) => {
    const member = `${harness.key} ${state}`;
    const command = shellCommand(site, { program, landmark: program, exitWhenLost: 0 }, member);
    return { at: ["hooks", event], member, value: strategy.entry(command, matcher === undefined ? {} : { matcher }) };
  });
  return { place, syntax: "jsonc", seed: strategy.seed, entries };
}
