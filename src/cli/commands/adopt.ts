import { type Candidate, candidatesOf } from "../../adopt/candidates.ts";
import { adoptInto } from "../../adopt/move.ts";
import { EditSet } from "../../engine/edits.ts";
import { harnessNamed } from "../../harness/load.ts";
import { idOf } from "../../model/item.ts";
import type { Notice } from "../../model/notice.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { count, someOf, table, wrap } from "../layout.ts";
import { noticeLines, paragraphs, reportPlan } from "../plan-report.ts";
import { pick } from "../prompts.ts";
import { alter, currentPlan } from "../session.ts";
import { dim } from "../terminal.ts";

type Options = { all: boolean; prefer: string; asFound: boolean; dryRun: boolean };

export async function adopt(invocation: Invocation<Options>): Promise<Outcome> {
  const { args, options, interactive } = invocation;
  const { all, dryRun, asFound = false } = options;
  const before = await currentPlan(invocation);
  const { scope, known } = before.setup;
  const prefer = options.prefer === undefined ? undefined : harnessNamed(known, options.prefer).key;
  const { candidates, notices: unread } = candidatesOf(before, { prefer, asFound });
  const ready = candidates.filter(({ obstacle }) => !obstacle);
  const browsing = !all && args.length === 0;
  if (candidates.length === 0 && args.length === 0) return listing(candidates, unread, invocation.global);
  if (browsing && (!interactive || ready.length === 0)) return listing(candidates, unread, invocation.global);

  const texts = browsing
    ? await pick(
        "Take over which?",
        ready.map((each) => ({ value: idOf(each), hint: placesOf(each) })),
        ready.map(idOf),
        false,
      )
    : args;
  const chosen = all ? candidates : [...new Set(texts.flatMap((text) => named(text, candidates)))];
  const taken = chosen.filter(({ obstacle }) => !obstacle);
  const edit = (): EditSet["edits"] => {
    const edits = new EditSet(scope);
    adoptInto(edits, before.setup, taken, asFound);
    return edits.edits;
  };
  const plan = await alter(invocation, scope, { edit, dryRun });
  const notices = chosen.flatMap((each): Notice[] => {
    const item = idOf(each);
    if (each.obstacle)
      return [{ level: each.differs || !all ? "error" : "warning", item, message: `not adopted: ${each.obstacle}` }];
    return each.remarks.map((message) => ({ level: "warning", item, message }));
  });
  const adopted = taken.map(idOf);
  const lead = adopted.length > 0 ? wrap(`${dryRun ? "Would adopt" : "Adopted"} ${someOf(adopted, 12)}.`) : [];
  return reportPlan(plan, { dryRun, lead, notices: [...unread, ...notices], data: { adopted } });
}

function placesOf({ found }: Candidate): string {
  return someOf([...new Set(found.map(({ place }) => place))], 2);
}

function listing(candidates: readonly Candidate[], unread: readonly Notice[], global: boolean): Outcome {
  const items = candidates.map((each) => ({
    kind: each.kind,
    name: each.name,
    places: each.found.map(({ place }) => place),
    obstacle: each.obstacle,
  }));
  const ready = candidates.filter(({ obstacle }) => !obstacle).length;
  const obstacles = candidates.flatMap((each): Notice[] =>
    each.obstacle ? [{ level: "warning", item: idOf(each), message: each.obstacle }] : [],
  );
  const summary =
    ready > 0
      ? `Nothing was changed. \`tackroom adopt --all${global ? " --global" : ""}\` takes over ${count(ready, "item")}.`
      : "There is nothing to take over.";
  return {
    data: { items, adopted: [], notices: unread },
    lines: () =>
      paragraphs(
        table(candidates.map((each) => [idOf(each), dim(placesOf(each))])),
        noticeLines([...unread, ...obstacles]),
        [summary],
      ),
  };
}
