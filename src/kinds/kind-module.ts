import type { Config } from "../config/config.ts";
import type { Declaration, Settings } from "../config/schema.ts";
import type { Scope } from "../config/scope.ts";
import type { FormatError } from "../formats/editor.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { Surface } from "../harness/surfaces.ts";
import type { ItemBase } from "../model/item.ts";
import type { Notice } from "../model/notice.ts";
import type { Path } from "../model/paths.ts";
import type { RenderContext } from "../render/context.ts";
import type { Evidence, Flaw, Observation, Probe, ProbeSite } from "./shared/evidence.ts";
import type { Copy, CostSite, CostTexts, Expectation, NativeExpectation } from "./shared/expectation.ts";
import type { Found, NativeEntry, NativeSite } from "./shared/found.ts";
import type { ItemFile } from "./shared/item-files.ts";
import type { ItemRoot } from "./shared/item-root.ts";
import type { NativeCopy } from "./shared/native-copy.ts";
import type { NativeDocument } from "./shared/native-document.ts";
import type { OwnItems } from "./shared/own-items.ts";
import type { Packing } from "./shared/packing.ts";
import type { ParsedFiles } from "./shared/parsed-files.ts";
import type { Auditable } from "./shared/passages.ts";
import type { ItemSite, NativeRun, Runnable } from "./shared/runnable.ts";
import type { Scanner } from "./shared/scanner.ts";

/**
 * All that tackroom does with one kind of item. No member is optional, so the compiler lists what a new kind lacks.
 * Null says that the kind has no such thing.
 */
export interface KindModule<I extends ItemBase> {
  // Loading

  /** Reads an item that is a file or a folder of its own, among the user's or in a source. */
  readonly readFile: ((itemRoot: ItemRoot, file: ItemFile) => I) | null;
  /** Adds the user's other items, such as those that tackroom.toml defines. */
  readonly readOwn: ((own: OwnItems) => void) | null;
  /** The item under those settings of tackroom.toml that only this kind has. */
  readonly configure: ((item: I, declared: Declaration, settings: Settings) => I) | null;
  /** Throws for a setting that a harness could not use, and reports one that has no effect. */
  readonly checkSettings: ((config: Config, known: Harnesses, items: readonly I[]) => Notice[]) | null;

  // Rendering

  /** Called once for each layer, with its enabled items, even if there are none. */
  readonly render: (context: RenderContext, items: readonly I[]) => void;
  /** Whether its output may name the layer's runtime folder, so that a personal harness needs a copy of its own. */
  readonly needsRuntime: boolean;
  /** What stands for the item in a plugin, which runs in other projects. */
  readonly pack: (item: I, packing: Packing) => readonly ItemBase[];

  // Reading back

  /** Where a harness may hold one that tackroom did not write. */
  readonly locations: (harness: Harness, scope: Scope) => Surface[];
  readonly scan: (surface: Surface, scanner: Scanner) => NativeEntry[];
  /** What was found, in tackroom's own form. It throws `NotAdoptable` where something would be lost. */
  readonly adopt: ((found: Found, site: NativeSite) => NativeCopy) | null;

  // Consent and audit

  /** What the item would run, or let run, on the user's machine. */
  readonly runs: ((item: I, site: ItemSite) => Runnable | undefined) | null;
  /** The same for one that tackroom did not write. */
  readonly nativeRuns: ((found: Found) => NativeRun) | null;
  readonly audit: (item: I) => Auditable;

  // Proof and cost

  /** How a harness tells two apart: it keeps one for each `name`, or sends each `text`, or carries out each `action`. */
  readonly knownBy: "name" | "text" | "action";
  /** What a harness should make of one that tackroom did not write, at `path`. */
  readonly expect: (found: Found, harness: Harness, path: Path, files: ParsedFiles) => NativeExpectation;
  /** The tool calls that a run needs, to show that these took effect. */
  readonly probes: ((expectations: readonly Expectation[], site: ProbeSite) => Probe[]) | null;
  /** It may look only at what was observed, never at what was rendered. */
  readonly judge: (expected: Expectation, seen: Observation) => Evidence;
  /** Why the harness would leave out this file or entry, as it stands on disk. */
  readonly flaw: ((expected: Expectation, copy: Copy, files: ParsedFiles) => Flaw | FormatError | undefined) | null;
  /** Null or undefined where only a run can tell. */
  readonly cost: ((expected: Expectation, document: NativeDocument, site: CostSite) => CostTexts | undefined) | null;
}
