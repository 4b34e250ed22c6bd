import { existsSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { errorCode } from "../model/errors.ts";
import type { Path } from "../model/paths.ts";
import { liveDisk } from "./disk.ts";

/** Some systems report a link as made, and then have none, or refuse to follow it. `type` matters only on Windows. */
export function makeLink(path: Path, target: string, type: "file" | "dir" | "junction"): void {
  symlinkSync(target, path, type);
  if (existsSync(path)) return;
  const isThere = liveDisk.kind(path) === "link";
  if (isThere && !existsSync(resolve(dirname(path), target))) return;
  if (isThere) unlinkSync(path);
  throw Object.assign(new Error("links do not work here"), { syscall: "symlink", code: "ENOTSUP" });
}

/** Whether making a link failed because this file system, or on Windows this user, cannot make one. */
export function lacksLinks(error: unknown): boolean {
  const isLinking = (error as NodeJS.ErrnoException).syscall === "symlink";
  return isLinking && /^E(PERM|NOTSUP|OPNOTSUPP|NOSYS|ACCES|INVAL)$/.test(errorCode(error) ?? "");
}
