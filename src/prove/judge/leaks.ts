import { placeOf } from "../../config/scope.ts";
import type { Harness } from "../../harness/schema.ts";
import { kindModule } from "../../kinds/index.ts";
import type { Evidence, Observation } from "../../kinds/shared/evidence.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import { idOf } from "../../model/item-id.ts";
import { notMeantFor } from "../expectations.ts";
import { type CheckInput, expectationsFor, isText, mainScope } from "../input.ts";

const bodiesOf = ({ copies }: Expectation): string => copies.map(({ document }) => document.body).join("\n");

/** The items that reached a harness although they are meant for others, as it reads a file of theirs. */
export function leaksInto(input: CheckInput, harness: Harness, seen: Observation): [Expectation, Evidence][] {
  const own = expectationsFor(input, harness);
  const prose = new Prompt(own.filter(isText).map(bodiesOf).join("\n"));
  // What one of its own items brings as well is no sign of a leak.
  const isExplained = (expected: Expectation): boolean =>
    isText(expected)
      ? Boolean(prose.arrival(bodiesOf(expected))?.copies)
      : own.some(({ storedAs, alias }) => storedAs === expected.storedAs && alias === expected.alias);
  const leaks = new Map<string, [Expectation, Evidence]>();
  for (const expected of notMeantFor(input, harness)) {
    const id = `${expected.scope} ${idOf(expected)}`;
    if (leaks.has(id) || isExplained(expected)) continue;
    const { result, reason, text = "" } = kindModule(expected.kind).judge(expected, seen);
    if (result !== "loaded" && result !== "duplicated") continue;
    const places = expected.copies.map(({ path }) => placeOf(mainScope(input), path)).join(" and ");
    const warning = `it is meant only for ${expected.item?.harnesses?.join(", ")}, but arrives here too, as it is written to ${places}.`;
    const fix = "add the harness to its `harnesses`, or remove the item if it must not arrive.";
    leaks.set(id, [expected, { result: "loaded", reason, text, warning, fix }]);
  }
  return [...leaks.values()];
}
