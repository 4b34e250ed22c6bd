import { compare } from "../system/hash.ts";
import { builtInManifests } from "./load.ts";
import type { CatalogFolderKind, PluginFormat } from "./schema.ts";

/** Where other people's repositories keep items and plugins for the harnesses. Each list is in the order of search. */
export interface CatalogLayouts {
  /** Skills come first. */
  readonly folders: readonly { readonly kind: CatalogFolderKind; readonly path: string }[];
  readonly marketplaces: readonly string[];
  readonly plugins: readonly PluginFormat[];
}

let layouts: CatalogLayouts | undefined;

/** From the built-in manifests alone, without a user's changes: a source must offer the same items to a whole team. */
export function catalogLayouts(): CatalogLayouts {
  if (layouts) return layouts;
  const sections = [...builtInManifests().values()].flatMap(({ catalog }) => catalog ?? []);
  const folders = sections.flatMap((section) => section.folders ?? []);
  const ranked = <T extends { rank: number }>(files: T[]): T[] => files.sort((a, b) => a.rank - b.rank);
  layouts = {
    folders: [
      ...folders.filter(({ kind }) => kind === "skill").sort((a, b) => compare(a.path, b.path)),
      ...folders.filter(({ kind }) => kind !== "skill"),
    ],
    marketplaces: ranked(sections.flatMap((section) => section.marketplaces ?? [])).map(({ file }) => file),
    plugins: ranked(sections.flatMap((section) => section.plugins ?? [])),
  };
  return layouts;
}
