import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../config/scope.ts";
import { installedProgram } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { settingsSyntax } from "../harness/settings.ts";
import { kindModule } from "../kinds/index.ts";
import type { ServerSpec } from "../kinds/mcp/item.ts";
import type { Evidence, Observation } from "../kinds/shared/evidence.ts";
import { type Expectation, ownCopies } from "../kinds/shared/expectation.ts";
import { wholeText } from "../kinds/shared/prompt.ts";
import { throwIfCancelled } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import type { HarnessProof, ItemProof, Judgement, RunStatus } from "../model/proof.ts";
import type { ModelRequest } from "../model/stand-in.ts";
import { inLanes } from "../system/lanes.ts";
import { trustGaps } from "./checks/trust.ts";
import { readConfig } from "./config-files.ts";
import { isOutside } from "./expectations.ts";
import { type CheckInput, expectationsFor } from "./input.ts";
import { explain } from "./judge/causes.ts";
import type { VoidFile } from "./judge/faults.ts";
import { dropFault, type Fault, voidFiles } from "./judge/faults.ts";
import { leaksInto } from "./judge/leaks.ts";
import { type Diagnosis, diagnose, tellingLine } from "./judge/server-check.ts";
import { plainEnvironment, serverEnvironment } from "./run/environment.ts";
import { type Observed, type ObserveOptions, observe, samplesFor } from "./run/observe.ts";
import { baseEnvironment, type HeadlessRun } from "./run/run-headless.ts";
import type { RunLimits, RunnableHarness } from "./run/start.ts";
import { runnableHarnesses } from "./run/start.ts";
import { askVersion, versionIn } from "./run/versions.ts";
import { buildWorkspace, type Workspace } from "./run/workspace.ts";

export interface ProofOptions extends ObserveOptions {
  /** Told what each item added to a harness's first request. */
  readonly onText?: ((harness: string, item: string, text: string) => void) | undefined;
  /** Told the keys of the harnesses that are still running, whenever that changes. */
  readonly progress?: (running: readonly string[], ended?: HarnessProof) => void;
}

export interface Proof {
  readonly harnesses: readonly HarnessProof[];
  /** The first request of each harness that sent one, with the real paths in place of the mirror's. */
  readonly requests: ReadonlyMap<string, ModelRequest>;
}

/** Runs the harnesses side by side. Whatever they start has ended when this returns or throws. It asks for no consent. */
export async function runProof(input: CheckInput, options: ProofOptions): Promise<Proof> {
  const { isolation, signal } = options;
  const candidates = runnableHarnesses(input);
  const running = new Set(candidates.map(({ harness }) => harness.key));
  const requests = new Map<string, ModelRequest>();
  const workspaces: Workspace[] = [];
  const build = (users: readonly RunnableHarness[]): Workspace => {
    const samples = samplesFor(users.flatMap(({ expectations }) => expectations));
    const workspace = buildWorkspace(
      input,
      users.map(({ harness }) => harness),
      { samples, isolation },
    );
    workspaces.push(workspace);
    return workspace;
  };
  options.progress?.([...running]);
  try {
    // What runs in one sandbox must not meddle with another's files.
    const shared = isolation?.sandbox ? undefined : build(candidates);
    const serverRun = serverCheck(input, () => shared ?? build([]), signal);
    const outcomes = await Promise.allSettled(
      input.harnesses.map(async (harness) => {
        const candidate = candidates.find((each) => each.harness === harness);
        if (!candidate) return notRun(input, harness);
        const workspace = shared ?? build([candidate]);
        const observed = await observe(input, workspace, candidate, options);
        const request =
          observed.seen && (JSON.parse(workspace.unveil(JSON.stringify(observed.seen.request))) as ModelRequest);
        if (request) requests.set(harness.key, request);
        const proof = await judge({ input, workspace, serverRun, options }, candidate, observed, request);
        running.delete(harness.key);
        options.progress?.([...running], proof);
        return proof;
      }),
    );
    throwIfCancelled(signal);
    return { harnesses: outcomes.map(settled), requests };
  } finally {
    for (const workspace of workspaces) workspace.remove();
  }
}

function settled<T>(outcome: PromiseSettledResult<T>): T {
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** With many more starting at once, a sound server could be too slow to answer. */
const SERVERS_AT_ONCE = 16;

type ServerCheck = (server: ServerSpec) => Promise<{ fault: Diagnosis | undefined; tools: readonly string[] }>;

/** A server that several harnesses miss is tried alone only once. */
function serverCheck(
  { machine }: CheckInput,
  workspace: () => Workspace,
  signal: AbortSignal | undefined,
): ServerCheck {
  const tried = new Map<string, ReturnType<ServerCheck>>();
  const tryAlone: ServerCheck = async (server) => {
    const { mirror, start, scratch, confinement } = workspace();
    const cwd = mirror.pathOf(start);
    // Its own temporary folder is what tells its processes from those of another server.
    const base = baseEnvironment(machine.env, mirror.pathOf(machine.home), cwd, mkdtempSync(join(scratch, "server-")));
    const env = {
      ...base,
      ...plainEnvironment(machine),
      ...serverEnvironment(machine, [server], confinement !== undefined),
    };
    const tools: string[] = [];
    return { fault: await diagnose(server, { cwd, env, signal, confinement, tools }), tools };
  };
  return (server) => {
    const key = JSON.stringify([server.command, server.args, server.env, server.url, server.headers]);
    const diagnosis = tried.get(key) ?? tryAlone(server);
    tried.set(key, diagnosis);
    return diagnosis;
  };
}

/** Undefined where a tool's name tells its server. */
async function serverToolsFor(
  { harness, expectations }: RunnableHarness,
  serverRun: ServerCheck,
): Promise<Observation["serverTools"]> {
  if (harness.mcp_tool?.includes("{server}") !== false) return undefined;
  const own = expectations.filter(({ kind }) => kind === "mcp");
  const toolsOf = async ({ alias, server }: Expectation): Promise<[string, readonly string[]]> => [
    alias,
    server ? (await serverRun(server)).tools : [],
  ];
  return new Map(await inLanes(own, SERVERS_AT_ONCE, toolsOf));
}

function itemProof({ kind, name, scope, item, copies, unsupported }: Expectation, judgement: Judgement): ItemProof {
  const {
    result,
    reason,
    fix,
    warning,
    line,
    tokens = 0,
    ...rest
  }: Judgement = unsupported === undefined ? judgement : { result: "unsupported", reason: `${unsupported}.` };
  const found = copies[0]?.found;
  const place = found?.surface.shape === "subdir" ? `${found.place}/${found.surface.marker}` : found?.place;
  const own = item ? (item.source === undefined ? item.origin : CONFIG_FILE) : (place ?? name);
  return {
    kind,
    name,
    result,
    reason,
    fix,
    warning,
    tokens,
    scope,
    managed: item !== undefined,
    file: rest.file ?? own,
    line,
  };
}

/** A file that does not parse has no items to miss, so it stands for them. */
function unreadFiles(input: CheckInput, { expectations }: RunnableHarness, voids: readonly VoidFile[]): ItemProof[] {
  const isKnown = (path: string): boolean =>
    expectations.some(({ copies }) => copies.some((copy) => copy.path === path));
  return voids.flatMap(({ path, kinds: [kind], cause, fix, file = "", line }): ItemProof[] => {
    if (kind === undefined || isKnown(path) || readConfig(input.files, path, settingsSyntax(path))?.fault === undefined)
      return [];
    const scope = isOutside(file) ? "global" : "project";
    return [{ kind, name: file, result: "missing", reason: cause, fix, tokens: 0, scope, managed: false, file, line }];
  });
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

export function failureOf(
  { input, workspace, options }: Pick<JudgeInput, "input" | "workspace"> & { readonly options: RunLimits },
  { harness, recipe, expectations }: RunnableHarness,
  run: HeadlessRun,
): Fault {
  const said = tellingLine(workspace.unveil(run.stderr.trim() || run.stdout));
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
  const observation = { ...seen, serverTools: await serverToolsFor(candidate, serverRun) };
  const allEvidence = new Map(
    candidate.expectations.map((expected) => [expected, kindModule(expected.kind).judge(expected, observation)]),
  );
  const output = workspace.unveil(run.stderr);
  const clues = {
    input,
    voids: voidFiles(input, harness),
    output,
    allEvidence,
    diagnose: async (server: ServerSpec) => (await serverRun(server)).fault,
  };
  const isShown = (expected: Expectation): boolean =>
    !expected.incidental || allEvidence.get(expected)?.text !== undefined;
  const items = await inLanes(expectationsFor(input, harness).filter(isShown), SERVERS_AT_ONCE, async (expected) => {
    const evidence: Evidence = allEvidence.get(expected) ?? { result: "unsupported", reason: "" };
    const { text = "", reason, warning, ...rest } = await explain(expected, evidence, clues);
    const plain = { reason: workspace.unveil(reason), warning: warning && workspace.unveil(warning) };
    options.onText?.(harness.key, idOf(expected), workspace.unveil(text));
    return itemProof(expected, { ...rest, ...plain, tokens: countTokens(workspace.unveil(text)) });
  });
  for (const [expected, { text = "", ...leak }] of leaksInto(input, harness, seen))
    items.push(itemProof(expected, { ...leak, tokens: countTokens(text) }));
  items.push(...unreadFiles(input, candidate, clues.voids));
  // The commands that were invoked are no part of every request.
  const invoked = prompted.filter((each) => allEvidence.get(each)?.result === "loaded");
  const tokens =
    countTokens(wholeText(request)) - countTokens(invoked.map((each) => ownCopies(each)[0]?.document.body).join("\n"));
  const { key, name } = harness;
  return { key, name, status, reason: failure?.cause, fix: failure?.fix, ...facts, tokens, items };
}
