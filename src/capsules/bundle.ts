import { TackroomError } from "../model/errors.ts";
import { textAt } from "../sources/catalog/files.ts";
import type { Env } from "../system/programs.ts";
import { countTokens } from "../system/tokens.ts";
import type { FieldPath } from "../system/validate.ts";
import { type Capsule, locateIn, variablesOf } from "./capsule.ts";

export interface BundleFile {
  /** Relative to the registry. */
  readonly path: string;
  readonly required: boolean;
  readonly text: string;
}

export interface CountedFile extends BundleFile {
  readonly tokens: number;
}

export interface Equipment {
  readonly tokens: number;
  readonly files: readonly CountedFile[];
  readonly omitted: readonly CountedFile[];
}

export function listedFiles({ manifest }: Capsule): { given: string; at: FieldPath; required: boolean }[] {
  return (["required", "recommended"] as const).flatMap((list) =>
    (manifest.files?.[list] ?? []).map((given, index) => ({
      given,
      at: ["files", list, index],
      required: list === "required",
    })),
  );
}

/** The manifest, the required files, then the recommended ones. A file that is named twice comes once. */
export function bundleOf(capsule: Capsule): BundleFile[] {
  const files = new Map([[capsule.path, { path: capsule.path, required: true, text: capsule.text }]]);
  for (const { given, at, required } of listedFiles(capsule)) {
    const { path, real } = locateIn(capsule, given, at, "file");
    if (!files.has(path)) files.set(path, { path, required, text: textAt(capsule.registry.itemRoot, real) });
  }
  return [...files.values()];
}

/** What the files hold now, as the index may be stale. */
export function counted(files: readonly BundleFile[]): CountedFile[] {
  return files.map((file) => ({ ...file, tokens: countTokens(file.text) }));
}

export function missingVariables(capsule: Capsule, env: Env): string[] {
  return variablesOf(capsule).filter((name) => typeof env[name] !== "string" || env[name] === "");
}

/** The order is the author's priority, so nothing after the first file that does not fit is taken. */
export function withinBudget(name: string, all: readonly CountedFile[], budget: number | undefined): Equipment {
  const sum = (files: readonly CountedFile[]): number => files.reduce((total, { tokens }) => total + tokens, 0);
  const needed = sum(all.filter(({ required }) => required));
  if (budget !== undefined && needed > budget) {
    const message = `capsule "${name}" needs ${needed} tokens for its required files, and the budget is ${budget}.`;
    throw new TackroomError("budget_too_small", message, { needed, budget });
  }
  let spent = 0;
  const files = all.filter(({ tokens }) => {
    spent += tokens;
    return spent <= (budget ?? spent);
  });
  return { tokens: sum(files), files, omitted: all.slice(files.length) };
}
