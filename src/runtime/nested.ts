import { readFileSync } from "node:fs";
import { join } from "node:path";
import { nestedInstructions } from "../hooks/nested-instructions.ts";
import type { PortableEvent } from "../hooks/protocol.ts";

export function handle(event: PortableEvent, project: string): string | undefined {
  const files = JSON.parse(readFileSync(join(import.meta.dirname, "files.json"), "utf8")) as string[];
  return nestedInstructions(event, project, files);
}
