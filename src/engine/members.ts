// How a record's `member` names one value of a list.

import { isObject, type Json } from "../formats/editor.ts";
import { NAMED_MEMBER } from "../render/entries.ts";
import { groupBy } from "../system/collections.ts";

export function isMember(value: Json, member: string): boolean {
  if (member.startsWith(NAMED_MEMBER)) return isObject(value) && value.name === member.slice(NAMED_MEMBER.length);
  if (typeof value === "string" && member.startsWith("=")) return value === member.slice(1);
  if (typeof value === "string") return value === member || value.endsWith(` ${member}`);
  return typeof value === "object" && value !== null && Object.values(value).some((inner) => isMember(inner, member));
}

/** Keys take two words, as most permission rules end in the same one: `*)`. */
const lastWords = (text: string, count: number): string => text.split(" ").slice(-count).join(" ");

/** A value that `member` names has this among its keys. Going by keys spares comparing each member with each value. */
function keyOf(member: string): string {
  if (member.startsWith(NAMED_MEMBER)) return member.slice(NAMED_MEMBER.length);
  return member.startsWith("=") ? member.slice(1) : lastWords(member, 2);
}

function keysOf(value: Json): string[] {
  if (typeof value === "string") return [value, lastWords(value, 1), lastWords(value, 2)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(keysOf) : [];
}

/** Holds because an edit parses a new document, and changes no parsed list. */
const positions = new WeakMap<readonly Json[], Map<string, { readonly index: number }[]>>();

/** The first position of `member`, or -1. */
export function indexOfMember(list: readonly Json[], member: string): number {
  const byKey =
    positions.get(list) ??
    groupBy(
      list.flatMap((value, index) => keysOf(value).map((key) => ({ key, index }))),
      ({ key }) => key,
    );
  positions.set(list, byKey);
  return byKey.get(keyOf(member))?.find(({ index }) => isMember(list[index] ?? null, member))?.index ?? -1;
}

/** Tells whether any of `members` names a value. */
export function memberTest(members: readonly string[]): (value: Json) => boolean {
  const byKey = groupBy(members, keyOf);
  return (value) => keysOf(value).some((key) => byKey.get(key)?.some((member) => isMember(value, member)));
}
