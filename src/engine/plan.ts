import { INSTRUCTIONS_FILE } from "../model/item.ts";
import type { Notice } from "../model/notice.ts";
import type { Path } from "../model/paths.ts";
import type { Delivery, Output } from "../render/context.ts";
import { liveDisk } from "../system/disk.ts";
import { type Change, type Findings, sameState } from "./changes.ts";
import { globalNamesakes } from "./namesakes.ts";
import { Past } from "./past.ts";
import { pathResolver } from "./path-resolver.ts";
import { type NextRecords, planOwnedPlaces, planSharedFiles, readOnlyFinder, type Work } from "./plan-places.ts";
import { planRecords, type RecordsPlan } from "./plan-records.ts";
import type { Planning } from "./planning.ts";
import type { Ledger } from "./records.ts";
import type { Setup } from "./setup.ts";
import { renderSetup } from "./wanted.ts";

export interface PlanOptions {
  readonly force?: boolean | undefined;
  /** Remove all that was written, and the records too. */
  readonly uninstall?: boolean | undefined;
  /** False where links have turned out to fail. */
  readonly links?: boolean | undefined;
  /** What an interrupted run wrote in files that the user has changed since. */
  readonly claims?: Ledger | undefined;
}

/** What would make the disk as the set-up wants it. Making one writes nothing. */
export interface Plan extends Findings, RecordsPlan {
  readonly setup: Setup;
  readonly notices: readonly Notice[];
  /** All that should be on disk, whatever is there now. */
  readonly outputs: readonly Output[];
  readonly deliveries: readonly Delivery[];
  /** What was last written, before the changes. */
  readonly past: Ledger;
  /** The digests of generated texts that git had merged. */
  readonly merges: readonly string[];
  /** Empty folders that the command's own edits remove. */
  readonly removedFolders: readonly Path[];
}

export function makePlan(setup: Setup, options: PlanOptions = {}): Plan {
  const rendered = options.uninstall ? { outputs: [], deliveries: [], notices: [] } : renderSetup(setup);
  const past = new Past(setup, options.claims ?? {});
  const notices = [
    ...setup.notices,
    ...rendered.notices,
    ...(options.uninstall ? [] : globalNamesakes(setup, rendered)),
  ];
  const planned = (catchesUp: boolean): Work => {
    const blank = (): NextRecords => ({ owned: Object.create(null), shared: Object.create(null) });
    const work: Work = {
      setup,
      scope: setup.scope,
      disk: setup.stored,
      resolver: pathResolver(setup.scope, setup.disk),
      past,
      findings: { changes: [], drift: [], conflicts: [] },
      notices: [...notices],
      force: options.force ?? false,
      releasing: options.uninstall ?? false,
      links: options.links ?? true,
      catchesUp,
      putOff: [],
      ignoredSources: [],
      next: { committed: blank(), local: blank(), global: blank() },
      wanted: { owned: new Map(), shared: new Map() },
      isHeld: heldTest(setup, past),
      readOnlyPart: readOnlyFinder(setup.scope),
    };
    planSharedFiles(
      work,
      rendered.outputs.filter((output) => output.kind === "entry"),
    );
    planOwnedPlaces(
      work,
      rendered.outputs.filter((output) => output.kind !== "entry"),
    );
    return work;
  };
  let work = planned(false);
  let records = planRecords(work);
  // What a formatter did to a source is no reason to write, but goes with any other change.
  if (work.putOff.length > 0 && records.isRecorded) {
    work = planned(true);
    records = planRecords(work);
  }
  const { changes, drift, conflicts } = work.findings;
  return {
    setup,
    ...records,
    past: past.ledger,
    merges: [...past.merges],
    changes: withEdits(setup, changes),
    removedFolders: [...setup.edits].flatMap(([path, state]) =>
      !state && liveDisk.kind(path) === "folder" ? [path] : [],
    ),
    drift,
    conflicts,
    notices: work.notices,
    outputs: rendered.outputs,
    deliveries: rendered.deliveries,
  };
}

/** An item that cannot be read keeps its output. If that is a block in AGENTS.md, what makes harnesses read the file stays too. */
function heldTest({ notices }: Setup, { ledger }: Past): Planning["isHeld"] {
  const held = new Set(notices.flatMap(({ level, item }) => (level === "error" && item ? [item] : [])));
  const isHeld: Planning["isHeld"] = ({ items }) => items.some((item) => held.has(item));
  if (ledger.committed?.shared[INSTRUCTIONS_FILE]?.entries.some(isHeld)) held.add(`instructions/${INSTRUCTIONS_FILE}`);
  return isHeld;
}

/** The command's own edits and the plan's changes as one list, each against what is really on disk. */
function withEdits({ edits }: Setup, changes: Change[]): Change[] {
  if (edits.size === 0) return changes;
  const merged = new Map<string, Change>();
  for (const [path, after] of edits) merged.set(path, { path, before: liveDisk.state(path), after, care: "flush" });
  for (const change of changes) {
    const edit = merged.get(change.path);
    merged.set(change.path, edit ? { ...edit, after: change.after, care: "trash" } : change);
  }
  return [...merged.values()].filter(({ path, before, after }) => !edits.has(path) || !sameState(before, after));
}
