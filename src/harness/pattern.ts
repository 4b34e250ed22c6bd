import * as z from "zod/mini";

export const patternSchema = z.string().check(z.refine(isRegExp, "must be a regular expression"));

function isRegExp(source: string): boolean {
  try {
    return new RegExp(source) instanceof RegExp;
  } catch {
    return false;
  }
}
