import { findScope, nearestWith, projectScope, type Scope } from "../config/scope.ts";
import { canUndo, lastChangeReversed } from "../engine/history.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { PlanView, Preview } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { upwards } from "../system/real-paths.ts";
import { change } from "./change.ts";
import { type Context, contextOf } from "./context.ts";
import { changeViews, previewOf } from "./views.ts";

export type UndoResult = Result<
  Preview & {
    /** The command that was undone, with its arguments. */
    readonly undone: string;
    readonly changes: PlanView["changes"];
  }
>;

export async function undo(options: ChangeOptions = {}): Promise<UndoResult> {
  const context = contextOf(options);
  const { cwd, global, machine } = context;
  // `doctor --fix` needs no tackroom.toml, and then changes the repository around the working folder.
  const repository = projectScope(nearestWith(cwd, ".git") ?? cwd, machine);
  const found = findScope(cwd, global, machine);
  const scope =
    (global ? undefined : ejectedAround(context, found)) ??
    found ??
    (canUndo(repository, "doctor") ? repository : projectScope(cwd, machine));
  const { undone, changes: all } = await change(context, scope, () => lastChangeReversed(scope));
  const changes = all.filter(({ internal }) => !internal);
  return resultOf({ undone, ...(await previewOf(context, scope, changes)), changes: changeViews(scope, changes) });
}

/** An ejected project has no tackroom.toml to be found by, and may lie inside one that has. */
function ejectedAround({ cwd, machine }: Context, outer: Scope | undefined): Scope | undefined {
  const scopes = [...upwards(machine.disk.realPath(cwd))].map((folder) => projectScope(folder, machine));
  const nearest = scopes.find((scope) => scope.root === outer?.base || canUndo(scope, "eject"));
  return nearest?.root === outer?.base ? undefined : nearest;
}
