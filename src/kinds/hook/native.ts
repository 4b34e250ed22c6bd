// Hooks that are registered as their author wrote them for one harness, with no relay between.

import { posix } from "node:path";
import type { Harness } from "../../harness/schema.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { deliver, emit, note, type RenderContext, unsupported } from "../../render/context.ts";
import { safeName } from "../../render/runtime.ts";
import type { Hook } from "./item.ts";
import { nativeEntries } from "./read.ts";

/** Whether the harness of `reader` runs the hooks in the file at `place`. */
export function readsFile(reader: Surface, place: string): boolean {
  if (reader.shape !== "structured-dir") return reader.path === place;
  return posix.dirname(reader.path) === posix.dirname(place);
}

/** Registers the hook's own entries, and gives the harnesses that are still to get it through the relay. */
export function registerNative(
  context: RenderContext,
  hook: Hook,
  wanted: readonly Harness[],
  surfaces: readonly Surface[],
): readonly Harness[] {
  const { native } = hook;
  if (!native) return wanted;
  const own = surfaces.filter(({ use }) => use === "own");
  const served = new Set<Harness>();
  const places: string[] = [];
  for (const surface of own) {
    const { harness, path } = surface;
    const events = native[harness.key];
    if (!events || !wanted.includes(harness) || served.has(harness) || harness.hooks?.carrier) continue;
    const readers = own.filter((other) => readsFile(other, path)).map((other) => other.harness);
    const serves = readers.filter((reader) => wanted.includes(reader));
    places.push(path);
    for (const { written, value, command = "" } of nativeEntries(events)) {
      const entry = {
        kind: "entry",
        format: surface,
        at: [...surface.key, written],
        member: `=${command}`,
        value,
      } as const;
      emit(context, hook, serves, path, entry, surface.local);
    }
    for (const reader of readers) {
      if (!serves.includes(reader))
        note(context, "warning", hook, reader, `reaches it all the same, as it reads ${path} too.`);
      else deliver(context, hook, reader, { state: "enforced", name: safeName(hook.name), places: [path] });
      served.add(reader);
    }
  }
  const rest = wanted.filter((harness) => !served.has(harness));
  if ((hook.command ?? hook.script) !== undefined) return rest;
  const writers = Object.keys(native).join(" and ");
  const sees = (harness: Harness): boolean =>
    surfaces.some((other) => other.harness === harness && places.includes(other.path));
  for (const harness of rest.filter((each) => !sees(each)))
    unsupported(context, hook, harness, `it is written for ${writers}, and has no "command"`);
  return [];
}
