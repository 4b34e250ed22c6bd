import { suggestion, TackroomError } from "./errors.ts";
import { KIND_ROWS, KINDS, type Kind } from "./kinds.ts";

type Named = { readonly kind: Kind; readonly name: string };

/** `skills/pdf` is a likely slip for `skill/pdf`. */
export function singular(id: string): string {
  const kind = KINDS.find((each) => id.startsWith(`${KIND_ROWS[each].table}/`) && KIND_ROWS[each].table !== null);
  return kind ? kind + id.slice(id.indexOf("/")) : id;
}

/** All that `kind/name` names. A bare name will do where only one kind has it. */
export function named<T extends Named>(text: string, candidates: readonly T[]): T[] {
  const exact = candidates.filter((each) => idOf(each) === singular(text));
  const matches = exact.length > 0 ? exact : candidates.filter(({ name }) => name === text);
  const ids = [...new Set(matches.map(idOf))];
  if (ids.length > 1) throw new TackroomError("ambiguous_item", `"${text}" could be ${ids.join(" or ")}. Name one.`);
  if (ids.length === 0)
    throw new TackroomError(
      "unknown_item",
      `there is no item "${text}". ${suggestion(text, new Set(candidates.map(idOf)))}`,
    );
  return matches;
}

export function idOf(item: { readonly kind: Kind; readonly name: string }): string {
  return `${item.kind}/${item.name}`;
}

/** The inverse of `idOf`. Undefined for text that names no kind, such as `capsule/billing`. */
export function parseId(id: string | undefined = ""): Named | undefined {
  const kind = KINDS.find((each) => id.startsWith(`${each}/`));
  return kind && { kind, name: id.slice(kind.length + 1) };
}

/** Stands for all that a followed source brings. */
export function sourceId(name: string): string {
  return `source/${name}`;
}
