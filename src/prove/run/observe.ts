import { join } from "node:path";
import { merge } from "../../formats/template.ts";
import type { Headless } from "../../harness/headless.ts";
import { launchArguments } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { HOOK_LOG } from "../../hooks/protocol.ts";
import { commandBatches } from "../../kinds/command/prove.ts";
import { eventOf } from "../../kinds/hook/prove.ts";
import { readHookLog } from "../../kinds/hook/run-log.ts";
import { kindModule } from "../../kinds/index.ts";
import { EDITED, type Observation, type Probe, TOKEN } from "../../kinds/shared/evidence.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import { KINDS } from "../../model/kinds.ts";
import { type CheckInput, cacheFolder, isText } from "../input.ts";
import { environmentFor, relocated } from "./environment.ts";
import { fill } from "./placeholders.ts";
import { type HeadlessRun, runHeadless } from "./run-headless.ts";
import type { Workspace } from "./workspace.ts";

export interface ObserveOptions {
  /** `one` invokes as many commands as the first run can take; `all` adds a run for each of the others. */
  readonly commands: "none" | "one" | "all";
  readonly timeoutMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface RunnableHarness {
  readonly harness: Harness;
  readonly recipe: Headless;
  readonly program: string;
  /** Those that it is meant to load. */
  readonly expectations: readonly Expectation[];
}

export interface Observed {
  readonly run: HeadlessRun;
  /** Undefined where the harness sent no request. */
  readonly seen: Observation | undefined;
  /** The commands whose text is part of the first request. */
  readonly prompted: readonly Expectation[];
}

/** Runs one harness in the workspace, and collects what there was to see. */
export async function observe(
  input: CheckInput,
  workspace: Workspace,
  candidate: RunnableHarness,
  options: ObserveOptions,
): Promise<Observed> {
  const { harness, program, expectations } = candidate;
  const { mirror } = workspace;
  const { recipe } = candidate;
  const [root, cwd] = [mirror.folder(workspace.root), mirror.folder(workspace.start)];
  const file = join(cwd, `${TOKEN}-${harness.key}.txt`);
  // Reads that bring a rule come last, so that what they bring cannot change how the other calls go.
  const probes = KINDS.toReversed().flatMap((kind) => {
    const own = expectations.filter((expected) => expected.kind === kind);
    return kindModule(kind).probes?.(own, { recipe, root, file }) ?? [];
  });
  const env = environmentFor(harness, expectations, input.machine, mirror);
  // The relay hands a start's context to the first prompt where it would spoil a command, but no other hook does.
  const isRelayed = ({ item }: Expectation): boolean =>
    Boolean(item && harness.hooks?.dialect?.events.SessionStart?.holds_context);
  const isApart =
    Boolean(recipe.command?.without_hooks) &&
    expectations.some((each) => eventOf(each) === "SessionStart" && !isRelayed(each));
  let runs = 0;

  const start = async (
    batch: readonly Expectation[],
    steps: readonly Probe[],
  ): Promise<HeadlessRun & { log: string }> => {
    const [first, ...others] = batch;
    const args = others.map(({ alias }) => fill(recipe.command?.prompt ?? "", { name: alias, args: "" })).join("");
    const log = join(workspace.scratch, `${harness.key}-${runs++}.log`);
    const run = await runHeadless({
      program,
      recipe: relocated(first && isApart ? withoutHooks(recipe) : recipe, harness, input.machine, mirror),
      cwd,
      projectRoot: root,
      home: mirror.folder(input.machine.home),
      inherits: input.machine.env,
      env: { ...env, [HOOK_LOG]: log },
      command: first && { name: first.alias, args },
      steps: steps.map(({ step }) => step),
      extraArgs: launchArguments(harness, root),
      cacheDir: cacheFolder(input.machine),
      timeoutMs: options.timeoutMs,
      signal: options.signal,
    });
    return { ...run, log };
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
    hooks: readHookLog(run.log),
    invoked,
    files: input.files,
    servers: expectations.filter(({ kind }) => kind === "mcp").map(({ alias }) => alias),
  };
  return { run, seen, prompted: isRefused ? [] : batch };
}

function withoutHooks(recipe: Headless): Headless {
  const settings = merge(recipe.settings ?? {}, recipe.command?.without_hooks ?? {});
  return { ...recipe, settings: settings as Headless["settings"] };
}

/** Both the shell's output and a file that is read hold the token at a line's end, and a refusal that quotes the call does not. */
function wasCarriedOut(output: string | undefined): boolean {
  return new RegExp(`(?<!echo )(?<![/-])${TOKEN}\\s*$`, "m").test(output ?? "");
}
