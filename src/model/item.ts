import type { Json, JsonObject } from "../formats/editor.ts";
import type { HookEvent, Kind, Transport } from "./vocabulary.ts";

export interface TreeFile {
  /** Relative to the tree, with `/`. */
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}

interface Common {
  /** Plain, or `plugin/item`. */
  readonly name: string;
  /** The file that messages about this item name. */
  readonly origin: string;
  /** Undefined means every selected harness. */
  readonly harnesses?: readonly string[] | undefined;
  readonly disabled?: boolean;
  /** Belongs to this checkout alone, and so to the local layer. */
  readonly personal?: boolean;
  /** The declared source, or the feature, that offers it; undefined for the user's own. */
  readonly source?: string;
  /** Ships with tackroom, and so is no third party's. */
  readonly builtin?: boolean;
  /** The plugin that it is a part of, and whose folder its root variable names. */
  readonly plugin?: string;
  /** What brought it, such as `capsule/billing`. An error about that keeps this item's output as it is. */
  readonly via?: readonly string[];
  /** The user's extra instructions, which go into a marked block. */
  readonly extra?: string;
  /** What reading had to assume or leave out. */
  readonly remarks?: readonly string[];
}

interface Prose extends Common {
  readonly description: string;
  /** The whole frontmatter, in Claude Code's keys. */
  readonly fields: JsonObject;
  /** With LF line ends. */
  readonly body: string;
}

export interface Instructions extends Common {
  readonly kind: "instructions";
  readonly body: string;
}

export interface Rule extends Prose {
  readonly kind: "rule";
  /** Empty for a rule that is always on. */
  readonly paths: readonly string[];
  /** A block in the project's AGENTS.md, so that agents which tackroom does not set up read it too. */
  readonly inInstructions?: boolean;
}

export interface Skill extends Prose {
  readonly kind: "skill";
  /** SKILL.md as written, where every loader can read it so. */
  readonly text?: string | undefined;
  /** All but SKILL.md. */
  readonly files: readonly TreeFile[];
  readonly method?: "link" | "copy" | undefined;
  /** Authored in the shared tree itself, and so only linked, never rendered there. */
  readonly inPlace?: boolean;
  /** A carrier that can register skills registers this one too, wherever its harness was started. */
  readonly carried?: boolean;
}

export interface Agent extends Prose {
  readonly kind: "agent";
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  /** Undefined inherits every tool; empty grants none. */
  readonly tools?: readonly string[] | undefined;
  readonly denied: readonly string[];
}

export interface Command extends Prose {
  readonly kind: "command";
}

/** Every string may hold `${VAR}` or `${VAR:-default}` references. */
export interface Server extends Common {
  readonly kind: "mcp";
  readonly transport: Transport;
  readonly command?: string | undefined;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** The folder of its plugin that it starts in. */
  readonly cwd?: string | undefined;
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
}

export interface Hook extends Common {
  readonly kind: "hook";
  readonly event: HookEvent;
  readonly description?: string | undefined;
  readonly matcher?: string | undefined;
  /** One of three: a file, a shell command, or a CommonJS file whose `handle` runs in the relay's own process. */
  readonly script?: string | undefined;
  readonly command?: string | undefined;
  readonly module?: string | undefined;
  /** Files that come with the hook. `script` or `module` is then among them, not relative to the scope's folder. */
  readonly files?: readonly TreeFile[];
  /** Names their folder in place of the hook's own name, so that hooks with the same files share one copy. */
  readonly filesName?: string;
  /** In seconds. */
  readonly timeout?: number | undefined;
  readonly env: Readonly<Record<string, string>>;
  readonly failClosed: boolean;
  /** Of no use as advisory text, so a harness that cannot run it gets nothing. */
  readonly enforcedOnly?: boolean;
  /** Meant only for the harnesses that have its event. */
  readonly optional?: boolean;
  /** Reaches its `harnesses` even where the set-up does not select them. */
  readonly anySelection?: boolean;
  /** Registered by these entries, which start one of `files`, and not through the harness's dialect and the relay. */
  readonly wiring?: Wiring;
}

export interface Wiring {
  readonly place: string;
  readonly syntax: "jsonc" | "toml";
  readonly seed?: JsonObject | undefined;
  readonly entries: readonly { readonly at: readonly string[]; readonly member?: string; readonly value: Json }[];
}

/** A plugin's parts are items of their own. This one holds the folder that their root variable names. */
export interface Plugin extends Common {
  readonly kind: "plugin";
  readonly description: string;
  /** Empty where no part uses the root variable. */
  readonly files: readonly TreeFile[];
}

export type Item = Instructions | Rule | Skill | Agent | Command | Server | Hook | Plugin;

export const INSTRUCTIONS_FILE = "AGENTS.md";

/** The spellings of a plugin's root variable across harnesses. */
export const PLUGIN_ROOT =
  /\$\{(?:(?:CLAUDE|CURSOR|CODEBUDDY|COPILOT|CODEX)_)?PLUGIN_ROOT(?::?-[^{}]{0,200})?\}|\$CLAUDE_PLUGIN_ROOT\b|\$\{extensionPath\}/g;

export function idOf(item: { readonly kind: Kind; readonly name: string }): string {
  return `${item.kind}/${item.name}`;
}

/** Something to tell the user. An error makes the command exit 1; the rest is still applied. */
export interface Notice {
  readonly level: "error" | "warning" | "info";
  readonly item?: string;
  readonly harnesses?: readonly string[];
  readonly message: string;
}
