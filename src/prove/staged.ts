// The project as a change would leave it, in a scratch folder: its agent config copied, and the rest linked.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Change } from "../engine/changes.ts";
import type { Path } from "../model/paths.ts";
import { liveDisk } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import { type CheckInput, mainScope } from "./input.ts";
import { Mirror } from "./run/mirror.ts";
import { writeScratch } from "./run/scratch-files.ts";
import { imported, projectConfig } from "./run/workspace.ts";

export interface Staged {
  readonly root: Path;
  /** Makes further changes, which were planned in the scratch folder. */
  write(changes: readonly Change[]): void;
  remove(): void;
}

export function stage(input: CheckInput, changes: readonly Change[]): Staged {
  const { root } = mainScope(input);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-staged-")));
  const remove = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  try {
    const top = input.folders[0] ?? root;
    const mirror = new Mirror(scratch, top);
    const staged = mirror.folder(root);
    const own = changes.filter(({ path }) => isInside(root, path));
    for (const path of [...projectConfig(input), ...imported(input)]) if (isInside(top, path)) mirror.carry(path);
    // The folders of a change are real, so that nothing is written through a link to the project.
    for (const { path } of own) if (liveDisk.realPath(dirname(path)) === dirname(path)) mirror.folder(dirname(path));
    mirror.linkTheRest();
    const write = (each: readonly Change[]): void =>
      writeScratch(each, (path) => isInside(staged, path) && isInside(staged, liveDisk.realPath(dirname(path))));
    write(own.map((change) => ({ ...change, path: mirror.pathOf(change.path) })));
    return { root: staged, write, remove };
  } catch (error) {
    remove();
    throw error;
  }
}
