import { pathOf } from "../config/scope.ts";
import type { Json } from "../formats/editor.ts";
import { FormatError } from "../formats/editor.ts";
import { readDocument } from "../kinds/shared/found.ts";
import type { Runnable } from "../kinds/shared/runnable.ts";
import { idOf } from "../model/item-id.ts";
import type { Output } from "../render/context.ts";
import { hasConsent, runnablesOf } from "./consent.ts";
import { locate } from "./entry-editor.ts";
import type { Plan } from "./plan.ts";

/** What a plan would newly let the harnesses do unasked, whoever wrote it, without consent on this machine. */
export function unconsentedWidening({ setup, outputs, drift }: Plan): (Runnable & { readonly id: string })[] {
  const documents = new Map<string, Json>();
  const isNew = (output: Output): boolean => {
    if (output.kind !== "entry") return drift.some(({ place }) => place === output.place);
    if (!drift.some(({ items }) => items[0] === output.items[0])) return false;
    // `adopt` takes an entry out and puts it back, so it is the file from before the command that counts.
    const read = (): Json =>
      readDocument(setup.unedited, pathOf(setup.scope, output.place), output.format.syntax) ?? {};
    try {
      documents.set(output.place, documents.get(output.place) ?? read());
    } catch (error) {
      if (error instanceof FormatError) return false;
      throw error;
    }
    return locate(documents.get(output.place) ?? {}, output) === undefined;
  };
  const ids = new Set(
    outputs.flatMap((output) => ("widens" in output && output.widens && isNew(output) ? output.items : [])),
  );
  const runnables = runnablesOf(
    setup,
    setup.items.filter((item) => ids.has(idOf(item))),
  );
  return runnables.filter(({ subject }) => !hasConsent(setup.scope, subject));
}
