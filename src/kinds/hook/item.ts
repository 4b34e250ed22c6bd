import type { HookSettings } from "../../config/schema.ts";
import type { Json, JsonObject } from "../../formats/editor.ts";
import { isTypeScript } from "../../hooks/interpreter.ts";
import { parseRule } from "../../hooks/permissions/rule.ts";
import type { Rules } from "../../hooks/protocol.ts";
import { TOOL_EVENTS } from "../../hooks/protocol.ts";
import type { ItemBase } from "../../model/item.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import { type FieldPath, invalid, type SourceFile } from "../../system/validate.ts";
import { nativeEntries } from "./read.ts";

export interface Hook extends ItemBase {
  readonly kind: "hook";
  readonly event: HookEvent;
  readonly description?: string | undefined;
  readonly matcher?: string | undefined;
  /** One of three: a file, a shell command, or a CommonJS file whose `handle` runs in the relay's own process. */
  readonly script?: string | undefined;
  readonly command?: string | undefined;
  readonly module?: string | undefined;
  /** With these, `command` is a program, and no shell runs it. */
  readonly args?: readonly string[] | undefined;
  readonly shell?: "powershell" | undefined;
  /** A permission rule that a call must match. */
  readonly if?: string | undefined;
  readonly async?: boolean | "rewake" | undefined;
  readonly statusMessage?: string | undefined;
  /** Leaves out all that tackroom adds to Claude Code's protocol. */
  readonly exact?: boolean | undefined;
  /** By harness and then by its name for the event, an entry to register there in place of the relay. */
  readonly native?: Readonly<Record<string, JsonObject>> | undefined;
  /** By the installed name of a server that came with it, the name that its script knows that server by. */
  readonly servers?: Readonly<Record<string, string>> | undefined;
  /** For the built-in check of a policy: its rules, and the item that its output belongs to. */
  readonly rules?: Rules;
  readonly owner?: ItemBase;
  /** Files that come with the hook. `script` or `module` is then among them, not relative to the scope's folder. */
  readonly files?: readonly TreeFile[];
  /** Names their folder in place of the hook's own name, so that hooks with the same files share one copy. */
  readonly filesName?: string;
  /** In seconds. */
  readonly timeout?: number | undefined;
  readonly env: Readonly<Record<string, string>>;
  readonly failClosed: boolean;
  /** Of no use as advisory text, so a harness that cannot run it gets nothing. */
  readonly enforcedOnly?: boolean;
  /** Meant only for the harnesses that have its event. */
  readonly optional?: boolean;
  /** Reaches its `harnesses` even where the set-up does not select them. */
  readonly anySelection?: boolean;
  /** Registered by these entries, which start one of `files`, and not through the harness's dialect and the relay. */
  readonly wiring?: Wiring;
}

export interface Wiring {
  readonly place: string;
  readonly syntax: "jsonc" | "toml";
  readonly seed?: JsonObject | undefined;
  readonly entries: readonly { readonly at: readonly string[]; readonly member?: string; readonly value: Json }[];
}

export function hookFrom(name: string, settings: HookSettings, sourceFile: SourceFile, at: FieldPath): Hook {
  const { event, script, command, description, timeout, env = {}, native } = settings;
  const fail = (key: string, cause: string): Error => invalid(sourceFile, [...at, key], `hook "${name}" ${cause}.`);
  if (event === undefined) throw fail("event", 'needs an "event"');
  const entries = Object.values(native ?? {}).flatMap(nativeEntries);
  const odd = entries.find((entry) => entry.command === undefined);
  if (odd) throw fail("native", `needs one handler with a command under "${odd.written}" in "native"`);
  if ((script === undefined) === (command === undefined) && (script !== undefined || entries.length === 0))
    throw fail("command", 'needs either "script" or "command"');
  const matcher = matcherFrom(settings.matcher?.trim() ?? "");
  try {
    new RegExp(matcher ?? "");
  } catch {
    throw fail("matcher", "has a matcher that is neither tool names joined by | nor a regular expression");
  }
  const failClosed = settings["fail-closed"] ?? false;
  const condition = settings.if === undefined ? undefined : parseRule(settings.if);
  if (typeof condition === "string") throw fail("if", `has an "if" that ${condition}`);
  if (condition && !TOOL_EVENTS.includes(event)) throw fail("if", `has an "if", but ${event} is about no tool`);
  if ((settings.args ?? settings.shell) !== undefined && command === undefined)
    throw fail("script", 'needs "command" for its "args" or "shell"');
  if (settings.async && failClosed) throw fail("async", "runs in the background, so it cannot be fail-closed");
  const remarks = [
    ...(PERMISSION_RULE.test(matcher ?? "") && TOOL_EVENTS.includes(event)
      ? [`its matcher "${matcher}" never matches: a matcher sees only the tool's name. Put that rule in "if".`]
      : []),
    ...(isTypeScript(script ?? "") ? ["its script is TypeScript, which runs only with Node 22.6 or newer."] : []),
  ];
  const path = script?.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
  return {
    kind: "hook",
    name,
    origin: sourceFile.file,
    event,
    description,
    matcher,
    script: path,
    command,
    timeout,
    env,
    failClosed,
    args: settings.args,
    shell: settings.shell === "powershell" ? settings.shell : undefined,
    if: settings.if,
    async: settings.async || undefined,
    statusMessage: settings["status-message"],
    exact: settings.exact || undefined,
    native,
    ...(remarks.length > 0 && { remarks }),
  };
}

/** Such as `Bash(git push*)`. */
const PERMISSION_RULE = /^\w+\([^|]*([\s:]|[^.]\*)[^|]*\)$/;

/** Claude Code also takes names with commas or spaces between. */
function matcherFrom(text: string): string | undefined {
  if (text === "" || text === "*") return undefined;
  return /^[\w-]+(\s*[|,]\s*[\w-]+)*$/.test(text) ? text.replace(/\s*[|,]\s*/g, "|") : text;
}

export function isHook(item: ItemBase | undefined): item is Hook {
  return item?.kind === "hook";
}
