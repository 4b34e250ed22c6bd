import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { installedProgram } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { kindModule } from "../kinds/index.ts";
import type { ServerSpec } from "../kinds/mcp/item.ts";
import { sampleFor } from "../kinds/rule/prove.ts";
import type { Evidence } from "../kinds/shared/evidence.ts";
import { type Expectation, ownCopies } from "../kinds/shared/expectation.ts";
import { sectionsOf } from "../kinds/shared/prompt.ts";
import { throwIfCancelled } from "../model/errors.ts";
import type { HarnessProof, ItemProof, Judgement, RunStatus } from "../model/proof.ts";
import type { ModelRequest } from "../model/stand-in.ts";
import { trustGaps } from "./checks/trust.ts";
import { type CheckInput, expectationsFor } from "./input.ts";
import { explain } from "./judge/causes.ts";
import { dropFault, type Fault, voidFiles } from "./judge/faults.ts";
import { leaksInto } from "./judge/leaks.ts";
import { type Diagnosis, diagnose, tellingLine } from "./judge/server-check.ts";
import { plainEnvironment, serverEnvironment } from "./run/environment.ts";
import { type Observed, type ObserveOptions, observe, type RunnableHarness } from "./run/observe.ts";
import { baseEnvironment, type HeadlessRun } from "./run/run-headless.ts";
import { askVersion, versionIn } from "./run/versions.ts";
import { buildWorkspace, type Workspace } from "./run/workspace.ts";

export interface ProofOptions extends ObserveOptions {
  /** Told the keys of the harnesses that are still running, whenever that changes. */
  readonly progress?: (running: readonly string[], ended?: HarnessProof) => void;
}

export interface Proof {
  readonly harnesses: readonly HarnessProof[];
  /** The first request of each harness that sent one, with the real paths in place of the mirror's. */
  readonly requests: ReadonlyMap<string, ModelRequest>;
}

/** The harnesses that are installed and that have a headless recipe. */
export function runnableHarnesses(input: CheckInput): RunnableHarness[] {
  return input.harnesses.flatMap((harness) => {
    const program = installedProgram(harness, input.machine);
    const expectations = expectationsFor(input, harness).filter(({ unsupported }) => unsupported === undefined);
    return program && harness.headless ? [{ harness, recipe: harness.headless, program, expectations }] : [];
  });
}

/** Runs the harnesses side by side. Whatever they start has ended when this returns or throws. It asks for no consent. */
export async function runProof(input: CheckInput, options: ProofOptions): Promise<Proof> {
  const candidates = runnableHarnesses(input);
  const samples = new Set(
    candidates.flatMap(({ expectations }) => expectations.flatMap((each) => sampleFor(each) ?? [])),
  );
  const workspace = buildWorkspace(
    input,
    candidates.map(({ harness }) => harness),
    [...samples],
  );
  const running = new Set(candidates.map(({ harness }) => harness.key));
  const requests = new Map<string, ModelRequest>();
  const serverRun = serverCheck(input, workspace, options.signal);
  options.progress?.([...running]);
  try {
    const outcomes = await Promise.allSettled(
      input.harnesses.map(async (harness) => {
        const candidate = candidates.find((each) => each.harness === harness);
        if (!candidate) return notRun(input, harness);
        const observed = await observe(input, workspace, candidate, options);
        const request =
          observed.seen && (JSON.parse(workspace.mirror.unveil(JSON.stringify(observed.seen.request))) as ModelRequest);
        if (request) requests.set(harness.key, request);
        const proof = await judge({ input, workspace, serverRun, options }, candidate, observed, request);
        running.delete(harness.key);
        options.progress?.([...running], proof);
        return proof;
      }),
    );
    throwIfCancelled(options.signal);
    return { harnesses: outcomes.map(settled), requests };
  } finally {
    workspace.remove();
  }
}

function settled<T>(outcome: PromiseSettledResult<T>): T {
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

type ServerCheck = (server: ServerSpec) => Promise<Diagnosis | undefined>;

/** A server that several harnesses miss is tried alone only once. */
function serverCheck(
  { machine }: CheckInput,
  { mirror, start, scratch }: Workspace,
  signal: AbortSignal | undefined,
): ServerCheck {
  const tried = new Map<string, Promise<Diagnosis | undefined>>();
  return (server) => {
    const key = JSON.stringify([server.command, server.args, server.env, server.url, server.headers]);
    const cwd = mirror.pathOf(start);
    // Its own temporary folder is what tells its processes from those of another server.
    const base = baseEnvironment(machine.env, mirror.pathOf(machine.home), cwd, mkdtempSync(join(scratch, "server-")));
    const env = { ...base, ...plainEnvironment(machine), ...serverEnvironment(machine, [server]) };
    const diagnosis = tried.get(key) ?? diagnose(server, { cwd, env, signal });
    tried.set(key, diagnosis);
    return diagnosis;
  };
}

function itemProof({ kind, name, scope, item, unsupported }: Expectation, judgement: Judgement): ItemProof {
  const {
    result,
    reason,
    fix,
    warning,
    tokens = 0,
  }: Judgement = unsupported === undefined ? judgement : { result: "unsupported", reason: `${unsupported}.` };
  return { kind, name, result, reason, fix, warning, tokens, scope, managed: item !== undefined };
}

function unobserved(input: CheckInput, harness: Harness, status: RunStatus, { cause, fix }: Fault): HarnessProof {
  const items = expectationsFor(input, harness)
    .filter(({ incidental }) => !incidental)
    .map((expected) => itemProof(expected, { result: "unchecked", reason: cause }));
  const { key, name } = harness;
  return { key, name, status, reason: cause, fix, version: null, tokens: null, seconds: 0, items, trust: [] };
}

function notRun(input: CheckInput, harness: Harness): HarnessProof {
  return installedProgram(harness, input.machine) === undefined
    ? unobserved(input, harness, "absent", { cause: "not installed." })
    : unobserved(input, harness, "unrunnable", { cause: "no way is known to run it against a stand-in model." });
}

interface JudgeInput {
  readonly input: CheckInput;
  readonly workspace: Workspace;
  readonly serverRun: ServerCheck;
  readonly options: ProofOptions;
}

function failureOf(
  { input, workspace, options }: JudgeInput,
  { harness, recipe, expectations }: RunnableHarness,
  run: HeadlessRun,
): Fault {
  const said = tellingLine(workspace.mirror.unveil(run.stderr.trim() || run.stdout));
  if (run.isEndless)
    return {
      cause: "it kept asking the model, and was stopped.",
      fix: "let each Stop hook give way once `stop_hook_active` is true.",
    };
  if (run.outcome === "timeout") {
    const seconds = options.timeoutMs === undefined ? recipe.timeout_seconds : options.timeoutMs / 1000;
    return {
      cause: `it did not end within ${seconds} s, and was stopped.`,
      fix: "look for a hook or server that hangs, or raise --timeout.",
    };
  }
  const what =
    run.outcome === "finished" ? "it ended without asking the model" : `it exited with ${run.exitCode ?? "a signal"}`;
  const drops = expectations.flatMap((expected) =>
    expected.copies.flatMap((copy) => dropFault(input, expected, copy) ?? []),
  );
  const [culprit] = run.turns.length > 0 ? [] : [...voidFiles(input, harness), ...drops];
  if (culprit) return { cause: `${what}. ${culprit.cause}`, fix: culprit.fix };
  return { cause: said ? `${what}: ${said}.` : `${what}.` };
}

async function judge(
  judging: JudgeInput,
  candidate: RunnableHarness,
  { run, seen, prompted }: Observed,
  request: ModelRequest | undefined,
): Promise<HarnessProof> {
  const { input, workspace, serverRun, options } = judging;
  const { harness, program } = candidate;
  const status = run.outcome === "finished" && !seen ? "silent" : run.outcome;
  const failure = status === "finished" ? undefined : failureOf(judging, candidate, run);
  const hasHung = status === "timeout" && !seen;
  const version =
    versionIn(harness, request) ??
    (hasHung ? undefined : await askVersion(harness, program, input.machine, options.signal));
  const facts = {
    version: version ?? null,
    seconds: Math.round(run.durationMs / 100) / 10,
    trust: trustGaps(input, harness),
  };
  if (!seen || !request) return { ...unobserved(input, harness, status, failure ?? { cause: "" }), ...facts };

  const { countTokens } = await import("../system/tokens.ts");
  const allEvidence = new Map(
    candidate.expectations.map((expected) => [expected, kindModule(expected.kind).judge(expected, seen)]),
  );
  const output = workspace.mirror.unveil(run.stderr);
  const clues = { input, voids: voidFiles(input, harness), output, allEvidence, diagnose: serverRun };
  const isShown = (expected: Expectation): boolean =>
    !expected.incidental || allEvidence.get(expected)?.text !== undefined;
  const items = await Promise.all(
    expectationsFor(input, harness)
      .filter(isShown)
      .map(async (expected) => {
        const evidence: Evidence = allEvidence.get(expected) ?? { result: "unsupported", reason: "" };
        const { text = "", reason, warning, ...rest } = await explain(expected, evidence, clues);
        const plain = { reason: workspace.mirror.unveil(reason), warning: warning && workspace.mirror.unveil(warning) };
        return itemProof(expected, { ...rest, ...plain, tokens: countTokens(text) });
      }),
  );
  for (const [expected, { text = "", ...leak }] of leaksInto(input, harness, seen))
    items.push(itemProof(expected, { ...leak, tokens: countTokens(text) }));
  // The commands that were invoked are no part of every request.
  const invoked = prompted.filter((each) => allEvidence.get(each)?.result === "loaded");
  const tokens =
    countTokens(
      sectionsOf(request)
        .map(({ text }) => text)
        .join("\n"),
    ) - countTokens(invoked.map((each) => ownCopies(each)[0]?.document.body).join("\n"));
  const { key, name } = harness;
  return { key, name, status, reason: failure?.cause, fix: failure?.fix, ...facts, tokens, items };
}
