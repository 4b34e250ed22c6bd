import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { endWithChildren } from "../../system/end-process.ts";

interface Process {
  pid: number;
  parent: number;
  /** The session on Linux, else the process group. */
  family: number;
  /** Tells a process from a later one with the same id. */
  started: string;
}

/** Recognises a daemon whose parents were gone before anyone looked: it works in a run's folder and has its variable. */
export interface ProcessMark {
  folders: string[];
  variable: string;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    // Any process can end between two calls.
    return undefined;
  }
}

function listFromProc(): Process[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? attempt(() => readFileSync(`/proc/${name}/stat`, "utf8")) : undefined;
    const columns = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (!columns || columns[0] === "Z") return [];
    return [{ pid: Number(name), parent: Number(columns[1]), family: Number(columns[3]), started: columns[19] ?? "" }];
  });
}

function listFromPs(): Process[] {
  const table = attempt(() => execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,lstart="], { encoding: "utf8" }));
  return (table ?? "").split("\n").flatMap((line) => {
    const [pid, parent, family, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    return [{ pid: Number(pid), parent: Number(parent), family: Number(family), started: started.join(" ") }];
  });
}

function bears(mark: ProcessMark, pid: number): boolean {
  const cwd = attempt(() => readlinkSync(`/proc/${pid}/cwd`));
  if (!mark.folders.some((folder) => `${cwd}/`.startsWith(`${folder}/`))) return false;
  return attempt(() => readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(mark.variable)) ?? false;
}

const linux = process.platform === "linux";
const list = linux ? listFromProc : listFromPs;
const WATCH_MS = linux ? 200 : 500;
let latest = { at: Number.NEGATIVE_INFINITY, all: [] as Process[] };

/** Runs that go side by side share one listing. It is newer than the watcher's last, so it holds the root. */
function recentList(): Process[] {
  if (performance.now() - latest.at > WATCH_MS * 0.9) latest = { at: performance.now(), all: list() };
  return latest.all;
}

/** Follows the descendants of a child that leads its own session. Returns the function that ends them all. */
export function watchTree(root: number, mark: ProcessMark): () => Promise<void> {
  if (process.platform === "win32") return async () => endWithChildren(root);
  const known = new Map<number, string>();
  const rootStarted = Number(list().find(({ pid }) => pid === root)?.started ?? 0);

  function look(all: readonly Process[], withMark: boolean): number[] {
    const ours = new Set<number>();
    // An id stays reserved while its session has members, so a family is ours unless a stranger now has that id.
    const reused = new Set(all.filter(({ pid, started }) => (known.get(pid) ?? started) !== started).map((p) => p.pid));
    const related = ({ pid, parent, family, started }: Process): boolean =>
      known.get(pid) === started ||
      ours.has(parent) ||
      ((family === root || known.has(family)) && !reused.has(family)) ||
      (withMark && Number(started) >= rootStarted && bears(mark, pid));
    for (let before = -1; before !== ours.size; ) {
      before = ours.size;
      for (const found of all.filter((candidate) => !ours.has(candidate.pid) && related(candidate))) {
        ours.add(found.pid);
        known.set(found.pid, found.started);
      }
    }
    return [...ours];
  }

  const killAll = (): number => look(list(), linux).map((pid) => attempt(() => process.kill(pid, "SIGKILL"))).length;
  const timer = setInterval(() => look(recentList(), false), WATCH_MS);
  process.once("exit", killAll);
  return async () => {
    clearInterval(timer);
    for (let round = 0; round < 200 && killAll() > 0; round++) await sleep(10);
    process.off("exit", killAll);
  };
}
