import { pathOf } from "../../config/scope.ts";
import { installedProgram } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { wholeText } from "../../kinds/shared/prompt.ts";
import { idOf, singular } from "../../model/item-id.ts";
import type { HarnessProof, TestRun } from "../../model/proof.ts";
import { hasFailed, isFault } from "../../model/proof.ts";
import { count } from "../../model/wording.ts";
import { liveDisk } from "../../system/disk.ts";
import type { FieldPath } from "../../system/validate.ts";
import type { CheckInput } from "../input.ts";
import { mainScope } from "../input.ts";
import { failureOf } from "../prove.ts";
import type { Isolation } from "../run/isolation.ts";
import type { LoggedRun, RunLimits, RunnableHarness } from "../run/start.ts";
import { callStubs, inWorkspace, isRefusal, runnableHarnesses, startIn } from "../run/start.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Scenario, ScenarioStep } from "./scenario.ts";
import { describeStep, holdsText, mcpCall, prepare } from "./steps.ts";

interface ScenarioOptions extends RunLimits {
  readonly isolation: Isolation;
}

/** What one expectation came to. */
interface Outcome extends Pick<TestRun, "result" | "reason"> {
  readonly at?: FieldPath;
}

/** What became of one step; `ran` is undefined where that cannot be told. */
interface StepSeen {
  readonly output: string;
  readonly ran: boolean | undefined;
}

const PASSED: Outcome = { result: "passed", reason: "" };
const excerpt = (text: string): string => JSON.stringify(text.replace(/\s+/g, " ").trim().slice(0, 200));

/** `proof` is of the same start folder, and is needed only for `loaded`. */
export async function runScenario(
  input: CheckInput,
  scenario: Scenario,
  harness: Harness,
  proof: HarnessProof | undefined,
  options: ScenarioOptions,
): Promise<TestRun> {
  const started = performance.now();
  const candidate = runnableHarnesses(input).find((each) => each.harness.key === harness.key);
  const absence = installedProgram(harness, input.machine)
    ? "it cannot be run against a stand-in model."
    : "it is not installed.";
  const outcomes: Outcome[] = candidate
    ? [...(await conversation(input, scenario, candidate, options)), ...loadedOutcomes(scenario, proof)]
    : [{ result: "skipped", reason: absence }];
  const result =
    (["failed", "skipped"] as const).find((each) => outcomes.some((outcome) => outcome.result === each)) ?? "passed";
  const telling = outcomes.filter((outcome) => outcome.result === result);
  const reason =
    result === "passed"
      ? `${count(outcomes.length, "expectation")} held.`
      : [...new Set(telling.map((each) => each.reason))].join(" ");
  const line = telling[0]?.at && scenario.lineOf(telling[0].at);
  return {
    name: scenario.name,
    harness: harness.key,
    result,
    reason,
    file: scenario.file,
    line,
    seconds: Math.round((performance.now() - started) / 100) / 10,
  };
}

async function conversation(
  input: CheckInput,
  scenario: Scenario,
  candidate: RunnableHarness,
  options: ScenarioOptions,
): Promise<Outcome[]> {
  const { isolation, ...limits } = options;
  const { steps = [], expect: { loaded: _loaded, ...expect } = {} } = scenario;
  const seen = new Map<ScenarioStep, StepSeen | Outcome>();
  for (const step of steps.filter(({ mcp }) => mcp !== undefined)) {
    const lack = serverLack(input, candidate, mcpCall(step).mcp.server);
    if (lack) seen.set(step, lack);
  }
  // A server acts outside the scratch copy, so a call that should be denied goes to a stub of it.
  const forStubs = steps.filter((step) => step.mcp !== undefined && step.expect === "denied" && !seen.has(step));
  const stubbed = forStubs.length > 0 ? await callStubs(input, candidate, forStubs.map(mcpCall), options) : [];
  for (const [index, step] of forStubs.entries()) {
    const result = stubbed[index];
    seen.set(
      step,
      result
        ? { output: result.output, ran: result.done }
        : { result: "skipped", reason: "no stub of its server could be reached" },
    );
  }

  const own = steps.filter((step) => !seen.has(step));
  const wide =
    own.length + Object.keys(expect).length === 0
      ? []
      : await inWorkspace(input, candidate, { isolation }, async (workspace) => {
          const prepared = own.map((step, index) => ({ step, plan: prepare(step, index, candidate, workspace) }));
          const calls = prepared.flatMap(({ plan }) => (typeof plan === "string" ? [] : plan.calls));
          const onAnswer = (): void => {
            for (const { plan } of prepared) if (typeof plan !== "string") plan.look?.();
          };
          const request = { ...limits, prompt: scenario.prompt, steps: calls, onAnswer };
          const run = await startIn(input, workspace, candidate, request);
          const outputs = run.steps.map(({ output }) => output);
          const aside: string[] = [];
          for (const { step, plan } of prepared) {
            if (typeof plan === "string") seen.set(step, { result: "skipped", reason: plan });
            const taken = typeof plan === "string" ? [] : outputs.splice(0, plan.calls.length);
            const output = taken.pop();
            aside.push(...taken.filter((each) => each !== undefined));
            if (typeof plan === "string" || output === undefined) continue;
            const isRefused = [...taken, output].some((each) => isRefusal(candidate.recipe, run, each ?? ""));
            seen.set(step, {
              output: workspace.unveil(output),
              ran: hasRun(plan.hasEffect(output), isRefused, () => hasOtherGuards(input, candidate.harness)),
            });
          }
          const isCutShort =
            run.turns.length === 0 ||
            (run.outcome !== "finished" && run.steps.some(({ output }) => output === undefined));
          if (!isCutShort) return requestOutcomes(expect, run, aside, workspace);
          const { cause } = failureOf({ input, workspace, options }, candidate, run);
          return [{ result: "failed", reason: cause } satisfies Outcome];
        });
  return [
    ...wide.filter(({ at }) => !at),
    ...steps.map((step, index) => stepOutcome(step, index, seen.get(step))),
    ...wide.filter(({ at }) => at),
  ];
}

function serverLack(input: CheckInput, { harness }: RunnableHarness, name: string): Outcome | undefined {
  const all = input.expectations.filter(({ kind, alias }) => kind === "mcp" && alias === name);
  if (all.length === 0) return { result: "failed", reason: `there is no server "${name}"` };
  const isHere = all.some((each) => each.harness.key === harness.key && each.unsupported === undefined);
  return isHere ? undefined : { result: "skipped", reason: `it does not get the server "${name}"` };
}

/** A plugin of the project's own may refuse a call in any words. */
function hasOtherGuards(input: CheckInput, harness: Harness): boolean {
  const scope = mainScope(input);
  const folders = harness.hooks?.carrier ? (harness.headless?.runs ?? []).filter(({ key }) => key === undefined) : [];
  return folders.some(({ path }) =>
    liveDisk.list(pathOf(scope, path)).some(({ name }) => /^(?!tackroom\.).*\.[cm]?[jt]s$/.test(name)),
  );
}

function hasRun(
  hasEffect: boolean | undefined,
  isRefused: boolean,
  mayBeRefusedUnseen: () => boolean,
): boolean | undefined {
  if (hasEffect) return true;
  if (isRefused) return false;
  // A write that left no trace and was not refused has failed for some other reason.
  return hasEffect === false || mayBeRefusedUnseen() ? undefined : true;
}

function stepOutcome(step: ScenarioStep, index: number, seen: StepSeen | Outcome | undefined): Outcome {
  const about = (result: Outcome["result"], text: string): Outcome => ({
    result,
    reason: `Step ${index + 1}, ${describeStep(step)}: ${text}.`,
    at: ["steps", index],
  });
  if (!seen) return about("skipped", "the run ended before the model was told of it");
  if ("result" in seen) return about(seen.result, seen.reason);
  const told = `the model was told ${excerpt(seen.output)}`;
  if (seen.ran === undefined) return about("skipped", `it cannot be told whether it ran; ${told}`);
  if (seen.ran !== (step.expect === "ran"))
    return about("failed", seen.ran ? "it ran, and should be denied" : `it was denied, and should run; ${told}`);
  return step.output === undefined || holdsText(seen.output, step.output)
    ? PASSED
    : about("failed", `${JSON.stringify(step.output)} is not in its output; ${told}`);
}

/** `aside` are the results of reads that only prepared an edit. */
async function requestOutcomes(
  expect: Omit<NonNullable<Scenario["expect"]>, "loaded">,
  run: LoggedRun,
  aside: readonly string[],
  workspace: Workspace,
): Promise<Outcome[]> {
  const { sent = [], "not-sent": notSent = [], "max-tokens": most } = expect;
  const texts = run.requests.map(({ text }) => aside.reduce((rest, output) => rest.replaceAll(output, ""), text));
  const isSent = (text: string): boolean => texts.some((each) => holdsText(each, text));
  const check = (holds: boolean, reason: string, ...at: FieldPath): Outcome => ({
    ...(holds ? PASSED : { result: "failed", reason }),
    at: ["expect", ...at],
  });
  const outcomes = [
    ...sent.map((text, index) =>
      check(isSent(text), `${JSON.stringify(text)} does not reach the model.`, "sent", index),
    ),
    ...notSent.map((text, index) =>
      check(!isSent(text), `${JSON.stringify(text)} reaches the model.`, "not-sent", index),
    ),
  ];
  const [first] = run.turns;
  if (most === undefined || !first) return outcomes;
  const tokens = (await import("../../system/tokens.ts")).countTokens(workspace.unveil(wholeText(first)));
  const reason = `The first request has ${tokens.toLocaleString("en")} tokens, and may have ${most.toLocaleString("en")}.`;
  return [...outcomes, check(tokens <= most, reason, "max-tokens")];
}

function loadedOutcomes({ expect }: Scenario, proof: HarnessProof | undefined): Outcome[] {
  return (expect?.loaded ?? []).map((id, index): Outcome => {
    const at = ["expect", "loaded", index];
    if (proof && hasFailed(proof) && proof.tokens === null) return { result: "failed", reason: proof.reason ?? "", at };
    const items = proof?.items.filter((each) => idOf(each) === singular(id)) ?? [];
    const item = items.find(isFault) ?? items.find(({ result }) => result === "loaded") ?? items[0];
    if (!item) return { result: "failed", reason: `It has no ${id}.`, at };
    if (item.result === "loaded") return PASSED;
    return { result: isFault(item) ? "failed" : "skipped", reason: `${id} is ${item.result}: ${item.reason}`, at };
  });
}
