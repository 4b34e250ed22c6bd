import type { ConsentRequest } from "./options.ts";

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number} ${number === 1 ? noun : plural}`;
}

export function someOf(names: readonly string[], most = 3): string {
  return names.length <= most
    ? names.join(", ")
    : `${names.slice(0, most - 1).join(", ")} and ${names.length - most + 1} more`;
}

export function consentLines({ heading, details }: ConsentRequest): string[] {
  return [heading, ...details.map((line) => `  ${line.replaceAll("\n", "\n    ")}`)];
}
