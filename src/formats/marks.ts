import { type Draft, isObject, type JsonObject } from "./editor.ts";
import { isBlank } from "./lines.ts";
import { samePath, startsWith, type ValuePath } from "./values.ts";

const KINDS = [
  /** The container did not exist. */
  "made",
  /** The list was a lone string. */
  "lone",
  /** The empty container held `space` between its brackets. */
  "padded",
  /** The empty container had its brackets on different lines. */
  "open",
  /** The whole text was `space`. */
  "blank",
  /** The text had no final newline. */
  "unterminated",
] as const;

export type MarkKind = (typeof KINDS)[number];

export interface Mark {
  readonly kind: MarkKind;
  readonly path: ValuePath;
  readonly space: string;
}

/** A draft while one edit works on it. */
export class MarkedText {
  text: string;
  private marks: Mark[];

  constructor(draft: Draft) {
    this.text = draft.text;
    this.marks = Array.isArray(draft.marks) ? draft.marks.flatMap(readMark) : [];
  }

  mark(kind: MarkKind, path: ValuePath, space = ""): void {
    this.take(kind, path);
    this.marks.push({ kind, path, space });
  }

  has(kind: MarkKind, path: ValuePath): boolean {
    return this.marks.some((mark) => mark.kind === kind && samePath(mark.path, path));
  }

  /** Removes a mark and returns it. */
  take(kind: MarkKind, path: ValuePath): Mark | undefined {
    const found = this.marks.find((mark) => mark.kind === kind && samePath(mark.path, path));
    this.keep((mark) => mark.kind !== kind || !samePath(mark.path, path));
    return found;
  }

  keep(wanted: (mark: Mark) => boolean): void {
    this.marks = this.marks.filter(wanted);
  }

  forgetWithin(path: ValuePath): void {
    this.keep((mark) => !startsWith(mark.path, path));
  }

  /** Marks are sorted, so that the lock does not depend on the order of edits. */
  toDraft(): Draft {
    const byName = new Map(this.marks.map((mark) => [JSON.stringify([mark.path, mark.kind]), writeMark(mark)]));
    return { text: this.text, marks: [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, mark]) => mark) };
  }
}

/** Marks come from a lock that anyone may have written: one that is not well formed is dropped. */
function readMark(stored: unknown): Mark[] {
  if (!isObject(stored)) return [];
  const { path = [], space = "" } = stored;
  const kind = KINDS.find((known) => known === stored.kind);
  if (!kind || !Array.isArray(path) || !path.every((key) => typeof key === "string")) return [];
  if (typeof space !== "string" || !isBlank(space) || (kind !== "blank" && /[\r\n]/.test(space))) return [];
  return [{ kind, path, space }];
}

function writeMark({ kind, path, space }: Mark): JsonObject {
  return { kind, ...(path.length > 0 && { path: [...path] }), ...(space !== "" && { space }) };
}
