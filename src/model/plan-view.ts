import type { Notice } from "./notice.ts";

/** Paths are relative to the project, or start at `~`, or are absolute; always with `/`. */
export interface PlanView {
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
  readonly notices: readonly Notice[];
}

/** How one file changes. */
export interface FileDiff {
  readonly path: string;
  readonly action: "create" | "update" | "remove";
  /** Unified hunks, each starting with its `@@` line. */
  readonly lines: readonly string[];
  /** Why there are no lines. */
  readonly omitted?: "binary" | "generated" | "mode or line ends" | "too large to compare";
}

/** What is said of any change to files. */
export interface Preview {
  readonly dryRun: boolean;
  /** After a dry run: names exactly this change, for `expect`. */
  readonly digest?: string;
  /** Where `diff` was asked for. */
  readonly diff?: readonly FileDiff[];
}

/** The fields of every operation that changes a set-up. */
export interface SetupChanged extends PlanView, Preview {
  /** The changed files that are the set-up's own, such as `tackroom.toml`, and not its output. */
  readonly edited: readonly string[];
  /** What the user has yet to do in a harness for these changes to load. */
  readonly trust: readonly { readonly harness: string; readonly step: string }[];
}

export function cleanView(notices: PlanView["notices"]): PlanView {
  return { clean: true, changes: [], drift: [], conflicts: [], notices };
}
