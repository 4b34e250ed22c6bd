import { isObject, type Json, type JsonObject, valueAt } from "../../formats/editor.ts";
import { slotPath } from "../../formats/template.ts";
import { isRegExp } from "../../formats/values.ts";
import type { Harnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { toolsOf } from "../../hooks/dialect.ts";
import { isPlainMatcher, TOOL_EVENTS } from "../../hooks/protocol.ts";
import { HOOK_EVENTS, type HookEvent } from "../../model/vocabulary.ts";

export function eventNamed(
  written: string,
  matcher: string | undefined,
  harnesses: Harnesses,
): { event: HookEvent; speakers: Harness[] } | undefined {
  const all = [...harnesses.values()];
  const words: readonly string[] = matcher?.match(/\w+/g) ?? [];
  const common = all.some(({ tools = {} }) => words.some((word) => Object.hasOwn(tools, word)));
  // Where a harness shares the portable name of an event, only its tools' names give its dialect away.
  const namesTools = ({ tools = {} }: Harness): boolean =>
    !common && Object.values(tools).some((tool) => words.includes(tool));
  for (const event of HOOK_EVENTS) {
    const speakers = all.filter((harness) => {
      const dialect = harness.hooks?.dialect?.events[event];
      return dialect !== undefined && (dialect.name ?? event) === written && (event !== written || namesTools(harness));
    });
    if (event === written || speakers.length > 0) return { event, speakers };
  }
  return undefined;
}

/** One handler in a table of events, as a harness's file or a plugin's has it. */
export interface NativeHandler {
  /** The event's name as written. */
  readonly written: string;
  /** The member of the event's list: a group of handlers, or the handler itself. */
  readonly group: Json;
  readonly groupIndex: number;
  readonly index: number;
  readonly matcher: string | undefined;
  readonly handler: Json;
}

/** The one reader of a table of hooks. */
export function handlersIn(events: Json | undefined): NativeHandler[] {
  return Object.entries(isObject(events) ? events : {}).flatMap(([written, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, groupIndex) => {
      const [inner, given] = [valueAt(group, ["hooks"]), valueAt(group, ["matcher"])];
      const matcher = typeof given === "string" ? given : undefined;
      const handlers = Array.isArray(inner) ? inner : [isObject(inner) ? inner : group];
      return handlers.map((handler, index) => ({ written, group, groupIndex, index, matcher, handler }));
    }),
  );
}

export const COMMAND_KEYS = ["command", "bash"];

export function commandOf(handler: Json | undefined): string | undefined {
  return COMMAND_KEYS.map((key) => valueAt(handler, [key])).find((command) => typeof command === "string");
}

/** A `native` table's entries, each with its event as written, and the command that tells it from its neighbours. */
export function nativeEntries(events: JsonObject): { written: string; value: Json; command: string | undefined }[] {
  return Object.entries(events).map(([written, value]) => {
    const handlers = isObject(value) ? handlersIn({ [written]: [value] }) : [];
    return { written, value, command: handlers.length === 1 ? commandOf(handlers[0]?.handler) : undefined };
  });
}

export function countsMilliseconds({ hooks }: Harness): boolean {
  return slotPath(hooks?.dialect?.entry ?? {}, "milliseconds") !== undefined;
}

/** In seconds. `timeoutSec` names its unit, and `timeout` is in the writer's own. */
export function timeoutOf({ timeout, timeoutSec }: JsonObject, inMilliseconds: boolean): number | undefined {
  const number = (value: Json | undefined): number => (typeof value === "object" || value === true ? 0 : Number(value));
  const seconds = number(timeoutSec) || number(timeout) / (inMilliseconds ? 1000 : 1);
  return seconds > 0 ? Math.min(seconds, 86_400) : undefined;
}

/** The keys of a handler in Claude Code's dialect that make it behave there as it does, as a hook's table has them. */
export function exactSettings(event: HookEvent, handler: JsonObject): JsonObject {
  const { statusMessage, async, asyncRewake } = handler;
  // Without a limit of its own it has Claude Code's, which is mostly longer than tackroom's.
  const usual = { UserPromptSubmit: 30, MessageDisplay: 10, SessionEnd: 1.5 }[event as string] ?? 600;
  return {
    ...(handler.if !== undefined && { if: handler.if }),
    ...((async === true || asyncRewake === true) && { async: asyncRewake === true ? "rewake" : true }),
    ...(handler.shell === "powershell" && { shell: handler.shell }),
    ...(typeof statusMessage === "string" && { "status-message": statusMessage }),
    timeout: timeoutOf(handler, false) ?? usual,
    exact: true,
  };
}

/** A matcher in the tool names of `writers`, rewritten to take the same tools by their portable names. */
export function portableMatcher(
  event: HookEvent,
  written: string | undefined,
  writers: readonly Harness[],
): string | undefined {
  const matcher = written?.trim();
  if (!matcher || matcher === "*") return undefined;
  if (!TOOL_EVENTS.includes(event)) return matcher;
  const isPortable = writers.every(({ hooks }) => hooks?.dialect?.verbatim);
  if (isPortable) return isPlainMatcher(matcher) ? [...new Set(matcher.split("|"))].sort().join("|") : matcher;
  const tools = writers.flatMap((harness) => Object.entries(toolsOf(harness)));
  const portable = (takes: (native: string) => boolean): string[] => [
    ...new Set(tools.flatMap(([native, names]) => (takes(native) ? names : []))),
  ];
  const namesFor = (word: string): string[] => {
    const names = portable((native) => native === word);
    return names.length > 0 ? names : [word];
  };
  if (isPlainMatcher(matcher)) return [...new Set(matcher.split("|").flatMap(namesFor))].sort().join("|");
  const reworded = matcher.replace(/(?<!\\)\b\w+/g, (word) => {
    const names = namesFor(word);
    return names.length === 1 ? names.join() : `(${names.join("|")})`;
  });
  // A pattern may take a tool without spelling it out, as `apply_.*` does.
  const takes =
    (pattern: string) =>
    (name: string): boolean =>
      isRegExp(pattern) && new RegExp(pattern).test(name);
  const missed = portable(takes(matcher)).filter((name) => !takes(reworded)(name));
  return missed.length > 0 ? `${reworded}|^(${missed.sort().join("|")})$` : reworded;
}
