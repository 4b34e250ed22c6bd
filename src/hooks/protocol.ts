import { isObject, type Json, type JsonObject } from "../formats/editor.ts";
import type { HookEvent, Layer } from "../model/vocabulary.ts";

export const DEFAULT_TIMEOUT = 60;

/** Events on which a hook is likely to be a guard. */
export const GUARDED: ReadonlySet<string> = new Set(["PreToolUse", "UserPromptSubmit", "PermissionRequest"]);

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

export const TOOL_EVENTS: readonly HookEvent[] = ["PreToolUse", "PostToolUse", "PermissionRequest"];

const MATCHED_FIELDS: Partial<Record<HookEvent, string>> = {
  SessionStart: "source",
  Notification: "notification_type",
  PreCompact: "trigger",
  SessionEnd: "reason",
  SubagentStop: "agent_type",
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

export function verdictOf(spec: HookSpec, event: PortableEvent, { code, failure, stdout, stderr }: Ending): Verdict {
  const stopping = spec.event === "Stop" || spec.event === "SubagentStop";
  const denied = `Denied by the hook "${spec.name}".`;
  if (code === 2) return { deny: stderr.trim() || stdout.trim() || denied };
  const output = code === 0 ? replyIn(stdout.trim(), GUARDED.has(spec.event)) : undefined;
  if (output !== undefined) return readOutput(output, denied, stopping);
  const cause = failure ?? (code === 0 ? "printed a reply that is not valid JSON" : `exited with ${code}`);
  const trouble = `The hook "${spec.name}" ${cause}${stderr.trim() ? `: ${stderr.trim().slice(-2000)}` : "."}`;
  // A broken Stop hook that always denied would never let the agent rest.
  return spec.failClosed && !(stopping && event.stop_hook_active) ? { deny: trouble } : { warning: trouble };
}

const REPLY_KEYS =
  /^(hookSpecificOutput|decision|continue|systemMessage|suppressOutput|additionalContext|additional_context)$/;

/** A guard's reply counts after lines of logging too. One that is broken, and so undefined, must not pass for context. */
function replyIn(stdout: string, isGuard: boolean): string | undefined {
  const start = stdout.search(
    isGuard ? /^\{\s*"(hookSpecificOutput|decision|continue)"/m : /^\{\s*"hookSpecificOutput"/,
  );
  if (start < 0 || parseObject(stdout)) return stdout;
  return parseObject(stdout.slice(start)) && stdout.slice(start);
}

function readOutput(stdout: string, denied: string, stopping: boolean): Verdict {
  const reply = parseObject(stdout);
  const keys = Object.keys(reply ?? {});
  if (!reply || (keys.length > 0 && !keys.some((key) => REPLY_KEYS.test(key)))) return { context: stdout || undefined };
  const text = (value: Json | undefined): string | undefined =>
    typeof value === "string" && value.trim() ? value : undefined;
  const specific = isObject(reply.hookSpecificOutput) ? reply.hookSpecificOutput : {};
  const permission = isObject(specific.decision) ? specific.decision : {};
  const decision = specific.permissionDecision ?? permission.behavior ?? reply.decision;
  const reason = text(specific.permissionDecisionReason ?? permission.message ?? reply.reason ?? reply.stopReason);
  const denies = decision === "deny" || decision === "block" || (reply.continue === false && !stopping);
  return {
    context: text(specific.additionalContext ?? reply.additionalContext ?? reply.additional_context),
    deny: denies ? (reason ?? denied) : undefined,
    ask: decision === "ask" ? (reason ?? "A hook asks for your approval.") : undefined,
    allow: decision === "allow" || decision === "approve",
    rewrite: isObject(specific.updatedInput) ? specific.updatedInput : undefined,
    warning: text(reply.systemMessage),
  };
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = text.trimStart().startsWith("{") ? JSON.parse(text) : undefined;
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Every context and reason arrives, and one denial outweighs any approval. */
export function combine(verdicts: readonly Verdict[]): Verdict {
  const all = (key: "context" | "deny" | "ask" | "warning"): string | undefined =>
    [...new Set(verdicts.flatMap((verdict) => verdict[key] ?? []))].join("\n\n") || undefined;
  return {
    context: all("context"),
    deny: all("deny"),
    ask: all("ask"),
    allow: verdicts.some((verdict) => verdict.allow),
    rewrite: verdicts.findLast((verdict) => verdict.rewrite)?.rewrite,
    warning: all("warning"),
  };
}
