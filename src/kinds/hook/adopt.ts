import { commandOf, type Found } from "../../engine/scan.ts";
import { isObject, type JsonObject } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import { slotPath } from "../../formats/template.ts";
import type { Harness } from "../../harness/schema.ts";
import { toolsOf } from "../../hooks/dialect.ts";
import { isPlainMatcher, TOOL_EVENTS } from "../../hooks/protocol.ts";
import { type NativeCopy, NotAdoptable, notWrittenBack } from "../shared/native-copy.ts";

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

/** Whether a script written for this harness reads and answers as a portable hook does. */
export function speaksPortable({ hooks }: Harness): boolean {
  return (
    !hooks?.dialect?.fields &&
    JSON.stringify(hooks?.dialect?.events.PreToolUse?.deny ?? "").includes("hookSpecificOutput")
  );
}

export function adoptHook(found: Found): NativeCopy {
  const { harness } = found.surface;
  const { event, matcher: given, handler = null } = found.hook ?? {};
  const command = commandOf(handler);
  if (event === undefined) throw new NotAdoptable(`its event, ${found.at?.at(-1)}, is none that other harnesses have.`);
  if (command === undefined || !isObject(handler)) throw new NotAdoptable("it is not a command.");
  const lost = Object.keys(handler).filter((key) => !HANDLER_KEYS.has(key));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  if (findSecrets(command).length > 0)
    throw new NotAdoptable("its command holds a literal secret. Move that to a variable first.");

  const tools = toolsOf(harness);
  const translate = (names: string): string =>
    [...new Set(names.split("|").flatMap((name) => tools[name] ?? name))].sort().join("|");
  const matcher =
    !given || given === "*"
      ? undefined
      : TOOL_EVENTS.includes(event) && isPlainMatcher(given)
        ? translate(given)
        : given;
  const limit = handler.timeout ?? handler.timeoutSec;
  const perSecond = slotPath(harness.hooks?.dialect?.entry ?? {}, "milliseconds") ? 1000 : 1;
  const variable = harness.hooks?.dialect?.project_env;
  const description = [handler.description, handler.statusMessage].filter((text) => typeof text === "string").join(" ");
  const table: JsonObject = {
    event,
    ...(description && { description }),
    ...(matcher && { matcher }),
    // The relay sets this variable under every harness.
    command: variable ? command.replaceAll(variable, "CLAUDE_PROJECT_DIR") : command,
    ...(typeof limit === "number" && limit > 0 && { timeout: limit / perSecond }),
    ...(handler.failClosed === true && { "fail-closed": true }),
  };
  return { found, table, essence: { matcher: matcher ?? "" }, rank: speaksPortable(harness) ? 1 : 0 };
}
