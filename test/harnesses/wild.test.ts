import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, snapshot, stamps, write } from "../support/files.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { start } from "./support/harness.ts";

const FAULTY = join(import.meta.dirname, "support/faulty-tackroom.mjs");

/** The fixture as a repository. Each command in it would leave a file in `markers`. */
function bakery(more = {}) {
  const box = sandbox({}, { name: "bakery" });
  const markers = write(join(box.top, "markers"), {});
  const fixture = snapshot(join(ROOT, "test/fixtures/wild"), (path) => readFileSync(path, "utf8"));
  const files = Object.entries({ ...fixture, ...more }).filter(([, text]) => text !== "folder");
  const filled = (content) => (typeof content === "string" ? content.replaceAll("MARKERS", markers) : content);
  box.write(Object.fromEntries(files.map(([path, content]) => [path, filled(content)])));
  return { ...box, markers, repository: box.initGit() };
}

function wild(box, words, env = {}) {
  const out = join(box.top, "out");
  const script = join(ROOT, "scripts/wild/main.mjs");
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, "--out", out, ...words], {
    cwd: box.top,
    env: { ...box.env, ...env },
    encoding: "utf8",
  });
  return { status, stdout, stderr, details: () => JSON.parse(readFileSync(join(out, "bakery/details.json"), "utf8")) };
}

const on = (...keys) => keys.flatMap((key) => ["--harness", key]);

test("a sound adoption has a clean row, and nothing of the repository's runs or changes", async () => {
  const box = bakery({
    ".codex/config.toml": 'notify = ["touch", "MARKERS/notify"]\n',
    ".gitattributes": "*.md filter=mark\n",
  });
  for (const setting of ["core.fsmonitor", "filter.mark.clean", "filter.mark.smudge"])
    box.repository.git("config", setting, `touch ${box.markers}/${setting} #`);
  box.write({ ".git/hooks/post-checkout": `#!/bin/sh\ntouch ${box.markers}/git-hook\n` });
  const untouched = stamps(box.project);

  const run = wild(box, ["--json", ...on("claude", "codex", "pi"), "bakery"]);
  expect(run.status, run.stderr).toBe(0);
  const [row] = JSON.parse(run.stdout).rows;
  expect(row).toMatchObject({
    repository: "bakery",
    items: { found: 11 },
    permissions: { found: 2 },
    lost: 0,
    doubled: 0,
    marks: { before: { false: 0 }, after: { false: 0 } },
    unrestored: 0,
    notRecorded: [],
    notes: [],
  });
  const { items, harnesses, changed } = run.details();
  const taken = items.filter(({ listed, adopted }) => listed && adopted).map(({ kind }) => kind);
  expect(taken).toEqual(expect.arrayContaining(["instructions", "rule", "skill", "agent", "command", "mcp", "hook"]));
  // The zeros mean something only if text arrived and marks were checked.
  for (const { key, lines, after } of harnesses) {
    const standing = after.marks.filter(({ verdict }) => verdict === "stands").map(({ kind }) => kind);
    expect(standing, key).toEqual(expect.arrayContaining(["instructions", "skill", "mcp"]));
    expect(lines.arrived.after, key).toBeGreaterThan(3);
  }
  expect(row.tokens.codex.after).toBeGreaterThan(row.tokens.codex.before);
  expect(changed).toEqual(expect.arrayContaining(["AGENTS.md", "CLAUDE.md", "tackroom.toml"]));
  expect(row.changed).toBe(changed.length);
  expect(readdirSync(box.markers)).toEqual([]);
  expect(stamps(box.project)).toEqual(untouched);

  // Unstubbed, the same project does leave markers.
  for (const key of ["claude", "pi"]) await start(key, box);
  expect(readdirSync(box.markers)).toEqual(expect.arrayContaining(["hook", "server", "pi-extension"]));
});

test("planted faults are counted, and a repository that fails stops no other", () => {
  const box = bakery({
    ".cursor/hooks.json": '{ "hooks": ',
    "api/CLAUDE.md": link("../../outside.md"),
  });
  write(box.top, { "outside.md": "This text lies outside the repository.\n" });

  const run = wild(box, ["--json", "--cli", FAULTY, ...on("claude"), "missing", "bakery"]);
  expect(run.status, run.stderr).toBe(1);
  const [missing, row] = JSON.parse(run.stdout).rows;
  expect(missing).toEqual({ repository: "missing", error: expect.stringContaining("no such file") });
  expect(row).toMatchObject({
    lost: 1,
    doubled: 1,
    marks: { before: { false: 2 } },
    notes: [".cursor/hooks.json was removed unparsed"],
  });
  const { items, harnesses, removed, unrestored } = run.details();
  expect(harnesses[0].lines).toMatchObject({
    lost: [{ path: "CLAUDE.md", line: "Orders close at noon on the day before pickup.", before: 1, after: 0 }],
    doubled: [{ path: "CLAUDE.md", line: "Allergens are listed on every label that we print.", before: 1, after: 2 }],
  });
  expect(harnesses[0].before.marks.filter(({ verdict }) => verdict === "false")).toMatchObject([
    { name: "release", result: "missing" },
    { name: "ovens", result: "loaded" },
  ]);
  expect(items.find(({ name }) => name === "taster")).toMatchObject({ listed: false, adopted: false });
  expect(items.find(({ name }) => name === "stock")).toMatchObject({ listed: true, adopted: false });
  expect(removed.map(({ path }) => path)).toEqual(["api/CLAUDE.md", ".cursor/hooks.json"]);
  expect(unrestored).toContain("CLAUDE.md");
});

test("a run that times out is not recorded, and counts as no loss", () => {
  const run = wild(bakery(), ["--timeout", "0.001", ...on("claude"), "bakery"]);
  expect(run.status, run.stderr).toBe(1);
  const [heads, , cells] = run.stdout.split("\n").map((line) => line.split("|").map((cell) => cell.trim()));
  expect(Object.fromEntries(heads.map((head, column) => [head, cells[column]]))).toMatchObject({
    Found: "11",
    Lost: "not recorded",
    Doubled: "not recorded",
    "False before": "not recorded",
    "False after": "not recorded",
    Notes: "claude before: not recorded (timeout); claude after: not recorded (timeout)",
  });
});

test("it refuses to run without a network of its own", () => {
  const box = bakery();
  const bin = write(join(box.top, "bin"), { unshare: "#!/bin/sh\nexit 1\n" });
  const run = wild(box, ["bakery"], { PATH: `${bin}:${box.env.PATH}` });
  expect(run).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("only with loopback") });
});
