// Turns what the hooks said into what one harness understands.

import type { Json, JsonObject } from "../formats/editor.ts";
import { isObject, valueAt } from "../formats/editor.ts";
import { fillObject } from "../formats/template.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import type { Dialect } from "./dialect.ts";
import { isStopping, type PortableEvent, parseObject, type Verdict } from "./protocol.ts";

/** The arguments of Claude Code's tools that change what a call does. A hook cannot know of a harness's others. */
const KNOWN_ARGUMENTS =
  /^(command|timeout|run_in_background|file_path|content|(old|new)_string|replace_all|offset|limit|pattern|path|glob|url|prompt|query)$/;

const joined = (...texts: (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join("\n\n") || undefined;

/** The verdict as far as this harness can act on it. What would hold a call back is never simply dropped. */
export function fitVerdict(dialect: Dialect, event: PortableEvent, verdict: Verdict): Verdict {
  if (verdict.asIs) return verdict;
  const name = event.hook_event_name;
  const can = dialect.events[name] ?? {};
  const warnings = [verdict.warning];
  let { context, deny, ask, stop, output } = verdict;
  const rewrite = verdict.rewrite && can.rewrite ? nativeInput(dialect, event, verdict.rewrite) : undefined;
  const rest = dialect.verbatim ? verdict.rest : undefined;

  if (verdict.rewrite && !rewrite)
    deny ??= `A hook wants this call made with ${JSON.stringify(verdict.rewrite)} instead.`;
  if (valueAt(verdict.rest, ["hookSpecificOutput", "permissionDecision"]) === "defer" && !rest)
    deny ??= "A hook wants this call put off until later.";
  if (ask !== undefined && !can.ask) [deny, ask] = [deny ?? `${ask} (Ask the user before going on.)`, undefined];
  // On a stop, context keeps the agent going, and an order to stop outweighs both.
  if (isStopping(name) && stop !== undefined) [context, deny] = [undefined, undefined];
  else if (isStopping(name) && !can.context && can.deny) [context, deny] = [undefined, joined(deny, context)];
  if (stop !== undefined && !can.stop) {
    if (deny === undefined && !isStopping(name)) {
      context = joined(context, `A hook asks you to stop now: ${stop}`);
      warnings.push(`A hook asked to stop (${stop}), which ${dialect.harness} cannot be made to do on ${name}.`);
    }
    stop = undefined;
  }
  if (deny !== undefined && !can.deny) {
    if (can.context) context = joined(context, deny);
    else warnings.push(deny);
    deny = undefined;
  }
  if (output !== undefined && !can.output) {
    warnings.push(`A hook replaced the tool's output, but ${dialect.harness} gives the model the original.`);
    output = undefined;
  }
  const lost = rest ? [] : fieldNames(verdict.rest).filter((field) => field !== "permissionDecision");
  if (lost.length > 0) warnings.push(`A hook's "${lost.join('", "')}" has no effect in ${dialect.harness}.`);

  const held = deny !== undefined;
  const isNative = dialect.verbatim || output === undefined;
  // Some harnesses take a replaced output only as an error, and then drop the context.
  const carriesContext = !isNative && can.output_hides_context;
  return {
    context: can.context && !carriesContext ? context : undefined,
    unheard: joined(verdict.unheard, can.context ? undefined : context),
    deny,
    ask: held ? undefined : ask,
    allow: verdict.allow && Boolean(can.allow) && !held && ask === undefined,
    rewrite: held ? undefined : rewrite,
    stop,
    output: isNative ? output : (joined(textOfOutput(output), carriesContext ? context : undefined) ?? "(no output)"),
    rest,
    warning: warnings.filter(Boolean).join("\n") || undefined,
  };
}

function fieldNames(fields: Json | undefined): string[] {
  return Object.entries(isObject(fields) ? fields : {}).flatMap(([key, value]) =>
    key === "hookSpecificOutput" || key === "decision" ? fieldNames(value) : key === "hookEventName" ? [] : [key],
  );
}

/** A result in one of Claude Code's shapes, as the text that a model is to get. */
function textOfOutput(output: Json | undefined): string {
  if (Array.isArray(output)) return output.map(textOfOutput).join("\n");
  if (!isObject(output)) return String(output ?? "");
  if (typeof output.stdout === "string") return [output.stdout, output.stderr].filter(Boolean).join("\n");
  const inner = output.text ?? output.file ?? output.content;
  return inner === undefined ? JSON.stringify(output) : textOfOutput(inner);
}

/** The new input replaces the old. Undefined where it leaves out an argument, and the harness can only add. */
function nativeInput(dialect: Dialect, event: PortableEvent, rewrite: JsonObject): JsonObject | undefined {
  if (dialect.verbatim) return rewrite;
  const original = isObject(event.tool_input) ? event.tool_input : {};
  const isBuiltIn = Object.hasOwn(dialect.tools, String(event.tool_name));
  const renamed = Object.entries(dialect.arguments ?? {}).filter(([native]) => native in original);
  const isOwn = (key: string): boolean => isBuiltIn && !KNOWN_ARGUMENTS.test(key);
  const input = { ...Object.fromEntries(Object.entries(original).filter(([key]) => isOwn(key))), ...rewrite };
  const sent = new Set(Object.keys(original));
  for (const [native, portable] of renamed) {
    // A hook that knows the harness's own name may have changed that one.
    const value = rewrite[portable] ?? rewrite[native];
    if (value === undefined) delete input[native];
    else input[native] = value;
    delete input[portable];
    sent.delete(portable);
  }
  const dropsSome = [...sent].some((key) => !(key in input));
  return dropsSome && dialect.events[event.hook_event_name]?.rewrite_merges ? undefined : input;
}

/** The JSON to print for a fitted verdict; undefined where the harness expects silence. */
export function toReply(dialect: Dialect, name: HookEvent, verdict: Verdict): JsonObject | undefined {
  if (verdict.asIs) return parseObject(verdict.asIs.stdout.trim());
  const can = dialect.events[name] ?? {};
  const event = can.name ?? name;
  const parts = [
    [true, can.pass, {}],
    [verdict.context, can.context === true ? dialect.context : can.context, { text: verdict.context }],
    [verdict.rewrite, can.rewrite, { input: verdict.rewrite }],
    [verdict.output !== undefined, can.output, { output: verdict.output }],
    [verdict.allow, can.allow, {}],
    [verdict.ask, can.ask, { reason: verdict.ask }],
    [verdict.deny, can.deny, { reason: verdict.deny }],
    [verdict.stop, can.stop, { reason: verdict.stop }],
    [verdict.warning, dialect.warn, { text: verdict.warning }],
  ] as const;
  const replies = parts.flatMap(([said, template, values]) =>
    said && isObject(template) ? [fillObject(template, { event, ...values })] : [],
  );
  const all = [...(verdict.rest ? [verdict.rest] : []), ...replies];
  return all.length > 0 ? all.reduce(overlaid) : undefined;
}

/** Unlike `merge`, this keeps a null, which a tool's input may hold. */
function overlaid(under: JsonObject, over: JsonObject): JsonObject {
  const shared = Object.entries(over).map(([key, value]) => {
    const other = under[key];
    return [key, isObject(value) && isObject(other) ? overlaid(other, value) : value];
  });
  return { ...under, ...Object.fromEntries(shared) };
}
