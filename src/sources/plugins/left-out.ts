// What a plugin has that is no kind of item.

import { isObject, type Json, valueAt } from "../../formats/editor.ts";
import { attempt, kindAt, locate, objectAt } from "../catalog/files.ts";
import type { PluginFolder } from "./manifest.ts";

const UNSUPPORTED = [
  { what: "language servers", key: "lspServers", file: ".lsp.json" },
  { what: "output styles", key: "outputStyles", file: "output-styles" },
  { what: "monitors", key: "monitors", file: "monitors/monitors.json" },
  { what: "workflows", key: "workflows", file: "workflows" },
  { what: "themes", key: "themes", file: "themes" },
  { what: "channels", key: "channels" },
  { what: "app connectors", key: "apps", file: ".app.json" },
  { what: "tool restrictions", key: "excludeTools" },
  { what: "default settings", key: "settings", file: "settings.json" },
];
const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb"];

/** `stated` gives a key of its manifest, or of its entry in a marketplace. */
export function unsupportedIn(plugin: PluginFolder, stated: (key: string) => Json | undefined): string[] {
  const isThere = (key: string, file?: string): boolean =>
    (stated(key) ?? valueAt(stated("experimental"), [key]) ?? (file && kindAt(plugin, file))) !== undefined;
  const { policies } = plugin.format;
  return [
    ...UNSUPPORTED.flatMap(({ what, key, file }) => (isThere(key, file) ? what : [])),
    ...(policies && kindAt(plugin, policies) ? ["policies"] : []),
  ];
}

/** What its own harness would set up around it. */
export function setupRemarks(plugin: PluginFolder): string[] {
  const hasPackages = (): boolean => {
    const { dependencies } = objectAt(plugin.itemRoot, locate(plugin, "package.json"));
    return isObject(dependencies) && Object.keys(dependencies).length > 0;
  };
  return [
    kindAt(plugin, "bin") === "folder" && "the programs in its bin/ are not put on the PATH.",
    LOCKFILES.some((file) => kindAt(plugin, file)) &&
      attempt(hasPackages, () => false) &&
      "the packages that its package.json needs are not installed.",
  ].filter((remark) => remark !== false);
}
