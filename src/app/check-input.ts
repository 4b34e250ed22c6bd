import { join, resolve } from "node:path";
import { CONFIG_FILE, findScope, globalScope, type Scope } from "../config/scope.ts";
import { harnessesNamed, loadHarnesses } from "../harness/load.ts";
import { ParsedFiles } from "../kinds/shared/parsed-files.ts";
import { TackroomError } from "../model/errors.ts";
import type { ScopePlan } from "../prove/check-target.ts";
import { bareProject, type CheckInput, checkInputOf, usualHarnesses } from "../prove/input.ts";
import { liveDisk } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import type { Context } from "./context.ts";
import { currentPlan } from "./load.ts";

export interface CheckChoices {
  readonly harnesses?: readonly string[] | undefined;
  /** The folder to start in. */
  readonly from?: string | undefined;
  /** Start in the working folder, where that is one of the project's. */
  readonly fromHere?: boolean | undefined;
  readonly projectOnly?: boolean | undefined;
}

async function scopePlanOf(context: Context, scope: Scope): Promise<ScopePlan> {
  return {
    scope,
    plan: context.machine.disk.kind(join(scope.base, CONFIG_FILE)) ? await currentPlan(context, scope) : undefined,
  };
}

/** What a check looks at: the project around the working folder, with or without a tackroom.toml, and the user's own set-up. */
export async function loadCheckInput(
  context: Context,
  { harnesses: keys, from: folder, fromHere, projectOnly }: CheckChoices,
): Promise<CheckInput> {
  const { cwd, global: onlyGlobal, machine } = context;
  const found = findScope(cwd, onlyGlobal, machine) ?? bareProject(cwd, machine);
  const project = found?.kind === "project" ? await scopePlanOf(context, found) : undefined;
  if (projectOnly && !project)
    throw new TackroomError("usage", "this looks at a project alone, so run it in one, and without --global.");
  const global = projectOnly
    ? { scope: globalScope(machine), plan: undefined }
    : await scopePlanOf(context, globalScope(machine));
  const known = (project?.plan ?? global.plan)?.setup.known ?? (await loadHarnesses(machine));
  const harnesses = keys === undefined ? usualHarnesses(project ?? global, known) : harnessesNamed(known, keys);
  if (keys !== undefined && harnesses.length === 0) throw new TackroomError("usage", "name at least one harness.");
  const here =
    fromHere && project && isInside(project.scope.root, liveDisk.realPath(cwd)) ? liveDisk.realPath(cwd) : undefined;
  const from = folder === undefined ? here : subfolder(resolve(cwd, folder), folder, project);
  return checkInputOf({
    machine,
    known,
    files: new ParsedFiles(),
    project,
    global,
    from,
    harnesses,
    areNamed: keys !== undefined,
    projectOnly,
  });
}

function subfolder(path: string, given: string, project: ScopePlan | undefined): string {
  const real = liveDisk.realPath(path);
  if (liveDisk.kind(real) !== "folder") throw new TackroomError("bad_folder", `--from ${given}: no such folder.`);
  if (project && isInside(project.scope.root, real)) return real;
  throw new TackroomError("bad_folder", `--from ${given}: that folder is not inside the project.`);
}
