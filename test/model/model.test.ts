// Random sequences of commands, edits, links, ignore rules and git operations, held to a model of what is the user's.
// README.md says how to run many, and how to replay one.
import { appendFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { needs } from "../support/machine.ts";
import { describeFailures } from "./report.mjs";
import { removePrepared, runSequence, sequenceOf, shrink } from "./sequence.ts";

const { MODEL_SEED = "1", MODEL_COUNT = "25", MODEL_STEPS, MODEL_KEEP, MODEL_OUTCOMES } = process.env;
const only = MODEL_STEPS?.split(",").map(Number);
const count = only ? 1 : Number(MODEL_COUNT);

afterAll(removePrepared);

test("nothing is lost, leaked or falsely in conflict", { timeout: 120_000 + count * 10_000 }, async () => {
  needs("modes");
  const outcomes = [];
  for (let index = 0; index < count; index += 1) {
    let outcome = await runSequence(sequenceOf(Number(MODEL_SEED) + index, only), Boolean(only && MODEL_KEEP));
    // Shrinking takes several runs, so only the first failure of each group gets it.
    const isNew = outcome.failure && !outcomes.some(({ failure }) => failure?.group === outcome.failure.group);
    if (isNew && !only) outcome = await shrink(outcome);
    outcomes.push(outcome);
    if (MODEL_OUTCOMES) appendFileSync(MODEL_OUTCOMES, `${JSON.stringify(outcome)}\n`);
    // A sequence never waits, and vitest needs a turn to hear from its worker.
    await setImmediate();
  }
  if (outcomes.some(({ failure }) => failure)) expect.fail(`\n${describeFailures(outcomes)}`);
});
