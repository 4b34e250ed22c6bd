import { readCapsule } from "../../capsules/capsule.ts";
import { capsuleNames, INDEX_FILE, type Registry } from "../../capsules/registry.ts";
import type { SourcedRegistry } from "../../capsules/sources.ts";
import type { CapsuleStatus, RegistryOptions } from "../../model/capsules.ts";
import { type Finding, type Result, resultOf } from "../../model/result.ts";
import { count } from "../../model/wording.ts";
import { attempt, locate, textAt } from "../../sources/catalog/files.ts";
import { contextOf } from "../context.ts";
import { findRegistries } from "./registries.ts";

export interface CapsuleInfo {
  readonly name: string;
  /** The name of its registry, where that is a source. */
  readonly source?: string;
  readonly whenToUse: string;
  readonly whenNotToUse: string;
  readonly status: CapsuleStatus;
  readonly tokens: number;
}

export interface CapsuleListOptions extends RegistryOptions {
  /** Give the text of each registry's INDEX.md as `index`, in place of the list. */
  readonly print?: boolean | undefined;
}

export type CapsuleListResult = Result<
  | {
      readonly capsules: readonly CapsuleInfo[];
      /** One for each capsule that cannot be read. */
      readonly problems: readonly string[];
    }
  | { readonly index: string }
>;

export async function capsuleList(options: CapsuleListOptions = {}): Promise<CapsuleListResult> {
  const registries = await findRegistries(contextOf(options), options.registry);
  if (options.print)
    return resultOf({ index: registries.map((each) => textAt(each.itemRoot, locate(each, INDEX_FILE))).join("\n") });
  const problems: string[] = [];
  const capsules = registries.flatMap((registry) =>
    capsuleNames(registry).flatMap((name) =>
      attempt(
        () => [capsuleInfo(registry, name)],
        (message) => {
          problems.push(message);
          return [];
        },
      ),
    ),
  );
  const finding: Finding = { code: "invalid_capsule", message: `${count(problems.length, "capsule")} cannot be read.` };
  return resultOf({ capsules, problems }, problems.length > 0 ? finding : undefined);
}

function capsuleInfo(registry: Registry | SourcedRegistry, name: string): CapsuleInfo {
  const { manifest } = readCapsule(registry, name);
  return {
    name,
    ...("source" in registry && { source: registry.source }),
    whenToUse: manifest["when-to-use"],
    whenNotToUse: manifest["when-not-to-use"] ?? "",
    status: manifest.status,
    tokens: manifest.tokens ?? 0,
  };
}
