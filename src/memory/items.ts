import { commandFrom } from "../kinds/command/item.ts";
import type { Hook } from "../kinds/hook/item.ts";
import type { Item } from "../kinds/index.ts";
import { ruleFrom } from "../kinds/rule/item.ts";
import { SKILL_FILE, skillFrom } from "../kinds/skill/item.ts";
import type { TreeFile } from "../model/tree-file.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import type { Provided, ProviderContext } from "../sources/provider.ts";
import { readAsset } from "../system/assets.ts";
import { CONTROLS, MEMORY_SKILL, TUTOR_SKILL } from "./names.ts";

export interface MemoryItemOptions {
  readonly tutor?: boolean | undefined;
  /** A block in AGENTS.md, for agents that run no hooks. */
  readonly instructions?: boolean | undefined;
}

const FOLDER = "builtin/memory";
const TIMEOUT_SECONDS = 15;
const LABELS = {
  enable: { title: "Enable Project Memory", summary: "Switch this project's memory on" },
  disable: { title: "Disable Project Memory", summary: "Pause this project's memory, and keep its records" },
  status: { title: "Project Memory Status", summary: "Show whether the memory is on, and what it holds" },
};

function file(path: string, asset: string): TreeFile {
  return { path, bytes: Buffer.from(readAsset(asset)), executable: false };
}

/**
 * All that the memory installs. Each item brings its own code and finds the project from where it is run, so the same
 * items serve in a project, in the global scope and in a packed plugin. None of them enables a project.
 */
export function memoryItems({ tutor, instructions }: MemoryItemOptions): Item[] {
  const script = file("memory.cjs", "dist/runtime/memory.cjs");
  const files = [script, file("reader.cjs", "dist/runtime/memory-reader.cjs")];
  const hook = (name: string, event: HookEvent, description: string): Hook => ({
    kind: "hook",
    name: `memory-${name}`,
    origin: FOLDER,
    event,
    description,
    module: "reader.cjs",
    files,
    filesName: "memory",
    timeout: TIMEOUT_SECONDS,
    env: {},
    failClosed: false,
    enforcedOnly: true,
  });
  const skill = (name: string, ...more: TreeFile[]): Item => {
    const origin = `${FOLDER}/skills/${name}/${SKILL_FILE}`;
    return { ...skillFrom(name, [file(SKILL_FILE, origin), ...more], origin), carried: true };
  };
  const prose = <T>(read: (name: string, bytes: Buffer, origin: string) => T, folder: string, name: string): T => {
    const origin = `${FOLDER}/${folder}/${name}.md`;
    return read(name, Buffer.from(readAsset(origin)), origin);
  };
  const items: Item[] = [
    hook("start", "SessionStart", "Restores the project's memory when a session starts."),
    hook("prompt", "UserPromptSubmit", "Gives the project's memory again once it has changed."),
    { ...hook("compact", "PreCompact", "Has the project's memory given again after a compaction."), optional: true },
    skill(MEMORY_SKILL, { ...script, path: `scripts/${script.path}` }),
    ...(tutor ? [skill(TUTOR_SKILL)] : []),
    ...CONTROLS.map((control) => ({ ...prose(commandFrom, "commands", `memory-${control}`), labels: LABELS[control] })),
    ...(instructions ? [{ ...prose(ruleFrom, "rules", "memory"), inInstructions: true }] : []),
  ];
  return items.map((item) => ({ ...item, source: "memory", builtin: true }));
}

/** Yields them for a set-up with a `[memory]` table, whether or not the memory is paused. */
export function memoryProvider({ config }: ProviderContext): Provided {
  const { harnesses, ...options } = config.settings.memory ?? {};
  return { items: memoryItems(options).map((item) => ({ ...item, harnesses })), notices: [] };
}
