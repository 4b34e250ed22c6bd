import { closeSync, lutimesSync, openSync } from "node:fs";
import { join } from "node:path";
import type { HookRun } from "../model/memory.ts";
import { cachedFiles, cacheName, quietly } from "./cache.ts";
import { CACHE_FOLDER, hasCache, openCache } from "./places.ts";

/** Leaves the time of a hook's run on an empty file. */
export function noteRun(root: string, host: string, event: string): void {
  const name = `ran.${cacheName(host)}.${cacheName(event)}`;
  const now = Date.now() / 1000;
  try {
    hasCache(root);
    lutimesSync(`${root}/${CACHE_FOLDER}/${name}`, now, now);
  } catch {
    quietly(() => closeSync(openSync(join(openCache(root), name), "wx")));
  }
}

/** When each hook last ran in this checkout. That does not show that the model saw its context. */
export function hookRuns(root: string): HookRun[] {
  return cachedFiles(root).flatMap(({ name, changed }) => {
    const [kind, host = "", event = ""] = name.split(".");
    return kind === "ran" ? [{ host, event, at: changed.toISOString() }] : [];
  });
}
