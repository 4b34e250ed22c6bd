import type { Scope } from "../../config/scope.ts";
import type { Item } from "../../kinds/index.ts";
import type { Notice } from "../../model/notice.ts";
import { NameResolver } from "./names.ts";
import { PathResolver } from "./paths.ts";

/** The items, each with what it points at. Rendering has those references follow their targets. */
export function withReferences(
  scope: Scope,
  items: readonly Item[],
  report: (notice: Notice) => void,
  { isPacked = false } = {},
): Item[] {
  const enabled = items.filter(({ disabled }) => !disabled);
  const [pathResolver, nameResolver] = [new PathResolver(scope, enabled, isPacked), new NameResolver(enabled)];
  return items.map((item): Item => {
    if (item.disabled) return item;
    if (item.kind === "hook") return item.offered && !isPacked ? nameResolver.renamed(item) : item;
    const [{ paths, linked }, names] = [pathResolver.resolve(item), nameResolver.resolve(item, report)];
    if (paths.size + names.size > 0) return { ...item, references: { paths, names, linked } };
    return item.references ? { ...item, references: undefined } : item;
  });
}
