import type { JsonObject } from "../formats/editor.ts";
import type { Kind } from "./kinds.ts";
import type { References } from "./references.ts";

export interface ItemBase {
  readonly kind: Kind;
  /** Plain, or `plugin/item`. */
  readonly name: string;
  /** The file that messages about this item name. */
  readonly origin: string;
  /** For an item of one subfolder: that folder, from the project's root. */
  readonly dir?: string | undefined;
  /** Undefined means every selected harness. */
  readonly harnesses?: readonly string[] | undefined;
  readonly disabled?: boolean;
  /** Belongs to this checkout alone, and so to the local layer. */
  readonly personal?: boolean;
  /** Git ignores its source, so it must reach nothing that is shared. */
  readonly ignored?: boolean;
  /** The declared source, or the feature, that offers it; undefined for the user's own. */
  readonly source?: string;
  /** Ships with tackroom, and so is no third party's. */
  readonly builtin?: boolean;
  /** The plugin that it is a part of, and whose folder its root variable names. */
  readonly plugin?: string | undefined;
  /** What brought it, such as `capsule/billing`. An error about that keeps this item's output as it is. */
  readonly via?: readonly string[];
  /** The user's extra instructions, which go into a marked block. */
  readonly extra?: string;
  readonly references?: References | undefined;
  /** What reading had to assume or leave out. */
  readonly remarks?: readonly string[];
}

export interface ProseItem extends ItemBase {
  readonly description: string;
  /** The whole frontmatter, in Claude Code's keys. */
  readonly fields: JsonObject;
  /** With LF line ends. */
  readonly body: string;
}

export const INSTRUCTIONS_FILE = "AGENTS.md";

/** The spellings of a plugin's root variable across harnesses. */
export const PLUGIN_ROOT =
  /\$\{(?:(?:CLAUDE|CURSOR|CODEBUDDY|COPILOT|CODEX)_)?PLUGIN_ROOT(?::?-[^{}]{0,200})?\}|\$CLAUDE_PLUGIN_ROOT\b|\$\{extensionPath\}/g;

export const ROOT = "${CLAUDE_PLUGIN_ROOT}";
