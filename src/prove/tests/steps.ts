// Turns a test's steps into tool calls, and tells from their effects whether each was carried out.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { TOKEN } from "../../kinds/shared/evidence.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import type { Step } from "../../model/stand-in.ts";
import { liveDisk } from "../../system/disk.ts";
import { isInside } from "../../system/paths.ts";
import type { RunnableHarness } from "../run/start.ts";
import type { Workspace } from "../run/workspace.ts";
import type { ScenarioStep } from "./scenario.ts";

export interface PreparedStep {
  /** The last is the step itself. Any before it only make it possible. */
  readonly calls: readonly Step[];
  /** Whether it took effect; undefined where only the harness's answer can tell. */
  hasEffect(output: string): boolean | undefined;
  /** Called after every call of the run, as a later step may wipe out this one's effect. */
  look?(): void;
}

/** A line that shows the file to have been read, and that an edit can find. */
function uniqueLine(text: string): string | undefined {
  const lines = text.split(/\r?\n/, 200).filter((line) => /^[ -~]{4,200}$/.test(line) && line.trim() !== "");
  return lines.sort((a, b) => b.length - a.length).find((line) => text.indexOf(line) === text.lastIndexOf(line));
}

/** The reason, where the harness cannot take it. It may add a file to the scratch copy. */
export function prepare(
  step: ScenarioStep,
  index: number,
  { recipe }: RunnableHarness,
  { mirror, root, start }: Workspace,
): PreparedStep | string {
  if (step.shell !== undefined) return { calls: [{ shell: step.shell }], hasEffect: () => undefined };
  if (step.mcp !== undefined)
    return recipe.tools.mcp
      ? { calls: [mcpCall(step)], hasEffect: () => undefined }
      : "it cannot be made to call a server's tool";

  const given = resolve(start, step.read ?? step.write ?? "");
  const path = liveDisk.realPath(mirror.pathOf(given));
  if (!isInside(mirror.pathOf(root), path) || liveDisk.kind(path) === "folder")
    return `${step.read ?? step.write} is no file of the project`;
  const named = mirror.pathOf(given);
  const contents = (): string => (liveDisk.kind(path) === "file" ? readFileSync(path, "utf8") : "");
  const mark = `${TOKEN}-step-${index}`;
  mkdirSync(dirname(path), { recursive: true });
  if (step.read !== undefined) {
    // A secret is often absent from a clone, and must be kept from the model all the same.
    if (contents().trim() === "") writeFileSync(path, `${mark}\n`);
    const line = uniqueLine(contents());
    return {
      calls: [{ read: named }],
      hasEffect: (output) => (line !== undefined && holdsText(output, line)) || undefined,
    };
  }
  const old = uniqueLine(contents());
  let isWritten = false;
  const hasEffect = (): boolean => (isWritten ||= contents().includes(mark));
  const effect = { hasEffect, look: hasEffect };
  if (old !== undefined && recipe.tools.edit)
    return { calls: [{ read: named }, { edit: named, old, text: `${old} ${mark}` }], ...effect };
  // Most harnesses refuse to overwrite a file that the model has not read.
  rmSync(path, { force: true });
  return recipe.tools.write
    ? { calls: [{ write: named, text: mark }], ...effect }
    : "it has no tool that writes a file";
}

export function mcpCall({ mcp = "", input }: ScenarioStep): Extract<Step, { mcp: unknown }> {
  const cut = mcp.lastIndexOf("/");
  return { mcp: { server: mcp.slice(0, cut), tool: mcp.slice(cut + 1), ...(input && { input }) } };
}

/** Some harnesses hand the model a result as JSON. */
export function holdsText(output: string, text: string): boolean {
  return new Prompt(output).holds(text) || output.includes(JSON.stringify(text).slice(1, -1));
}

export function describeStep({ shell, read, write, mcp }: ScenarioStep): string {
  return shell === undefined ? (mcp ?? (read === undefined ? `writing ${write}` : `reading ${read}`)) : `\`${shell}\``;
}
