import { dirname, resolve } from "node:path";
import type { Path } from "../../model/paths.ts";
import { outsideCode } from "../../render/prose.ts";
import { expandHome } from "../../system/paths.ts";
import { bytesAt, documentAt } from "../shared/native-document.ts";
import type { ParsedFiles } from "../shared/parsed-files.ts";

// The one reader of the `@path` lines by which an instruction file pulls in another.

/** The paths as written. Code and comments import nothing. */
export function importsIn(text: string): string[] {
  const targets: string[] = [];
  outsideCode(text.replace(/<!--[\s\S]*?-->/g, ""), (prose) => {
    for (const [, target = ""] of prose.matchAll(/(?:^|\s)@(\S+)/g)) targets.push(target);
    return prose;
  });
  return targets;
}

/** A harness's own instruction file, without the line that brings AGENTS.md. */
export function withoutSharedImport(text: string): string {
  return text.replace(/^@(\.\.?\/)?AGENTS\.md[ \t]*(\n|$)/m, "");
}

/** The Markdown and text files that a file pulls in, and those that they pull in. */
export function importsOf(files: ParsedFiles, path: Path, home: Path, found = new Set([path])): string[] {
  for (const target of importsIn(documentAt(files, path)?.body ?? "")) {
    const file = resolve(dirname(path), expandHome(target, home));
    const isText = /\.(md|mdx|markdown|txt)$|[\\/]README$/i.test(file) || !target.startsWith("~");
    if (isText && !found.has(file) && found.size <= 200 && bytesAt(file)) importsOf(files, file, home, found.add(file));
  }
  return [...found].slice(1);
}
