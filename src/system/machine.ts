import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Path } from "../model/paths.ts";
import { type Disk, liveDisk } from "./disk.ts";
import { ignoredBelow } from "./git-files.ts";
import { nestedDocuments } from "./nested-files.ts";
import type { Env } from "./programs.ts";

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
    disk: { ...liveDisk, ignored: (path) => ignoredBelow(env, path), nested: (root) => nestedDocuments(env, root) },
    home,
    configDir: xdg("XDG_CONFIG_HOME", ".config"),
    stateDir: xdg("XDG_STATE_HOME", ".local/state"),
    cacheDir: xdg("XDG_CACHE_HOME", ".cache"),
  };
}
