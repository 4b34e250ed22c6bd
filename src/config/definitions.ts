import type { HookSettings, ServerSettings } from "./schema.ts";

const SWITCHES = ["harnesses", "enabled", "native"];

/** Whether a table defines an item, rather than naming a source's or only switching one. */
export function defines(name: string, settings: ServerSettings | HookSettings): boolean {
  if (settings.source !== undefined) return false;
  const keys = Object.keys(settings);
  return keys.some((key) => !SWITCHES.includes(key)) || (keys.length === 0 && !name.includes("/"));
}
