import type { Config } from "../config/config.ts";
import type { Scope } from "../config/scope.ts";
import type { Json, KeyPath } from "../formats/editor.ts";
import { capabilitiesOf } from "../harness/capabilities.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import type { Surface } from "../harness/surfaces.ts";
import type { AgentSpec } from "../hooks/carrier-setup.ts";
import type { DeliveryState } from "../model/inventory.ts";
import type { ItemBase } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { Place } from "../model/paths.ts";
import type { LinkedFile } from "../model/references.ts";
import type { TreeFile } from "../model/tree-file.ts";
import type { HookEvent, Layer } from "../model/vocabulary.ts";

/** How a file that tackroom shares with the user is read. */
export type DocumentFormat = Pick<Surface, "syntax" | "rejectsBom" | "seed">;

export type Content =
  | { readonly kind: "file"; readonly bytes: Buffer; readonly widens?: boolean }
  | Tree
  /** A link to the tree or file at `to`, or `files` where links fail. A file's stand-in has the path "". */
  | { readonly kind: "link"; readonly to: string; readonly files: readonly TreeFile[] }
  | Entry;

export interface Tree {
  readonly kind: "tree";
  readonly files: readonly TreeFile[];
  /** Those copied from a source in this checkout, where a difference in line ends is the user's doing and not git's. */
  readonly verbatim?: readonly TreeFile[] | undefined;
}

export interface Entry {
  readonly kind: "entry";
  readonly format: DocumentFormat;
  readonly at: KeyPath;
  /**
   * Set for a member of the list at `at`: the text, or last words, of a string in it, which tell it from the others.
   * After `=`, only the whole text counts.
   */
  readonly member?: string;
  readonly value: Json;
  /** It lets a harness do more without asking, and so is first written only with consent. */
  readonly widens?: boolean;
  /** It holds a path from the root, and would mean another in a package's settings. */
  readonly rootOnly?: boolean;
}

/** Something that should be on disk. */
export type Output = Content & {
  readonly place: Place;
  readonly layer: Layer;
  readonly items: readonly string[];
  readonly harnesses: readonly string[];
};

/** How one item reaches one harness, or why it does not. */
export interface Delivery {
  readonly item: string;
  readonly harness: string;
  readonly state: DeliveryState;
  /** The name that the harness knows it by. */
  readonly name?: string;
  readonly installsAs?: Kind;
  readonly places: readonly Place[];
  readonly reason?: string;
}

/** What rendering may ask about the world. It reads nothing else, and writes nothing. */
export interface Facts {
  exists(place: string): boolean;
  /** A file's text without tackroom's blocks; empty where there is none. */
  usersText(place: string): string;
  /** Whether a settings file has a value at these keys. */
  hasSetting(place: string, at: KeyPath): boolean;
  sameFile(a: string, b: string): boolean;
  /** The files with one of these names in the project's subfolders. */
  nested(names: readonly string[]): Place[];
  /** The folders that these patterns of `packages` name. */
  packages(patterns: readonly string[]): Place[];
  /** Whether a folder above the project holds a non-empty file at `relativePath`, other than those in `except`. */
  inAncestor(relativePath: string, except: readonly string[]): boolean;
  /** How many bytes of instructions the harness reads, by its own setting or else by default. */
  instructionsLimit(harness: Harness): number;
  /** A bundle that the build made for `.tackroom/runtime`. */
  runtime(name: string): Buffer;
}

export interface Rendered {
  readonly outputs: Output[];
  readonly deliveries: Delivery[];
  readonly notices: Notice[];
}

/** By item: its own files or folders, and by harness its name there. */
export type Installed = ReadonlyMap<
  string,
  { readonly places: ReadonlySet<Place>; readonly names: ReadonlyMap<string, string> }
>;

export interface Packed {
  readonly name: string;
  /** How a hook's command names the plugin's folder. */
  readonly root: string;
  /** How an item's text names it, where the harness fills that in. */
  readonly rootInText?: string | undefined;
}

/** One layer being rendered: its inputs, and the result so far. */
export interface RenderContext extends Rendered {
  readonly scope: Scope;
  readonly layer: Layer;
  readonly selected: readonly Harness[];
  readonly known: Harnesses;
  /** The later one's settings win. */
  readonly configs: readonly Config[];
  readonly facts: Facts;
  /** Set where the places are those of a plugin's folder, not of a project. */
  readonly packed?: Packed;
  /** The layer's enabled items, of every kind. */
  readonly items: readonly ItemBase[];
  /** Holds at least the items that those point at. */
  readonly installed?: Installed | undefined;
  /** The files to copy along, each with the items that lead to it. */
  readonly linked: Map<LinkedFile, Set<ItemBase>>;
  /** What `noteOnce` has said. */
  readonly said: Set<string>;
  readonly carriers: Map<Harness, CarrierContents>;
  /** Taken once every kind has rendered. */
  readonly lastSteps: (() => void)[];
}

type Named = Pick<ItemBase, "kind" | "name" | "plugin" | "via">;

export function emit(
  context: RenderContext,
  item: Named,
  harnesses: readonly Harness[],
  place: string,
  content: Content,
  local = false,
): void {
  const items = [idOf(item), ...(item.plugin === undefined ? [] : [`plugin/${item.plugin}`]), ...(item.via ?? [])];
  const layer = local ? "local" : context.layer;
  context.outputs.push({ place, layer, items, harnesses: harnesses.map(({ key }) => key), ...content });
}

export function textFile(text: string): Content {
  return { kind: "file", bytes: Buffer.from(text) };
}

export function deliver(context: RenderContext, item: Named, harness: Harness, how: Partial<Delivery>): void {
  context.deliveries.push({ item: idOf(item), harness: harness.key, state: "installed", places: [], ...how });
}

export function note(
  context: RenderContext,
  level: Notice["level"],
  item: Named,
  harness: Harness,
  message: string,
): void {
  context.notices.push({ level, item: idOf(item), harnesses: [harness.key], message });
}

/** For what is found anew at each place that an item goes to. */
export function noteOnce(context: RenderContext, notice: Notice): void {
  const key = JSON.stringify(notice);
  if (!context.said.has(key)) context.notices.push(notice);
  context.said.add(key);
}

export function unsupported(context: RenderContext, item: Named, harness: Harness, reason: string): void {
  deliver(context, item, harness, { state: "unsupported", reason });
  note(context, "warning", item, harness, `not ${context.packed ? "packed" : "installed"}: ${reason}.`);
}

/** The selected harnesses that the item is meant for, and that the capability table allows it on. */
export function recipients(context: RenderContext, item: ItemBase): Harness[] {
  return context.selected.filter((harness) => {
    if (item.harnesses && !item.harnesses.includes(harness.key)) return false;
    const { install } = capabilitiesOf(harness)[item.kind][context.scope.kind];
    const lack = context.packed ? "its plugins have no" : `it has no ${context.scope.kind}`;
    if (!install) unsupported(context, item, harness, `${lack} place for this kind of item`);
    return install;
  });
}

export type RenderInputs = Pick<
  RenderContext,
  "scope" | "layer" | "selected" | "known" | "configs" | "facts" | "packed" | "installed"
>;

export function renderContext(inputs: RenderInputs, items: readonly ItemBase[]): RenderContext {
  return {
    ...inputs,
    items,
    outputs: [],
    deliveries: [],
    notices: [],
    linked: new Map(),
    said: new Set(),
    carriers: new Map(),
    lastSteps: [],
  };
}

/** What a harness's carrier, a plugin that tackroom generates for it, has to bring. */
export interface CarrierContents {
  readonly hooks: { item: ItemBase; failsClosedOn: HookEvent | undefined }[];
  readonly agents: { item: ItemBase; entry: Omit<AgentSpec, "file">; place: Place }[];
  /** These alone call for no carrier. */
  readonly skills: { name: string; description: string; place: Place }[];
}

export function carrierOf({ carriers }: RenderContext, harness: Harness): CarrierContents {
  const contents = carriers.get(harness) ?? { hooks: [], agents: [], skills: [] };
  carriers.set(harness, contents);
  return contents;
}
