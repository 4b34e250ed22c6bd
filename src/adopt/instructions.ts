// The AGENTS.md of each folder, as adoption adds to it.

import { join, posix } from "node:path";
import { CONFIG_FILE, pathOf, placeOf } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { ignoredAmong } from "../engine/git-ignored.ts";
import type { Plan } from "../engine/plan.ts";
import type { Setup } from "../engine/setup.ts";
import { isNearCopy, merged } from "../formats/merge-text.ts";
import { decode, encode, lineEnding } from "../formats/text.ts";
import { escapeRegExp } from "../formats/values.ts";
import { importsIn } from "../kinds/instructions/imports.ts";
import type { Found } from "../kinds/shared/found.ts";
import { type NativeCopy, NotAdoptable } from "../kinds/shared/native-copy.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Place } from "../model/paths.ts";
import type { Facts } from "../render/context.ts";
import { factsOf } from "../render/facts.ts";
import { fileState, readBytes } from "../system/disk.ts";
import { withLf } from "../system/read.ts";

/** A rule's block in the instructions has two comments around it. */
const BLOCK_BYTES = 120;

export function instructionsPlace({ scope }: Setup, dir = ""): Place {
  return placeOf(scope, join(scope.base, dir, INSTRUCTIONS_FILE));
}

/** Follows the instructions while the candidates are weighed, one after another. */
export class InstructionsDraft {
  readonly #setup: Setup;
  readonly #facts: Facts;
  readonly #texts = new Map<Place, string>();
  readonly #imported: ReadonlySet<Place>;
  /** Those that are there, and that git ignores. */
  readonly #private: ReadonlySet<Place>;
  #ruleBytes = 0;

  constructor(setup: Setup, found: readonly Found[]) {
    this.#setup = setup;
    this.#facts = factsOf(setup.scope, setup.disk);
    const own = found.filter(({ kind }) => kind === "instructions");
    const targets = [...new Set([undefined, ...own.map(({ dir }) => dir)])].map((dir) => instructionsPlace(setup, dir));
    const importsOf = (place: Place): Place[] =>
      importsIn(this.#facts.usersText(place)).map((target) => posix.join(posix.dirname(place), target));
    this.#imported = new Set([...targets, ...own.map(({ place }) => place)].flatMap(importsOf));
    const there = targets.filter((place) => this.#facts.usersText(place).trim() !== "");
    const ignored = there.length > 0 ? ignoredAmong(setup.scope, [CONFIG_FILE, ...there], "throw") : new Set<Place>();
    this.#private = ignored.has(CONFIG_FILE) ? new Set() : ignored;
  }

  #textAt(place: Place): string {
    return this.#texts.get(place) ?? this.#facts.usersText(place);
  }

  /** Adds a text, and gives what the user should know of that. */
  add({ found, essence: { text = "" } }: NativeCopy): string[] {
    const place = instructionsPlace(this.#setup, found.dir);
    if (this.#private.has(place))
      throw new NotAdoptable(`git ignores ${place}, which has text of its own. Delete that file, or stop ignoring it.`);
    const present = this.#textAt(place);
    this.#texts.set(place, merged(present, text));
    if (present.trim() === "" || this.#textAt(place) === present) return [];
    const what = isNearCopy(text, present)
      ? `it nearly repeats ${place}, so only its other lines were added`
      : `its text was added to ${place}`;
    return [`${what}. Read the result over.`];
  }

  /** Whether a rule is only one more harness's copy of the instructions. */
  isRepeatedBy({ essence: { text = "" } }: NativeCopy): boolean {
    const place = instructionsPlace(this.#setup);
    return !this.#private.has(place) && text.split("\n").length >= 5 && isNearCopy(text, this.#textAt(place));
  }

  /** Why a rule must keep to the harnesses that have it. Otherwise it is counted towards the instructions' size. */
  reasonToKeep(copies: readonly Found[], { essence: { text = "", paths } }: NativeCopy): string | undefined {
    const place = instructionsPlace(this.#setup);
    if (copies.some((copy) => this.#imported.has(copy.place))) return "the instructions import it";
    if (this.#private.has(place)) return `the others would get it through ${place}, which git ignores`;
    const added = BLOCK_BYTES + (paths ? BLOCK_BYTES : Buffer.byteLength(text));
    const size = Buffer.byteLength(this.#textAt(place)) + this.#ruleBytes + added + this.#longestNested();
    const full = this.#setup.selected.find(
      (harness) => size > this.#facts.instructionsLimit(harness) && !harness.context?.max_is_per_file,
    );
    if (full)
      return `${place} would pass the ${this.#facts.instructionsLimit(full) / 1024} KiB that ${full.name} reads`;
    this.#ruleBytes += added;
    return undefined;
  }

  #longestNested(): number {
    const places = [...new Set([...this.#facts.nested([INSTRUCTIONS_FILE]), ...this.#texts.keys()])];
    const nested = places.filter((place) => place !== instructionsPlace(this.#setup));
    const chain = (place: Place): Place[] => nested.filter((other) => place.startsWith(`${posix.dirname(other)}/`));
    return Math.max(
      0,
      ...nested.map((place) =>
        Buffer.byteLength(
          chain(place)
            .map((each) => this.#textAt(each))
            .join(""),
        ),
      ),
    );
  }
}

export function addInstructions(edits: EditSet, setup: Setup, { found, essence: { text = "" } }: NativeCopy): void {
  const place = instructionsPlace(setup, found.dir);
  const path = edits.disk.realPath(pathOf(setup.scope, place));
  const { text: written, encoding } = decode(readBytes(edits.disk, path) ?? Buffer.alloc(0));
  const present = withLf(written);
  // tackroom's own blocks stay as they are, and the file that is merged in needs no import any more.
  const cut =
    present.includes("<!-- tackroom:begin") && isNearCopy(text, present)
      ? present.indexOf("<!-- tackroom:begin")
      : present.length;
  const itsImport = new RegExp(
    `^@(\\./)?${escapeRegExp(posix.relative(posix.dirname(place), found.place))}[ \\t]*(\\n|$)`,
    "m",
  );
  const head = merged(present.slice(0, cut).replace(itsImport, ""), text);
  const result = cut < present.length ? `${head.trimEnd()}\n\n${present.slice(cut)}` : head;
  if (result !== present) edits.put(path, fileState(encode(result.replaceAll("\n", lineEnding(written)), encoding)));
}

/** `eject` leaves the line that points to a scoped rule. Once the rule is adopted again, its block has that line. */
export function dropRepeatedLines(edits: EditSet, { setup, outputs }: Plan, adopted: ReadonlySet<string>): void {
  const place = instructionsPlace(setup);
  const rules = setup.items.filter((item) => item.kind === "rule").filter((rule) => adopted.has(idOf(rule)));
  const bodies = new Map(rules.map((rule) => [idOf(rule), rule.body]));
  const pointers = outputs.flatMap((output) => {
    const line = output.kind === "entry" && output.place === place ? String(output.value) : "";
    return bodies.get(output.items[0] ?? "")?.includes(line) === false ? line : [];
  });
  const lines = new Set(pointers);
  const path = edits.disk.realPath(pathOf(setup.scope, place));
  const state = edits.disk.state(path);
  if (lines.size === 0 || state?.kind !== "file") return;
  const { text, encoding } = decode(state.bytes);
  // Only a whole paragraph goes, with the blank line above it.
  const result = text.replace(/\r?\n\r?\n([^\r\n]+)(?=\r?\n(?:\r?\n|$))/g, (whole, line: string) =>
    lines.has(line) ? "" : whole,
  );
  if (result !== text) edits.put(path, fileState(encode(result, encoding), state.mode));
}
