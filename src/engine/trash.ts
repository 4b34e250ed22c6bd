import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { placeOf, type Scope } from "../config/scope.ts";
import type { Change } from "./changes.ts";
import { statePaths } from "./journal.ts";

const TRASH_LIMITS = { days: 30, bytes: 512 << 20 } as const;

/** Keeps a copy of each file that the changes remove or replace by force, in a folder named for the time and its size. */
export function moveToTrash(scope: Scope, changes: readonly Change[]): void {
  const files = changes.flatMap(({ path, before, after, care, internal }) =>
    before?.kind === "file" && !internal && (!after || care === "trash") ? [{ path, ...before }] : [],
  );
  if (files.length === 0) return;
  const { trash } = statePaths(scope);
  const size = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const stamp = new Date().toISOString().replaceAll(":", ".");
  const batch = join(trash, `${stamp} ${basename(scope.root)} ${process.pid} ${size}`);
  mkdirSync(batch, { recursive: true, mode: 0o700 });
  for (const { path, bytes, mode } of files) {
    const copy = join(batch, placeOf(scope, path).replace(/^~\/|:/, ""));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, bytes, { mode: mode | 0o600 });
  }
  emptyOldest(trash, basename(batch));
}

function emptyOldest(trash: string, newest: string): void {
  const oldest = new Date(Date.now() - TRASH_LIMITS.days * 86_400_000).toISOString();
  let total = 0;
  for (const name of readdirSync(trash).sort().reverse()) {
    const size = /^\d{4}-\d\d-\d\dT.* (\d+)$/.exec(name)?.[1];
    if (size === undefined) continue;
    total += Number(size);
    if (name !== newest && (total > TRASH_LIMITS.bytes || name < oldest))
      rmSync(join(trash, name), { recursive: true, force: true });
  }
}
