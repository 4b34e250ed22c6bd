import { resolve } from "node:path";
import { defines } from "../../config/definitions.ts";
import type { Scope } from "../../config/scope.ts";
import { idOf } from "../../model/item-id.ts";
import { expandHome, leavesFolder } from "../../system/paths.ts";
import { invalid } from "../../system/validate.ts";
import { type ItemRoot, refuse } from "../shared/item-root.ts";
import type { OwnItems } from "../shared/own-items.ts";
import { type Hook, hookFrom } from "./item.ts";

function withScript(hook: Hook, scope: Scope, itemRoot: ItemRoot): Hook {
  if (hook.script === undefined) return hook;
  const path = resolve(scope.base, expandHome(hook.script, scope.machine.home));
  if (itemRoot.disk.kind(itemRoot.disk.realPath(path)) !== "file") {
    const base = scope.kind === "project" ? "the project" : itemRoot.label(scope.base);
    throw refuse(
      itemRoot,
      path,
      `no such file. A hook's "script" is a path from ${base}; a shell line goes in "command".`,
    );
  }
  return hook.script.startsWith("~") ? { ...hook, script: path } : hook;
}

/** The hooks that tackroom.toml defines. A fault in that file stops the run, and a missing script leaves out one hook. */
export function readOwnHooks({ scope, config, itemRoot, add }: OwnItems): void {
  for (const [name, settings] of Object.entries(config.settings.hooks ?? {})) {
    if (!defines(name, settings)) continue;
    const hook = hookFrom(name, settings, config, ["hooks", name]);
    if (scope.kind === "project" && !config.personal && leavesFolder(hook.script ?? ""))
      throw invalid(config, ["hooks", name, "script"], `the script of hook "${name}" must be inside the project.`);
    add(idOf(hook), () => (settings.enabled === false ? hook : withScript(hook, scope, itemRoot)));
  }
}
