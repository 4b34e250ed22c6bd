import { type Candidate, candidatesOf } from "../adopt/candidates.ts";
import { toolsUsedIn } from "../adopt/from/tools.ts";
import { dropRepeatedLines } from "../adopt/instructions.ts";
import { raiseLimits } from "../adopt/limits.ts";
import { adoptInto } from "../adopt/move.ts";
import { mendReferences } from "../adopt/references.ts";
import { keepTracked } from "../adopt/tracking.ts";
import { findScope, projectScope, type Scope } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { harnessNamed } from "../harness/load.ts";
import { NotAdoptable } from "../kinds/shared/native-copy.ts";
import type { Effect, Loss } from "../model/adoption.ts";
import { TackroomError } from "../model/errors.ts";
import { idOf, named, singular } from "../model/item-id.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { Path, Place } from "../model/paths.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { someOf } from "../model/wording.ts";
import { remembered } from "../system/collections.ts";
import { isInside } from "../system/paths.ts";
import { changeSetup, type SetupChange } from "./change-setup.ts";
import { announce, type Context, contextOf, scopeOf } from "./context.ts";
import { currentPlan, currentSetup } from "./load.ts";
import { changedResult } from "./views.ts";

export interface AdoptOptions extends ChangeOptions {
  /** With neither these nor `all`, the result only lists what could be taken over. */
  readonly items?: readonly string[] | undefined;
  readonly all?: boolean | undefined;
  /** The harness whose version wins where the copies differ. */
  readonly prefer?: string | undefined;
  /** Keep each item to the harnesses that have it now. */
  readonly asFound?: boolean | undefined;
  /** Run the real harnesses before and after, and change nothing if a model would lose something. */
  readonly prove?: boolean | undefined;
  /** Take over the set-up of this other tool, from its sources. */
  readonly from?: string | undefined;
}

export interface Adopted extends SetupChanged {
  readonly adopted: readonly string[];
  /** In a project: what each harness gains and loses. */
  readonly effects?: readonly Effect[] | undefined;
  /** With `prove`: the harnesses that were run, and what their models would lose. */
  readonly proved?: readonly string[] | undefined;
  readonly losses?: readonly Loss[] | undefined;
}

/** What could be taken over, where nothing was. */
export interface Adoptable {
  readonly items: readonly {
    readonly kind: Kind;
    readonly name: string;
    readonly dir?: string | undefined;
    readonly places: readonly string[];
    /** Why it cannot be adopted as things are. */
    readonly obstacle?: string | undefined;
  }[];
  readonly adopted: readonly string[];
  readonly notices: readonly Notice[];
}

export type AdoptResult = Result<Adopted | Adoptable>;

export async function adopt(options: AdoptOptions = {}): Promise<AdoptResult> {
  const context = withOneListing(contextOf(options));

  // Another tool's config names its harnesses, so that needs no `init` first.
  const isFirst = options.from !== undefined && !findScope(context.cwd, context.global, context.machine);
  const scope = isFirst ? projectScope(context.cwd, context.machine) : scopeOf(context);
  if (options.prove && scope.kind === "global") throw new TackroomError("usage", "--prove needs a project.");
  const { all, items = [], asFound = false } = options;
  const look = async (): Promise<ReturnType<typeof candidatesOf> & { plan: Plan; isWaiting: boolean }> => {
    const plan = await currentPlan(context, scope);
    const prefer = options.prefer === undefined ? undefined : harnessNamed(plan.setup.known, options.prefer).key;
    const { candidates, notices } = candidatesOf(plan, { prefer, asFound });
    const tools = scope.kind === "project" ? toolsUsedIn(plan.setup.disk, scope.root) : [];
    const hints = tools.map(
      (tool): Notice => ({
        level: "warning",
        message: `this project uses ${tool}, which will write its files again. \`tackroom adopt --from ${tool}\` takes over its sources.`,
      }),
    );
    // A subfolder's AGENTS.md is taken over where it stands, by what the plan adds for it.
    const isWaiting = plan.changes.length > 0 && plan.setup.items.some(({ dir }) => dir !== undefined);
    return { candidates, notices: [...hints, ...notices], plan, isWaiting };
  };

  if (options.from !== undefined) {
    const { takeOverFrom } = await import("./adopt-from.ts");
    return takeOver(context, scope, options, takeOverFrom(context, scope, options.from, options));
  }
  const listing = ({ candidates, notices, plan }: Awaited<ReturnType<typeof look>>): AdoptResult =>
    resultOf({ items: candidates.map(candidateView), adopted: [], notices: [...notices, ...editsIn(plan)] });
  let texts = items;
  if (items.length === 0 && !all) {
    const found = await look();
    texts = await chosenAmong(context, found.candidates);
    if (texts.length === 0) return listing(found);
  }
  return takeOver(context, scope, options, {
    words: ["adopt", ...items],
    async edit(edits) {
      const found = await look();
      const { candidates, notices, plan, isWaiting } = found;
      if (texts.length + candidates.length === 0 && !isWaiting) throw new Unchanged(listing(found));
      const { setup } = plan;
      const isNamed =
        (text: string) =>
        (each: { kind: Kind; name: string }): boolean =>
          [idOf(each), each.name].includes(singular(text));
      const managed = texts.filter((text) => !candidates.some(isNamed(text)) && setup.items.some(isNamed(text)));
      const edited = await editsTaken(edits, plan, managed);
      const unmanaged = texts.filter((text) => !managed.includes(text));
      const chosen = all ? candidates : [...new Set(unmanaged.flatMap((text) => named(text, candidates)))];
      const taken = chosen.filter(({ obstacle }) => !obstacle);
      announce(context, "Adopting", taken.length, "items");
      adoptInto(edits, setup, taken);
      const mended = scope.kind === "project" && taken.length > 0 ? await mend(context, scope, edits, taken) : [];
      const remarks = chosen.flatMap((each) => noticesOn(each, !all));
      return {
        adopted: taken.map(idOf),
        edited: edited.ids,
        notices: [...notices, ...edited.notices, ...remarks, ...mended],
      };
    },
  });
}

/** An edit of an output is taken only where its item is named. */
function editsIn({ conflicts }: Plan): Notice[] {
  const edited = conflicts.filter(({ cause }) => cause === "edited");
  return edited.map(({ place, message }) => ({ level: "warning", message: `${place}: ${message}` }));
}

/** A dry run changes nothing, so git need walk a large project only once. */
function withOneListing(context: Context): Context {
  const { machine, cwd, dryRun } = context;
  const { disk } = machine;
  const listed = remembered(disk.nested);
  const nested = (root: Path): readonly Place[] =>
    isInside(root, disk.realPath(cwd)) ? listed(root) : disk.nested(root);
  return dryRun ? { ...context, machine: { ...machine, disk: { ...disk, nested } } } : context;
}

/** For items of the set-up: what was edited in their installed copies goes into their sources. */
async function editsTaken(
  edits: EditSet,
  plan: Plan,
  texts: readonly string[],
): Promise<{ ids: string[]; notices: Notice[] }> {
  const [ids, notices]: [string[], Notice[]] = [[], []];
  for (const item of new Set(texts.flatMap((text) => named(text, plan.setup.items)))) {
    const { takeEdits } = await import("../adopt/take-edits.ts");
    try {
      const remarks = takeEdits(edits, plan, item);
      if (!remarks)
        throw new TackroomError(
          "unknown_item",
          `${idOf(item)} is in the set-up already, and no installed copy of it was edited.`,
        );
      ids.push(idOf(item));
      notices.push(...remarks.map((message): Notice => ({ level: "warning", item: idOf(item), message })));
    } catch (error) {
      if (!(error instanceof NotAdoptable)) throw error;
      notices.push({ level: "error", item: idOf(item), message: `its edit was not taken: ${error.message}` });
    }
  }
  return { ids, notices };
}

/** What must be mended shows only once it is known where everything goes. */
async function mend(context: Context, scope: Scope, edits: EditSet, taken: readonly Candidate[]): Promise<Notice[]> {
  const trial = makePlan(await currentSetup(context, scope, { edits: new Map(edits.edits) }));
  dropRepeatedLines(edits, trial, new Set(taken.map(idOf)));
  return [...mendReferences(edits, trial, taken), ...keepTracked(edits, trial, taken), ...raiseLimits(edits, trial)];
}

type TakeOver = SetupChange<{
  readonly adopted: readonly string[];
  readonly edited?: readonly string[];
  readonly notices: readonly Notice[];
}>;

/** Carries the result of a take-over that found nothing, or did not pass its proof. */
class Unchanged extends Error {
  readonly result: AdoptResult;

  constructor(result: AdoptResult) {
    super(result.error?.message);
    this.result = result;
  }
}

async function takeOver(
  context: Context,
  scope: Scope,
  { prove, all: isAll }: AdoptOptions,
  change: TakeOver,
): Promise<AdoptResult> {
  let preview: Pick<Adopted, "effects" | "proved" | "losses"> = {};
  const check: TakeOver["check"] = async (plan, edited) => {
    await change.check?.(plan, edited);
    // A subfolder's AGENTS.md is taken over with no item to name.
    const isTakeOver = edited.adopted.length > 0 || (isAll && plan.changes.length > 0);
    if (scope.kind !== "project" || !isTakeOver) return;
    const { effectsOf, provenLosses } = await import("./adopt-preview.ts");
    announce(context, "Counting the tokens of", edited.adopted.length, "items");
    preview = { effects: effectsOf(plan, edited.adopted) };
    if (!prove || edited.adopted.length === 0) return;
    const { losses, ran } = await provenLosses(context, plan);
    preview = { ...preview, proved: ran, losses };
    if (losses.length === 0 && ran.length > 0) return;
    const shown = await changedResult({ ...context, dryRun: true }, plan, { adopted: [], ...preview }, edited.notices);
    const error =
      ran.length > 0
        ? ({ code: "got_worse", message: "A model would lose something, so nothing was changed." } as const)
        : ({ code: "no_harness", message: "No harness could be run, so nothing was changed." } as const);
    throw new Unchanged({ ...shown, ok: false, error });
  };
  try {
    const { plan, edited } = await changeSetup(context, scope, { ...change, check });
    return await changedResult(
      context,
      plan,
      { adopted: [...edited.adopted, ...(edited.edited ?? [])], ...preview },
      edited.notices,
    );
  } catch (error) {
    if (error instanceof Unchanged) return error.result;
    throw error;
  }
}

async function chosenAmong({ choose }: Context, candidates: readonly Candidate[]): Promise<readonly string[]> {
  const ready = candidates.filter(({ obstacle }) => !obstacle).map(candidateView);
  if (!choose || ready.length === 0) return [];
  const choices = ready.map((each) => ({ value: idOf(each), hint: someOf(each.places, 2) }));
  return choose({ message: "Take over which?", choices, several: true, preselected: ready.map(idOf) });
}

function candidateView({ kind, name, found, obstacle }: Candidate): Adoptable["items"][number] {
  return { kind, name, dir: found[0]?.dir, places: [...new Set(found.map(({ place }) => place))], obstacle };
}

function noticesOn(candidate: Candidate, wasNamed: boolean): Notice[] {
  const { obstacle, differs, remarks } = candidate;
  const item = idOf(candidate);
  if (obstacle)
    return [{ level: differs || wasNamed ? "error" : "warning", item, message: `not adopted: ${obstacle}` }];
  return remarks.map((message) => ({ level: "warning", item, message }));
}
