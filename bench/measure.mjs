import { spawn, spawnSync } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.cjs");

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A scratch folder with a home of its own, and an environment built from nothing. It goes when the process ends. */
export function scratch() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-bench-")));
  folders.push(top);
  const home = join(top, "home");
  mkdirSync(home);
  return { top, env: { HOME: home, PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter) } };
}

/** `files` yields pairs of a path and its text. */
export function writeFiles(folder, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Runs a whole process, which must succeed, and gives its wall time and output. */
export function timed([program, ...args], options) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 1 << 28, ...options });
  const ms = performance.now() - started;
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited ${status}:\n${stderr}${stdout}`);
  return { ms, stdout };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Each trial's milliseconds, by round. The trials take turns, so that a busy moment slows them all alike. */
export function samples(rounds, trials) {
  const times = Object.fromEntries(Object.keys(trials).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) for (const name in trials) times[name].push(trials[name]());
  return times;
}

export function medians(rounds, trials) {
  return Object.fromEntries(Object.entries(samples(rounds, trials)).map(([name, values]) => [name, median(values)]));
}

/** The row for the ratio of two trials' medians, with the least and the greatest ratio within one round. */
export function ratioRow(measure, over, under, bound) {
  const ratios = over.map((ms, round) => ms / under[round]);
  const range = [Math.min(...ratios), Math.max(...ratios)].map((each) => Number(each.toPrecision(2))).join(" to ");
  const detail = `${range} ×; ${median(over).toFixed(0)} ms and ${median(under).toFixed(0)} ms`;
  return row(measure, median(over) / median(under), { ...bound, detail });
}

/** Runs the command, which must succeed unless it is a check that may have findings, and gives its wall time and its peak memory in megabytes. */
export function withPeak(words, options) {
  const probe = fileURLToPath(new URL("peak-memory.cjs", import.meta.url));
  const started = performance.now();
  const stdio = ["ignore", "pipe", "pipe", "pipe"];
  const { status, output } = spawnSync(process.execPath, ["--require", probe, CLI, ...words], {
    ...options,
    stdio,
    maxBuffer: 1 << 28,
  });
  const hasFindings = status === 1 && words.some((word) => /^(cost|doctor|prove)$/.test(word));
  if (status !== 0 && !hasFindings)
    throw new Error(`tackroom ${words.join(" ")} exited ${status}:\n${output[2]}${output[1].subarray(-2000)}`);
  return { ms: performance.now() - started, megabytes: Number(output[3]) / 1024, stdout: String(output[1]) };
}

/** The same for a command that is stopped once `use` has ended. `use` gets a function that awaits a match in new output. */
export async function untilStopped(words, options, use) {
  const started = performance.now();
  const child = spawn(process.execPath, [CLI, ...words], options);
  const [chunks, ended] = [on(child.stdout, "data", { close: ["end"] }), once(child, "exit")];
  const shown = async (pattern) => {
    let text = "";
    while (!pattern.test(text)) {
      const { value, done } = await chunks.next();
      if (done) throw new Error(`tackroom ${words.join(" ")} ended:\n${text}${child.stderr.read()}`);
      text += value;
    }
    return pattern.exec(text);
  };
  try {
    await use(shown);
    const [, peak] = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"));
    return { ms: performance.now() - started, megabytes: peak / 1024 };
  } finally {
    child.kill();
    await ended;
  }
}

export const bareNode = (env) => timed([process.execPath, "-e", "0"], { env }).ms;

/** One line of the report, for a figure with an upper or a lower bound. */
export function row(measure, value, { atMost, atLeast, unit = "×", detail = "" }) {
  const met = atMost === undefined ? value >= atLeast : value <= atMost;
  const target = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  return { measure, result: `${Number(value.toPrecision(3))} ${unit}`, target: `${target} ${unit}`, met, detail };
}
