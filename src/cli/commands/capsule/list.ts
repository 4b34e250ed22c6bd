import { readCapsule } from "../../../capsules/capsule.ts";
import { capsuleNames, INDEX_FILE } from "../../../capsules/registry.ts";
import { count } from "../../../model/wording.ts";
import { oneLine } from "../../../render/prose.ts";
import { attempt, locate, textAt } from "../../../sources/catalog/files.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { bold, dim, red } from "../../terminal.ts";
import { findRegistries, followUp, type RegistryOption } from "./find.ts";

interface Entry {
  readonly name: string;
  readonly source?: string;
  readonly whenToUse: string;
  readonly whenNotToUse: string;
  readonly status: string;
  readonly tokens: number;
}

export async function list(invocation: Invocation<RegistryOption & { print: boolean }>): Promise<Outcome> {
  const registries = await findRegistries(invocation);
  if (invocation.options.print) {
    const index = registries.map((registry) => textAt(registry.itemRoot, locate(registry, INDEX_FILE))).join("\n");
    return { data: { index }, lines: () => [index.trimEnd()] };
  }
  const faults: string[] = [];
  const capsules = registries.flatMap((registry) =>
    capsuleNames(registry).flatMap((name) =>
      attempt<Entry | []>(
        () => {
          const { manifest } = readCapsule(registry, name);
          return {
            name,
            ...("source" in registry && { source: registry.source as string }),
            whenToUse: manifest["when-to-use"],
            whenNotToUse: manifest["when-not-to-use"] ?? "",
            status: manifest.status,
            tokens: manifest.tokens ?? 0,
          };
        },
        (message) => {
          faults.push(message);
          return [];
        },
      ),
    ),
  );
  const entry = ({ name, source, whenToUse, whenNotToUse, status, tokens }: Entry): string[] => [
    `${bold(name)}  ${dim(`${status}, ${tokens} tokens${registries.length > 1 ? `, in ${source}` : ""}`)}`,
    ...wrap(oneLine(whenToUse), "  use: "),
    ...(whenNotToUse ? wrap(oneLine(whenNotToUse), "  not: ") : []),
  ];
  return {
    data: { capsules, problems: faults },
    finding:
      faults.length > 0
        ? { code: "invalid_capsule", message: `${count(faults.length, "capsule")} cannot be read.` }
        : undefined,
    lines: () => [
      ...capsules.flatMap(entry),
      ...faults.flatMap((fault) => wrap(fault, red("error: "), "  ")),
      ...(capsules.length + faults.length === 0
        ? wrap(`There are no capsules yet. ${followUp(invocation, "new NAME")} adds one.`)
        : []),
    ],
  };
}
