import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { type Carriers, renderCarriers } from "../render/carriers.ts";
import { emit, type RenderContext, type Rendered } from "../render/context.ts";
import { pluginFolder, runtimePlace } from "../render/runtime.ts";
import { renderAgents } from "./agent/render.ts";
import { renderCommands } from "./command/render.ts";
import { renderHooks } from "./hook/render.ts";
import type { Item } from "./index.ts";
import type { Instructions } from "./instructions/item.ts";
import { renderGlobalInstructions, renderShims } from "./instructions/render.ts";
import { renderServers } from "./mcp/render.ts";
import { renderRules } from "./rule/render.ts";
import { renderSkills } from "./skill/render.ts";

/** Everything that one layer's items need on disk, and how each reaches each harness. */
export function render(inputs: Omit<RenderContext, keyof Rendered>, all: readonly Item[]): Rendered {
  const context: RenderContext = { ...inputs, outputs: [], deliveries: [], notices: [] };
  const items = all.filter((item) => !item.disabled);
  const of = <K extends Item["kind"]>(kind: K): Extract<Item, { kind: K }>[] =>
    items.filter((item): item is Extract<Item, { kind: K }> => item.kind === kind);
  const instructions = of("instructions").find((item) => item.body.trim() !== "");
  const carriers: Carriers = new Map();

  if (instructions && context.layer === "global") renderGlobalInstructions(context, instructions);
  renderRules(context, of("rule"));
  renderSkills(context, of("skill"));
  renderAgents(context, of("agent"), carriers);
  renderCommands(context, of("command"), of("skill"));
  renderServers(context, of("mcp"));
  renderHooks(context, of("hook"), carriers);
  renderCarriers(context, carriers, of("skill"));
  for (const plugin of of("plugin").filter(({ files }) => files.length > 0)) {
    emit(context, plugin, [], `${runtimePlace(context)}/${pluginFolder(plugin.name)}`, {
      kind: "tree",
      files: plugin.files,
    });
  }
  if (context.layer === "committed") {
    const readers = context.outputs.flatMap((output) => (output.place === INSTRUCTIONS_FILE ? output.harnesses : []));
    const blocksOnly: Instructions = {
      kind: "instructions",
      name: INSTRUCTIONS_FILE,
      origin: INSTRUCTIONS_FILE,
      body: "",
    };
    if (instructions ?? readers.length > 0) renderShims(context, instructions ?? blocksOnly);
  }
  return { outputs: context.outputs, deliveries: context.deliveries, notices: context.notices };
}
