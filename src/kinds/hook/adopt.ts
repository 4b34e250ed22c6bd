import { hookSchema } from "../../config/schema.ts";
import { isObject, type JsonObject, valueAt } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import type { Harness } from "../../harness/schema.ts";
import { portableTool } from "../../harness/tools.ts";
import { isPlainMatcher } from "../../hooks/protocol.ts";
import type { SourceFile } from "../../system/validate.ts";
import { validate } from "../../system/validate.ts";
import { holdsSecret } from "../mcp/secrets.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { type NativeCopy, NotAdoptable } from "../shared/native-copy.ts";
import { isEjected } from "./ejected.ts";
import { hookFrom } from "./item.ts";
import { commandOf, countsMilliseconds, exactSettings, portableMatcher, timeoutOf } from "./read.ts";

const HANDLER_KEYS = new Set([
  "type",
  "command",
  "bash",
  "matcher",
  "timeout",
  "timeoutSec",
  "name",
  "description",
  "statusMessage",
  "failClosed",
]);

/** Claude Code ignores `once` in a settings file. */
const PORTABLE_KEYS = new Set(["if", "args", "async", "asyncRewake", "shell", "once"]);

const NEEDS_NODE =
  "it now starts through Node. On a machine without Node 20.19 or newer it does not run, and a guard lets the call through unless you set fail-closed.";

export function adoptHook(found: Found, site: NativeSite): NativeCopy {
  const { harness } = found.surface;
  const { event, matcher: given, handler = null, matchers = [given] } = found.hook ?? {};
  const command = commandOf(handler);
  if (event === undefined) throw new NotAdoptable(`its event, ${found.at?.at(-1)}, is none that tackroom knows.`);
  if (command === undefined || !isObject(handler))
    throw new NotAdoptable(`it is not a command, but of type ${JSON.stringify(valueAt(handler, ["type"]) ?? "none")}.`);
  if (isEjected(site, event, command))
    throw new NotAdoptable("`eject` left it a relay of its own, which still runs it in each harness that had it.");
  const isPortable = harness.hooks?.portable;
  const lost = Object.keys(handler).filter((key) => !HANDLER_KEYS.has(key) && !(isPortable && PORTABLE_KEYS.has(key)));
  if (findSecrets([command, handler.args ?? []].flat().join(" ")).length > 0)
    throw new NotAdoptable("its command holds a literal secret. Move that to a variable first.");

  const isKept = !isPortable || lost.length > 0;
  const matcher = anyOf((isKept ? [given] : matchers).map((each) => portableMatcher(event, each, [harness])));
  const essence = { matcher: withoutSynonyms(matcher ?? "", site), condition: String(handler.if ?? "") };
  if (isKept) {
    const why = isPortable
      ? `it has "${lost.join('", "')}", which no other harness knows`
      : "its script may expect payloads that no other harness sends";
    return { found, essence, ...asWritten(found, site, handler, why, lost.length > 0) };
  }
  const timeout = timeoutOf(handler, countsMilliseconds(harness));
  const variable = harness.hooks?.dialect?.project_env;
  const table: JsonObject = {
    event,
    ...(typeof handler.description === "string" && handler.description && { description: handler.description }),
    ...(matcher && { matcher }),
    // The relay sets this variable under every harness.
    command: variable ? command.replaceAll(variable, "CLAUDE_PROJECT_DIR") : command,
    ...(handler.args !== undefined && { args: handler.args }),
    ...(timeout && { timeout }),
    ...exactSettings(event, handler),
    ...(handler.failClosed === true && { "fail-closed": true }),
  };
  // What tackroom.toml would refuse must not get there.
  const sourceFile: SourceFile = { file: found.place, code: "invalid_item", lineOf: () => undefined };
  hookFrom(found.name, validate(hookSchema, table, sourceFile), sourceFile, []);
  const neededNode = /(^|[\s;&|(])(node|npx|npm|pnpm|yarn)\s/.test(command);
  return { found, table, essence, rank: 1, remarks: neededNode ? [] : [NEEDS_NODE] };
}

/** One matcher that takes whatever one of these does. */
function anyOf(matchers: readonly (string | undefined)[]): string | undefined {
  const given = [...new Set(matchers)].filter((each) => each !== undefined);
  if (matchers.includes(undefined)) return undefined;
  if (given.length === 1) return given[0];
  if (given.every(isPlainMatcher)) return [...new Set(given.flatMap((each) => each.split("|")))].sort().join("|");
  return given.map((each) => (isPlainMatcher(each) ? `^(${each})$` : each)).join("|");
}

/** `Edit|MultiEdit` takes the same calls as `Edit`. */
function withoutSynonyms(matcher: string, { known }: NativeSite): string {
  const names = isPlainMatcher(matcher) ? matcher.split("|") : [matcher];
  const isCovered = (name: string): boolean =>
    names.some((other) => other !== name && other === portableTool(name, known.values()));
  return names.filter((name) => !isCovered(name)).join("|");
}

/** The copy as an entry for its own harness. Beside a portable copy, it stays only if it has keys that the other lacks. */
function asWritten(
  found: Found,
  site: NativeSite,
  handler: JsonObject,
  why: string,
  hasMore: boolean,
): Omit<NativeCopy, "found" | "essence"> {
  const { name, place, value: group, hook } = found;
  if (holdsSecret("", handler))
    throw new NotAdoptable(`its entry in ${place} holds a literal secret. Move that to a variable first.`);
  const written = String(found.at?.at(-1));
  const entry = isObject(group) && group.hooks !== undefined ? { ...group, hooks: [handler] } : handler;
  const { key } = writerOf(found, site, written);
  return {
    table: { event: String(hook?.event) },
    alone: why,
    rank: 0,
    specifics: (base) => (base.alone || hasMore ? [[["hooks", name, "native", key], { [written]: entry }]] : []),
  };
}

/** Of the harnesses that read one folder, that whose own name for the event this is. */
function writerOf({ readers, surface, hook }: Found, { known }: NativeSite, written: string): Harness {
  const speaks = ({ hooks }: Harness): boolean => {
    const event = hook?.event && hooks?.dialect?.events[hook.event];
    return hooks?.shape === "structured-dir" && event !== undefined && (event.name ?? hook?.event) === written;
  };
  const sharers = surface.shape === "structured-dir" ? readers.flatMap((key) => known.get(key) ?? []) : [];
  return sharers.find(speaks) ?? surface.harness;
}
