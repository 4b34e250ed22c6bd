import * as app from "../../app/prove.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import type { RunFlags } from "../harness-run.ts";
import { runHarnesses } from "../harness-run.ts";
import { proofLines } from "../proof-report.ts";
import { cyan } from "../terminal.ts";

type Options = RunFlags &
  Record<"against" | "from" | "show" | "html", string> &
  Record<"commands" | "verbose", boolean>;

export function prove(invocation: Invocation<Options>): Promise<Outcome> {
  const { show, against, verbose } = invocation.options;
  if (show?.includes(",")) throw new TackroomError("usage", "--show takes one harness.");
  if (show !== undefined && invocation.format !== "text")
    throw new TackroomError("usage", "give either --show or --format, not both.");
  // What `--show` prints is meant to be piped, so it stays the prompt alone.
  return runHarnesses(invocation, show !== undefined, async (options) => {
    const result = await app.prove(options);
    const lines = (): string[] =>
      result.sections?.flatMap(({ heading, text }) => [cyan(`── ${heading} ──`), text, ""]) ??
      proofLines(result, { verbose, html: invocation.options.html, against });
    return { result, lines, report: async () => (await import("../ci/reports.ts")).proveReport(result) };
  });
}
