import type { Scope } from "../config/scope.ts";
import type { Notice } from "../model/notice.ts";
import type { Place } from "../model/paths.ts";
import type { Disk } from "../system/disk.ts";
import type { Findings } from "./changes.ts";
import type { Past } from "./past.ts";
import type { PathResolver } from "./path-resolver.ts";

/** What the planners of owned and of shared places have in common. */
export interface Planning {
  readonly scope: Scope;
  /** With each file as it is stored. */
  readonly disk: Disk;
  readonly resolver: PathResolver;
  readonly past: Past;
  readonly findings: Findings;
  readonly notices: Notice[];
  /** Replace what is in the way, and take over what already matches. */
  readonly force: boolean;
  /** Let go of what the user has edited, rather than keep a record of it. */
  readonly releasing: boolean;
  /** Whether this machine can make links. */
  readonly links: boolean;
  /** Whether an untouched output is rewritten for a source that only a formatter has changed. */
  readonly catchesUp: boolean;
  /** The places where that was put off. */
  readonly putOff: Place[];
  /** Whether a record's outputs are to stay although they are not wanted, as their item could not be read. */
  isHeld(record: { readonly items: readonly string[] }): boolean;
}
