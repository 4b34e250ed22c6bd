import { planEjection } from "../eject/plan.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { unconsentedWidening } from "../engine/widening.ts";
import { TackroomError } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { PlanView, Preview, SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { change } from "./change.ts";
import { contextOf, scopeOf } from "./context.ts";
import { currentSetup } from "./load.ts";
import { changeViews, planView, previewOf, wordingIn } from "./views.ts";

export interface Ejected extends Preview {
  readonly root: string;
  /** Holds the code, scripts and sources that are kept; null where there are none. */
  readonly folder: string | null;
  /** The files and folders that have a new place. */
  readonly moved: readonly { readonly from: string; readonly to: string }[];
  readonly changes: PlanView["changes"];
  readonly notices: readonly Notice[];
  readonly trust: SetupChanged["trust"];
}

export type EjectResult = Result<Ejected>;

export async function eject(options: ChangeOptions = {}): Promise<EjectResult> {
  const context = contextOf(options);
  const scope = scopeOf(context);
  const decision = await change(context, scope, async (planning) => {
    const setup = await currentSetup(context, scope);
    // Status hooks report to tackroom alone.
    const items = setup.items.filter(({ builtin, source }) => !(builtin && source === "fleet"));
    const plan = makePlan({ ...setup, items }, planning);
    refuseFaults(plan);
    const ejection = planEjection(plan);
    return {
      ...ejection,
      words: ["eject"],
      folders: { remove: ejection.emptyFolders },
      mayPrune: (folder: string) => !plan.keepFolders.includes(folder),
      runnables: unconsentedWidening(plan),
    };
  });
  const { folder, moved, notices, trust } = decision;
  const changes = decision.changes.filter(({ internal }) => !internal);
  const preview = await previewOf(context, scope, changes);
  return resultOf({
    root: scope.root,
    folder,
    moved,
    changes: changeViews(scope, changes),
    notices,
    trust,
    ...preview,
  });
}

/** With its source gone, what is wrong in the output could never be mended. */
function refuseFaults(plan: Plan): void {
  const failure = plan.setup.gitFailure();
  if (failure) throw failure;
  const { conflicts, notices } = planView(plan);
  const errors = notices.filter(({ level }) => level === "error");
  const faults = [...conflicts, ...errors].map(({ message }) => `\n  ${message}`);
  if (faults.length === 0) return;
  const lead = "nothing was ejected, as `tackroom status` finds faults. Mend these first:";
  throw new TackroomError(
    conflicts.length > 0 ? "conflict" : "invalid_item",
    wordingIn(plan.setup.scope)(lead) + faults.join(""),
    { conflicts, notices: errors },
  );
}
