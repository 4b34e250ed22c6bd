import { placeOf } from "../../config/scope.ts";
import type { Harness } from "../../harness/schema.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import { idOf } from "../../model/item.ts";
import { notMeantFor, type Subject } from "../expectations.ts";
import { type Scene, subjectsFor, viewpoint } from "../input.ts";
import { type Observation, type Sighting, sight } from "./evidence.ts";

const isProse = ({ storedAs }: Subject): boolean => storedAs === "instructions" || storedAs === "rule";
const bodiesOf = ({ copies }: Subject): string => copies.map(({ document }) => document.body).join("\n");

/** The items that reached a harness although they are meant for others, as it reads a file of theirs. */
export function leaksInto(scene: Scene, harness: Harness, seen: Observation): [Subject, Sighting][] {
  const own = subjectsFor(scene, harness);
  const prose = new Prompt(own.filter(isProse).map(bodiesOf).join("\n"));
  // What one of its own items brings as well is no sign of a leak.
  const isExplained = (subject: Subject): boolean =>
    isProse(subject)
      ? Boolean(prose.arrival(bodiesOf(subject))?.copies)
      : own.some(({ storedAs, alias }) => storedAs === subject.storedAs && alias === subject.alias);
  const leaks = new Map<string, [Subject, Sighting]>();
  for (const subject of notMeantFor(scene, harness)) {
    const id = `${subject.scope} ${idOf(subject)}`;
    if (leaks.has(id) || isExplained(subject)) continue;
    const { result, reason, text = "" } = sight(subject, seen);
    if (result !== "loaded" && result !== "duplicated") continue;
    const places = subject.copies.map(({ path }) => placeOf(viewpoint(scene), path)).join(" and ");
    const warning = `it is meant only for ${subject.item?.harnesses?.join(", ")}, but arrives here too, as it is written to ${places}.`;
    const fix = "add the harness to its `harnesses`, or remove the item if it must not arrive.";
    leaks.set(id, [subject, { result: "loaded", reason, text, warning, fix }]);
  }
  return [...leaks.values()];
}
