import { configPath, parseConfig } from "../config/config.ts";
import { placeOf, type Scope } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { isObject, valueAt } from "../formats/editor.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { liveDisk } from "../system/disk.ts";
import { isTracked } from "../system/git.ts";
import { readText } from "../system/read.ts";
import { fitsIn, strategyPlace } from "./provider.ts";
import { notifyCommand, statusEvents, usesNotify } from "./wiring.ts";

const KEY = ["fleet", "status-hooks"];

/** The file that holds this user's own choices for the scope. */
const personalPath = (scope: Scope): string => configPath(scope, scope.kind === "project");

export function hookedIn(scope: Scope): string[] {
  const file = placeOf(scope, personalPath(scope));
  return parseConfig(readText(liveDisk, personalPath(scope), file) ?? "", file).settings.fleet?.["status-hooks"] ?? [];
}

/** The first of these scopes in which the harness's hooks would change nothing that git tracks. */
export function scopeFor(harness: Harness, scopes: readonly Scope[], known: Harnesses): Scope | undefined {
  return scopes.find((scope) => {
    const place = scope.kind === "project" ? strategyPlace(harness, scope, known) : undefined;
    const tracked = place !== undefined && isTracked(scope.root, scope.machine.env, place);
    return fitsIn(harness, scope, known) && !tracked;
  });
}

/** Sets the list of harnesses that have status hooks. A personal file that held nothing else goes with it. */
export function setHooked(edits: EditSet, scope: Scope, hooked: readonly string[]): void {
  const path = personalPath(scope);
  const keys = [...new Set(hooked)];
  if (keys.length > 0) {
    if (scope.kind === "global" && !liveDisk.kind(path)) edits.set(["harnesses"], []);
    edits.set(KEY, keys, scope.kind === "project");
    return;
  }
  edits.edit(path, "toml", (editor, draft) => {
    const table = valueAt(editor.parse(draft.text), KEY.slice(0, 1));
    if (!isObject(table) || table["status-hooks"] === undefined) return draft;
    return editor.unset(draft, Object.keys(table).length === 1 ? KEY.slice(0, 1) : KEY);
  });
  const left = edits.disk.state(path);
  if (scope.kind === "project" && left?.kind === "file" && left.bytes.toString().trim() === "") edits.remove(path);
}

/** The commands to register by hand, by the harness's own names for its events. */
export function manualWiring(harness: Harness): { event: string; matcher?: string | undefined; command: string }[] {
  if (usesNotify(harness)) return [{ event: "notify", command: notifyCommand(harness) }];
  return statusEvents(harness).map(({ state, event, matcher }) => ({
    event,
    matcher,
    command: `tackroom signal ${harness.key} ${state}`,
  }));
}
