// For runs that may be harmful, and so get a copy of the project with no link to the real one.

import { constants, cpSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, isAbsolute, join, relative } from "node:path";
import type { Path } from "../../model/paths.ts";
import { liveDisk } from "../../system/disk.ts";
import { ignoredIn } from "../../system/git-files.ts";
import type { CheckInput } from "../input.ts";
import type { Sandbox } from "./sandbox.ts";

export class Isolation {
  /** Set where nothing from outside the project may be shown either. */
  readonly sandbox: Sandbox | undefined;
  readonly #project: Path;
  readonly #ignored: ReadonlySet<Path>;
  /** Holds the one copy of the installed packages, which are too many to copy for each run. */
  readonly folder: Path = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-packages-")));
  #isFilled = false;

  constructor({ folders: [project], machine }: CheckInput, sandbox: Sandbox | undefined) {
    this.sandbox = sandbox;
    this.#project = project ?? this.folder;
    this.#ignored = new Set(project ? ignoredIn(machine.env, project) : []);
  }

  /** An ignored folder is mostly built or downloaded. An ignored file may be a secret that a test is about, but none for a stranger. */
  leavesOut(path: Path): boolean {
    if (!this.#ignored.has(path) || basename(path) === "node_modules") return false;
    return this.sandbox !== undefined || liveDisk.kind(path) === "folder" || liveDisk.size(path) > 1 << 20;
  }

  /** The copy of a `node_modules`. The project comes with it, as a workspace's packages link to each other. */
  packages(path: Path): Path {
    const copy = join(this.folder, "project");
    if (!this.#isFilled) {
      const isSafe = (each: Path): boolean => {
        const kind = liveDisk.kind(each);
        return kind === "link" ? !isAbsolute(readlinkSync(each)) : kind !== "special";
      };
      const filter = (each: Path): boolean => basename(each) !== ".git" && !this.leavesOut(each) && isSafe(each);
      cpSync(this.#project, copy, {
        recursive: true,
        verbatimSymlinks: true,
        mode: constants.COPYFILE_FICLONE,
        filter,
      });
    }
    this.#isFilled = true;
    return join(copy, relative(this.#project, path));
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
