import { join } from "node:path";
import { merge } from "../../formats/template.ts";
import type { Headless } from "../../harness/headless.ts";
import { commandBatches } from "../../kinds/command/prove.ts";
import { eventOf } from "../../kinds/hook/prove.ts";
import { kindModule } from "../../kinds/index.ts";
import { sampleFor } from "../../kinds/rule/prove.ts";
import { EDITED, type Observation, type Probe, TOKEN } from "../../kinds/shared/evidence.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import { KINDS } from "../../model/kinds.ts";
import { type CheckInput, isText } from "../input.ts";
import type { Isolation } from "./isolation.ts";
import { fill } from "./placeholders.ts";
import type { HeadlessRun } from "./run-headless.ts";
import { keepEnds } from "./standin.ts";
import type { LoggedRun, RunLimits, RunnableHarness } from "./start.ts";
import { callStubs, inWorkspace, startIn } from "./start.ts";
import type { Workspace } from "./workspace.ts";

export interface ObserveOptions extends RunLimits {
  /** `one` invokes as many commands as the first run can take; `all` adds a run for each of the others. */
  readonly commands: "none" | "one" | "all";
  readonly isolation?: Isolation | undefined;
}

export interface Observed {
  readonly run: HeadlessRun;
  /** Undefined where the harness sent no request. */
  readonly seen: Observation | undefined;
  /** The commands whose text is part of the first request. */
  readonly prompted: readonly Expectation[];
}

/** A harness sends the whole conversation again at each step, so one long run takes the square of several short ones. */
const PROBES_PER_RUN = 100;

/** Runs one harness in the workspace, and collects what there was to see. */
export async function observe(
  input: CheckInput,
  workspace: Workspace,
  candidate: RunnableHarness,
  options: ObserveOptions,
): Promise<Observed> {
  const { harness, recipe, expectations } = candidate;
  const { mirror } = workspace;
  const { isolation, timeoutMs, signal } = options;
  const [root, cwd] = [mirror.folder(workspace.root), mirror.folder(workspace.start)];
  const file = join(cwd, `${TOKEN}-${harness.key}.txt`);
  const servers = expectations.filter(({ kind }) => kind === "mcp").map(({ alias }) => alias);
  // Reads that bring a rule come last, so that what they bring cannot change how the other calls go.
  const all = KINDS.toReversed().flatMap((kind) => {
    const own = expectations.filter((expected) => expected.kind === kind);
    return kindModule(kind).probes?.(own, { recipe, root, file, servers }) ?? [];
  });
  const putOff = new Set(all.filter(({ isOneOfMany }) => isOneOfMany).slice(PROBES_PER_RUN));
  const probes = all.filter((probe) => !probe.onStub && !putOff.has(probe));
  const onStubs = all.filter(({ onStub }) => onStub);
  // The relay hands a start's context to the first prompt where it would spoil a command, but no other hook does.
  const isRelayed = ({ item }: Expectation): boolean =>
    Boolean(item && harness.hooks?.dialect?.events.SessionStart?.holds_context);
  const isApart =
    Boolean(recipe.command?.without_hooks) &&
    expectations.some((each) => eventOf(each) === "SessionStart" && !isRelayed(each));
  let runs = 0;
  const start = (batch: readonly Expectation[], steps: readonly Probe[]): Promise<LoggedRun> => {
    const [first, ...others] = batch;
    const args = others.map(({ alias }) => fill(recipe.command?.prompt ?? "", { name: alias, args: "" })).join("");
    const runnable = first && isApart ? { ...candidate, recipe: withoutHooks(recipe) } : candidate;
    const request = {
      command: first && { name: first.alias, args },
      steps: steps.map(({ step }) => step),
      keep: keepEnds,
      timeoutMs,
      signal,
    };
    const run = (place: Workspace): Promise<LoggedRun> => startIn(input, place, runnable, request);
    // Nothing is written where a sandboxed run has been, as it may have left links.
    return workspace.confinement && runs++ > 0
      ? inWorkspace(input, candidate, { isolation, samples: samplesFor(expectations) }, run)
      : run(workspace);
  };

  const batches = options.commands === "none" ? [] : commandBatches(expectations, recipe, input.files);
  const [batch = [], ...rest] = isApart ? [[], ...batches] : batches;
  const invoked = new Map<Expectation, string>();
  const note = (commands: readonly Expectation[], { turns, outcome }: HeadlessRun): void => {
    if (turns.length > 0 || outcome !== "timeout") for (const each of commands) invoked.set(each, turns[0]?.text ?? "");
  };
  let run = await start(batch, probes);
  note(batch, run);
  // A harness may refuse to start on a command that it does not know, which says nothing of the other items.
  const isRefused = batch.length > 0 && run.turns.length === 0 && run.outcome !== "timeout";
  if (isRefused) run = await start([], probes);
  const [request] = run.turns;
  if (!request) return { run, seen: undefined, prompted: [] };
  const written = bytesAt(file)?.toString() ?? "";
  if (options.commands === "all") for (const more of rest) note(more, await start(more, []));

  const further = await inFurtherRuns([...putOff], (some) => start([], some));

  const calls = onStubs.flatMap(({ step }) => ("mcp" in step ? [step] : []));
  const stubbed = calls.length > 0 ? await callStubs(input, candidate, calls, { isolation, timeoutMs, signal }) : [];
  const prose = expectations.filter(isText).flatMap(({ copies }) => copies.map(({ document }) => document.body));
  const seen: Observation = {
    request,
    first: new Prompt(request.text, prose),
    last: new Prompt(run.turns.at(-1)?.text ?? ""),
    finished: run.outcome === "finished",
    probes: probes.map(({ tool, label, step }, index) => {
      const output = run.steps[index]?.output;
      const content = "write" in step && step.write !== file ? (bytesAt(step.write)?.toString() ?? "") : written;
      const isWritten = content.includes(tool === "Edit" ? EDITED : TOKEN);
      const done = tool === "Write" || tool === "Edit" ? isWritten : tool === "ListMcp" || wasCarriedOut(output);
      return { tool, label, output, done: output !== undefined && done };
    }),
    further,
    stubCalls: onStubs.map(({ label }, index) => ({
      label,
      done: stubbed[index]?.done ?? false,
      output: stubbed[index]?.output,
    })),
    hooks: run.hooks,
    invoked,
    files: input.files,
    servers,
  };
  return { run, seen, prompted: isRefused ? [] : batch };
}

async function inFurtherRuns(
  probes: readonly Probe[],
  start: (probes: readonly Probe[]) => Promise<HeadlessRun>,
): Promise<Observation["further"]> {
  const results: Observation["further"][number][] = [];
  for (let at = 0; at < probes.length; at += PROBES_PER_RUN) {
    const some = probes.slice(at, at + PROBES_PER_RUN);
    const { turns, steps } = await start(some);
    const last = new Prompt(turns.at(-1)?.text ?? "");
    for (const [index, { tool, label }] of some.entries()) {
      const output = steps[index]?.output;
      results.push({ tool, label, output, done: wasCarriedOut(output), last });
    }
  }
  return results;
}

/** The files that a run reads, to bring the rules that load with them. */
export function samplesFor(expectations: readonly Expectation[]): string[] {
  return [...new Set(expectations.flatMap((each) => sampleFor(each) ?? []))];
}

function withoutHooks(recipe: Headless): Headless {
  const settings = merge(recipe.settings ?? {}, recipe.command?.without_hooks ?? {});
  return { ...recipe, settings: settings as Headless["settings"] };
}

/** Both the shell's output and a file that is read hold the token at a line's end, and a refusal that quotes the call does not. */
function wasCarriedOut(output: string | undefined): boolean {
  return new RegExp(`(?<!echo )(?<![/-])${TOKEN}\\s*$`, "m").test(output ?? "");
}
