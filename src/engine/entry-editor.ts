import { type Draft, type Editor, isObject, type Json, type KeyPath, valueAt } from "../formats/editor.ts";
import { groupBy } from "../system/collections.ts";
import { indexOfMember, isMember } from "./members.ts";
import type { EntryRecord } from "./records.ts";

export type Address = Pick<EntryRecord, "at" | "member">;

export function addressKey({ at, member }: Address): string {
  return JSON.stringify([...at, member ?? null]);
}

/** A document being edited by address. Each address is edited once at most, so no edit changes what is found at another. */
export class EntryEditor {
  readonly #editor: Editor;
  readonly original: Json;
  readonly #text: string;
  /** By top-level key. */
  readonly #repeats = new Map<string, (at: KeyPath) => boolean>();
  #draft: Draft;
  #pending: (readonly [Address, Json | undefined])[] = [];

  constructor(editor: Editor, text: string) {
    this.#editor = editor;
    this.#draft = { text, marks: [] };
    this.#text = text;
    this.original = editor.parse(text);
  }

  /** The value that the document had at first. */
  found(address: Address): Json | undefined {
    return this.#shares(address).own;
  }

  /** Whether the document had this key more than once, which only JSON allows. */
  repeats(at: KeyPath): boolean {
    const [key = ""] = at;
    const test =
      this.#repeats.get(key) ??
      this.#editor.repeatTest?.(this.#editor.fold?.(this.#text, new Set([key]))?.text ?? this.#text);
    if (test) this.#repeats.set(key, test);
    return test?.(at) ?? false;
  }

  /** Takes the notes of earlier edits, by which removing an entry gives the earlier bytes back. */
  startWith(marks: Draft["marks"]): void {
    this.#draft = { text: this.#text, marks };
  }

  /** Undefined removes the entry. */
  put(address: Address, value: Json | undefined): void {
    const { guests } = this.#shares(address);
    if (guests !== undefined) this.#pending.push([address, guests]);
    if (guests === undefined || value !== undefined) this.#pending.push([address, value]);
  }

  /** A harness adds a new hook to any group that has its matcher, so a group of tackroom's may hold others' too. */
  #shares(address: Address): { own: Json | undefined; guests?: Json } {
    const { member } = address;
    const group = locate(this.original, address)?.value;
    if (member === undefined || !isObject(group) || !Array.isArray(group.hooks)) return { own: group };
    const mine = group.hooks.filter((handler) => isMember(handler, member));
    const others = group.hooks.filter((handler) => !mine.includes(handler));
    return { own: { ...group, hooks: mine }, ...(others.length > 0 && { guests: { ...group, hooks: others } }) };
  }

  /** With every edit so far made. */
  draft(): Draft {
    const edits = this.#pending;
    this.#pending = [];
    const { writeAll } = this.#editor;
    if (writeAll && this.#draft.text === "" && edits.length > 1) {
      this.#draft = writeAll(
        edits.flatMap(([{ at, member }, value]) =>
          value === undefined ? [] : [{ at, isMember: member !== undefined, value }],
        ),
      );
    } else if (edits.length > 0) this.#draft = this.#withEdits(edits);
    return this.#draft;
  }

  #withEdits(edits: readonly (readonly [Address, Json | undefined])[]): Draft {
    const edited = (draft: Draft): Draft => withEntries(this.#editor, draft, edits);
    const folded = this.#editor.fold?.(this.#draft.text, new Set(edits.map(([{ at }]) => at[0] ?? "")));
    if (!folded) return edited(this.#draft);
    try {
      const draft = edited({ ...this.#draft, text: folded.text });
      return { ...draft, text: folded.unfold(draft.text) };
    } catch {
      // The error must name its line in the whole text.
      return edited(this.#draft);
    }
  }
}

export function locate(document: Json, { at, member }: Address): { value: Json; index: number } | undefined {
  const value = valueAt(document, at);
  if (member === undefined) return value === undefined ? undefined : { value, index: -1 };
  const list = Array.isArray(value) ? value : typeof value === "string" ? [value] : [];
  const index = indexOfMember(list, member);
  return index < 0 ? undefined : { value: list[index] as Json, index };
}

/** Fewer edits to one container are made as quickly one by one. */
const MANY = 8;

/** Undefined removes an entry. */
export function withEntries(
  editor: Editor,
  start: Draft,
  edits: readonly (readonly [Address, Json | undefined])[],
): Draft {
  const containerOf = ({ at, member }: Address): KeyPath => (member === undefined ? at.slice(0, -1) : at);
  const keyOf = ([address]: (typeof edits)[number]): string => JSON.stringify(containerOf(address));
  const groups = groupBy(edits, keyOf);
  for (const [key, group] of groups) {
    const addresses = new Set(group.map(([address]) => addressKey(address)));
    if (group.length < MANY || addresses.size < group.length) groups.delete(key);
  }
  return edits.reduce((draft, edit) => {
    const group = groups.get(keyOf(edit));
    if (!editor.editMany || !group) return withEntry(editor, draft, ...edit);
    if (group[0] !== edit) return draft;
    const document = editor.parse(draft.text);
    const members = group.map(([address, value]) => ({
      step: address.member === undefined ? address.at.at(-1) : locate(document, address)?.index,
      value,
    }));
    return editor.editMany(draft, containerOf(edit[0]), members);
  }, start);
}

export function withEntry(editor: Editor, draft: Draft, address: Address, value: Json | undefined): Draft {
  const { at, member } = address;
  if (member === undefined) return value === undefined ? editor.unset(draft, at) : editor.set(draft, at, value);
  const document = editor.parse(draft.text);
  const index = locate(document, address)?.index;
  if (value !== undefined)
    return index === undefined ? editor.append(draft, at, value) : editor.replaceAt(draft, at, index, value);
  return Array.isArray(valueAt(document, at)) ? editor.removeAt(draft, at, index ?? -1) : editor.unset(draft, at);
}
