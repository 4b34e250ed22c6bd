import type { FieldPath } from "../system/validate.ts";

export interface FieldAt<T> {
  readonly at: FieldPath;
  readonly value: T;
}

function membersOf({ at, value }: FieldAt<unknown>): FieldAt<unknown>[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).map(([key, inner]) => ({
    at: [...at, Array.isArray(value) ? Number(key) : key],
    value: inner,
  }));
}

/** The fields at a dotted path, in which `*` stands for any key or list member. */
export function fieldsAt(document: unknown, pattern: string): FieldAt<unknown>[] {
  let fields: FieldAt<unknown>[] = [{ at: [], value: document }];
  for (const step of pattern.split("."))
    fields = fields.flatMap(membersOf).filter(({ at }) => step === "*" || at.at(-1) === step);
  return fields;
}

/** Every string in a field, at any depth. */
export function stringsIn(field: FieldAt<unknown>): FieldAt<string>[] {
  return typeof field.value === "string" ? [{ at: field.at, value: field.value }] : membersOf(field).flatMap(stringsIn);
}
