import { isObject, type Json, type JsonObject } from "../formats/editor.ts";
import type { HookEvent, Layer } from "../model/vocabulary.ts";

export const DEFAULT_TIMEOUT = 60;

/** Events on which a hook is likely to be a guard. */
export const GUARDED: ReadonlySet<string> = new Set(["PreToolUse", "UserPromptSubmit", "PermissionRequest"]);

/** The runtime file that tests a call against permission rules. */
export const PERMISSIONS_FILE = "permissions.cjs";

/** In place of a hook's name: hand over the context that was held back at the session's start. */
export const HELD_CONTEXT = "held.context";

/** The word in a registered command that makes the relay deny when it cannot even read the hook. */
export const FAIL_CLOSED = "fail-closed";

/** In place of a hook's name: every hook of the event. No hook's safe name can be this. */
export const ALL_HOOKS = "all.hooks";

/** A hook as the runtime folder stores it. */
export interface HookSpec {
  readonly name: string;
  readonly event: HookEvent;
  readonly matcher?: string | undefined;
  readonly script?: string | undefined;
  readonly command?: string | undefined;
  readonly module?: string | undefined;
  /** With these, `command` is a program, and no shell runs it. */
  readonly args?: readonly string[] | undefined;
  readonly shell?: "powershell" | undefined;
  /** In place of a script: the built-in check of these. */
  readonly rules?: Rules | undefined;
  /** A permission rule that a call must match. */
  readonly if?: string | undefined;
  readonly async?: boolean | undefined;
  /** Leaves out all that tackroom adds to Claude Code's protocol. */
  readonly exact?: boolean | undefined;
  /** By a server's installed name, the name that the script knows it by. */
  readonly servers?: Readonly<Record<string, string>> | undefined;
  /** Where `script` or `module` is, from the runtime folder; absent for the scope's own folder. */
  readonly folder?: string | undefined;
  /** The plugin's root, from the runtime folder. */
  readonly plugin?: string | undefined;
  readonly timeout?: number | undefined;
  readonly env?: Readonly<Record<string, string>> | undefined;
  readonly failClosed?: boolean | undefined;
  readonly layer: Layer;
  readonly harnesses: readonly string[];
}

export const DECISIONS = ["deny", "ask", "allow"] as const;
export type Rules = { readonly [D in (typeof DECISIONS)[number]]: readonly string[] } & {
  /** The harnesses in which the check itself approves what `allow` names. */
  readonly approvesIn?: readonly string[] | undefined;
};

/** What a hook reads on stdin: Claude Code's dialect, plus `harness`. */
export interface PortableEvent extends JsonObject {
  hook_event_name: HookEvent;
  session_id: string;
  cwd: string;
  harness: string;
}

/** How a hook ended. `failure` says why there is no exit code. */
export interface Ending {
  readonly code?: number | undefined;
  readonly failure?: string | undefined;
  readonly stdout: string;
  readonly stderr: string;
}

/** What hooks said, in no harness's dialect. On Stop, a denial means "keep going". */
export interface Verdict {
  readonly context?: string | undefined;
  readonly deny?: string | undefined;
  readonly ask?: string | undefined;
  readonly allow?: boolean | undefined;
  readonly rewrite?: JsonObject | undefined;
  /** Why the agent is to stop altogether. */
  readonly stop?: string | undefined;
  /** What the model gets in place of a tool's result. */
  readonly output?: Json | undefined;
  /** The part of the reply that none of the other fields stands for. */
  readonly rest?: JsonObject | undefined;
  /** Set where a harness that speaks the hook's own dialect gets its answer untouched. */
  readonly asIs?: Ending | undefined;
  readonly warning?: string | undefined;
  /** Context that the harness cannot take on this event. */
  readonly unheard?: string | undefined;
}

/** The variable that names a file to which the relay adds a line of JSON as each hook starts and ends. */
export const HOOK_LOG = "TACKROOM_HOOK_LOG";

export interface LogEntry extends Partial<Omit<Ending, "stdout">> {
  readonly hook: string;
  readonly layer: Layer;
  readonly phase: "start" | "end";
  readonly verdict?: Verdict;
}

export const TOOL_EVENTS: readonly HookEvent[] = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PermissionRequest",
  "PermissionDenied",
];

/** Events on which a denial keeps the agent going. */
export function isStopping(event: HookEvent): boolean {
  return event === "Stop" || event === "SubagentStop";
}

const MATCHED_FIELDS: Partial<Record<HookEvent, string>> = {
  SessionStart: "source",
  Notification: "notification_type",
  PreCompact: "trigger",
  SessionEnd: "reason",
  SubagentStop: "agent_type",
  SubagentStart: "agent_type",
  PostCompact: "trigger",
};

/** Names joined by `|` match exactly; anything else is a regular expression. */
export function matcherTest(matcher: string | undefined): (name: string) => boolean {
  if (matcher === undefined) return () => true;
  if (isPlainMatcher(matcher)) return (name) => matcher.split("|").includes(name);
  return (name) => new RegExp(matcher).test(name);
}

export function isPlainMatcher(matcher: string): boolean {
  return /^[\w|-]+$/.test(matcher);
}

/** For the events that are not about a tool. Where the harness does not say, the hook runs. */
export function matchesEvent(spec: HookSpec, event: PortableEvent): boolean {
  const value = event[MATCHED_FIELDS[spec.event] ?? ""];
  return typeof value !== "string" || matcherTest(spec.matcher)(value);
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = text.trimStart().startsWith("{") ? JSON.parse(text) : undefined;
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
