import { hookSchema } from "../../config/schema.ts";
import { isObject, type JsonObject } from "../../formats/editor.ts";
import type { Harnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { parseRule } from "../../hooks/permissions/rule.ts";
import { TOOL_EVENTS } from "../../hooks/protocol.ts";
import { type Hook, hookFrom } from "../../kinds/hook/item.ts";
import {
  commandOf,
  countsMilliseconds,
  eventNamed,
  exactSettings,
  handlersIn,
  portableMatcher,
  timeoutOf,
} from "../../kinds/hook/read.ts";
import { ROOT } from "../../model/item.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import { digest } from "../../system/hash.ts";
import { type SourceFile, validate } from "../../system/validate.ts";
import { shown } from "../address.ts";
import { type CatalogEntry, type Listing, slug, warn } from "../catalog/entries.ts";
import { textOf, wordsOf } from "../catalog/files.ts";
import type { PluginFolder } from "./manifest.ts";
import { anchored, portable, settingDefaults, stringsOf, variableFor, withDefaults, workingFolder } from "./root.ts";

/** One command of a hooks file. */
export interface Handler {
  readonly origin: string;
  readonly event: HookEvent;
  /** The harnesses in whose own dialect it is written; empty for the portable one. */
  readonly speakers: readonly Harness[];
  readonly matcher: string | undefined;
  readonly command: string;
  readonly fields: JsonObject;
}

/** Events hold groups of handlers or bare ones, and stand under "hooks", at the top, or under names of the author's. */
export function pluginHandlers(
  listing: Listing,
  document: JsonObject,
  origin: string,
  harnesses: Harnesses,
): Handler[] {
  const named = Object.values(document)
    .filter(isObject)
    .filter((set) => set.enabled !== false);
  const sets = isObject(document.hooks) ? [document.hooks] : [document, ...named];
  return sets.flatMap(handlersIn).flatMap(({ written, matcher, handler: fields }): Handler[] => {
    const leaveOut = (cause: string): [] => {
      warn(listing, `${origin}: a hook for "${shown(written)}" is left out, as ${cause}.`);
      return [];
    };
    if (!isObject(fields)) return [];
    const command = textOf(commandOf(fields));
    const meaning = eventNamed(written, matcher, harnesses);
    if (meaning === undefined) return leaveOut("tackroom has no such event");
    if ((fields.type ?? "command") !== "command")
      return leaveOut(`it is of type "${shown(wordsOf(fields.type))}", not a command`);
    if (command === undefined) return leaveOut("it has no shell command");
    const condition = fields.if === undefined ? undefined : parseRule(wordsOf(fields.if));
    if (typeof condition === "string") return leaveOut(`its "if" ${condition}`);
    if (condition && !TOOL_EVENTS.includes(meaning.event)) return leaveOut('it has an "if" that no such event meets');
    return [{ origin, ...meaning, matcher: textOf(matcher), command, fields }];
  });
}

/** Named by event and script, so that a name outlives reordering, a new neighbour and a change of arguments. */
export function hookEntries(plugin: PluginFolder, handlers: readonly Handler[]): CatalogEntry[] {
  const groups = new Map<string, Map<string, Handler>>();
  for (const handler of handlers) {
    const { event, matcher, command, fields } = handler;
    const scripts = wordsOf(command, fields.args)
      .slice(0, 2000)
      .match(/[\w-]+(?=\.(?:sh|bash|[cm]?[jt]s|py|rb|ps1|cmd)\b)/g);
    const stem = slug(scripts?.at(-1) ?? "", "");
    const when = event.replace(/\B[A-Z]/g, "-$&").toLowerCase();
    const redundant = when.replaceAll("-", "").includes(stem.replaceAll("-", ""));
    const name = slug(
      textOf(fields.name) ?? (redundant ? when : stem.startsWith(`${when}-`) ? stem : `${when}-${stem}`),
      when,
    );
    const identity = digest(JSON.stringify([event, matcher, command, fields.args])).slice(0, 6);
    // A hook with a condition must not make its namesake without one change its name.
    const key = fields.if === undefined ? name : `${name}-${digest(`${identity} ${wordsOf(fields.if)}`).slice(0, 6)}`;
    groups.set(key, (groups.get(key) ?? new Map<string, Handler>()).set(identity, handler));
  }
  return [...groups].flatMap(([shared, group]) =>
    [...group].map(([identity, handler]): CatalogEntry => {
      const name = group.size === 1 ? shared : `${shared}-${identity}`;
      return {
        kind: "hook",
        name,
        address: `${handler.origin} (${name})`,
        describe: () => textOf(handler.fields.description) ?? `${handler.event}: ${handler.command}`,
        read: (as) => readHook(plugin, as, handler),
      };
    }),
  );
}

function readHook(plugin: PluginFolder, name: string, handler: Handler): Hook {
  const { origin, event, fields, speakers } = handler;
  const remarks: string[] = [];
  if (speakers.length > 0) {
    const dialect = speakers.map((harness) => harness.name).join(" or ");
    remarks.push(`is written for ${dialect}, but gets the portable protocol's input and must answer in it.`);
  }

  const defaults = settingDefaults(plugin.manifest);
  const options = Object.entries(defaults).map(([setting, value]) => [
    `CLAUDE_PLUGIN_OPTION_${variableFor(setting)}`,
    value,
  ]);
  const convert = (text: string): string => portable(text, defaults, remarks);
  const timeout = timeoutOf(fields, plugin.format.milliseconds || speakers.some(countsMilliseconds));
  const table = {
    event,
    matcher: speakers.length > 0 ? portableMatcher(event, handler.matcher, speakers) : handler.matcher,
    description: textOf(fields.description),
    command: commandLine(plugin, handler, convert),
    ...exactSettings(event, fields),
    // Its script may be written for another harness's payload, and keeps what tackroom adds.
    ...(speakers.length > 0 && { exact: false, timeout: undefined }),
    ...(timeout && { timeout: Math.ceil(timeout) }),
    env: { ...Object.fromEntries(options), ...stringsOf(fields.env, (text) => convert(withDefaults(text, defaults))) },
    "fail-closed": fields.failClosed === true,
  };
  const sourceFile: SourceFile = { file: origin, code: "invalid_item", lineOf: () => undefined };
  const hook = hookFrom(name, validate(hookSchema, table, sourceFile), sourceFile, []);
  return {
    ...hook,
    remarks: [...new Set([...remarks, ...(hook.remarks ?? [])])].map((remark) => `${origin}: hook "${name}" ${remark}`),
  };
}

function commandLine(plugin: PluginFolder, { command, fields }: Handler, convert: (text: string) => string): string {
  // With "args" no shell is meant, so only the variables may still expand.
  const quoted = (word: string): string =>
    `"${(anchored(plugin, word) ?? word).replace(/["\\`]|\$(?!\{\w+\})/g, "\\$&")}"`;
  const line = Array.isArray(fields.args)
    ? [command, ...fields.args]
        .map((word) => quoted(convert(withDefaults(wordsOf(word), settingDefaults(plugin.manifest)))))
        .join(" ")
    : convert(command);
  const folder = workingFolder(plugin, fields.cwd);
  if (folder !== undefined && (folder !== ROOT || fields.cwd !== ".")) return `cd "${folder}" && ${line}`;
  return line.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"';&|()<>]+/g, (word, index: number) => {
    const starts = /^[\s;&|(]?$/.test(line.charAt(index - 1));
    const path = starts ? anchored(plugin, word.replace(/^(["'])(.*)\1$/, "$2")) : undefined;
    return path === undefined ? word : `"${path}"`;
  });
}
