import { join, posix, relative } from "node:path";
import type { JsonObject } from "../../formats/editor.ts";
import { catalogLayouts } from "../../harness/catalog-layouts.ts";
import type { PluginFormat } from "../../harness/schema.ts";
import { toPosix } from "../../system/paths.ts";
import { has, locate, objectAt, type SourceFolder } from "../catalog/files.ts";

export interface PluginFolder extends SourceFolder {
  readonly format: PluginFormat;
  readonly manifest: JsonObject;
  /** How messages name the manifest. */
  readonly origin: string;
}

/** The first that a folder has decides. */
export function manifestFormatOf(place: SourceFolder): PluginFormat | undefined {
  return catalogLayouts().plugins.find(({ file }) => has(place, file));
}

/** A marketplace may name the manifest's own folder for the plugin's. */
function ownFolder({ itemRoot, folder }: SourceFolder): string {
  const path = `/${toPosix(relative(itemRoot.boundary ?? folder, folder))}`;
  const format = catalogLayouts().plugins.find(
    ({ file }) => file.includes("/") && path.endsWith(`/${posix.dirname(file)}`),
  );
  return format ? join(folder, ...format.file.split("/").slice(1).fill("..")) : folder;
}

/** A plugin needs no manifest: its folders say enough. */
export function openPlugin(named: SourceFolder): PluginFolder {
  const place = { itemRoot: named.itemRoot, folder: ownFolder(named) };
  const format = manifestFormatOf(place);
  if (format === undefined) {
    const usual = catalogLayouts().plugins[0] as PluginFormat;
    return { ...place, format: usual, manifest: {}, origin: place.itemRoot.label(place.folder) };
  }
  const path = locate(place, format.file);
  return { ...place, format, manifest: objectAt(place.itemRoot, path), origin: place.itemRoot.label(path) };
}
