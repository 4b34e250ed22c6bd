import type { ErrorCode } from "./error-codes.ts";

/** A failure that the user can mend: it is shown without a stack trace, and nothing has changed. */
export class TackroomError extends Error {
  readonly code: string;
  /** Fields that `--json` prints beside the error. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode | (string & {}), message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.name = "TackroomError";
    this.code = code;
    this.details = details;
  }
}

export function located(file: string, line: number | undefined, message: string): string {
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The tail of a message about an unknown word: the nearest known one, else all of them. */
export function suggestion(word: string, known: Iterable<string>): string {
  const choices = [...known];
  const scored = choices.map((choice) => ({ choice, cost: closeness(word.toLowerCase(), choice.toLowerCase()) }));
  const best = scored.sort((a, b) => a.cost - b.cost)[0];
  if (best && best.cost <= Math.max(2, word.length / 4) && best.cost < word.length)
    return `Did you mean "${best.choice}"?`;
  if (choices.length === 0) return "There are none to choose from.";
  return `Choose from: ${choices.slice(0, 20).join(", ")}${choices.length > 20 ? ", …" : "."}`;
}

function closeness(a: string, b: string): number {
  const distance = editDistance(a, b);
  return a.startsWith(b) || b.startsWith(a) ? Math.min(distance, 2) : distance;
}

export function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= Math.min(a.length, 200); i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = (row[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      next.push(Math.min((row[j] ?? 0) + 1, (next[j - 1] ?? 0) + 1, swap));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

export function cancelled(): TackroomError {
  return new TackroomError("cancelled", "cancelled. Nothing was changed.");
}

export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw cancelled();
}
