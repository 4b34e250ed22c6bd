import { resolve } from "node:path";
import { isObject, type Json, type JsonObject, valueAt } from "../formats/editor.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import type { Dialect } from "./dialect.ts";
import { patchedFiles } from "./patch.ts";
import { isStopping, matcherTest, type PortableEvent, parseObject } from "./protocol.ts";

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
  if (isStopping(event)) portable.stop_hook_active = Boolean(portable.stop_hook_active);
  const input = portable.tool_input;
  if (input !== undefined) {
    const given = typeof input === "string" ? (parseObject(input) ?? { input }) : isObject(input) ? input : {};
    portable.tool_input = withPortableNames(dialect, given);
  }
  return { ...portable, hook_event_name: event, harness: dialect.harness } as PortableEvent;
}

function withPortableNames(dialect: Dialect, input: JsonObject): JsonObject {
  const renamed = Object.entries(dialect.arguments ?? {}).flatMap(([from, to]) =>
    from in input ? [[to, input[from]]] : [],
  );
  return { ...Object.fromEntries(renamed), ...input };
}

/** The calls that a hook with this matcher is to see: none, one, or one for each file of a patch or member of a batch. */
export function toolCalls(
  dialect: Dialect,
  event: PortableEvent,
  matcher: string | undefined,
  servers: readonly string[] = [],
): PortableEvent[] {
  const { native, input, names } = toolOf(dialect, event, [...servers, ...serversIn(matcher)]);
  const matches = matcherTest(matcher);
  // A hook that names Claude Code's own tool knows it from the one that it stands for.
  if (dialect.verbatim && matcher?.split("|").includes(native)) return [event];
  const call = (preferred: readonly string[], more: JsonObject): PortableEvent[] => {
    const name = preferred.find(matches) ?? (matches(native) ? preferred[0] : undefined);
    return name === undefined ? [] : [{ ...event, tool_name: name, tool_input: { ...input, ...more } }];
  };
  const batch = input[dialect.batch_tools?.[native] ?? ""];
  const members = Array.isArray(batch) ? batch.filter(isObject) : [];
  if (members.length > 0) return members.flatMap((member) => call(names, withPortableNames(dialect, member)));
  const patch = input[dialect.patch_tools?.[native] ?? ""];
  const files = typeof patch === "string" ? patchedFiles(patch) : [];
  if (files.length === 0) return call(names, {});
  return files.flatMap(({ file, isNew }) => call(isNew ? names : [...names].reverse(), { file_path: file }));
}

/** The tool's own name, its input, and the portable tools that it stands for. */
function toolOf(
  dialect: Dialect,
  event: PortableEvent,
  servers: readonly string[],
): { native: string; input: JsonObject; names: readonly string[] } {
  const native = String(event.tool_name ?? "");
  const input = isObject(event.tool_input) ? event.tool_input : {};
  const { mcp_call: generic, tool_modes: modes } = dialect;
  if (generic?.tool === native) {
    const given = input[generic.input];
    const inner = typeof given === "string" ? parseObject(given) : given;
    return {
      native,
      input: isObject(inner) ? inner : {},
      names: [`mcp__${input[generic.server]}__${input[generic.name]}`],
    };
  }
  const mode = modes && Object.hasOwn(modes, native) ? modes[native] : undefined;
  const inMode = mode && valueAt(mode.tools, [String(input[mode.argument])]);
  if (typeof inMode === "string") return { native, input, names: [inMode] };
  const isOfAMode = (name: string): boolean => Object.values(mode?.tools ?? {}).includes(name);
  const names = Object.hasOwn(dialect.tools, native)
    ? dialect.tools[native]?.filter((name) => !isOfAMode(name))
    : undefined;
  return { native, input, names: names ?? [mcpName(dialect, native, servers) ?? native] };
}

/** The servers that a matcher may name. A plugin's has `__` in its own name, so the longer reading comes first. */
function serversIn(matcher = ""): string[] {
  return [/mcp__([\w-]+?__[\w-]+?)__/g, /mcp__([\w-]+?)__/g].flatMap((pattern) =>
    [...matcher.matchAll(pattern)].map(([, server = ""]) => server),
  );
}

/** Most harnesses join a server and its tool so that the seam cannot be told, so the `named` servers are tried first. */
function mcpName({ mcp_tool: template }: Dialect, native: string, named: readonly string[]): string | undefined {
  if (template === undefined) return undefined;
  const partsFor = (server: string): Record<string, string> | undefined =>
    new RegExp(`^${template.replace("{server}", `(?<server>${server})`).replace("{tool}", "(?<tool>.+)")}$`).exec(
      native,
    )?.groups;
  for (const server of named) {
    const tool = partsFor(server.replace(/[-_]/g, "[-_]"))?.tool;
    if (tool !== undefined) return `mcp__${server}__${tool}`;
  }
  const { server = "unknown", tool } = partsFor(".+?") ?? {};
  return tool === undefined ? undefined : `mcp__${server}__${tool}`;
}

/** A call with the paths and the result that a script written for Claude Code expects. */
export function inClaudesShape(call: PortableEvent): PortableEvent {
  const given = isObject(call.tool_input) ? call.tool_input : {};
  const path = typeof given.file_path === "string" ? resolve(call.cwd, given.file_path) : undefined;
  const { tool_name: tool, tool_response: response } = call;
  const shaped = (text: string): Json => {
    if (tool === "Bash") return { stdout: text, stderr: "", interrupted: false, isImage: false };
    if (tool === "Read") return { type: "text", file: { filePath: path ?? "", content: text } };
    if (tool === "Write" || tool === "Edit") return { filePath: path ?? "", content: text };
    return String(tool).startsWith("mcp__") ? [{ type: "text", text }] : text;
  };
  return {
    ...call,
    tool_input: { ...given, ...(path && { file_path: path }) },
    ...(typeof response === "string" && { tool_response: shaped(response) }),
  };
}
