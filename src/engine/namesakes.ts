import { globalScope } from "../config/scope.ts";
import { sectionOf } from "../harness/surfaces.ts";
import { parseId } from "../model/item-id.ts";
import { KINDS } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Rendered } from "../render/context.ts";
import { valueDigest } from "../system/hash.ts";
import { scan } from "./scan.ts";
import type { Setup } from "./setup.ts";

const EFFECTS = {
  "global-wins": "is loaded in its place",
  neither: "makes the harness answer to neither",
  merge: "is merged into it key by key, which can hand it that one's variables, or stop the harness",
};

/** Most harnesses prefer a project's item to a global one of its name. This reports where one does not. */
export function globalNamesakes({ scope, disk, selected, extra }: Setup, { deliveries, outputs }: Rendered): Notice[] {
  if (scope.kind === "global" || scope.root === scope.machine.home) return [];
  return [...selected, ...extra].flatMap((harness) => {
    const kinds = KINDS.filter((kind) => sectionOf(harness, kind)?.namesakes);
    const found = kinds.length > 0 ? scan(globalScope(scope.machine), disk, [harness], {}, kinds).found : [];
    return found.flatMap(({ kind, name, place, value, disabled }): Notice[] => {
      const effect = sectionOf(harness, kind)?.namesakes;
      const twin = deliveries.find(
        (each) =>
          each.harness === harness.key && each.name === name && (each.installsAs ?? parseId(each.item)?.kind) === kind,
      );
      const isSame = (): boolean =>
        value !== undefined &&
        outputs.some((each) => each.kind === "entry" && valueDigest(each.value) === valueDigest(value));
      if (!twin || !effect || disabled || isSame()) return [];
      const message = `its namesake in ${place} ${EFFECTS[effect]}. Rename one of them.`;
      return [{ level: "warning", item: twin.item, harnesses: [harness.key], message }];
    });
  });
}
