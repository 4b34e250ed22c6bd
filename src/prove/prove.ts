import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { installedProgram } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { sectionsOf } from "../kinds/shared/prompt.ts";
import type { HarnessProof, ItemProof, Judgement, Status } from "../model/proof.ts";
import type { ModelRequest } from "../model/stand-in.ts";
import { trustGaps } from "./checks/trust.ts";
import { ownCopies, type ServerSpec, type Subject } from "./expectations.ts";
import { type Scene, subjectsFor } from "./input.ts";
import { explain } from "./judge/causes.ts";
import { type Sighting, sight } from "./judge/evidence.ts";
import { dropFault, type Fault, voidFiles } from "./judge/faults.ts";
import { leaksInto } from "./judge/leaks.ts";
import { type Diagnosis, diagnose, tellingLine } from "./judge/server-check.ts";
import { plainEnvironment, serverEnvironment } from "./run/environment.ts";
import { type Candidate, type Observed, observe, type RunOptions } from "./run/observe.ts";
import { sampleFor } from "./run/probes.ts";
import { baseEnvironment, type HeadlessRun } from "./run/run-headless.ts";
import { askVersion, versionIn } from "./run/versions.ts";
import { buildStage, type Stage } from "./run/workspace.ts";

export interface ProveOptions extends RunOptions {
  /** Told the keys of the harnesses that are still running, whenever that changes. */
  readonly progress?: (running: readonly string[], ended?: HarnessProof) => void;
}

export interface Proof {
  readonly harnesses: readonly HarnessProof[];
  /** The first request of each harness that sent one, with the real paths in place of the mirror's. */
  readonly requests: ReadonlyMap<string, ModelRequest>;
}

/** The harnesses that are installed and that have a headless recipe. */
export function candidatesIn(scene: Scene): Candidate[] {
  return scene.harnesses.flatMap((harness) => {
    const program = installedProgram(harness, scene.machine);
    const subjects = subjectsFor(scene, harness).filter(({ unsupported }) => unsupported === undefined);
    return program && harness.headless ? [{ harness, recipe: harness.headless, program, subjects }] : [];
  });
}

/** Runs the harnesses side by side. Whatever they start has ended when this returns or throws. It asks for no consent. */
export async function prove(scene: Scene, options: ProveOptions): Promise<Proof> {
  const candidates = candidatesIn(scene);
  const samples = new Set(candidates.flatMap(({ subjects }) => subjects.flatMap((each) => sampleFor(each) ?? [])));
  const stage = buildStage(
    scene,
    candidates.map(({ harness }) => harness),
    [...samples],
  );
  const running = new Set(candidates.map(({ harness }) => harness.key));
  const requests = new Map<string, ModelRequest>();
  const bench = serverBench(scene, stage, options.signal);
  options.progress?.([...running]);
  try {
    const outcomes = await Promise.allSettled(
      scene.harnesses.map(async (harness) => {
        const candidate = candidates.find((each) => each.harness === harness);
        if (!candidate) return notRun(scene, harness);
        const observed = await observe(scene, stage, candidate, options);
        const request =
          observed.seen && (JSON.parse(stage.mirror.unveil(JSON.stringify(observed.seen.request))) as ModelRequest);
        if (request) requests.set(harness.key, request);
        const proof = await judge({ scene, stage, bench, options }, candidate, observed, request);
        running.delete(harness.key);
        options.progress?.([...running], proof);
        return proof;
      }),
    );
    return { harnesses: outcomes.map(settled), requests };
  } finally {
    stage.remove();
  }
}

function settled<T>(outcome: PromiseSettledResult<T>): T {
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

type ServerBench = (server: ServerSpec) => Promise<Diagnosis | undefined>;

/** A server that several harnesses miss is tried alone only once. */
function serverBench(
  { machine }: Scene,
  { mirror, start, scratch }: Stage,
  signal: AbortSignal | undefined,
): ServerBench {
  const tried = new Map<string, Promise<Diagnosis | undefined>>();
  return (server) => {
    const key = JSON.stringify([server.command, server.args, server.env, server.url, server.headers]);
    const cwd = mirror.pathOf(start);
    // Its own temporary folder is what tells its processes from those of another server.
    const base = baseEnvironment(mirror.pathOf(machine.home), cwd, mkdtempSync(join(scratch, "server-")));
    const env = { ...base, ...plainEnvironment(machine), ...serverEnvironment(machine, [server]) };
    const diagnosis = tried.get(key) ?? diagnose(server, { cwd, env, signal });
    tried.set(key, diagnosis);
    return diagnosis;
  };
}

function itemProof({ kind, name, scope, item, unsupported }: Subject, judgement: Judgement): ItemProof {
  const {
    result,
    reason,
    fix,
    warning,
    tokens = 0,
  }: Judgement = unsupported === undefined ? judgement : { result: "unsupported", reason: `${unsupported}.` };
  return { kind, name, result, reason, fix, warning, tokens, scope, managed: item !== undefined };
}

function unobserved(scene: Scene, harness: Harness, status: Status, { cause, fix }: Fault): HarnessProof {
  const items = subjectsFor(scene, harness)
    .filter(({ incidental }) => !incidental)
    .map((subject) => itemProof(subject, { result: "unchecked", reason: cause }));
  const { key, name } = harness;
  return { key, name, status, reason: cause, fix, version: null, tokens: null, seconds: 0, items, trust: [] };
}

function notRun(scene: Scene, harness: Harness): HarnessProof {
  return installedProgram(harness, scene.machine) === undefined
    ? unobserved(scene, harness, "absent", { cause: "not installed." })
    : unobserved(scene, harness, "unrunnable", { cause: "no way is known to run it against a stand-in model." });
}

interface Court {
  readonly scene: Scene;
  readonly stage: Stage;
  readonly bench: ServerBench;
  readonly options: ProveOptions;
}

function failureOf(
  { scene, stage, options }: Court,
  { harness, recipe, subjects }: Candidate,
  run: HeadlessRun,
): Fault {
  const said = tellingLine(stage.mirror.unveil(run.stderr.trim() || run.stdout));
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
  const drops = subjects.flatMap((subject) => subject.copies.flatMap((copy) => dropFault(scene, subject, copy) ?? []));
  const [culprit] = run.turns.length > 0 ? [] : [...voidFiles(scene, harness), ...drops];
  if (culprit) return { cause: `${what}. ${culprit.cause}`, fix: culprit.fix };
  return { cause: said ? `${what}: ${said}.` : `${what}.` };
}

async function judge(
  court: Court,
  candidate: Candidate,
  { run, seen, prompted }: Observed,
  request: ModelRequest | undefined,
): Promise<HarnessProof> {
  const { scene, stage, bench, options } = court;
  const { harness, program } = candidate;
  const status = run.outcome === "finished" && !seen ? "silent" : run.outcome;
  const failure = status === "finished" ? undefined : failureOf(court, candidate, run);
  const hasHung = status === "timeout" && !seen;
  const version =
    versionIn(harness, request) ??
    (hasHung ? undefined : await askVersion(harness, program, scene.machine, options.signal));
  const facts = {
    version: version ?? null,
    seconds: Math.round(run.durationMs / 100) / 10,
    trust: trustGaps(scene, harness),
  };
  if (!seen || !request) return { ...unobserved(scene, harness, status, failure ?? { cause: "" }), ...facts };

  const { countTokens } = await import("../system/tokens.ts");
  const sightings = new Map(candidate.subjects.map((subject) => [subject, sight(subject, seen)]));
  const output = stage.mirror.unveil(run.stderr);
  const clues = { scene, voids: voidFiles(scene, harness), output, sightings, diagnose: bench };
  const isShown = (subject: Subject): boolean => !subject.incidental || sightings.get(subject)?.text !== undefined;
  const items = await Promise.all(
    subjectsFor(scene, harness)
      .filter(isShown)
      .map(async (subject) => {
        const sighting: Sighting = sightings.get(subject) ?? { result: "unsupported", reason: "" };
        const { text = "", reason, warning, ...rest } = await explain(subject, sighting, clues);
        const plain = { reason: stage.mirror.unveil(reason), warning: warning && stage.mirror.unveil(warning) };
        return itemProof(subject, { ...rest, ...plain, tokens: countTokens(text) });
      }),
  );
  for (const [subject, { text = "", ...leak }] of leaksInto(scene, harness, seen))
    items.push(itemProof(subject, { ...leak, tokens: countTokens(text) }));
  // The commands that were invoked are no part of every request.
  const invoked = prompted.filter((each) => sightings.get(each)?.result === "loaded");
  const tokens =
    countTokens(
      sectionsOf(request)
        .map(({ text }) => text)
        .join("\n"),
    ) - countTokens(invoked.map((each) => ownCopies(each)[0]?.document.body).join("\n"));
  const { key, name } = harness;
  return { key, name, status, reason: failure?.cause, fix: failure?.fix, ...facts, tokens, items };
}
