import type { CommandSpec } from "../command.ts";
import { harnessKeys, itemIds } from "./completers.ts";
import { DRY_RUN } from "./setup.ts";

const onItems = { scoped: true, options: DRY_RUN, completes: { item: itemIds } };

export const SHARE: readonly CommandSpec[] = [
  {
    usage: "add <source> [item...]",
    summary: "Install items from a git repository or a folder",
    scoped: true,
    options: {
      "--list": "show what the source offers",
      "--all": "install all that it offers",
      "--as <name>": "install the one item under another name",
      "--name <name>": "what to call the source in tackroom.toml",
      "--harness <keys>": "install for these harnesses only",
      "--local": "install in the personal layer, for this checkout only",
      ...DRY_RUN,
    },
    completes: { harness: harnessKeys },
    examples: ["add anthropics/skills --list", "add anthropics/skills skill/pdf", "add ../team-agents --all"],
    load: async () => (await import("../commands/add.ts")).add,
  },
  {
    usage: "remove <item...>",
    summary: "Take items out of the set-up and the harnesses",
    ...onItems,
    examples: ["remove skill/pdf"],
    load: async () => (await import("../commands/remove.ts")).remove,
  },
  {
    usage: "update [source...]",
    summary: "Move sources to their newest commit, and show what changes",
    scoped: true,
    options: DRY_RUN,
    examples: ["update --dry-run", "update team"],
    load: async () => (await import("../commands/update.ts")).update,
  },
  {
    usage: "enable <item...>",
    summary: "Switch items back on",
    ...onItems,
    examples: ["enable skill/pdf"],
    load: async () => (await import("../commands/toggle.ts")).enable,
  },
  {
    usage: "disable <item...>",
    summary: "Switch items off in every harness, losing nothing",
    ...onItems,
    examples: ["disable skill/pdf", "disable plugin/linear@official"],
    load: async () => (await import("../commands/toggle.ts")).disable,
  },
  {
    usage: "adopt [item...]",
    summary: "Take over what the harnesses already hold",
    scoped: true,
    options: {
      "--all": "all that can be taken over",
      "--prefer <harness>": "whose version wins where they differ",
      "--as-found": "keep each item to the harnesses that have it now",
      "--prove": "run the harnesses before and after, and stop at a loss",
      "--from <tool>": "read the sources of rulesync, ruler, apm or skills",
      ...DRY_RUN,
    },
    completes: { prefer: harnessKeys, from: async () => ["rulesync", "ruler", "apm", "skills"] },
    examples: ["adopt", "adopt --all --dry-run", "adopt mcp/github --prefer claude"],
    load: async () => (await import("../commands/adopt.ts")).adopt,
  },
  {
    usage: "undo",
    summary: "Revert the last change, tackroom.toml and the lock included",
    scoped: true,
    options: DRY_RUN,
    examples: ["undo"],
    load: async () => (await import("../commands/undo.ts")).undo,
  },
  {
    usage: "audit [item...]",
    summary: "Flag hidden Unicode, download-and-run commands and secrets",
    scoped: true,
    completes: { item: itemIds },
    examples: ["audit"],
    load: async () => (await import("../commands/audit.ts")).audit,
  },
  {
    usage: "pack [item...]",
    summary: "Turn the items into a native plugin for each harness",
    scoped: true,
    options: {
      "--out <dir>": "write each plugin to a folder in this one (required)",
      "--builtin <name>": "pack a part of tackroom instead: memory",
      "--tutor": "with --builtin memory: add the tutor",
      "--harness <keys>": "for these only; `portable` is the common form",
      "--name <name>": "the plugin's name, in kebab-case",
      "--version <version>": "its version, as in 1.2.0",
      "--description <text>": "one line on what it is for",
      "--author <name>": "who publishes it",
      "--force": "replace files that are in the way",
      "--dry-run": "show what would be packed, and write nothing",
    },
    completes: {
      item: itemIds,
      harness: async () => [...(await harnessKeys()), "portable"],
      builtin: async () => ["memory"],
    },
    examples: [
      "pack --out plugins",
      "pack skill/pdf --out plugins --name pdf-tools",
      "pack --builtin memory --out plugins",
    ],
    load: async () => (await import("../commands/pack.ts")).pack,
  },
];
