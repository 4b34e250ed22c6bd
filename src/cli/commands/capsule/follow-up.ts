import { shellWord } from "../../../system/shell.ts";

export type RegistryOption = { registry: string };

/** A command to suggest, which finds the registry as this one did. */
export function followUp(registry: string | undefined, words: string): string {
  return `\`tackroom capsule ${words}${registry ? ` --registry ${shellWord(registry)}` : ""}\``;
}
