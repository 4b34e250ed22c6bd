import { type Candidate, candidatesOf } from "../adopt/candidates.ts";
import { adoptInto } from "../adopt/move.ts";
import { findScope, projectScope } from "../config/scope.ts";
import type { Setup } from "../engine/setup.ts";
import { harnessNamed } from "../harness/load.ts";
import { idOf, named } from "../model/item-id.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { someOf } from "../model/wording.ts";
import { changeSetup } from "./change-setup.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { currentPlan } from "./load.ts";
import { changedResult } from "./views.ts";

export interface AdoptOptions extends ChangeOptions {
  /** With neither these nor `all`, the result only lists what could be taken over. */
  readonly items?: readonly string[] | undefined;
  readonly all?: boolean | undefined;
  /** The harness whose version wins where the copies differ. */
  readonly prefer?: string | undefined;
  /** Keep each item to the harnesses that have it now. */
  readonly asFound?: boolean | undefined;
  /** Take over the set-up of this other tool, from its sources. */
  readonly from?: string | undefined;
}

export interface Adopted extends SetupChanged {
  readonly adopted: readonly string[];
}

/** What could be taken over, where nothing was. */
export interface Adoptable {
  readonly items: readonly {
    readonly kind: Kind;
    readonly name: string;
    readonly places: readonly string[];
    /** Why it cannot be adopted as things are. */
    readonly obstacle?: string | undefined;
  }[];
  readonly adopted: readonly string[];
  readonly notices: readonly Notice[];
}

export type AdoptResult = Result<Adopted | Adoptable>;

export async function adopt(options: AdoptOptions = {}): Promise<AdoptResult> {
  const context = contextOf(options);
  // Another tool's config names its harnesses, so that needs no `init` first.
  const isFirst = options.from !== undefined && !findScope(context.cwd, context.global, context.machine);
  const scope = isFirst ? projectScope(context.cwd, context.machine) : scopeOf(context);
  const { all, items = [], asFound = false } = options;
  const look = async (): Promise<ReturnType<typeof candidatesOf> & { setup: Setup }> => {
    const plan = await currentPlan(context, scope);
    const prefer = options.prefer === undefined ? undefined : harnessNamed(plan.setup.known, options.prefer).key;
    return { ...candidatesOf(plan, { prefer, asFound }), setup: plan.setup };
  };

  if (options.from !== undefined) {
    const { takeOverFrom } = await import("./adopt-from.ts");
    const { plan, edited } = await changeSetup(context, scope, takeOverFrom(context, scope, options.from, options));
    return changedResult(context, plan, { adopted: edited.adopted }, edited.notices);
  }
  let texts = items;
  if (items.length === 0) {
    const { candidates, notices } = await look();
    texts = all ? [] : await chosenAmong(context, candidates);
    if (all ? candidates.length === 0 : texts.length === 0)
      return resultOf({ items: candidates.map(candidateView), adopted: [], notices });
  }
  const { plan, edited } = await changeSetup(context, scope, {
    words: ["adopt", ...items],
    async edit(edits) {
      const { candidates, notices, setup } = await look();
      const chosen = all ? candidates : [...new Set(texts.flatMap((text) => named(text, candidates)))];
      const taken = chosen.filter(({ obstacle }) => !obstacle);
      adoptInto(edits, setup, taken, asFound);
      return { adopted: taken.map(idOf), notices: [...notices, ...chosen.flatMap((each) => noticesOn(each, !all))] };
    },
  });
  return changedResult(context, plan, { adopted: edited.adopted }, edited.notices);
}

async function chosenAmong({ choose }: Context, candidates: readonly Candidate[]): Promise<readonly string[]> {
  const ready = candidates.filter(({ obstacle }) => !obstacle).map(candidateView);
  if (!choose || ready.length === 0) return [];
  const choices = ready.map((each) => ({ value: idOf(each), hint: someOf(each.places, 2) }));
  return choose({ message: "Take over which?", choices, several: true, preselected: ready.map(idOf) });
}

function candidateView({ kind, name, found, obstacle }: Candidate): Adoptable["items"][number] {
  return { kind, name, places: [...new Set(found.map(({ place }) => place))], obstacle };
}

function noticesOn(candidate: Candidate, wasNamed: boolean): Notice[] {
  const { obstacle, differs, remarks } = candidate;
  const item = idOf(candidate);
  if (obstacle)
    return [{ level: differs || wasNamed ? "error" : "warning", item, message: `not adopted: ${obstacle}` }];
  return remarks.map((message) => ({ level: "warning", item, message }));
}
