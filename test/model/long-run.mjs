// Runs the model-based test in one process for each core, and reports on all of them together.
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { describeFailures, describeTally } from "./report.mjs";

const { MODEL_SEED = 1, MODEL_COUNT = 2000, MODEL_JOBS = availableParallelism(), MODEL_STEPS } = process.env;
const count = MODEL_STEPS ? 1 : Number(MODEL_COUNT);
const jobs = Math.min(Number(MODEL_JOBS), count);
const root = join(import.meta.dirname, "../..");
const folder = mkdtempSync(join(tmpdir(), "tackroom-model-"));
const files = Array.from({ length: jobs }, (_, job) => join(folder, `${job}.jsonl`));
const started = Date.now();

function outcomesSoFar() {
  const lines = files.flatMap((file) => readFileSync(file, "utf8").split("\n").slice(0, -1));
  return lines.map((line) => JSON.parse(line));
}

function summary(outcomes) {
  const failed = outcomes.filter(({ failure }) => failure).length;
  const seconds = Math.round((Date.now() - started) / 1000);
  return `${outcomes.length} of ${count} sequences from seed ${MODEL_SEED} in ${seconds} s: ${failed} failed.`;
}

/** Gives what vitest printed, which matters only if it ends early. */
function runShare(file, job) {
  const [from, to] = [job, job + 1].map((share) => Math.floor((count * share) / jobs));
  const env = { ...process.env, MODEL_SEED: Number(MODEL_SEED) + from, MODEL_COUNT: to - from, MODEL_OUTCOMES: file };
  const args = ["node_modules/vitest/vitest.mjs", "run", "--project", "main", "test/model"];
  writeFileSync(file, "");
  const child = spawn(process.execPath, args, { cwd: root, env });
  const printed = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => printed.push(chunk));
  return new Promise((settle) => child.on("close", () => settle(printed.join(""))));
}

// Ctrl-C ends the jobs, and what they have found is still reported.
process.on("SIGINT", () => {});
const progress = setInterval(() => console.error(summary(outcomesSoFar())), 30_000);
const printed = await Promise.all(files.map(runShare));
clearInterval(progress);

const outcomes = outcomesSoFar();
rmSync(folder, { recursive: true });
const failures = describeFailures(outcomes);
if (outcomes.length < count) console.error(printed.join("\n"));
const details = MODEL_STEPS ? !failures && outcomes[0]?.log.join("\n") : describeTally(outcomes);
console.log([failures, details, summary(outcomes)].filter(Boolean).join("\n\n"));
process.exitCode = failures || outcomes.length < count ? 1 : 0;
