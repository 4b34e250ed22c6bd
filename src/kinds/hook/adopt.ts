import { hookSchema } from "../../config/schema.ts";
import { isObject, type JsonObject, valueAt } from "../../formats/editor.ts";
import { findSecrets } from "../../formats/secrets.ts";
import type { SourceFile } from "../../system/validate.ts";
import { validate } from "../../system/validate.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { type NativeCopy, NotAdoptable, notWrittenBack } from "../shared/native-copy.ts";
import { isEjected } from "./ejected.ts";
import { hookFrom } from "./item.ts";
import { commandOf, countsMilliseconds, exactSettings, portableMatcher, timeoutOf } from "./read.ts";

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

/** Claude Code ignores `once` in a settings file. */
const PORTABLE_KEYS = new Set(["if", "args", "async", "asyncRewake", "shell", "once"]);

export function adoptHook(found: Found, site: NativeSite): NativeCopy {
  const { harness } = found.surface;
  const { event, matcher: given, handler = null } = found.hook ?? {};
  const command = commandOf(handler);
  if (event === undefined) throw new NotAdoptable(`its event, ${found.at?.at(-1)}, is none that tackroom knows.`);
  if (command === undefined || !isObject(handler))
    throw new NotAdoptable(`it is not a command, but of type ${JSON.stringify(valueAt(handler, ["type"]) ?? "none")}.`);
  if (isEjected(site, event, command))
    throw new NotAdoptable("`eject` left it a relay of its own, which still runs it in each harness that had it.");
  const isPortable = harness.hooks?.portable;
  const lost = Object.keys(handler).filter((key) => !HANDLER_KEYS.has(key) && !(isPortable && PORTABLE_KEYS.has(key)));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  if (findSecrets([command, handler.args ?? []].flat().join(" ")).length > 0)
    throw new NotAdoptable("its command holds a literal secret. Move that to a variable first.");

  const matcher = portableMatcher(event, given, [harness]);
  const timeout = timeoutOf(handler, countsMilliseconds(harness));
  const variable = harness.hooks?.dialect?.project_env;
  const description = [handler.description, !isPortable && handler.statusMessage]
    .filter((text) => typeof text === "string")
    .join(" ");
  const table: JsonObject = {
    event,
    ...(description && { description }),
    ...(matcher && { matcher }),
    // The relay sets this variable under every harness.
    command: variable ? command.replaceAll(variable, "CLAUDE_PROJECT_DIR") : command,
    ...(handler.args !== undefined && { args: handler.args }),
    ...(timeout && { timeout }),
    ...(isPortable && exactSettings(event, handler)),
    ...(handler.failClosed === true && { "fail-closed": true }),
  };
  // What tackroom.toml would refuse must not get there.
  const sourceFile: SourceFile = { file: found.place, code: "invalid_item", lineOf: () => undefined };
  hookFrom(found.name, validate(hookSchema, table, sourceFile), sourceFile, []);
  const unfit = `its script is written for ${harness.name}'s own payloads, and not the portable ones.`;
  return {
    found,
    table,
    essence: { matcher: matcher ?? "", condition: String(handler.if ?? "") },
    rank: isPortable ? 1 : 0,
    ...(!isPortable && { unfit }),
  };
}
