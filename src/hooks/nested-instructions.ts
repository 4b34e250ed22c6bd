// For a harness that reads a subfolder's instructions only when it starts there: sends them once a file there is touched.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isObject } from "../formats/editor.ts";
import { isInside } from "../system/paths.ts";
import type { PortableEvent } from "./protocol.ts";
import { isFirstTime } from "./session-notes.ts";
import { currentRoot } from "./start-folder.ts";

const real = (path: string): string =>
  existsSync(path)
    ? realpathSync(path)
    : dirname(path) === path
      ? path
      : join(real(dirname(path)), path.slice(dirname(path).length));

function pathsIn({ tool_input: input, cwd }: PortableEvent): string[] {
  const { file_path: file, path, workdir, command } = isObject(input) ? input : {};
  const from = typeof workdir === "string" ? resolve(cwd, workdir) : cwd;
  const words =
    [command ?? []]
      .flat()
      .join(" ")
      .match(/"[^"]*"|'[^']*'|[^\s"'=;|&<>()]+/g) ?? [];
  const inner = words.flatMap((word) => [word.replace(/^["']|["']$/g, ""), ...word.split(/[\s"']+/)]);
  const named = [file, path, ...inner].filter((each) => typeof each === "string" && each !== "");
  return [from, ...named.map((each) => resolve(from, String(each)))];
}

/** `files` are the instruction files, from the project's root. */
export function nestedInstructions(
  event: PortableEvent,
  project: string,
  files: readonly string[],
): string | undefined {
  const [root, start] = [real(currentRoot(project, event.cwd)), real(event.cwd)];
  const touched = [...new Set(pathsIn(event))].slice(0, 200).map(real);
  const texts = files.flatMap((place) => {
    const file = join(root, place);
    const folder = dirname(file);
    const isDue = !isInside(folder, start) && touched.some((path) => isInside(folder, path)) && existsSync(file);
    if (!isDue || !isFirstTime(event, file)) return [];
    return `The instructions in ${place} hold for all in its folder:\n\n${readFileSync(file, "utf8").trim()}`;
  });
  return texts.length > 0
    ? JSON.stringify({ hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: texts.join("\n\n") } })
    : undefined;
}
