import { GRAMMAR, GROUPS, type Syntax, VERB_NAMES, type VerbName } from "../../model/memory-grammar.ts";
import type { CommandSpec, Handler } from "../command.ts";
import { harnessKeys } from "./completers.ts";
import { DRY_RUN } from "./setup.ts";

/** The two verbs that also change the set-up, which the memory's own script cannot do. */
const INSTALLING: Partial<Record<VerbName, Omit<CommandSpec, "usage">>> = {
  enable: {
    summary: "Switch this project's memory on, and install its hooks and skill",
    options: {
      ...GRAMMAR.enable.options,
      "--instructions": "add a block to AGENTS.md, for agents that run no hooks",
      "--no-instructions": "take that block out",
      ...DRY_RUN,
    },
    load: async () => (await import("../commands/memory-switch.ts")).enable,
  },
  disable: {
    summary: GRAMMAR.disable.summary,
    options: { "--uninstall": "take its hooks, skills and controls out too", ...DRY_RUN },
    examples: ["memory disable", "memory disable --uninstall"],
    load: async () => (await import("../commands/memory-switch.ts")).disable,
  },
};

function verbSpec(name: VerbName): CommandSpec {
  const { args = "", summary, options, examples }: Syntax = GRAMMAR[name];
  return {
    usage: `${name.split(" ").at(-1)} ${args}`.trim(),
    summary,
    options,
    examples: examples.map((words) => `memory ${name} ${words}`.trim()),
    completes: { host: harnessKeys },
    load: async (): Promise<Handler> => (await import("../commands/memory.ts")).handlerFor(name),
    ...INSTALLING[name],
  };
}

export const MEMORY: readonly CommandSpec[] = [
  {
    usage: "memory",
    summary: "Keep tasks, decisions and facts for the next session",
    examples: ["memory enable", "memory status"],
    subcommands: [
      ...VERB_NAMES.filter((name) => !name.includes(" ")).map(verbSpec),
      ...Object.entries(GROUPS).map(([usage, summary]) => ({
        usage,
        summary,
        subcommands: VERB_NAMES.filter((name) => name.startsWith(`${usage} `)).map(verbSpec),
      })),
    ],
  },
];
