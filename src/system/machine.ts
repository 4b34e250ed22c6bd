import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Path } from "../model/paths.ts";
import { type Disk, liveDisk } from "./disk.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** Where this user's files are. Everything comes from `env`, so that a caller can point tackroom at another home. */
export interface Machine {
  readonly env: Env;
  /** What a plan reads through. The plan cache puts one here that notes each read. */
  readonly disk: Disk;
  readonly home: Path;
  readonly configDir: string;
  readonly stateDir: string;
  readonly cacheDir: string;
}

export function machineOf(env: Env = process.env): Machine {
  const home = resolve((process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir());
  const xdg = (variable: string, fallback: string): string => {
    const value = env[variable];
    return join(value && isAbsolute(value) ? value : join(home, fallback), "tackroom");
  };
  return {
    env,
    disk: liveDisk,
    home,
    configDir: xdg("XDG_CONFIG_HOME", ".config"),
    stateDir: xdg("XDG_STATE_HOME", ".local/state"),
    cacheDir: xdg("XDG_CACHE_HOME", ".cache"),
  };
}

export function toPosix(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** True for the folder itself too. Neither path is resolved through links. */
export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}

export function abbreviateHome(path: string, home: string): string {
  return isInside(home, path) ? toPosix(join("~", relative(home, path))) : toPosix(path);
}

export function findProgram(name: string, env: Env): string | undefined {
  const endings = process.platform === "win32" ? [...(env.PATHEXT ?? ".EXE;.CMD;.BAT").split(";"), ""] : [""];
  const folders = /[\\/]/.test(name) ? [""] : (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function leavesFolder(path: string): boolean {
  return isAbsolute(path) || /^(~|[A-Za-z]:)/.test(path) || path.split(/[\\/]/).includes("..");
}
