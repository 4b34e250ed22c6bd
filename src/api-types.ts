import type { Kind } from "./model/kinds.ts";
import type { Capabilities, ScopeKind } from "./model/vocabulary.ts";

export interface LoadOptions {
  /** Where to look for `tackroom.toml`, upward. The default is the working folder. */
  readonly cwd?: string;
  /** Use the user's own scope, not a project's. */
  readonly global?: boolean;
  /** The source of `HOME`, the XDG folders and each harness's root variable. The default is `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Refuse to resolve a source that the lock does not pin. */
  readonly frozen?: boolean;
  /** Consent, for this call, to read path sources outside the project. */
  readonly allowOutside?: boolean;
}

export interface ItemInfo {
  readonly kind: Kind;
  readonly name: string;
  readonly enabled: boolean;
  readonly personal: boolean;
  readonly source?: string;
}

export interface Setup {
  readonly scope: ScopeKind;
  readonly root: string;
  readonly harnesses: readonly string[];
  readonly items: readonly ItemInfo[];
}

export interface PlanOptions {
  /** Replace hand-edited outputs and foreign files in the way. They go to the trash. */
  readonly force?: boolean;
  /** Plan to remove all that tackroom wrote. */
  readonly uninstall?: boolean;
}

/** Paths are relative to the project, or start at `~`, or are absolute; always with `/`. */
export interface Plan {
  /** Nothing to write, no conflict and no item in error. */
  readonly clean: boolean;
  readonly changes: readonly { readonly path: string; readonly action: "create" | "update" | "remove" }[];
  readonly drift: readonly {
    readonly path: string;
    readonly state: "missing" | "stale" | "orphaned";
    readonly items: readonly string[];
  }[];
  readonly conflicts: readonly {
    readonly path: string;
    readonly line?: number | undefined;
    readonly cause: "edited" | "foreign" | "unreadable" | "unsafe";
    readonly items: readonly string[];
    readonly message: string;
  }[];
  readonly notices: readonly {
    readonly level: "error" | "warning" | "info";
    readonly item?: string;
    readonly harnesses?: readonly string[];
    readonly message: string;
  }[];
}

export interface HarnessInfo {
  readonly key: string;
  readonly name: string;
  readonly origin: "built-in" | "user";
  readonly installed: boolean;
  /** `observed on <version>`, or `documented, not observed`. */
  readonly evidence: string;
  readonly observed: boolean;
  readonly docs?: string | undefined;
  readonly capabilities: Capabilities;
}
