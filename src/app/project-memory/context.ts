import { TackroomError } from "../../model/errors.ts";
import type { ChangeOptions } from "../../model/options.ts";
import { type Context, contextOf } from "../context.ts";

export function memoryContext(options: ChangeOptions): Context {
  const context = contextOf(options);
  if (context.global)
    throw new TackroomError("usage", "a memory belongs to one project, so there is no --global here.");
  return context;
}
