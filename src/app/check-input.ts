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

/** What a check looks at: the project around the working folder, with or without a tackroom.toml, and the user's own set-up. */
export async function loadCheckInput(
  context: Context,
  keys: readonly string[] | undefined,
  folder?: string,
): Promise<CheckInput> {
  const { cwd, global: onlyGlobal, machine } = context;
  const planIn = async (scope: Scope): Promise<ScopePlan> => ({
    scope,
    plan: machine.disk.kind(join(scope.base, CONFIG_FILE)) ? await currentPlan(context, scope) : undefined,
  });
  const found = findScope(cwd, onlyGlobal, machine) ?? bareProject(cwd, machine);
  const project = found?.kind === "project" ? await planIn(found) : undefined;
  const global = await planIn(globalScope(machine));
  const known = (project?.plan ?? global.plan)?.setup.known ?? (await loadHarnesses(machine));
  const harnesses = keys === undefined ? usualHarnesses(project ?? global, known) : harnessesNamed(known, keys);
  if (keys !== undefined && harnesses.length === 0) throw new TackroomError("usage", "name at least one harness.");
  const from = folder === undefined ? undefined : subfolder(resolve(cwd, folder), folder, project);
  return checkInputOf({ machine, known, files: new ParsedFiles(), project, global, from, harnesses });
}

function subfolder(path: string, given: string, project: ScopePlan | undefined): string {
  const real = liveDisk.realPath(path);
  if (liveDisk.kind(real) !== "folder") throw new TackroomError("bad_folder", `--from ${given}: no such folder.`);
  if (project && isInside(project.scope.root, real)) return real;
  throw new TackroomError("bad_folder", `--from ${given}: that folder is not inside the project.`);
}
