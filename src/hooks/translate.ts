import { isObject, type Json, type JsonObject } from "../formats/editor.ts";
import { fillObject, merge } from "../formats/template.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import type { Dialect } from "./dialect.ts";
import { matcherTest, type PortableEvent, parseObject, type Verdict } from "./protocol.ts";

/** The value at a dotted path; `a|b` takes the first that is there. */
export function pick(payload: JsonObject, paths: string): Json | undefined {
  const step = (value: Json | undefined, key: string): Json | undefined =>
    typeof value === "object" && value !== null ? (value as JsonObject)[key] : undefined;
  return paths
    .split("|")
    .map((path) => path.split(".").reduce(step, payload))
    .find((value) => value !== undefined && value !== null && value !== "");
}

/** A harness's payload in the portable dialect. Its own fields stay beside the portable ones; `tool_name` is still native. */
export function toPortable(dialect: Dialect, event: HookEvent, payload: JsonObject, cwd: string): PortableEvent {
  const portable: JsonObject = {
    session_id: "",
    cwd,
    ...(event === "SessionStart" && { source: "startup" }),
    ...dialect.events[event]?.adds,
    ...payload,
  };
  for (const [field, paths] of Object.entries(dialect.fields ?? {})) {
    const value = pick(payload, paths);
    if (value !== undefined) portable[field] = value;
  }
  for (const [field, names] of Object.entries(dialect.values ?? {})) {
    const renamed = names[String(portable[field])];
    if (typeof renamed === "string") portable[field] = renamed;
  }
  if (event === "Stop" || event === "SubagentStop") portable.stop_hook_active = Boolean(portable.stop_hook_active);
  const input = portable.tool_input;
  if (input !== undefined) {
    const given = typeof input === "string" ? (parseObject(input) ?? { input }) : isObject(input) ? input : {};
    const renamed = Object.entries(dialect.arguments ?? {}).flatMap(([from, to]) =>
      from in given ? [[to, given[from]]] : [],
    );
    portable.tool_input = { ...Object.fromEntries(renamed), ...given };
  }
  return { ...portable, hook_event_name: event, harness: dialect.harness } as PortableEvent;
}

/** The calls that a hook with this matcher is to see: none, one, or one for each file of a patch. */
export function toolCalls(dialect: Dialect, event: PortableEvent, matcher: string | undefined): PortableEvent[] {
  const native = String(event.tool_name ?? "");
  const input = isObject(event.tool_input) ? event.tool_input : {};
  const matches = matcherTest(matcher);
  const names = Object.hasOwn(dialect.tools, native)
    ? (dialect.tools[native] ?? [])
    : [mcpName(dialect, native, matcher) ?? native];
  const call = (preferred: readonly string[], more: JsonObject): PortableEvent[] => {
    const name = preferred.find(matches) ?? (matches(native) ? preferred[0] : undefined);
    return name === undefined ? [] : [{ ...event, tool_name: name, tool_input: { ...input, ...more } }];
  };
  const patch = input[dialect.patch_tools?.[native] ?? ""];
  const files =
    typeof patch === "string"
      ? [...patch.matchAll(/^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm)]
      : [];
  if (files.length === 0) return call(names, {});
  return files.flatMap(([, action, file = ""]) =>
    call(action === "Add File" ? names : names.toReversed(), { file_path: file.trim() }),
  );
}

/** Most harnesses join a server and its tool so that the seam cannot be told, so the matcher's own servers are tried first. */
function mcpName({ mcp_tool: template }: Dialect, native: string, matcher: string | undefined): string | undefined {
  if (template === undefined) return undefined;
  const named = [...(matcher ?? "").matchAll(/mcp__([\w-]+?)__/g)].map(([, server = ""]) => server);
  const toolOf = (server: string): Record<string, string> | undefined =>
    new RegExp(`^${template.replace("{server}", `(?<server>${server})`).replace("{tool}", "(?<tool>.+)")}$`).exec(
      native,
    )?.groups;
  for (const server of named) {
    const tool = toolOf(server.replace(/[-_]/g, "[-_]"))?.tool;
    if (tool !== undefined) return `mcp__${server}__${tool}`;
  }
  const { server = "unknown", tool } = toolOf(".+?") ?? {};
  return tool === undefined ? undefined : `mcp__${server}__${tool}`;
}

/** The verdict as far as this harness can act on it. What would hold a call back is never simply dropped. */
export function fitVerdict(dialect: Dialect, event: PortableEvent, verdict: Verdict): Verdict {
  const name = event.hook_event_name;
  const can = dialect.events[name] ?? {};
  const warnings = [verdict.warning];
  let { context, deny, ask, rewrite } = verdict;
  if (ask !== undefined && !can.ask) [deny, ask] = [deny ?? `${ask} (Ask the user before going on.)`, undefined];
  if (rewrite && !can.rewrite)
    [deny, rewrite] = [deny ?? `A hook wants this call made with ${JSON.stringify(rewrite)} instead.`, undefined];
  if (deny !== undefined && !can.deny) {
    if (can.context) context = [context, deny].filter(Boolean).join("\n\n");
    else warnings.push(deny);
    deny = undefined;
  }
  const held = deny !== undefined;
  return {
    context: can.context ? context : undefined,
    unheard: can.context ? undefined : context,
    deny,
    ask: held ? undefined : ask,
    allow: verdict.allow && Boolean(can.allow) && !held && ask === undefined,
    rewrite: rewrite && !held ? nativeInput(dialect, event, rewrite) : undefined,
    warning: warnings.filter(Boolean).join("\n") || undefined,
  };
}

function nativeInput(dialect: Dialect, event: PortableEvent, rewrite: JsonObject): JsonObject {
  const original = isObject(event.tool_input) ? event.tool_input : {};
  const input = { ...original, ...rewrite };
  for (const [native, portable] of Object.entries(dialect.arguments ?? {})) {
    if (!(native in original)) continue;
    input[native] = input[portable] ?? null;
    delete input[portable];
  }
  return input;
}

/** The JSON to print for a fitted verdict; undefined where the harness expects silence. */
export function toReply(dialect: Dialect, name: HookEvent, verdict: Verdict): JsonObject | undefined {
  const can = dialect.events[name] ?? {};
  const event = can.name ?? name;
  const parts = [
    [true, can.pass, {}],
    [verdict.context, can.context === true ? dialect.context : can.context, { text: verdict.context }],
    [verdict.rewrite, can.rewrite, { input: verdict.rewrite }],
    [verdict.allow, can.allow, {}],
    [verdict.ask, can.ask, { reason: verdict.ask }],
    [verdict.deny, can.deny, { reason: verdict.deny }],
    [verdict.warning, dialect.warn, { text: verdict.warning }],
  ] as const;
  const replies = parts.flatMap(([said, template, values]) =>
    said && isObject(template) ? [fillObject(template, { event, ...values })] : [],
  );
  return replies.length > 0 ? replies.reduce(merge) : undefined;
}
