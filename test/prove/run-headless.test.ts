import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { headlessSchema } from "../../src/harness/headless.ts";
import { runHeadless } from "../../src/prove/index.ts";
import { IS_WINDOWS } from "../support/machine.ts";

/** Options that run a few lines of JavaScript as the harness, in a scratch folder. */
function program(source, recipe = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "tackroom-test-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  writeFileSync(join(cwd, "harness.mjs"), source);
  return {
    program: process.execPath,
    cwd,
    home: join(cwd, "home"),
    recipe: headlessSchema.parse({
      api: "openai-chat",
      args: ["harness.mjs"],
      env: { MODEL_URL: "{url}/chat/completions" },
      prompt: ["{prompt}"],
      tools: { shell: { name: "sh", input: { line: "{command}" } }, read: { name: "cat", input: { at: "{path}" } } },
      timeout_seconds: 100,
      ...recipe,
    }),
  };
}

const startDaemon = `
  import { spawn } from "node:child_process";
  const daemon = spawn(process.execPath, ["-e", "setTimeout(() => {}, 100_000)"], { detached: true, stdio: "inherit" });
  console.log(daemon.pid);
  await fetch(process.env.MODEL_URL, { method: "POST", body: JSON.stringify({ model: String(daemon.pid) }) });`;

function expectGone(pid) {
  expect(Number(pid)).toBeGreaterThan(0);
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(Number(pid))], { encoding: "utf8" }).stdout.trim();
  expect(state).toMatch(/^(Z.*)?$/);
}

test("passes on none of our variables, and leaves a prompt's braces alone", async () => {
  vi.stubEnv("SOME_TOKEN", "secret");
  onTestFinished(() => vi.unstubAllEnvs());
  const options = program("console.log(JSON.stringify({ env: process.env, args: process.argv.slice(2) }))");
  const run = await runHeadless({ ...options, prompt: "{url} $&", extraArgs: ["--extra"], env: { GIVEN: "yes" } });
  const { env, args } = JSON.parse(run.stdout);
  expect(args).toEqual(["--extra", "{url} $&"]);
  expect([env.GIVEN, env.SOME_TOKEN]).toEqual(["yes", undefined]);
});

test("side requests use up no step", async () => {
  const options = program(`
    const ask = async (body) => (await (await fetch(process.env.MODEL_URL, { method: "POST", body: JSON.stringify(body) })).json()).choices[0].message;
    const messages = [];
    for (;;) {
      await ask({ messages: [{ role: "user", content: "Name this chat." }] });
      const [call] = (await ask({ messages, tools: [{ function: { name: "sh" } }] })).tool_calls ?? [];
      if (!call) break;
      messages.push({ role: "tool", tool_call_id: call.id, content: call.function.arguments });
    }`);
  const run = await runHeadless({ ...options, steps: [{ shell: "one" }, { shell: "two" }] });
  expect(run.steps).toEqual([{ output: '{"line":"one"}' }, { output: '{"line":"two"}' }]);
  expect([run.outcome, run.turns.length, run.requests.length]).toEqual(["finished", 3, 6]);
});

test("tells an absent program from one that crashes or hangs", async () => {
  const crash = program("console.error('broken'); process.exitCode = 3");
  expect(await runHeadless(crash)).toMatchObject({ outcome: "crashed", exitCode: 3, stderr: "broken\n" });
  // On Windows cmd.exe starts it, and only the search of the PATH before a run tells.
  if (!IS_WINDOWS)
    expect(await runHeadless({ ...crash, program: join(crash.cwd, "none") })).toMatchObject({ outcome: "absent" });
  const hang = program("setTimeout(() => {}, 100_000)");
  expect(await runHeadless({ ...hang, timeoutMs: 200 })).toMatchObject({ outcome: "timeout", exitCode: null });
});

test("refuses a step or a command that the recipe lacks", async () => {
  await expect(runHeadless({ ...program(""), steps: [{ delegate: "x" }] })).rejects.toThrow('no "agent" tool');
  await expect(runHeadless({ ...program(""), command: { name: "x" } })).rejects.toThrow("custom command");
});

test.runIf(process.platform === "linux")("ends a daemon that the harness left behind", async () => {
  const run = await runHeadless(program(`${startDaemon} process.exit(0);`));
  expect(run.outcome).toBe("finished");
  expectGone(run.stdout);
});

test.skipIf(process.platform === "win32")("ends every descendant on an abort", async () => {
  const abort = new AbortController();
  let daemon = "";
  function script(request) {
    daemon = request.model;
    abort.abort(new Error("stop"));
    return { text: "done" };
  }
  await expect(runHeadless({ ...program(startDaemon), script, signal: abort.signal })).rejects.toThrow("stop");
  expectGone(daemon);
});

test.skipIf(process.platform === "win32")("adds settings for the run alone, and not through a link", async () => {
  const options = program(
    `import { readFileSync } from "node:fs";
    console.log(JSON.stringify(["home/s.json", "real.json"].map((file) => JSON.parse(readFileSync(file, "utf8")))));`,
    { settings: { "s.json": { "a.b": false } }, files: { "lent.txt": "" } },
  );
  mkdirSync(options.home);
  writeFileSync(join(options.cwd, "real.json"), '{ "a": { "own": 1 } }');
  symlinkSync("../real.json", join(options.home, "s.json"));
  expect(JSON.parse((await runHeadless(options)).stdout)).toEqual([{ a: { own: 1, b: false } }, { a: { own: 1 } }]);
  expect(readdirSync(options.home)).toEqual(["s.json"]);
  expect(readFileSync(join(options.home, "s.json"), "utf8")).toBe('{ "a": { "own": 1 } }');
});
