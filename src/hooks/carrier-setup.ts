import type { HookEvent, Layer } from "../model/vocabulary.ts";

export interface AgentSpec {
  readonly name: string;
  readonly description: string;
  readonly file: string;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  readonly tools?: readonly string[] | undefined;
}

export interface SkillSpec {
  readonly name: string;
  readonly description: string;
  /** Holds its SKILL.md. */
  readonly folder: string;
}

/** What rendering tells a carrier. Paths are absolute, or start at the carrier's own folder. */
export interface CarrierSetup {
  readonly harness: string;
  readonly layer: Layer;
  /** The packed plugin that it is a part of. */
  readonly plugin?: string | undefined;
  readonly runtime: string;
  /** The folder of tackroom.toml. */
  readonly base: string;
  readonly hooks: boolean;
  /** The events to deny when the hooks cannot even be read. */
  readonly failClosed: readonly HookEvent[];
  readonly agents: readonly AgentSpec[];
  /** For a carrier that can register skills. */
  readonly skills?: readonly SkillSpec[] | undefined;
}
