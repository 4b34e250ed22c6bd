import { slotPath } from "../formats/template.ts";
import type { EventDialect, Harness, HookDialect } from "../harness/schema.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import { isPlainMatcher, TOOL_EVENTS } from "./protocol.ts";

/** The part of a manifest that the relay needs when a hook fires. */
export type Dialect = Omit<HookDialect, "entry" | "aliases" | "caller_env" | "caller_fields" | "failure_denies"> & {
  readonly harness: string;
  /** Each of the harness's tools, with the portable tools that it stands for. */
  readonly tools: Readonly<Record<string, readonly string[]>>;
  readonly mcp_tool?: string | undefined;
  /** Whether the harness itself tests a hook's `if`, and runs an `async` one in the background. */
  readonly tests_if?: boolean | undefined;
  readonly runs_async?: boolean | undefined;
  /** Variables that show another harness to be the caller. */
  readonly callers: readonly string[];
  /** For each caller that sets no variable, the fields that its payloads have. */
  readonly caller_payloads?: readonly (readonly string[])[] | undefined;
};

export function toolsOf(harness: Harness): Record<string, string[]> {
  const { aliases = {}, patch_tools = {}, tool_modes = {} } = harness.hooks?.dialect ?? {};
  const pairs = [
    ...Object.entries(harness.tools ?? {}).map(([portable, native]) => [native, portable] as const),
    ...Object.entries(aliases),
    ...Object.entries(tool_modes).flatMap(([native, { tools }]) =>
      Object.values(tools).map((tool) => [native, tool] as const),
    ),
    ...Object.keys(patch_tools).flatMap((native) => [[native, "Write"] as const, [native, "Edit"] as const]),
  ];
  const tools: Record<string, string[]> = {};
  for (const [native, portable] of pairs) tools[native] = [...new Set([...(tools[native] ?? []), portable])];
  return tools;
}

/** `callers` are the other harnesses that run this one's registrations. */
export function dialectOf(harness: Harness, callers: readonly Harness[]): Dialect {
  const {
    entry = {},
    aliases: _aliases,
    caller_env: _caller,
    caller_fields: _fields,
    failure_denies: _denies,
    ...rest
  } = harness.hooks?.dialect ?? { events: {} };
  const replies = ({
    entry: _shape,
    caveat: _caveat,
    grouped: _grouped,
    ignores_exit: _exit,
    ...event
  }: EventDialect): EventDialect => event;
  const events = Object.fromEntries(Object.entries(rest.events).map(([name, event]) => [name, replies(event)]));
  const has = (slot: string): true | undefined => (slotPath(entry, slot) ? true : undefined);
  const natively = { tests_if: has("if"), runs_async: has("async") };
  const theirs = callers.flatMap(({ hooks }) => hooks?.dialect ?? []);
  const payloads = theirs.flatMap(({ caller_fields: fields }) => (fields?.length ? [fields] : []));
  return {
    harness: harness.key,
    callers: theirs.flatMap(({ caller_env: variable }) => variable ?? []),
    caller_payloads: payloads.length > 0 ? payloads : undefined,
    tools: toolsOf(harness),
    mcp_tool: harness.mcp_tool,
    ...natively,
    ...rest,
    events,
  };
}

/**
 * The matcher to register. It only spares the relay needless starts, since the relay applies the hook's own matcher anyway,
 * so it is left out wherever it might miss a tool.
 */
export function nativeMatcher(harness: Harness, event: HookEvent, matcher: string | undefined): string | undefined {
  if (harness.hooks?.dialect?.events[event]?.verbatim) return matcher;
  if (matcher === undefined || !TOOL_EVENTS.includes(event) || !isPlainMatcher(matcher)) return undefined;
  if (matcher.includes("mcp__")) return undefined;
  const tools = Object.entries(toolsOf(harness));
  const natives = matcher.split("|").flatMap((name) => {
    const found = tools.filter(([, portable]) => portable.includes(name)).map(([native]) => native);
    return found.length > 0 ? found : [name];
  });
  return [...new Set(natives)].join("|");
}
