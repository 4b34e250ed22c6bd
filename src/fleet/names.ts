import { existsSync } from "node:fs";
import { basename } from "node:path";
import { suggestion, TackroomError } from "../model/errors.ts";
import type { Machine } from "../system/machine.ts";
import { type AgentRecord, fleetPath, readState, writeState } from "./store.ts";

/** After this, numbers start over, with those still in use left out. */
const LAST_NUMBER = 999;

interface Directory {
  readonly workspaces: readonly { name: string; root: string }[];
  readonly number: number;
}

function readDirectory(machine: Machine): Directory {
  const { workspaces, number } = readState<Directory>(fleetPath(machine, "directory.json"));
  return { workspaces: Array.isArray(workspaces) ? workspaces : [], number: Number(number) || 0 };
}

/** An instance, a profile or a worktree: each becomes part of a name, and two of them a file's. */
export function checkName(name: string, what: string): string {
  if (/^[A-Za-z0-9][\w-]{0,63}$/.test(name)) return name;
  throw new TackroomError("usage", `${JSON.stringify(name)} cannot name ${what}. Use letters, digits, - and _.`);
}

export function knownWorkspaces(machine: Machine): Directory["workspaces"] {
  return readDirectory(machine).workspaces.filter(({ root }) => existsSync(root));
}

export function workspaceRoot(machine: Machine, name: string): string {
  const known = knownWorkspaces(machine);
  const found = known.find((each) => each.name === name);
  if (found) return found.root;
  const names = known.map((each) => each.name);
  throw new TackroomError("unknown_workspace", `no agent has run in a workspace "${name}". ${suggestion(name, names)}`);
}

/** A folder's name, fit for tmux and any shell. It stays that folder's, and a namesake gets another. Hold the lock. */
export function claimWorkspace(machine: Machine, root: string, records: readonly AgentRecord[], wish?: string): string {
  const directory = readDirectory(machine);
  const workspaces = directory.workspaces.filter(
    (each) => existsSync(each.root) || records.some((record) => record.root === each.root),
  );
  const known = workspaces.find((each) => each.root === root);
  if (known) return known.name;
  const base = (wish ?? basename(root)).replace(/[^\p{L}\p{N}_+-]+/gu, "-").replace(/^-+|-+$/g, "") || "root";
  const name = firstFree(base, "-", (each) => workspaces.some((other) => other.name === each));
  writeState(fleetPath(machine, "directory.json"), { ...directory, workspaces: [...workspaces, { name, root }] });
  return name;
}

/** A number is not used again soon, so one from an old list cannot mean a newer agent. Hold the lock. */
export function claimNumber(machine: Machine, records: readonly AgentRecord[]): number {
  const directory = readDirectory(machine);
  let number = directory.number >= LAST_NUMBER ? 1 : directory.number + 1;
  while (records.some((record) => record.number === number)) number++;
  writeState(fleetPath(machine, "directory.json"), { ...directory, number });
  return number;
}

/** `base`, else `base` with 2, 3 and so on. */
export function firstFree(base: string, joint: string, isTaken: (name: string) => boolean): string {
  let name = base;
  for (let count = 2; isTaken(name); count++) name = `${base}${base === "" ? "" : joint}${count}`;
  return name;
}
