// Makes a sequence from a seed, runs it, and shrinks one that fails.
import { createHash } from "node:crypto";
import { checkCachedStatus, checkNothingPublished, Failure, run } from "./checks.ts";
import { pad, prepare, SETUPS } from "./prepare.ts";
import { STEPS, takeStep } from "./steps.ts";
import { World } from "./world.ts";

const WEIGHTED_KINDS = Object.entries(STEPS).flatMap(([kind, { weight }]) => Array(weight).fill(kind));
const prepared = new Map();

function randomFrom(seed) {
  let drawn = 0;
  const next = () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return { chance: (odds) => next() < odds, pick: (list) => list[Math.floor(next() * list.length)] };
}

/** `only` keeps the steps of those numbers. Each step draws its own choices, so leaving one out disturbs no other. */
export function sequenceOf(seed, only = undefined) {
  const random = randomFrom(seed);
  const setup = random.pick(Object.keys(SETUPS));
  const isPadded = random.chance(0.1);
  const length = random.pick([8, 8, 9]);
  const steps = Array.from({ length }, (_, index) => ({ number: index + 1, kind: random.pick(WEIGHTED_KINDS) }));
  return { seed, setup, isPadded, steps: steps.filter(({ number }) => !only || only.includes(number)) };
}

/** Stops at the first failure. `keep` leaves the folders to be looked at. */
export async function runSequence({ seed, setup, isPadded, steps }, keep = false) {
  if (!prepared.has(setup)) prepared.set(setup, await prepare(setup));
  const world = new World(prepared.get(setup));
  const { log, tally } = world;
  const taken = [];
  world.say(
    `# ${setup}${isPadded ? ", with a plan large enough to be cached" : ""}${keep ? `, in ${world.box.top}` : ""}`,
  );
  try {
    if (isPadded) pad(world);
    // Gives this home whatever tackroom keeps of a project that it has applied.
    await run(world, "apply");
    for (const { number, kind } of steps) {
      taken.push(number);
      world.say(`# step ${number}: ${kind}`);
      await takeStep(world, kind, randomFrom(`${seed} ${number}`));
      if (world.hasIgnoreRules) checkNothingPublished(world, world.files());
      if (isPadded) await checkCachedStatus(world);
    }
    return { seed, tally, log };
  } catch (error) {
    const group = error instanceof Failure ? error.group : "error in the test itself";
    const message = error instanceof Failure ? error.message : error.stack;
    return { seed, tally, log, failure: { group, message, steps: taken } };
  } finally {
    if (!keep) world.remove();
  }
}

/** Leaves out each step without which the sequence still fails in the same way. */
export async function shrink(outcome) {
  let smallest = outcome;
  for (const number of outcome.failure.steps.slice(0, -1).reverse()) {
    const rest = smallest.failure.steps.filter((each) => each !== number);
    const attempt = await runSequence(sequenceOf(outcome.seed, rest));
    if (attempt.failure?.group === outcome.failure.group) smallest = attempt;
  }
  return { ...smallest, tally: outcome.tally };
}

export function removePrepared() {
  for (const world of prepared.values()) world.remove();
}
