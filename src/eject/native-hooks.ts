// Hooks that a harness can run by itself, with the same meaning as through the relay.

import { isObject, type Json } from "../formats/editor.ts";
import { fillObject } from "../formats/template.ts";
import type { Harness } from "../harness/schema.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import { DEFAULT_TIMEOUT } from "../hooks/protocol.ts";
import type { Hook } from "../kinds/hook/item.ts";
import { exactSettings } from "../kinds/hook/read.ts";
import { idOf } from "../model/item-id.ts";
import type { Path } from "../model/paths.ts";
import { isInside } from "../system/paths.ts";
import type { Placed, Site } from "./site.ts";

/** By the entry that starts the relay, the one that starts the hook itself. */
export function nativeHooks({ plan: { setup }, scope, outputs }: Site): Map<Placed, Json> {
  const harnesses = [...setup.selected, ...setup.extra];
  const hooks = new Map(setup.items.flatMap((item) => (item.kind === "hook" ? [[idOf(item), item] as const] : [])));
  const native = new Map<Placed, Json>();
  for (const output of outputs) {
    const hook = output.kind === "entry" ? hooks.get(output.items[0] ?? "") : undefined;
    const harness = harnesses.find(({ key }) => key === output.harnesses[0]);
    if (!hook || !harness?.hooks?.portable || !harness.hooks.dialect?.verbatim || !needsNoRelay(hook)) continue;
    // Another harness that runs this file's hooks would run this one twice, and only the relay can step aside for it.
    const readers = harnesses.filter((each) =>
      surfacesOf(each, "hook", output.layer, scope.machine).some(({ path }) => path === output.place),
    );
    if (readers.length === 1 && readers[0] === harness) native.set(output, entryOf(hook, harness));
  }
  return native;
}

function needsNoRelay({ exact, command, args = [], failClosed, env, files, plugin }: Hook): boolean {
  const usesRelay = [command, ...args].some((word) => word?.includes("TACKROOM_"));
  return Boolean(exact && command) && !failClosed && !files && !plugin && !usesRelay && Object.keys(env).length === 0;
}

function entryOf(hook: Hook, { hooks }: Harness): Json {
  const { command, matcher, timeout, args, shell } = hook;
  const entry = fillObject(hooks?.dialect?.events[hook.event]?.entry ?? hooks?.dialect?.entry ?? {}, {
    command,
    matcher,
    seconds: timeout === exactSettings(hook.event, {}).timeout ? undefined : (timeout ?? DEFAULT_TIMEOUT),
    if: hook.if,
    async: hook.async === true || undefined,
    rewake: hook.async === "rewake" || undefined,
    status: hook.statusMessage,
  });
  const more = { ...(args && { args: [...args] }), ...(shell && { shell }) };
  const [handler] = Array.isArray(entry.hooks) ? entry.hooks : [];
  return isObject(handler) ? { ...entry, hooks: [{ ...handler, ...more }] } : { ...entry, ...more };
}

/** The runtime's files that only those hooks needed. */
export function unneededRuntime({ outputs, from }: Site, native: ReadonlyMap<Placed, Json>): Path[] {
  const usesOf = ({ items, harnesses }: Placed): string[] => harnesses.map((key) => `${items[0]} ${key}`);
  const freed = new Set([...native.keys()].flatMap(usesOf));
  for (const output of outputs)
    if (output.kind === "entry" && !native.has(output)) for (const use of usesOf(output)) freed.delete(use);
  const isFreed = (output: Placed): boolean =>
    output.harnesses.length > 0 && usesOf(output).every((use) => freed.has(use));
  const runtime = outputs.filter(({ kind, path }) => kind === "file" && isInside(from, path));
  const needed = new Set(runtime.filter((output) => !isFreed(output)).map(({ path }) => path));
  return runtime.map(({ path }) => path).filter((path) => !needed.has(path));
}
