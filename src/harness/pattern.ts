import * as z from "zod/mini";
import { isRegExp } from "../formats/values.ts";

export const patternSchema = z.string().check(z.refine(isRegExp, "must be a regular expression"));
