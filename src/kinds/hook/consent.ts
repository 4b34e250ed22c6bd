import { resolve } from "node:path";
import { readBytes } from "../../system/disk.ts";
import { pluginFilesOf } from "../plugin/item.ts";
import type { Found } from "../shared/found.ts";
import { type Auditable, filePassages, loosePassages, programSettings } from "../shared/passages.ts";
import { type ItemSite, type NativeRun, quoted, type Runnable, runnable, variableWords } from "../shared/runnable.ts";
import type { Hook } from "./item.ts";
import { commandOf } from "./read.ts";

export function hookRunnable(hook: Hook, { items, scope, disk }: ItemSite): Runnable {
  const { event, matcher, env, command, script, module, files } = hook;
  const words = [
    `on ${event}${matcher ? ` (${matcher})` : ""}:`,
    ...variableWords(env),
    command ?? script ?? module,
    hook.native && JSON.stringify(hook.native),
    ...(hook.args ?? []).map(quoted),
  ];
  const own = script && !files ? readBytes(disk, resolve(scope.base, script)) : undefined;
  return runnable(words, [...(files ?? []), ...pluginFilesOf(hook, items)], own);
}

export function nativeHookRuns({ hook, at }: Found): NativeRun {
  const value = hook?.handler ?? null;
  const line = commandOf(value);
  return { words: line === undefined ? [JSON.stringify(value)] : [`on ${at?.at(-1)}:`, line], value };
}

export function auditHook(hook: Hook): Auditable {
  const { command, description, matcher, env, files = [], origin } = hook;
  return {
    passages: [
      ...loosePassages(
        hook,
        command && [command, ...(hook.args ?? [])].join(" "),
        hook.native && JSON.stringify(hook.native),
        hook.statusMessage,
        description,
        matcher,
        ...Object.entries(env).flat(),
      ),
      ...filePassages(files, (path) => `${origin} (${path})`),
    ],
    settings: programSettings(env, command?.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? []),
  };
}
