import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorCode, TackroomError } from "../model/errors.ts";
import type { Evidence, Freshness, Section } from "../model/memory.ts";
import { MEMORY_FOLDER } from "./places.ts";

const MOST_BYTES = 64 << 20;

const FAULTS = {
  missing: "no such file",
  unsafe: `evidence must be a regular file inside the project, outside .git and ${MEMORY_FOLDER}`,
  unreadable: "cannot be read, or is over 64 MB",
} as const;

/** A file's SHA-256, or the word for why it has none. */
export type Fingerprint = string;

const isFault = (print: Fingerprint): print is keyof typeof FAULTS => Object.hasOwn(FAULTS, print);

const placeIn = (root: string, path: string): string => relative(root, path).replaceAll(sep, "/");

function isAllowed(place: string): boolean {
  const folded = `/${place.toLowerCase()}/`;
  return !isAbsolute(place) && !/\/(\.\.|\.git)\//.test(folded) && !folded.startsWith(`/${MEMORY_FOLDER}/`);
}

/** `root` is a real path. */
export function fingerprint(root: string, place: string): Fingerprint {
  if (!isAllowed(place.replaceAll("\\", "/"))) return "unsafe";
  try {
    const real = realpathSync.native(join(root, place));
    const stats = statSync(real);
    if (!stats.isFile() || !isAllowed(placeIn(root, real))) return "unsafe";
    if (stats.size > MOST_BYTES) return "unreadable";
    return process.getBuiltinModule("node:crypto").hash("sha256", withLf(readFileSync(real)));
  } catch (error) {
    return ["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "") ? "missing" : "unreadable";
  }
}

/** The memory is shared through git, which converts line ends on checkout, and that is no edit. */
function withLf(bytes: Buffer): Buffer {
  if (!bytes.includes(13) || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

/** Fingerprints the named files as they are now. A path starts at `cwd`, or at the root if it names nothing there. */
export function takeEvidence(root: string, cwd: string, paths: readonly string[]): Evidence[] {
  const taken = new Map<string, string>();
  for (const given of paths) {
    const path = resolve(existsSync(resolve(cwd, given)) ? realpathSync.native(cwd) : root, given);
    // The project itself may be reached through a link, as /tmp is on macOS.
    const viaLink = !isAllowed(placeIn(root, path)) && existsSync(path);
    const place = placeIn(root, viaLink ? join(realpathSync.native(dirname(path)), basename(path)) : path);
    const print = fingerprint(root, place);
    if (isFault(print)) throw new TackroomError("invalid_evidence", `${given}: ${FAULTS[print]}.`);
    taken.set(place, print);
  }
  return [...taken.keys()].sort().map((path) => ({ path, sha256: taken.get(path) ?? "" }));
}

export type Fingerprinter = (place: string) => Fingerprint;

/** Reads each file once, however many sections name it. */
export function fingerprinter(root: string): Fingerprinter {
  const known = new Map<string, Fingerprint>();
  return (place) => {
    const print = known.get(place) ?? fingerprint(root, place);
    known.set(place, print);
    return print;
  };
}

/** Freshness is worked out and never stored, so putting a file back makes its section verified again. */
export function freshnessOf({ evidence }: Section, printOf: Fingerprinter): Freshness {
  const stale = evidence.flatMap(({ path, sha256 }): Freshness["stale"] => {
    const print = printOf(path);
    return print === sha256 ? [] : [{ path, reason: isFault(print) ? print : "changed" }];
  });
  return { status: evidence.length === 0 ? "unknown" : stale.length > 0 ? "stale" : "verified", stale };
}
