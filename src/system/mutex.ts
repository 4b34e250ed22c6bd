import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode, TackroomError, throwIfCancelled } from "../model/errors.ts";

/**
 * Waits until this process alone holds `folder`, and returns the release. Each contender posts a ticket named after its
 * process, and goes ahead only if it then sees no other live one. A dead holder's ticket can thus be swept without a race.
 * A process on another host or in another sandbox cannot be seen, so it counts as dead after `longestHoldMs`.
 */
export async function acquire(
  folder: string,
  {
    patienceMs = 60_000,
    longestHoldMs = 10 * 60_000,
    signal,
  }: { patienceMs?: number; longestHoldMs?: number; signal?: AbortSignal | undefined } = {},
): Promise<() => void> {
  const host = `${hostname()}${processSpace()}`.replace(/[^\w.-]/g, "-");
  const mine = [process.pid, startTime(process.pid), Math.random().toString(36).slice(2), host].join("+");
  const release = (): void => {
    try {
      rmSync(join(folder, mine), { force: true });
    } catch {
      // The work is done by now, and the ticket is swept once this process ends.
    }
  };
  const rivals = (): string[] =>
    readdirSync(folder).filter((name) => name !== mine && !sweep(folder, name, host, longestHoldMs));
  const deadline = Date.now() + patienceMs;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let round = 1; ; round++) {
    throwIfCancelled(signal);
    let others = rivals();
    if (others.length === 0) {
      writeFileSync(join(folder, mine), "");
      others = rivals();
      if (others.length === 0) return release;
      release();
    }
    if (Date.now() > deadline) {
      const holder = others[0]?.split("+")[0];
      throw new TackroomError("lock_timeout", `${folder}: process ${holder} is still writing. Try again once it ends.`);
    }
    await new Promise((wake) => setTimeout(wake, 2 + Math.random() * Math.min(round * 10, 120)));
  }
}

/** Whether the ticket holds no one back; a dead process's is removed. */
function sweep(folder: string, ticket: string, host: string, longestHoldMs: number): boolean {
  const [pid, started, , ticketHost] = ticket.split("+");
  if (ticketHost === undefined) return true;
  const path = join(folder, ticket);
  const dead =
    ticketHost === host
      ? !isAlive(Number(pid), started ?? "")
      : Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > longestHoldMs;
  if (dead) rmSync(path, { force: true });
  return dead;
}

/** A harness's sandbox may number its processes by itself, and an id then means nothing outside it. */
function processSpace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid");
  } catch {
    return "";
  }
}

function isAlive(pid: number, started: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
  return startTime(pid) === started;
}

/** Tells a process from a later one with its id, and from its own zombie. Empty where there is no /proc. */
function startTime(pid: number): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "zombie" : (fields[19] ?? "");
  } catch {
    return "";
  }
}
