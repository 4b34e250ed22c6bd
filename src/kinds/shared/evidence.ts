import type { Headless } from "../../harness/headless.ts";
import type { LogEntry } from "../../hooks/protocol.ts";
import type { Path } from "../../model/paths.ts";
import type { Judgement } from "../../model/proof.ts";
import type { ModelRequest, Step } from "../../model/stand-in.ts";
import { type Expectation, ownCopies } from "./expectation.ts";
import type { ParsedFiles } from "./parsed-files.ts";
import type { Prompt } from "./prompt.ts";
import type { Repair } from "./repairs.ts";

export type HookRun = Omit<LogEntry, "layer"> & { readonly layer: string };

/** A harmless tool call that the stand-in makes, so that hooks fire and scoped rules load. */
export interface Probe {
  /** The tool, by its portable name. */
  readonly tool: string;
  readonly step: Step;
  /** Tells it from others, for the kind that asked for it. */
  readonly label?: string | undefined;
  /** An MCP call, which must reach only a stub of its server. It is made in a run of its own. */
  readonly onStub?: boolean;
  /** One of many, such as the call for one rule, which may be spread over several runs. It needs a label. */
  readonly isOneOfMany?: boolean;
}

export const TOKEN = "tackroom-probe";
export const EDITED = "tackroom-probe-edited";

/** What the runs of one harness showed. */
export interface Observation {
  readonly request: ModelRequest;
  readonly first: Prompt;
  /** With the results of the probes. */
  readonly last: Prompt;
  /** Whether the harness got to its end, and so had its chance to fire every hook. */
  readonly finished: boolean;
  readonly probes: readonly {
    readonly tool: string;
    readonly label?: string | undefined;
    readonly done: boolean;
    readonly output: string | undefined;
  }[];
  /** The results of the probes that were made in further runs, each with the last request of its run. */
  readonly further: readonly (Observation["probes"][number] & { readonly last: Prompt })[];
  /** The results of the probes that were made on stubs. */
  readonly stubCalls: readonly Omit<Observation["probes"][number], "tool">[];
  readonly hooks: readonly HookRun[];
  /** For each command that was invoked, the request that followed; empty if there was none. */
  readonly invoked: ReadonlyMap<Expectation, string>;
  readonly servers: readonly string[];
  /** For a harness that does not name a tool after its server: the tools that each server offers when asked alone. */
  readonly serverTools?: ReadonlyMap<string, readonly string[]> | undefined;
  readonly files: ParsedFiles;
}

/** A judgement on observation alone: a fault's `reason` says what was seen, and its cause is found later. */
export interface Evidence extends Omit<Judgement, "tokens"> {
  /** The text that it added to the first request. */
  readonly text?: string;
  /** Set where `reason` is already the cause. */
  readonly explained?: boolean;
}

export const unchecked = (reason: string): Evidence => ({ result: "unchecked", reason });
export const missing = (reason: string): Evidence => ({ result: "missing", reason });

export function times(count: number): string {
  return count === 2 ? "twice" : `${count} times`;
}

export interface ProbeSite {
  readonly recipe: Headless;
  /** The project's folder, and a scratch file that the run may write. */
  readonly root: Path;
  readonly file: Path;
  /** The names of the harness's servers. */
  readonly servers: readonly string[];
}

/** What is wrong with a file, to follow its name, and the way to mend it. */
export type Flaw = [flaw: string, fix: string, repair?: Repair | undefined];

/** Judges by whole lines of its text. `sample` is a file whose reading should bring a text that is not sent at once. */
export function judgeText(expected: Expectation, seen: Observation, onUse?: { sample: string | undefined }): Evidence {
  const { first, further } = seen;
  const apart = further.find(({ label }) => label === onUse?.sample);
  const [last, probes] = apart ? [apart.last, apart.output === undefined ? [] : further] : [seen.last, seen.probes];
  const { document } = ownCopies(expected)[0] ?? {};
  const body = document?.body ?? "";
  const atOnce = first.arrival(body);
  if (!document || !atOnce) return unchecked("it has no text of its own to know it by.");
  const isLater = onUse !== undefined && atOnce.copies === 0;
  const { copies, share } = (isLater && last.arrival(body)) || atOnce;
  const where = isLater ? `when ${onUse.sample} is read` : "in the request";
  const text = body.repeat(atOnce.copies) || body.slice(0, Math.round(body.length * atOnce.share));
  if (copies === 1) return { result: "loaded", reason: `its text arrives ${where}.`, text };
  if (copies > 1) return { result: "duplicated", reason: `its text arrives ${times(copies)}.`, text };
  if (share > 0) return { ...missing(`only the first ${Math.floor(share * 100)}% of it arrives.`), text };
  if (isLater && (onUse.sample === undefined || !probes.some(({ tool, done }) => tool === "Read" && done)))
    return unchecked("it loads with a matching file, and none could be read.");
  return missing(`its text does not arrive ${where}.`);
}
