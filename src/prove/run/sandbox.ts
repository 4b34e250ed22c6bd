// Runs a program under bubblewrap: with loopback as its only network, no home, and nothing to write but its scratch folders.

import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { TackroomError } from "../../model/errors.ts";
import type { Path } from "../../model/paths.ts";
import { assetPath } from "../../system/assets.ts";
import { liveDisk } from "../../system/disk.ts";
import type { Machine } from "../../system/machine.ts";
import { isInside } from "../../system/paths.ts";
import { findProgram } from "../../system/programs.ts";
import { toolHomes } from "./tool-homes.ts";

/** What a sandbox on this machine hides and shows. */
export interface Sandbox {
  readonly bubblewrap: string;
  readonly hidden: readonly Path[];
  /** The programs that lie in hidden folders. */
  readonly shown: readonly Path[];
}

export interface Confinement extends Sandbox {
  readonly writable: readonly Path[];
}

interface Command {
  readonly program: string;
  readonly args: string[];
  readonly env: Record<string, string>;
}

/** Homes, and the folders in which other programs keep their sockets. */
const PRIVATE = ["/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media"];

/** It throws where no sandbox is to be had. `programs` must be able to start in it. */
export function sandboxFor(machine: Machine, project: Path, programs: readonly string[]): Sandbox {
  const refuse = (cause: string): TackroomError =>
    new TackroomError("no_sandbox", `--sandbox ${cause}. Nothing was run.`);
  if (process.platform !== "linux") throw refuse("needs Linux; use a container or a virtual machine");
  const bubblewrap = findProgram("bwrap", machine.env);
  if (bubblewrap === undefined) throw refuse("needs bubblewrap. Install it, as with `apt install bubblewrap`");

  const existing = (paths: readonly string[]): Path[] =>
    [...new Set(paths.map(liveDisk.realPath))].filter((path) => liveDisk.kind(path) === "folder").sort();
  const { home, configDir, stateDir, env } = machine;
  const own = existing([home, configDir, stateDir, project]);
  const hidden = existing([...PRIVATE, tmpdir(), ...own]).filter((path) => path !== "/");
  const onPath = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const installs = [...programs, process.execPath].flatMap((program) => installFolders(program, home));
  const shown = existing([...onPath, ...installs, ...toolHomes(machine), assetPath("dist")]).filter(
    (path) => hidden.some((folder) => isInside(folder, path)) && !own.some((folder) => isInside(path, folder)),
  );
  const sandbox = { bubblewrap, hidden, shown };
  const trial = confined({ ...sandbox, writable: [] }, { program: process.execPath, args: ["-e", "0"], env: {} }, "/");
  const { status, stderr } = spawnSync(trial.program, trial.args, { env: {}, encoding: "utf8" });
  if (status !== 0)
    throw refuse(`cannot be made here: ${stderr?.trim().split("\n")[0] || "bubblewrap does not start"}`);
  return sandbox;
}

/** The folders that a program needs: its packages, or else what lies beside its `bin`, unless that is most of the home. */
function installFolders(program: string, home: Path): Path[] {
  const real = liveDisk.realPath(program);
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  const prefix = dirname(dirname(real));
  const isOwnPrefix =
    basename(dirname(real)) === "bin" &&
    ![".local", ".cargo"].some((name) => prefix === join(liveDisk.realPath(home), name));
  return [packages ?? dirname(real), ...(!packages && isOwnPrefix ? [prefix] : [])];
}

/** The same command inside the sandbox. Its variables are set in there, as one such as LD_PRELOAD would act on bubblewrap itself. */
export function confined(
  { bubblewrap, hidden, shown, writable }: Confinement,
  { program, args, env }: Command,
  cwd: Path,
): Command {
  const mounts = [
    ...hidden.map((path) => ({ path, words: ["--tmpfs", path] })),
    ...shown.map((path) => ({ path, words: ["--ro-bind", path, path] })),
    ...writable.map((path) => ({ path, words: ["--bind", path, path] })),
  ].sort((a, b) => a.path.length - b.path.length);
  const words = [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...mounts.flatMap((mount) => mount.words),
    ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
    ...["--chdir", cwd, "--", program, ...args],
  ];
  return { program: bubblewrap, args: words, env: {} };
}
