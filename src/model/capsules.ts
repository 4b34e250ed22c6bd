import type { CallOptions } from "./options.ts";

export interface Problem {
  readonly file: string;
  readonly line?: number | undefined;
  readonly message: string;
}

/** What every operation on a registry takes. */
export interface RegistryOptions extends CallOptions {
  /** A folder, a source's name or a git URL. The default is the registry around `cwd`, else those that are declared. */
  readonly registry?: string | undefined;
}

export interface CapsuleOptions extends RegistryOptions {
  readonly capsule: string;
}

export type CapsuleStatus = "stable" | "draft" | "deprecated";
