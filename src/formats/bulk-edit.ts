// Each single edit reads the whole text twice, which is too slow for hundreds of servers or rules. Here most edits to one
// container are worked out on the same text and spliced in together, and the result is read back once.

import {
  type Draft,
  type Editor,
  FormatError,
  isObject,
  type Json,
  type KeyPath,
  type MemberEdit,
  valueAt,
} from "./editor.ts";
import type { Span } from "./lines.ts";
import { MarkedText } from "./marks.ts";
import { childOf, confirmEdit, sameValue, withValue } from "./values.ts";

type Step = string | number;
type Splice = Span & { readonly text: string };

/** What a bulk edit needs of a language. */
export interface MemberSyntax {
  parse(text: string): Json;
  /** The members of a container that are written in one piece each, in the text's order. */
  membersAt(text: string, container: KeyPath): (Span & { readonly step: Step })[];
  /** Lines that hold all of one member, and that mean the same as a text of their own. */
  linesOf?(text: string, path: readonly Step[]): Span | undefined;
  /** Adds `value` at `keys` below the object at `parent`, which lacks the first of them, and marks what it makes. */
  add(marked: MarkedText, parent: readonly Step[], keys: KeyPath, value: Json): void;
  push(marked: MarkedText, list: readonly Step[], value: Json): void;
  replace(marked: MarkedText, path: readonly Step[], value: Json): void;
}

function withMember(editor: Editor, draft: Draft, container: KeyPath, { step, value }: MemberEdit): Draft {
  if (step === undefined) return editor.append(draft, container, value ?? null);
  if (typeof step === "number")
    return value === undefined
      ? editor.removeAt(draft, container, step)
      : editor.replaceAt(draft, container, step, value);
  return value === undefined
    ? editor.unset(draft, [...container, step])
    : editor.set(draft, [...container, step], value);
}

/** From the last position to the first, so that a removal moves none that is still to come. */
const lastFirst = ({ step: a }: MemberEdit, { step: b }: MemberEdit): number =>
  typeof a === "number" && typeof b === "number" ? b - a : 0;

/** With any editor. Positions are those from before the edits. */
export function withMembers(editor: Editor, draft: Draft, container: KeyPath, edits: readonly MemberEdit[]): Draft {
  return (
    editor.editMany?.(draft, container, edits) ??
    edits.toSorted(lastFirst).reduce((each, edit) => withMember(editor, each, container, edit), draft)
  );
}

/** As single edits would do it: first the replacements, then the additions, and then the removals. */
export function editMany(
  editor: Editor,
  syntax: MemberSyntax,
  start: Draft,
  container: KeyPath,
  edits: readonly MemberEdit[],
): Draft {
  const single = (draft: Draft, edit: MemberEdit): Draft => withMember(editor, draft, container, edit);
  /** Undefined where the splices do not give just what the edits mean. */
  const together = (draft: Draft, some: readonly MemberEdit[], splices: () => Splice[]): Draft | undefined => {
    if (some.length === 0) return draft;
    try {
      const root = syntax.parse(draft.text);
      const text = spliced(draft.text, splices());
      confirmEdit(() =>
        sameValue(syntax.parse(text), withValue(root, container, edited(valueAt(root, container), some))),
      );
      return { ...draft, text };
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      return undefined;
    }
  };
  const alone = (draft: Draft, { step, value = null }: MemberEdit, isNew: boolean): string => {
    const marked = new MarkedText(draft);
    if (step === undefined) syntax.push(marked, container, value);
    else if (isNew) syntax.add(marked, container, [String(step)], value);
    else syntax.replace(marked, [...container, step], value);
    if (!sameValue([...marked.toDraft().marks], [...new MarkedText(draft).toDraft().marks]))
      throw new FormatError("this edit leaves a mark");
    return marked.text;
  };

  const found = valueAt(syntax.parse(start.text), container);
  // A lone string stands for a list of one, which only the single edits know.
  if (typeof found === "string") return edits.reduce(single, start);
  const isThere = ({ step }: MemberEdit): boolean => step !== undefined && childOf(found, step) !== undefined;
  const replaced = edits.filter((edit) => edit.value !== undefined && isThere(edit));
  const added = edits.filter((edit) => edit.value !== undefined && !isThere(edit));
  const removed = edits.filter((edit) => edit.value === undefined && isThere(edit));

  const replacements = (): Splice[] => {
    // A member that can be read by itself is edited by itself, as a change of several keys reads its text several times.
    const spans = replaced.map(({ step = "", value }) =>
      isObject(value) ? syntax.linesOf?.(start.text, [...container, step]) : undefined,
    );
    return replaced.map((edit, at) => {
      const span = spans[at];
      if (!span) return difference(start.text, alone(start, edit, false));
      return { ...span, text: alone({ ...start, text: start.text.slice(span.start, span.end) }, edit, false) };
    });
  };
  const changed = together(start, replaced, replacements) ?? replaced.reduce(single, start);

  // The first make the container and set its style. Each further one is then a plain insertion at one place.
  const [begun, further] = [added.slice(0, 2).reduce(single, changed), added.slice(2)];
  const insertions = (): Splice[] => inOnePlace(begun.text, further, (edit) => alone(begun, edit, true));
  const grown = together(begun, further, insertions) ?? further.reduce(single, begun);

  // The ends of a run go singly, as they decide what becomes of commas, blank lines and the container.
  const steps = new Set(removed.map(({ step }) => step));
  const cuts = removed.length > 0 ? insideRuns(grown.text, syntax.membersAt(grown.text, container), steps) : [];
  const inner = cuts.map(({ step }): MemberEdit => ({ step, value: undefined }));
  const thinned = together(grown, inner, () => cuts);
  const gone = new Set<Step | undefined>(thinned ? cuts.map(({ step }) => step) : []);
  const moved = (step: MemberEdit["step"]): MemberEdit["step"] =>
    typeof step === "number" ? step - [...gone].filter((each) => Number(each) < step).length : step;
  return removed
    .filter(({ step }) => !gone.has(step))
    .map((edit) => ({ ...edit, step: moved(edit.step) }))
    .sort(lastFirst)
    .reduce(single, thinned ?? grown);
}

function edited(container: Json | undefined, edits: readonly MemberEdit[]): Json {
  if (!Array.isArray(container) && !isObject(container)) throw new FormatError("this is no container");
  const members = new Map<Step | symbol, Json | undefined>(
    Array.isArray(container) ? container.entries() : Object.entries(container),
  );
  for (const { step = Symbol(), value } of edits) members.set(step, value);
  const kept = [...members].filter((member): member is [Step, Json] => member[1] !== undefined);
  return Array.isArray(container) ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}

/** The members that go together with both neighbours, and that no comment stands beside. */
function insideRuns(
  text: string,
  members: readonly (Span & { readonly step: Step })[],
  removed: ReadonlySet<Step | undefined>,
): (Splice & { readonly step: Step })[] {
  const isBare = (from: number, to: number): boolean => /^\s*,?\s*$/.test(text.slice(from, to));
  return members.flatMap(({ step, start, end }, at) => {
    const [before, after] = [members[at - 1], members[at + 1]];
    const isInside = before && after && [before.step, step, after.step].every((each) => removed.has(each));
    return isInside && isBare(before.end, start) && isBare(end, after.start)
      ? { step, start: before.end, end, text: "" }
      : [];
  });
}

/** Each result is `text` with one insertion. Where its start could be taken to lie further on, the earliest holds for all. */
function inOnePlace<T>(text: string, edits: readonly T[], resultOf: (edit: T) => string): Splice[] {
  const insertions = edits.map((edit) => difference(text, resultOf(edit)));
  if (insertions.some(({ start, end }) => start !== end)) throw new FormatError("this is more than an insertion");
  const place = insertions.reduce((least, { start }) => Math.min(least, start), text.length);
  return insertions.map(({ start, text: added }) => ({
    start: place,
    end: place,
    text: (text.slice(place, start) + added).slice(0, added.length),
  }));
}

const CHUNK = 512;

/** The one splice that turns `before` into `after`. */
function difference(before: string, after: string): Splice {
  const most = Math.min(before.length, after.length);
  const same = (a: number, b: number, length: number): boolean =>
    before.slice(a, a + length) === after.slice(b, b + length);
  let [head, tail] = [0, 0];
  for (const step of [CHUNK, 1]) while (head + step <= most && same(head, head, step)) head += step;
  for (const step of [CHUNK, 1])
    while (head + tail + step <= most && same(before.length - tail - step, after.length - tail - step, step))
      tail += step;
  // A slice would keep all of `after` in memory.
  return { start: head, end: before.length - tail, text: [...after.slice(head, after.length - tail)].join("") };
}

function spliced(text: string, splices: readonly Splice[]): string {
  let [result, done] = ["", 0];
  for (const { start, end, text: added } of splices.toSorted((a, b) => a.start - b.start)) {
    if (start < done) throw new FormatError("two edits overlap");
    result += text.slice(done, start) + added;
    done = end;
  }
  return result + text.slice(done);
}
