import type { Found } from "../kinds/shared/found.ts";
import type { ItemCell, ItemRow } from "../model/inventory.ts";
import { idOf, parseId } from "../model/item-id.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import { compare } from "../system/hash.ts";
import { holdFinder } from "./holds.ts";
import type { Plan } from "./plan.ts";
import { type ScanResult, scan, scanNested } from "./scan.ts";

/** What the harnesses hold beside the set-up's own items. */
export function unmanagedIn({ setup, deliveries, conflicts, past }: Plan): {
  found: Found[];
  notices: readonly Notice[];
} {
  const { found, notices } = scan(setup.scope, setup.disk, [...setup.selected, ...setup.extra], past);
  // What the user wrote, and an item merely agrees with or lives in, is that item.
  const key = (kind: string, name: string | undefined, place: string): string => `${kind} ${name} ${place}`;
  const blocked = new Set(conflicts.flatMap(({ items }) => items));
  const agreed = new Set(
    deliveries.flatMap(({ item, name, places }) =>
      blocked.has(item) ? [] : places.map((place) => key(parseId(item)?.kind ?? "", name, place)),
    ),
  );
  const inPlace = new Set(setup.items.flatMap((item) => (item.kind === "skill" && item.inPlace ? [item.name] : [])));
  return {
    found: found.filter(
      ({ kind, name, place }) => !agreed.has(key(kind, name, place)) && !(kind === "skill" && inPlace.has(name)),
    ),
    notices,
  };
}

/** With what the project's subfolders hold. */
export function unmanagedAnywhere(plan: Plan): ScanResult {
  const { scope, disk, selected, extra } = plan.setup;
  const [top, nested] = [unmanagedIn(plan), scanNested(scope, disk, [...selected, ...extra], plan.past)];
  return { found: [...top.found, ...nested.found], notices: [...top.notices, ...nested.notices] };
}

/** Every item against every harness, as things stand on disk. */
export function inventory(plan: Plan): { rows: ItemRow[]; notices: readonly Notice[] } {
  const { setup } = plan;
  const harnesses = [...setup.selected, ...setup.extra];
  const holdOn = holdFinder(setup.scope, setup.disk);
  const held = (key: string, kind: Kind, name: string): Partial<ItemCell> | undefined => {
    const harness = setup.known.get(key);
    const hold = harness && holdOn(harness, kind, name);
    return hold ? { state: "held", reason: `switched off by ${hold.setting}` } : undefined;
  };
  const troubles = new Map<string, Partial<ItemCell>>();
  const mark = (each: { items: readonly string[]; harnesses: readonly string[] }, cell: Partial<ItemCell>): void => {
    for (const item of each.items) for (const key of each.harnesses) troubles.set(`${item} ${key}`, cell);
  };
  for (const each of plan.drift) if (each.state !== "orphaned") mark(each, { state: each.state });
  for (const each of plan.conflicts) mark(each, { state: "conflict", reason: `${each.place} ${each.message}` });

  const rows = new Map<string, ItemRow>();
  for (const item of setup.items) {
    const { kind, name, dir, source, disabled } = item;
    const personal = item.personal || (item.ignored && setup.scope.kind === "project");
    const meant = harnesses.filter(({ key }) => item.harnesses?.includes(key) ?? true);
    const whole = disabled || kind === "plugin" ? meant : [];
    const cells = whole.map(({ key }) => [
      key,
      { state: disabled ? "disabled" : "installed", places: [], ...troubles.get(`${idOf(item)} ${key}`) },
    ]);
    rows.set(idOf(item), {
      kind,
      name,
      dir,
      managed: true,
      enabled: !disabled,
      source,
      personal: personal || undefined,
      harnesses: Object.fromEntries(cells),
    });
  }
  for (const { item, harness, state, reason, installsAs, places, name } of plan.deliveries) {
    const row = rows.get(item);
    if (!row) continue;
    const trouble =
      state === "unsupported"
        ? undefined
        : (troubles.get(`${item} ${harness}`) ?? held(harness, installsAs ?? row.kind, name ?? row.name));
    row.harnesses[harness] = { state, reason, installsAs, places, ...trouble };
  }
  const { found, notices } = unmanagedAnywhere(plan);
  for (const { kind, name, dir, place, readers, disabled } of found) {
    const id = `unmanaged ${dir} ${idOf({ kind, name })}`;
    const row = rows.get(id) ?? { kind, name, dir, managed: false, enabled: !disabled, harnesses: {} };
    for (const key of readers) {
      const places = [...new Set([...(row.harnesses[key]?.places ?? []), place])];
      row.harnesses[key] = { state: disabled ? "disabled" : "unmanaged", places, ...held(key, kind, name) };
    }
    rows.set(id, row);
  }
  const order = (a: ItemRow, b: ItemRow): number =>
    Number(b.managed) - Number(a.managed) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || compare(a.name, b.name);
  return { rows: [...rows.values()].sort(order), notices };
}
