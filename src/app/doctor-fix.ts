import { pathOf } from "../config/scope.ts";
import type { Change } from "../engine/changes.ts";
import { EditSet } from "../engine/edits.ts";
import type { Examined } from "../prove/checks/doctor.ts";
import type { CheckInput } from "../prove/input.ts";
import { fileState, liveDisk } from "../system/disk.ts";
import { change } from "./change.ts";
import { changeSetup } from "./change-setup.ts";
import type { Context } from "./context.ts";

const WORDS = ["doctor", "--fix"];

/** Makes the repairs and, in a scope that has a set-up, applies it too. */
export async function repair(
  context: Context,
  input: CheckInput,
  repairs: Examined["repairs"],
): Promise<readonly Change[]> {
  const { scope, plan } = input.project ?? input.global;
  const edit = (edits: EditSet): void => {
    for (const { file, repair: repaired } of repairs) {
      const path = liveDisk.realPath(pathOf(scope, file));
      const state = edits.disk.state(path);
      if (state?.kind !== "file") continue;
      const bytes = repaired(state.bytes);
      if (!bytes.equals(state.bytes)) edits.put(path, fileState(bytes, state.mode));
    }
  };
  if (plan) return (await changeSetup(context, scope, { words: WORDS, edit })).plan.changes;
  const { changes } = await change(context, scope, () => {
    const edits = new EditSet(scope);
    edit(edits);
    const edited = [...edits.edits].map(
      ([path, after]): Change => ({ path, before: liveDisk.state(path), after, care: "flush" }),
    );
    return { words: WORDS, changes: edited, mayPrune: () => false };
  });
  return changes;
}
