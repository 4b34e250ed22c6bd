// A subfolder's AGENTS.md stays where it is. Each harness gets the least that makes it arrive once the folder is used.

import { posix } from "node:path";
import type { Harness } from "../../harness/schema.ts";
import { idOf } from "../../model/item-id.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { deliver, note, type RenderContext, recipients, unsupported } from "../../render/context.ts";
import { dataFile } from "../../render/runtime.ts";
import type { Hook } from "../hook/item.ts";
import { renderHooks } from "../hook/render.ts";
import type { Instructions } from "./item.ts";
import {
  bringThrough,
  carrierOf,
  hiderIn,
  isHiddenAnywhere,
  isHiddenOnThisMachine,
  nameInSetting,
} from "./own-files.ts";

export function renderNested(context: RenderContext, root: Instructions, items: readonly Instructions[]): void {
  const relayed = new Map<Harness, Instructions[]>();
  for (const item of items)
    for (const harness of recipients(context, item)) {
      if (!arrivesAtStart(context, root, item, harness)) continue;
      const { nested } = harness.context ?? {};
      if (nested === "on-use") deliver(context, item, harness, { places: [item.name] });
      else if (harness.hooks?.dialect?.events.PostToolUse?.context) {
        relayed.set(harness, [...(relayed.get(harness) ?? []), item]);
        deliver(context, item, harness, { places: [item.name] });
      } else if (nested === undefined) unsupported(context, item, harness, "it reads no subfolder's instructions");
      else {
        deliver(context, item, harness, { places: [item.name] });
        note(context, "warning", item, harness, "it reads this only when it is started in that folder.");
      }
    }
  if (relayed.size > 0) renderHook(context, [...relayed.keys()], [...new Set([...relayed.values()].flat())]);
}

/** Adds what the harness needs to read it when started in that folder. False, and reported, where nothing helps. */
function arrivesAtStart(context: RenderContext, root: Instructions, item: Instructions, harness: Harness): boolean {
  const { facts } = context;
  const { mode, imports, import_in: shim, file: pointer, reads = [] } = harness.context ?? {};
  if (carrierOf(facts, item, harness)) return true;
  // With the setting, a root whose own file imports AGENTS.md would arrive twice.
  if (mode === "setting" && !carrierOf(facts, root, harness))
    return nameInSetting(context, item, harness) !== undefined;
  const own = pointer ?? reads[0];
  if (mode !== "native" && own !== undefined && imports) {
    bringThrough(context, item, harness, posix.join(item.dir ?? "", own), { mayLink: false, local: false });
    return true;
  }
  const hider = hiderIn(facts, harness, item.dir);
  const isHidden = hider !== undefined || isHiddenAnywhere(facts, harness);
  const file = shim === undefined ? hider : posix.join(item.dir ?? "", shim);
  if (imports && file !== undefined && (isHidden || isHiddenOnThisMachine(context, harness)))
    bringThrough(context, item, harness, file, { mayLink: true, local: !isHidden });
  else if (hider !== undefined) {
    unsupported(context, item, harness, `it reads ${hider} instead. Move that text into ${item.name}`);
    return false;
  }
  return true;
}

function renderHook(context: RenderContext, harnesses: readonly Harness[], items: readonly Instructions[]): void {
  const [first, ...others] = items as [Instructions, ...Instructions[]];
  const file = (path: string, bytes: Buffer): TreeFile => ({ path, bytes, executable: false });
  const hook: Hook = {
    kind: "hook",
    name: "nested-instructions",
    origin: first.origin,
    owner: { ...first, via: others.map(idOf) },
    harnesses: harnesses.map(({ key }) => key),
    event: "PostToolUse",
    module: "nested.cjs",
    files: [
      file("nested.cjs", context.facts.runtime("nested.cjs")),
      file("files.json", Buffer.from(dataFile(items.map(({ name }) => name)))),
    ],
    env: {},
    failClosed: false,
    enforcedOnly: true,
  };
  // Its deliveries are those of the instructions.
  renderHooks({ ...context, deliveries: [] }, [hook]);
  for (const harness of harnesses.filter(({ trust }) => trust?.hook ?? trust?.project))
    note(
      context,
      "info",
      first,
      harness,
      "from the root, a subfolder's instructions arrive through a hook, once you trust it.",
    );
}
