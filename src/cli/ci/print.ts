import { appendFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { foldersAround } from "../../app/context.ts";
import type { Path } from "../../model/paths.ts";
import { isInside } from "../../system/paths.ts";
import type { Format } from "../command.ts";
import { printable, printLines } from "../terminal.ts";
import { annotationLine } from "./github.ts";
import { markdownOf } from "./markdown.ts";
import type { Annotation, CiReport } from "./report.ts";
import { placeIn } from "./report.ts";

const ORDER = ["error", "warning", "notice"];

/** GitHub knows a file by its path from the repository's root, and knows none outside it. */
function inRepository(annotation: Annotation, cwd: Path): Annotation {
  const { root, top } = foldersAround(cwd);
  const path =
    annotation.file === undefined || annotation.file.startsWith("~") ? undefined : resolve(root, annotation.file);
  const file = path && isInside(top, path) ? relative(top, path).replaceAll(sep, "/") : undefined;
  return { ...annotation, file };
}

export function printReport(given: CiReport, format: Exclude<Format, "text">, cwd: Path): void {
  // GitHub shows only the first few of each step.
  const annotations = given.annotations
    .map((each) => inRepository(each, cwd))
    .sort((a, b) => ORDER.indexOf(a.level) - ORDER.indexOf(b.level));
  const report = { ...given, annotations };
  if (format === "markdown") {
    printLines([markdownOf(report).trimEnd()]);
    return;
  }
  const verdict = `tackroom ${report.command}: ${report.verdict}`.replace(/\s+/g, " ").replaceAll("##[", "## [");
  printLines([...annotations.map(annotationLine), verdict]);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) appendFileSync(summary, `${printable(markdownOf(report))}\n`);
}

export function printFailure(message: string, cwd: Path): void {
  printLines([annotationLine(inRepository({ level: "error", title: "tackroom", message, ...placeIn(message) }, cwd))]);
}
