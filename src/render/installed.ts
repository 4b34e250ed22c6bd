import type { Place } from "../model/paths.ts";
import type { Installed, Rendered } from "./context.ts";

export function installedBy({ outputs, deliveries }: Rendered): Installed {
  const installed = new Map<string, { places: Set<Place>; names: Map<string, string> }>();
  const entryOf = (id: string): { places: Set<Place>; names: Map<string, string> } => {
    const entry = installed.get(id) ?? { places: new Set(), names: new Map() };
    installed.set(id, entry);
    return entry;
  };
  // A skill's one tree may be in a folder that no selected harness reads.
  for (const { kind, place, items } of outputs)
    if (kind !== "entry" && items[0]?.startsWith("skill/")) entryOf(items[0]).places.add(place);
  for (const { item, harness, name, places, installsAs } of deliveries) {
    if (name !== undefined) entryOf(item).names.set(harness, name);
    for (const place of installsAs === undefined ? places : []) entryOf(item).places.add(place);
  }
  return installed;
}
