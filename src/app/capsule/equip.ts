import { bundleOf, counted, missingVariables, withinBudget } from "../../capsules/bundle.ts";
import { hasCapabilities, readCapsule } from "../../capsules/capsule.ts";
import { holderOf } from "../../capsules/find.ts";
import type { CapsuleOptions, CapsuleStatus } from "../../model/capsules.ts";
import { TackroomError } from "../../model/errors.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { contextOf } from "../context.ts";
import { findRegistries } from "./registries.ts";

export interface CapsuleEquipOptions extends CapsuleOptions {
  /** The most tokens that the files may take. */
  readonly budget?: number | undefined;
  /** Add each file's `content`. */
  readonly print?: boolean | undefined;
}

export interface CapsuleFile {
  /** Relative to the registry. */
  readonly path: string;
  readonly tokens: number;
  readonly content?: string;
}

export type CapsuleEquipResult = Result<{
  readonly capsule: string;
  readonly status: CapsuleStatus;
  /** Its folder, or null for a git source. */
  readonly registry: string | null;
  readonly budget: number | null;
  readonly tokens: number;
  readonly files: readonly CapsuleFile[];
  /** The recommended files that do not fit. */
  readonly omitted: readonly CapsuleFile[];
  /** Whether it has servers, skills or plugins to attach. */
  readonly hasCapabilities: boolean;
}>;

export async function capsuleEquip(options: CapsuleEquipOptions): Promise<CapsuleEquipResult> {
  const context = contextOf(options);
  const { capsule: name, budget, print } = options;
  if (budget !== undefined && !(Number.isSafeInteger(budget) && budget >= 0))
    throw new TackroomError("usage", `--budget takes a whole number of tokens, not "${budget}".`);
  const registry = holderOf(await findRegistries(context, options.registry), name);
  const capsule = readCapsule(registry, name);
  const missing = missingVariables(capsule, context.machine.env);
  if (missing.length > 0) {
    const message = `capsule "${name}" needs ${missing.join(", ")} in the environment. Stop, and report this to the user.`;
    throw new TackroomError("missing_variables", message, { missing });
  }
  const { tokens, files, omitted } = withinBudget(name, counted(bundleOf(capsule)), budget);
  return resultOf({
    capsule: name,
    status: capsule.manifest.status,
    registry: registry.onDisk ? registry.folder : null,
    budget: budget ?? null,
    tokens,
    files: files.map((file) => ({ path: file.path, tokens: file.tokens, ...(print && { content: file.text }) })),
    omitted: omitted.map((file) => ({ path: file.path, tokens: file.tokens })),
    hasCapabilities: hasCapabilities(capsule),
  });
}
