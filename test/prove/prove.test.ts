import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { link, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses } from "../support/sandbox.ts";
import { hangs, isRunning, SENDS_INSTRUCTIONS, workshop } from "./support.ts";

const AGENTS = "Prices are whole cents, never floats.\n";
const byKey = (report) => Object.fromEntries(report.harnesses.map((each) => [each.key, each]));

test("a harness that is absent, hangs, crashes or stays silent is reported as such, and the others finish", () => {
  const keys = ["sound", "absent", "hanging", "crashing", "mute", "cursor"];
  const box = workshop({ "tackroom.toml": harnesses(keys), "AGENTS.md": AGENTS });
  const pids = join(box.top, "pids");
  box.harness("sound", SENDS_INSTRUCTIONS);
  box.harness("absent", undefined);
  box.harness("hanging", hangs(pids));
  box.harness("crashing", 'console.error("Error: out of \\x1b[31mluck\\n    at main"); process.exit(7);');
  box.harness("mute", "");
  box.install("cursor-agent", "");

  const report = box.json("prove --timeout 8");
  expect(byKey(report)).toMatchObject({
    sound: {
      status: "finished",
      version: "1.2.3",
      items: [{ kind: "instructions", name: "AGENTS.md", result: "loaded" }],
    },
    absent: { status: "absent", version: null, tokens: null, items: [{ result: "unchecked" }] },
    hanging: {
      status: "timeout",
      reason: "it did not end within 8 s, and was stopped.",
      items: [{ result: "unchecked" }],
    },
    crashing: { status: "crashed", reason: "it exited with 7: Error: out of luck.", items: [{ result: "unchecked" }] },
    mute: { status: "silent" },
    cursor: { status: "unrunnable" },
  });
  expect(report).toMatchObject({ code: 1, ok: false, error: { code: "harness_failed" } });
  expect(JSON.parse(readFileSync(pids, "utf8")).filter(isRunning)).toEqual([]);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);

  expect(box.run("prove --harness sound").code).toBe(0);
  expect(box.run("prove --harness sound,absent").code).toBe(1);
  box.write({ "tackroom.toml": harnesses("sound", "absent") });
  expect(box.ok("prove").stdout).toContain("Not installed, so unchecked: absent.");
});

test("a harness that a hook keeps going is stopped early, and what it sent is still judged", () => {
  const box = workshop({ "AGENTS.md": AGENTS });
  box.harness("restless", `setInterval(() => { ${SENDS_INSTRUCTIONS} }, 20);`);
  expect(box.json("prove").harnesses).toMatchObject([
    { status: "timeout", reason: "it kept asking the model, and was stopped.", items: [{ result: "loaded" }] },
  ]);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s ends every child, and leaves no folder behind", async (signal, code) => {
  needs("signals");
  const box = workshop({ "AGENTS.md": AGENTS });
  const pids = join(box.top, "pids");
  box.harness("hanging", hangs(pids));
  const { child, ended } = box.start("prove");
  const started = await vi.waitFor(() => JSON.parse(readFileSync(pids, "utf8")), { timeout: 60_000 });
  expect(started.every(isRunning)).toBe(true);
  child.kill(signal);
  expect((await ended).code).toBe(code);
  expect(started.filter(isRunning)).toEqual([]);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test("a run sees only the allowed config: no account data, no comment, no other variable", () => {
  const box = workshop({ "AGENTS.md": AGENTS });
  box.harness("sound", SENDS_INSTRUCTIONS);
  const server = { command: "node", args: ["-e", "0"], env: { KEY: "${WANTED}", URL: "${MODEL_URL}" } };
  write(box.home, {
    ".sound.json": `{ // old key: COMMENTED-SECRET\n"account": "ACCOUNT-SECRET", "mcpServers": ${JSON.stringify({ mine: server })} }`,
    ".sound/credentials.json": "FILE-SECRET",
  });
  const env = { WANTED: "for-the-server", OTHER: "VARIABLE-SECRET", MODEL_URL: "ADDRESS-SECRET" };
  const { stdout } = box.run("prove --yes --show sound", { env });
  expect(stdout).toMatch(/^── system ──\nPrices are whole cents/);
  expect(stdout).toContain('"mine"');
  expect(stdout).toContain("for-the-server");
  expect(stdout).not.toContain("SECRET");
  expect(stdout).toContain(`"HOME":${JSON.stringify(box.home)}`);
});

test("what a harness writes to config, even through a link, stays in the mirror", () => {
  const box = workshop({
    "AGENTS.md": link("docs/agents.md"),
    "docs/agents.md": AGENTS,
    ".mcp.json": link("../outside/mcp.json"),
    ".opencode": link("../outside/opencode"),
    ".claude/skills": link("../shared"),
    "shared/tidy/notes.md": "x",
  });
  write(box.top, { "outside/mcp.json": "{}", "outside/opencode/x": "x" });
  write(box.home, { ".sound": link("../outside/opencode") });
  box.initGit();
  const files = ["AGENTS.md", ".mcp.json", ".opencode/new", ".claude/skills/tidy/notes.md", ".git/index", "new"];
  const writes = `for (const file of [...${JSON.stringify(files)}, process.env.HOME + "/.sound/new"]) fs.appendFileSync(file, "\\n");`;
  box.harness("sound", SENDS_INSTRUCTIONS + writes, { skills: { global: ["~/.sound"] } });
  const env = { XDG_CACHE_HOME: join(box.top, "cache"), XDG_STATE_HOME: join(box.top, "state") };
  const state = () => [box.tree(), snapshot(box.home), snapshot(join(box.top, "outside")), box.read(".git/index")];
  const before = state();
  box.ok("prove --yes --harness sound", { env });
  expect(state()).toEqual(before);
});

describe("consent", () => {
  const SERVER = '[mcp.orders]\ncommand = "node"\nargs = ["-e", "0"]\n';

  function started(files) {
    const box = workshop({ "AGENTS.md": AGENTS, ...files });
    const mark = join(box.top, "started");
    box.harness("sound", `fs.writeFileSync(${JSON.stringify(mark)}, "");${SENDS_INSTRUCTIONS}`);
    return { ...box, hasStarted: () => existsSync(mark), asked: () => box.json("prove --harness sound").consent };
  }

  test("is asked before anything starts, once, and again for a changed command", () => {
    const box = started({ "tackroom.toml": harnesses("sound") + SERVER });
    box.ok("apply");
    expect(box.json("prove")).toMatchObject({
      code: 2,
      error: { code: "consent_required", message: expect.stringContaining("--yes") },
      consent: ["mcp/orders: node -e 0"],
    });
    expect(box.hasStarted()).toBe(false);
    box.run("prove --yes");
    expect(box.hasStarted()).toBe(true);
    expect(box.asked()).toBeUndefined();

    box.write({ ".mcp.json": box.read(".mcp.json").replace('"0"', '"1"') });
    expect(box.asked()).toEqual(["mcp/orders in .mcp.json: node -e 1"]);
  });

  test("covers unmanaged servers with their scripts, and code that a harness loads, and shows no secret", () => {
    const orders = { command: "node", args: ["server.mjs"], env: { API_TOKEN: "hunter2-hunter2" } };
    const box = started({ ".mcp.json": { mcpServers: { orders } }, "server.mjs": "", ".plugins/a.js": "" });
    expect(box.asked()).toEqual([
      "mcp/orders in .mcp.json: API_TOKEN=… node server.mjs",
      ".plugins/a.js: code that sound loads",
    ]);
    box.run("prove --yes --harness sound");
    expect(box.asked()).toBeUndefined();
    box.write({ "server.mjs": "// Changed.", ".plugins/a.js": "// Changed." });
    expect(box.asked()).toHaveLength(2);
  });

  test("covers generated code that a clone has altered or added to, and config from outside", () => {
    const box = workshop({ "tackroom.toml": `${harnesses("claude")}[hooks.hi]\nevent = "Stop"\ncommand = "true"\n` });
    box.install("claude", "");
    box.ok("apply");
    box.write({
      ".tackroom/runtime/relay.cjs": "// Something else.",
      ".tackroom/runtime/hooks/more.json": "{}",
      ".mcp.json": link("../elsewhere.json"),
    });
    write(box.top, { "elsewhere.json": "{}" });
    expect(box.json("prove").consent).toEqual([
      "hook/hi: on Stop: true",
      ".tackroom/runtime/relay.cjs: code that differs from what tackroom would write",
      `.mcp.json: whatever ${box.top}/elsewhere.json names, to which this links`,
      ".tackroom/runtime/hooks/more.json: a file among the generated code that tackroom would not write",
    ]);
  });
});

test("a server whose tools are not offered is tried alone, to find the cause", async () => {
  const remote = createServer((request, response) => response.writeHead(Number(request.url.slice(1))).end());
  await new Promise((resolve) => remote.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => remote.close());
  const url = `http://127.0.0.1:${remote.address().port}`;
  const node = (source, env = {}) => ({ command: "node", args: ["-e", source], env });
  const mcpServers = {
    absent: { command: "no-such-program" },
    dies: node('console.error("Error: bad key " + process.env.KEY); process.exit(4)', { KEY: "${GIVEN}" }),
    unset: node("process.exit(1)", { KEY: "${NOT_GIVEN}" }),
    toolless: node("console.log(JSON.stringify({ id: 2, result: { tools: [] } })); setInterval(() => {}, 1000)"),
    login: { type: "http", url: `${url}/401` },
    wrong: { type: "http", url: `${url}/404` },
  };
  const box = workshop({ "AGENTS.md": AGENTS, ".mcp.json": { mcpServers } });
  box.harness("sound", SENDS_INSTRUCTIONS);
  const { stdout } = await box.start("prove --yes --json --harness sound", { env: { GIVEN: "s3cret" } }).ended;
  const items = JSON.parse(stdout).harnesses[0].items.filter(({ kind }) => kind === "mcp");
  expect(Object.fromEntries(items.map(({ name, result, reason }) => [name, `${result}: ${reason}`]))).toEqual({
    absent: "missing: its command, no-such-program, is not found.",
    dies: "missing: it dies at start with exit code 4: Error: bad key ….",
    unset: "missing: NOT_GIVEN is not set, and it dies at start with exit code 1.",
    toolless: "unchecked: it starts, but has no tools to show.",
    login: "unchecked: it wants a login, and prove carries none.",
    wrong: "missing: its address answers with status 404.",
  });
});

test("odd names stay text in the terminal and in the page, and the grid fits 80 columns", () => {
  const name = '<img src=x onerror="alert(1)">\x1b[2J';
  const keys = ["claude2", "codex2", "gemini2", "copilot2", "opencode2", "pi2", "dsh2", "cursor2", "another"];
  const box = workshop({
    "AGENTS.md": AGENTS,
    ".mcp.json": { mcpServers: { [name]: { command: "no-such-program" } } },
  });
  for (const key of keys) box.harness(key, SENDS_INSTRUCTIONS);
  const { code, stdout } = box.run(`prove --yes --html report.html --harness ${keys}`);
  expect(code).toBe(1);
  expect(stdout).not.toContain("\x1b");
  const grid = stdout.slice(stdout.search(/^ +claude2/m), stdout.indexOf("✓ loaded (9)")).split("\n");
  expect(Math.max(...grid.map((line) => line.length))).toBeLessThanOrEqual(80);
  for (const key of keys) expect(grid.join(" ")).toContain(key);

  const page = box.read("report.html");
  expect(page).toContain("&#60;img src=x");
  expect(page).not.toMatch(/<img|<script|<link|url\(|https?:/);
  expect(page).toContain("Faults on 9 of 9 harnesses");
});

test.each([
  ["--from nowhere", "no such folder"],
  ["--from ..", "not inside the project"],
  ["--timeout soon", "number of seconds"],
  ["--html nowhere/report.html", "a folder that exists"],
  ["--show claud", 'Did you mean "claude"?'],
])("%s is refused", (words, message) => {
  expect(workshop().json(`prove ${words}`)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(message) },
  });
});

test("with no harness to run, nothing counts as proved", () => {
  expect(workshop({ "AGENTS.md": AGENTS }).json("prove")).toMatchObject({ code: 1, error: { code: "no_harness" } });
});

test("in the home folder, only the user's own set-up is proved", () => {
  const box = workshop();
  box.harness("sound", SENDS_INSTRUCTIONS.replace('"AGENTS.md"', 'process.env.HOME + "/.sound/AGENTS.md"'), {
    context: { mode: "native", global: ["~/.sound/AGENTS.md"] },
  });
  write(box.home, { ".sound/AGENTS.md": AGENTS, "diary.txt": "PRIVATE" });
  const report = box.json("prove --show sound", { cwd: box.home });
  expect(report.harnesses[0].items).toMatchObject([{ name: "~/.sound/AGENTS.md", scope: "global", result: "loaded" }]);
  expect(JSON.stringify(report.request)).not.toContain("diary");
});
