// Reads what a hook answered, by the rules of Claude Code's hook reference.

import type { Json, JsonObject } from "../formats/editor.ts";
import { isObject, valueAt } from "../formats/editor.ts";
import {
  type Ending,
  GUARDED,
  type HookSpec,
  isStopping,
  type PortableEvent,
  parseObject,
  type Verdict,
} from "./protocol.ts";

const LONGEST_REASON = 100_000;
const LONGEST_CONTEXT = 4 << 20;
const REPLY_KEYS =
  /^(hookSpecificOutput|decision|continue|stopReason|systemMessage|suppressOutput|terminalSequence|additionalContext|additional_context)$/;
const DECIDING_KEY = /"(hookSpecificOutput|permissionDecision|decision|continue)"\s*:/;
/** The events on which Claude Code gives the model a hook's plain output. */
const HEARS_TEXT = ["SessionStart", "UserPromptSubmit"];

export function verdictOf(spec: HookSpec, event: PortableEvent, ending: Ending): Verdict {
  const { code, failure } = ending;
  const [stdout, stderr] = [ending.stdout.trim(), ending.stderr.trim()];
  const denied = `Denied by the hook "${spec.name}".`;
  const reply = code === undefined ? undefined : replyIn(stdout, GUARDED.has(spec.event));
  const said = typeof reply === "object" ? readReply(reply, spec, denied) : undefined;
  if (code === 2) {
    const deny = said?.deny ?? (stderr || stdout || denied).slice(-LONGEST_REASON);
    const isHeeded =
      !spec.exact || spec.failClosed || !/^(SessionStart|SubagentStart|PermissionRequest)$/.test(spec.event);
    return isHeeded || said?.deny ? { ...said, deny, allow: false } : { ...said, warning: deny };
  }
  // A reply counts whatever the exit code, but a fail-closed hook that failed cannot let a call through with one.
  if (typeof said === "object" && (code === 0 || !spec.failClosed || said.deny !== undefined)) return said;
  if (code === 0 && reply === undefined) {
    const isHeard = !isStopping(spec.event) && (!spec.exact || HEARS_TEXT.includes(spec.event));
    return { [isHeard ? "context" : "unheard"]: stdout.slice(0, LONGEST_CONTEXT) || undefined };
  }
  const cause = failure ?? (code === 0 ? `printed a reply that ${reply}` : `exited with ${code}`);
  const trouble = `The hook "${spec.name}" ${cause}${stderr ? `: ${stderr.slice(-2000)}` : "."}`;
  // A broken Stop hook that always denied would never let the agent rest.
  if (!spec.failClosed || (isStopping(spec.event) && event.stop_hook_active)) return { warning: trouble };
  return { deny: `${trouble}\nIt is fail-closed. Ask the user to mend it; \`tackroom hook test\` runs it alone.` };
}

/** The reply, or what is wrong with it; undefined for plain text. A guard's reply counts among lines of logging too. */
function replyIn(stdout: string, isGuard: boolean): JsonObject | string | undefined {
  const whole = parseObject(stdout);
  if (whole) return checked(whole, isGuard);
  if (!isGuard) return /^\{\s*"hookSpecificOutput"/.test(stdout) ? "is not valid JSON" : undefined;
  const key = stdout.search(DECIDING_KEY);
  if (key < 0) return undefined;
  // It starts a line, and is the rest of the output or that one line.
  const starts = [...stdout.slice(0, key).matchAll(/^\{/gm)].slice(-20).map(({ index }) => index);
  const texts = starts.flatMap((start) => [stdout.slice(start), stdout.slice(start).split("\n", 1).join()]);
  const reply = texts
    .filter((text) => DECIDING_KEY.test(text))
    .map(parseObject)
    .find(Boolean);
  if (reply) return checked(reply, isGuard);
  return starts.length > 0 ? "is not valid JSON" : undefined;
}

function checked(reply: JsonObject, isGuard: boolean): JsonObject | string | undefined {
  const keys = Object.keys(reply);
  if (isGuard && "permissionDecision" in reply) return { hookSpecificOutput: reply };
  if (keys.length > 0 && !keys.some((key) => REPLY_KEYS.test(key))) return undefined;
  const decision = decisionIn(reply);
  const isKnown = decision === undefined || /^(deny|block|ask|allow|approve|defer)$/.test(decision);
  return isKnown || !isGuard ? reply : `has the unknown decision "${decision}"`;
}

function decisionIn(reply: JsonObject): string | undefined {
  const specific = reply.hookSpecificOutput;
  const given =
    valueAt(specific, ["permissionDecision"]) ?? valueAt(specific, ["decision", "behavior"]) ?? reply.decision;
  if (given === undefined || given === null) return undefined;
  return typeof given === "string" ? given.trim().toLowerCase() : JSON.stringify(given);
}

const text = (value: Json | undefined): string | undefined =>
  typeof value === "string" && value.trim() ? value : undefined;
const table = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

function readReply(reply: JsonObject, { event }: HookSpec, denied: string): Verdict {
  const { hookSpecificOutput, decision: _decision, reason, stopReason, continue: goesOn, ...top } = reply;
  const {
    systemMessage,
    suppressOutput: _unused,
    additionalContext: bare,
    additional_context: snake,
    ...topRest
  } = top;
  const {
    hookEventName: _event,
    permissionDecision: _choice,
    permissionDecisionReason,
    ...specific
  } = table(hookSpecificOutput);
  const {
    additionalContext,
    updatedInput,
    updatedToolOutput,
    updatedMCPToolOutput,
    decision: nested,
    ...rest
  } = specific;
  const { behavior: _behavior, message, updatedInput: approvedInput, ...nestedRest } = table(nested);

  const decision = decisionIn(reply);
  const why = text(permissionDecisionReason ?? message ?? reason ?? stopReason);
  const stop = goesOn === false ? (text(stopReason) ?? why ?? "Stopped by a hook.") : undefined;
  const denies = decision === "deny" || decision === "block" || (stop !== undefined && GUARDED.has(event));
  const rewrite = updatedInput ?? approvedInput;
  const others = {
    ...rest,
    ...(decision === "defer" && { permissionDecision: decision }),
    ...(Object.keys(nestedRest).length > 0 && { decision: nestedRest }),
  };
  const all = {
    ...topRest,
    ...(Object.keys(others).length > 0 && { hookSpecificOutput: { hookEventName: event, ...others } }),
  };
  return {
    context: text(additionalContext ?? bare ?? snake),
    deny: denies ? (why ?? denied) : undefined,
    ask: decision === "ask" ? (why ?? "A hook asks for your approval.") : undefined,
    allow: decision === "allow" || decision === "approve",
    rewrite: isObject(rewrite) ? rewrite : undefined,
    stop,
    output: updatedToolOutput ?? updatedMCPToolOutput ?? undefined,
    rest: Object.keys(all).length > 0 ? all : undefined,
    warning: text(systemMessage),
  };
}

/** The verdict for a harness that speaks the hook's own dialect, and so needs no translation where tackroom adds nothing. */
export function untranslated(spec: HookSpec, ending: Ending, verdict: Verdict, always: boolean): Verdict {
  const { code, stdout, stderr } = ending;
  const isPlainBlock = code === 2 && !parseObject(stdout.trim());
  if (always && spec.failClosed && verdict.deny !== undefined)
    return { ...verdict, asIs: { code: 2, stdout: "", stderr: verdict.deny } };
  if (code === undefined || !(always || spec.exact || (isPlainBlock && isStopping(spec.event) && stderr)))
    return verdict;
  // The harness puts the registered command before such a reason, and the model should see the hook's own.
  if (isPlainBlock && /^P(re|ost)ToolUse$/.test(spec.event)) {
    const reason = `[${spec.command ?? spec.script}]: ${stderr.slice(-LONGEST_REASON) || "No stderr output"}`;
    return {
      ...verdict,
      asIs: {
        code: 0,
        stdout: JSON.stringify(
          spec.event === "PostToolUse"
            ? { decision: "block", reason }
            : {
                hookSpecificOutput: {
                  hookEventName: spec.event,
                  permissionDecision: "deny",
                  permissionDecisionReason: reason,
                },
              },
        ),
        stderr: "",
      },
    };
  }
  const isOwnDenial = verdict.deny !== undefined && code !== 2 && (spec.failClosed || !parseObject(stdout.trim()));
  return isOwnDenial || (spec.failClosed && code === 2) ? verdict : { ...verdict, asIs: ending };
}

/** Every context and reason arrives, and one denial outweighs any approval. */
export function combine(verdicts: readonly Verdict[]): Verdict {
  if (verdicts.length === 1) return verdicts[0] as Verdict;
  const all = (key: "context" | "unheard" | "deny" | "ask" | "stop" | "warning"): string | undefined =>
    [...new Set(verdicts.flatMap((verdict) => verdict[key] ?? []))].join("\n\n") || undefined;
  const last = <K extends "rewrite" | "output" | "rest">(key: K): Verdict[K] =>
    verdicts.findLast((verdict) => verdict[key] !== undefined)?.[key];
  return {
    context: all("context"),
    unheard: all("unheard"),
    deny: all("deny"),
    ask: all("ask"),
    allow: verdicts.some((verdict) => verdict.allow),
    rewrite: last("rewrite"),
    stop: all("stop"),
    output: last("output"),
    rest: last("rest"),
    warning: all("warning"),
  };
}
