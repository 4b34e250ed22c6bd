import type { Json, JsonObject } from "../formats/editor.ts";
import type { Kind } from "./kinds.ts";
import type { ScopeKind } from "./vocabulary.ts";

/** A limit of a harness's own, and how much of it is taken. */
export interface Limit {
  readonly harness: string;
  readonly of: "instructions" | "skills";
  /** Bytes of instructions, or characters of the skill listing. */
  readonly used: number;
  readonly limit: number;
  readonly state: "within" | "near" | "over";
  /** For instructions: the files that count together, from the root down. */
  readonly files?: readonly string[];
}

export function amountOf({ of, used, limit }: Limit): string {
  if (of === "instructions") return `${(used / 1024).toFixed(1)} of ${limit / 1024} KiB`;
  return `${used.toLocaleString("en")} of about ${limit.toLocaleString("en")} characters`;
}

export const TOPICS = [
  "harnesses",
  "drift",
  "trust",
  "variables",
  "commands",
  "config",
  "links",
  "duplicates",
  "limits",
  "memory",
  "readiness",
] as const;
export type Topic = (typeof TOPICS)[number];

export interface Check {
  readonly topic: Topic;
  /** A gap makes the exit code 1, and advice does not. */
  readonly status: "ok" | "advice" | "gap";
  /** What is of the project is the same in every clone. */
  readonly of: "project" | "machine";
  readonly harnesses: readonly string[];
  readonly items: readonly string[];
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  /** Whether `doctor --fix` repairs it. */
  readonly fixable?: boolean | undefined;
  readonly message: string;
  readonly fix?: string | undefined;
}

export interface HarnessFound {
  readonly key: string;
  readonly installed: boolean;
  readonly version: string | null;
  /** The version on which its manifest's facts were observed. */
  readonly observed: string | null;
}

export interface ItemCost {
  readonly kind: Kind;
  readonly name: string;
  readonly scope: ScopeKind;
  readonly managed: boolean;
  /** Tokens in every request, and more once it is used. Null where only a run can tell: for a server or a hook. */
  readonly always: number | null;
  readonly onUse: number | null;
}

export interface HarnessCost {
  readonly key: string;
  /** The sum of what is known of `always`. */
  readonly tokens: number;
  readonly items: readonly ItemCost[];
}

export interface AuditFinding {
  readonly item: string;
  readonly file: string;
  readonly line?: number;
  readonly rule: "hidden-unicode" | "download-and-run" | "literal-secret" | "broad-allow";
  readonly message: string;
}

export interface HookTestRun {
  readonly key: string;
  readonly outcome: "allowed" | "denied" | "keep going" | "asks" | "skipped" | "advisory" | "unsupported";
  readonly reason?: string | undefined;
  readonly context?: string | undefined;
  readonly unheard?: string | undefined;
  readonly rewrite?: JsonObject | undefined;
  /** What the model would get in place of the tool's result. */
  readonly output?: Json | undefined;
  /** Why the agent would stop altogether. */
  readonly stop?: string | undefined;
  readonly warning?: string | undefined;
  /** What the harness would send, and what it would be answered. */
  readonly payload?: JsonObject;
  readonly reply?: JsonObject | undefined;
}
