import { INSTRUCTIONS_FILE, type Instructions, type Item } from "../model/item.ts";
import { type Cargo, renderCarriers } from "../render/carriers.ts";
import { emit, type Rendered, type Stage } from "../render/context.ts";
import { pluginFolder, runtimePlace } from "../render/runtime.ts";
import { renderAgents } from "./agent/render.ts";
import { renderCommands } from "./command/render.ts";
import { renderHooks } from "./hook/render.ts";
import { renderGlobalInstructions, renderShims } from "./instructions/render.ts";
import { renderServers } from "./mcp/render.ts";
import { renderRules } from "./rule/render.ts";
import { renderSkills } from "./skill/render.ts";

/** Everything that one layer's items need on disk, and how each reaches each harness. */
export function render(inputs: Omit<Stage, keyof Rendered>, all: readonly Item[]): Rendered {
  const stage: Stage = { ...inputs, outputs: [], deliveries: [], notices: [] };
  const items = all.filter((item) => !item.disabled);
  const of = <K extends Item["kind"]>(kind: K): Extract<Item, { kind: K }>[] =>
    items.filter((item): item is Extract<Item, { kind: K }> => item.kind === kind);
  const instructions = of("instructions").find((item) => item.body.trim() !== "");
  const cargo: Cargo = new Map();

  if (instructions && stage.layer === "global") renderGlobalInstructions(stage, instructions);
  renderRules(stage, of("rule"));
  renderSkills(stage, of("skill"));
  renderAgents(stage, of("agent"), cargo);
  renderCommands(stage, of("command"), of("skill"));
  renderServers(stage, of("mcp"));
  renderHooks(stage, of("hook"), cargo);
  renderCarriers(stage, cargo, of("skill"));
  for (const plugin of of("plugin").filter(({ files }) => files.length > 0)) {
    emit(stage, plugin, [], `${runtimePlace(stage)}/${pluginFolder(plugin.name)}`, {
      kind: "tree",
      files: plugin.files,
    });
  }
  if (stage.layer === "committed") {
    const readers = stage.outputs.flatMap((output) => (output.place === INSTRUCTIONS_FILE ? output.harnesses : []));
    const blocksOnly: Instructions = {
      kind: "instructions",
      name: INSTRUCTIONS_FILE,
      origin: INSTRUCTIONS_FILE,
      body: "",
    };
    if (instructions ?? readers.length > 0) renderShims(stage, instructions ?? blocksOnly);
  }
  return { outputs: stage.outputs, deliveries: stage.deliveries, notices: stage.notices };
}
