import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { parse } from "smol-toml";
import { CLI, median, ROOT, row, scratch, timed } from "../measure.mjs";

const ROUNDS = 5;
const BIN = join(ROOT, ".harnesses/bin");

/**
 * `prove` on the example project, against starting each harness once in turn there: one request to the stand-in model
 * and no tool call, in a home that it has used before.
 */
export default async function prove() {
  if (!existsSync(BIN))
    throw new Error("This benchmark needs the harnesses: run `node scripts/install-harnesses.mjs`.");
  const { top, env: bare } = scratch();
  const env = { ...bare, PATH: BIN + delimiter + bare.PATH };
  const cwd = join(top, "project");
  cpSync(join(ROOT, "examples/storefront"), cwd, { recursive: true });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.com", ...args], { cwd, env });
  git("init", "--quiet");
  timed([process.execPath, CLI, "apply"], { cwd, env });
  git("add", "--all");
  git("commit", "--quiet", "--message", "Set up");

  const file = join(top, "headless.mjs");
  const input = join(ROOT, "src/prove/index.ts");
  await build({
    input,
    platform: "node",
    resolve: { mainFields: ["module", "main"] },
    output: { file },
    logLevel: "warn",
  });
  const { runHeadless } = await import(pathToFileURL(file));
  const manifests = Object.entries(JSON.parse(readFileSync(join(ROOT, "dist/harnesses.json"), "utf8")));
  const selected = parse(readFileSync(join(cwd, "tackroom.toml"), "utf8")).harnesses;
  const runnable = manifests.filter(([key, { headless }]) => headless && selected.includes(key));

  async function inTurn() {
    let ms = 0;
    for (const [key, { detect, headless, launch_files: files = [] }] of runnable) {
      const extraArgs = files.flatMap(({ flag, path }) => [flag, join(cwd, path)]);
      const [program, home, cacheDir] = [join(BIN, detect), join(top, "used-home"), join(top, "cache")];
      const run = await runHeadless({
        program,
        recipe: headless,
        cwd,
        home,
        cacheDir,
        extraArgs,
        env: { PATH: env.PATH },
      });
      if (run.outcome !== "finished") throw new Error(`${key} ${run.outcome}:\n${run.stderr}`);
      ms += run.durationMs;
    }
    return ms;
  }
  function proved(...more) {
    const { ms, stdout } = timed([process.execPath, CLI, "prove", "--yes", "--json", ...more], { cwd, env });
    const finished = JSON.parse(stdout).harnesses.filter(({ status }) => status === "finished");
    if (finished.length !== runnable.length) throw new Error(`Only ${finished.length} harnesses finished.`);
    return ms;
  }

  const samples = { inTurn: [], proved: [], compared: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    samples.inTurn.push(await inTurn());
    samples.proved.push(proved());
    samples.compared.push(proved("--against", "HEAD"));
  }
  // The first round fills both sides' caches.
  const [each, all, both] = Object.values(samples).map((values) => median(values.slice(1)) / 1000);
  const detail = `${all.toFixed(1)} s to prove ${runnable.length} harnesses, ${each.toFixed(1)} s to start them in turn`;
  return [
    row("`prove`, against starting each harness once in turn", all / each, { atMost: 1, detail }),
    row("`prove --against`, against one `prove`", both / all, {
      atMost: 2.2,
      detail: `${both.toFixed(1)} s and ${all.toFixed(1)} s`,
    }),
  ];
}
