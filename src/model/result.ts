import type { ErrorCode } from "./error-codes.ts";

/** Drift, conflicts or findings: the operation did its work, and the command exits 1. */
export interface Finding {
  readonly code: ErrorCode;
  readonly message: string;
}

/** What an operation returns, and what `--json` prints. */
export type Result<Fields> = Fields & { readonly ok: boolean; readonly error?: Finding };

export function resultOf<Fields extends object>(fields: Fields, finding?: Finding): Result<Fields> {
  return { ok: !finding, ...(finding && { error: finding }), ...fields };
}
