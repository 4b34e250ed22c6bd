import { basename, join, relative, resolve } from "node:path";
import { isInside, toPosix } from "../../system/paths.ts";
import { readTree } from "../shared/item-root.ts";
import { type Packing, readWithin } from "../shared/packing.ts";
import type { Hook } from "./item.ts";

export function packHook(hook: Hook, packing: Packing): Hook[] {
  const { scope, itemRoot } = packing;
  if (hook.script === undefined || hook.files) {
    packing.warnOfFiles(hook, hook.command?.split(/[\s"';|&()]+/) ?? []);
    return [hook];
  }
  const script = resolve(scope.base, hook.script);
  const folder = join(scope.items, "hooks");
  if (!isInside(folder, script))
    return [{ ...hook, script: basename(script), files: packing.scriptAlone(hook, script) }];
  readWithin(itemRoot, script);
  return [
    { ...hook, script: toPosix(relative(folder, script)), files: readTree(itemRoot, folder), filesName: "hooks" },
  ];
}
