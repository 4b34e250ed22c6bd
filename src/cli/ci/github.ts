// GitHub Actions' workflow commands. Each is one line, so no name or message can start another.

import type { Annotation } from "./report.ts";

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

export function workflowCommand(
  name: string,
  properties: Readonly<Record<string, string | number | undefined>>,
  message: string,
): string {
  const given = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${String(value).replace(/[%\r\n:,]/g, percent)}`,
  );
  return `::${name}${given.length > 0 ? ` ${given.join(",")}` : ""}::${message.replace(/[%\r\n]/g, percent)}`;
}

export function annotationLine({ level, title, message, fix, file, line }: Annotation): string {
  return workflowCommand(
    level,
    { file, line: file === undefined ? undefined : line, title },
    fix ? `${message}\nFix: ${fix}` : message,
  );
}
