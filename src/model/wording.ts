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

/** Advice about the user's own set-up needs `-g`, or it would act on the project around the working folder. */
export function forGlobal(message: string): string {
  const commands = "apply|status|adopt|undo|uninstall|eject|add|remove|update|enable|disable|list|init|audit";
  return message.replace(
    new RegExp(`\`tackroom (${commands})\\b(?![^\`]*(?: -g\\b|--global))`, "g"),
    "`tackroom $1 -g",
  );
}
