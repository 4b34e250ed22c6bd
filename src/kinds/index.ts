import { nameFault } from "../harness/names.ts";
import { idOf } from "../model/item-id.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import { itemsIn } from "../model/references.ts";
import { renderCarriers } from "../render/carriers.ts";
import { type Installed, type Rendered, type RenderInputs, renderContext } from "../render/context.ts";
import { installedBy } from "../render/installed.ts";
import { renderPackages } from "../render/packages.ts";
import { renderLinkedFiles } from "../render/relocate.ts";
import { agentKind } from "./agent/index.ts";
import { commandKind } from "./command/index.ts";
import { hookKind } from "./hook/index.ts";
import { instructionsKind } from "./instructions/index.ts";
import type { KindModule } from "./kind-module.ts";
import { serverKind } from "./mcp/index.ts";
import { permissionKind } from "./permission/index.ts";
import { pluginKind } from "./plugin/index.ts";
import { ruleKind } from "./rule/index.ts";
import type { FileKind, ItemFile } from "./shared/item-files.ts";
import { type ItemRoot, refuse } from "./shared/item-root.ts";
import type { Provenance } from "./shared/provenance.ts";
import { skillKind } from "./skill/index.ts";

/** The one registration of each kind. Items are rendered in the order of `KINDS`. */
const MODULES = {
  instructions: instructionsKind,
  rule: ruleKind,
  skill: skillKind,
  agent: agentKind,
  command: commandKind,
  mcp: serverKind,
  hook: hookKind,
  permission: permissionKind,
  plugin: pluginKind,
} satisfies Record<Kind, unknown>;

type ItemOf<M> = M extends KindModule<infer I> ? I : never;
export type Item = ItemOf<(typeof MODULES)[keyof typeof MODULES]> & Provenance;

/** The caller hands the module only items of this kind. */
export function kindModule(kind: Kind): KindModule<Item> {
  return MODULES[kind] as unknown as KindModule<Item>;
}

/** The kinds whose items are files or folders of their own. */
export const FILE_KINDS = KINDS.filter((kind): kind is FileKind => kindModule(kind).readFile !== null);

export function readItemFile(itemRoot: ItemRoot, file: ItemFile): Item {
  const fault = nameFault(file.name);
  if (fault) throw refuse(itemRoot, file.path, `its name ${fault}. Rename it.`);
  const { readFile } = kindModule(file.kind);
  if (!readFile) throw refuse(itemRoot, file.path, `no ${file.kind} is a file of its own.`);
  return { ...readFile(itemRoot, file), home: { itemRoot, path: file.path } };
}

/** Where the items that others point at will be, and under which names. Rendering them is the way to know. */
export function installedAmong(inputs: RenderInputs, items: readonly Item[]): Installed {
  const ids = new Set(items.flatMap(({ references }) => (references ? itemsIn(references) : [])));
  const targets = items.flatMap((item) =>
    ids.has(idOf(item)) ? { ...item, references: undefined, ...(item.kind === "skill" && { files: [] }) } : [],
  );
  const trial = renderContext(inputs, items);
  for (const kind of new Set(targets.map((item) => item.kind)))
    kindModule(kind).render(
      trial,
      targets.filter((item) => item.kind === kind),
    );
  return new Map([...(inputs.installed ?? []), ...installedBy(trial)]);
}

/** Everything that one layer's items need on disk, and how each reaches each harness. */
export function render(inputs: RenderInputs, all: readonly Item[]): Rendered {
  const items = all.filter((item) => !item.disabled);
  const context = renderContext({ ...inputs, installed: installedAmong(inputs, items) }, items);
  for (const kind of KINDS) {
    const own = items.filter((item) => item.kind === kind);
    kindModule(kind).render(context, own);
  }
  renderCarriers(context);
  for (const step of context.lastSteps) step();
  renderLinkedFiles(context);
  renderPackages(context);
  return { outputs: context.outputs, deliveries: context.deliveries, notices: context.notices };
}
