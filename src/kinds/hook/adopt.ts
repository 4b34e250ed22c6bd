import { isObject, type JsonObject } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import type { Found } from "../shared/found.ts";
import { type NativeCopy, NotAdoptable, notWrittenBack } from "../shared/native-copy.ts";
import { commandOf, countsMilliseconds, portableMatcher, timeoutOf } from "./read.ts";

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

  const matcher = portableMatcher(event, given, [harness]);
  const timeout = timeoutOf(handler, countsMilliseconds(harness));
  const variable = harness.hooks?.dialect?.project_env;
  const description = [handler.description, handler.statusMessage].filter((text) => typeof text === "string").join(" ");
  const table: JsonObject = {
    event,
    ...(description && { description }),
    ...(matcher && { matcher }),
    // The relay sets this variable under every harness.
    command: variable ? command.replaceAll(variable, "CLAUDE_PROJECT_DIR") : command,
    ...(timeout && { timeout }),
    ...(handler.failClosed === true && { "fail-closed": true }),
  };
  const isPortable = harness.hooks?.portable;
  const unfit = `its script is written for ${harness.name}'s own payloads, and not the portable ones.`;
  return { found, table, essence: { matcher: matcher ?? "" }, rank: isPortable ? 1 : 0, ...(!isPortable && { unfit }) };
}
