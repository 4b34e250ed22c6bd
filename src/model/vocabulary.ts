import type { Kind } from "./kinds.ts";

export type ScopeKind = "project" | "global";

/** Committed output is shared through git, local output stays in one checkout, and global output is in the user's home. */
export type Layer = "committed" | "local" | "global";

export const TRANSPORTS = ["stdio", "http", "sse"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PermissionRequest",
  "Notification",
  "Stop",
  "SubagentStop",
  "PreCompact",
  "SessionEnd",
  "PostToolUseFailure",
  "SubagentStart",
  "PostCompact",
  "Setup",
  "InstructionsLoaded",
  "UserPromptExpansion",
  "MessageDisplay",
  "PostToolBatch",
  "PermissionDenied",
  "TaskCreated",
  "TaskCompleted",
  "TeammateIdle",
  "StopFailure",
  "Interrupt",
  "ConfigChange",
  "CwdChanged",
  "DirectoryAdded",
  "FileChanged",
  "WorktreeCreate",
  "WorktreeRemove",
  "PreModelSwitch",
  "PostModelSwitch",
  "PreSkillShellCommand",
  "Elicitation",
  "ElicitationResult",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const MODEL_CLASSES = ["top", "standard", "light", "fast"] as const;
export type ModelClass = (typeof MODEL_CLASSES)[number];

const CLASS_ALIASES = new Map<string, ModelClass | "inherit">([
  ...MODEL_CLASSES.map((name) => [name, name] as const),
  ["fable", "top"],
  ["opus", "standard"],
  ["sonnet", "light"],
  ["haiku", "fast"],
  ["inherit", "inherit"],
  ["current", "inherit"],
  ["parent", "inherit"],
]);

/** Undefined for an exact model id. */
export function modelClassOf(model: string): ModelClass | "inherit" | undefined {
  return CLASS_ALIASES.get(model.toLowerCase());
}

/** The classes to try for one that has no model of its own: itself, then downward, then upward. */
export function classFallbacks(wanted: ModelClass): ModelClass[] {
  const index = MODEL_CLASSES.indexOf(wanted);
  return [...MODEL_CLASSES.slice(index), ...MODEL_CLASSES.slice(0, index).reverse()];
}

/** From least to most. */
export const EFFORTS: readonly string[] = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"];

/** What one harness can do with one kind of item in one scope. */
export interface Capability {
  readonly observe: boolean;
  readonly adopt: boolean;
  readonly install: boolean;
  readonly toggle: boolean;
  readonly remove: boolean;
  readonly refresh: boolean;
  /** What the harness stores the item as, where that is another kind. */
  readonly installsAs?: Kind | "parts";
  readonly nameRule: NameRule;
  readonly transports?: readonly Transport[];
  readonly enforcement?: "enforced" | "advisory";
  readonly events?: readonly HookEvent[];
  /** Where the harness looks, as its manifest writes it. */
  readonly locations: readonly string[];
}

export interface NameRule {
  /** `word` allows letters, digits, `_` and `-`; `slug` is that in lower case; `kebab` has no `_` either. */
  readonly rule: "any" | "word" | "slug" | "kebab";
  readonly max?: number;
}

export type Capabilities = Readonly<Record<Kind, Readonly<Record<ScopeKind, Capability>>>>;
