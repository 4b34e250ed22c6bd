import { shQuoted } from "../../system/shell.ts";

export type Values = Record<string, string>;

const encodings: Record<string, (value: string) => string> = {
  json: (value) => JSON.stringify(value),
  sh: shQuoted,
  snake: (value) => value.replace(/\W/g, "_"),
};

/** Fills `{name}` and `{name:encoding}` in one pass, so a value is never read as a placeholder. Other braces stay. */
export function fill(template: string, values: Values): string {
  return template.replace(/\{(\w+)(?::(json|sh|snake))?\}/g, (whole, name: string, encoding = "") => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    return value === undefined ? whole : (encodings[encoding]?.(value) ?? value);
  });
}

export function fillDeep<T>(template: T, values: Values): T {
  return JSON.parse(JSON.stringify(template), (_key, value) =>
    typeof value === "string" ? fill(value, values) : value,
  );
}
