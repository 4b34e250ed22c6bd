import type { HookSettings } from "../../config/schema.ts";
import type { Json, JsonObject } from "../../formats/editor.ts";
import type { ItemBase, TreeFile } from "../../model/item.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import { type FieldPath, invalid, type SourceFile } from "../../system/validate.ts";

export interface Hook extends ItemBase {
  readonly kind: "hook";
  readonly event: HookEvent;
  readonly description?: string | undefined;
  readonly matcher?: string | undefined;
  /** One of three: a file, a shell command, or a CommonJS file whose `handle` runs in the relay's own process. */
  readonly script?: string | undefined;
  readonly command?: string | undefined;
  readonly module?: string | undefined;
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
  const { event, script, command, description, timeout, env = {} } = settings;
  const fail = (key: string, cause: string): Error => invalid(sourceFile, [...at, key], `hook "${name}" ${cause}.`);
  if (event === undefined) throw fail("event", 'needs an "event"');
  if ((script === undefined) === (command === undefined)) throw fail("command", 'needs either "script" or "command"');
  const matcher = matcherFrom(settings.matcher?.trim() ?? "");
  try {
    new RegExp(matcher ?? "");
  } catch {
    throw fail("matcher", "has a matcher that is neither tool names joined by | nor a regular expression");
  }
  const failClosed = settings["fail-closed"] ?? false;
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
    ...(PERMISSION_RULE.test(matcher ?? "") && {
      remarks: [
        `its matcher "${matcher}" never matches: a matcher sees only the tool's name. Test the arguments in the hook.`,
      ],
    }),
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
