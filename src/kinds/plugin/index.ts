import { valueAt } from "../../formats/editor.ts";
import { idOf } from "../../model/item-id.ts";
import type { Notice } from "../../model/notice.ts";
import { emit } from "../../render/context.ts";
import { relocatedFile } from "../../render/relocate.ts";
import { pluginFolder, runtimePlace } from "../../render/runtime.ts";
import type { KindModule } from "../kind-module.ts";
import { unchecked } from "../shared/evidence.ts";
import { locationsOf } from "../shared/found.ts";
import { below, filePassages, loosePassages } from "../shared/passages.ts";
import type { Plugin } from "./item.ts";

// A source's plugin is installed as its parts, each of its own kind. A harness's own plugins are only listed and switched.
export const pluginKind: KindModule<Plugin> = {
  readFile: null,
  readOwn: null,
  configure: null,
  checkSettings: (_config, _known, plugins) =>
    plugins.flatMap(({ kind, name, source, disabled, needs = [] }) =>
      needs
        .filter((needed) => !disabled && !plugins.some((each) => each.offeredAs === needed && !each.disabled))
        .map(
          (needed): Notice => ({
            level: "warning",
            item: idOf({ kind, name }),
            message: `it depends on the plugin ${JSON.stringify(needed)}, which is not installed. Look for that with \`tackroom add ${source} --list\`.`,
          }),
        ),
    ),

  render(context, plugins) {
    for (const plugin of plugins.filter(({ files }) => files.length > 0)) {
      const place = `${runtimePlace(context)}/${pluginFolder(plugin.name)}`;
      const files = plugin.files.map((file) =>
        relocatedFile(
          context,
          plugin,
          file,
          { place: `${place}/${file.path}`, serves: [] },
          plugin.references?.paths.get(file.path),
        ),
      );
      emit(context, plugin, [], place, { kind: "tree", files });
    }
  },
  needsRuntime: true,
  pack: (plugin) => [plugin],

  locations: (harness, scope) => locationsOf(harness, "plugin", scope),
  scan(surface, scanner) {
    const toggle = surface.harness.plugins?.switch ?? [];
    const entries = scanner.entries(surface);
    return entries.map((entry) => (entry.at ? { ...entry, disabled: valueAt(entry.value, toggle) === false } : entry));
  },
  adopt: null,

  runs: null,
  nativeRuns: null,
  audit: (plugin) => ({
    passages: [
      ...loosePassages(plugin, plugin.description),
      ...filePassages(plugin.files, (path) => below(plugin.origin, path)),
    ],
    settings: [],
  }),

  knownBy: "name",
  expect: () => ({}),
  probes: null,
  judge: () => unchecked("a harness's own plugins are left out of the run."),
  flaw: null,
  cost: null,
};
