import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ids, prose, rejection, skill, world } from "./support.ts";

const MARKET = ".claude-plugin/marketplace.json";
const source = (repo) => `[sources.team]\ngit = "${repo.url}"\n`;
const take = (table, more = "") => `[${table}]\nsource = "team"\n${more}\n`;

test("items are read under their declared names, each at its own rev", async () => {
  const w = world();
  const repo = w.repo({ "skills/pdf/SKILL.md": skill("pdf", "one") });
  repo.git("tag", "v1");
  const commit = repo.commit({ "skills/pdf/SKILL.md": skill("pdf", "two") });
  const toml = `${source(repo)}[sources.idle]\ngit = "file:///nowhere"\n${take("skills.pdf")}${take("skills.old", 'from = "pdf"\nrev = "v1"')}`;
  const { items, notices, pins } = await w.provide(toml, { pins: { idle: { git: "file:///nowhere", commit } } });
  expect(items).toMatchObject([
    { name: "pdf", body: "two\n", source: "team", origin: "team:skills/pdf/SKILL.md" },
    { name: "old", body: "one\n", source: "team" },
  ]);
  expect(notices).toEqual([]);
  expect(pins).toEqual({
    team: { git: repo.url, commit },
    "team@v1": { git: repo.url, rev: "v1", commit: repo.first },
  });
  repo.commit({ "skills/pdf/SKILL.md": skill("pdf", "three") });
  // Where an item was read from is each machine's own.
  const shared = (provided) => JSON.stringify(provided, (key, value) => (key === "home" ? undefined : value));
  expect(shared(await world().provide(toml, { pins, frozen: true }))).toBe(shared({ items, notices, pins }));
});

test("an unreadable source is an error for each of its items, and keeps its pins", async () => {
  const w = world();
  const git = pathToFileURL(join(w.top, "gone")).href;
  const pin = { git, commit: "a".repeat(40) };
  const result = await w.provide(source({ url: git }) + take("skills.pdf") + take("plugins.far"), {
    pins: { team: pin, "team/far": pin, "team/dropped": pin },
  });
  expect(result.notices).toMatchObject([
    { level: "error", item: "skill/pdf" },
    { level: "error", item: "plugin/far" },
  ]);
  expect(result.pins).toEqual({ team: pin, "team/far": pin });
});

test("an item that is gone upstream is an error, and the rest is read", async () => {
  const w = world();
  const repo = w.repo({ "skills/pdfs/SKILL.md": skill("pdfs"), "agents/lead.md": prose() });
  const { items, notices } = await w.provide(source(repo) + take("skills.pdf") + take("agents.lead"));
  expect(ids(items)).toEqual(["agent/lead"]);
  expect(notices).toEqual([
    { level: "error", item: "skill/pdf", message: expect.stringMatching(/Did you mean "pdfs".*remove skill\/pdf/) },
  ]);
});

test("a missing pin and missing consent stop the run, for a remote plugin too", async () => {
  const w = world();
  const far = w.repo({ "agents/a.md": prose() });
  const repo = w.repo({ [MARKET]: { plugins: [{ name: "far", source: { source: "url", url: far.url } }] } });
  const toml = source(repo) + take("plugins.far");
  const pins = { team: { git: repo.url, commit: repo.first } };
  expect(await rejection(w.provide(toml, { pins, frozen: true }))).toMatchObject({
    code: "lock_outdated",
    message: expect.stringContaining("team/far"),
  });
  expect((await rejection(w.provide(toml, { mayRead: () => false }))).code).toBe("consent_required");
});

test("a disabled item keeps its pin, is listed while cached, and never fetches or fails", async () => {
  const w = world();
  const repo = w.repo({ "skills/pdf/SKILL.md": skill("pdf") });
  const { pins } = await w.provide(source(repo) + take("skills.pdf"));
  const toml = source(repo) + take("skills.pdf", "enabled = false");
  expect(ids((await w.provide(toml, { pins })).items)).toEqual(["skill/pdf"]);
  rmSync(w.scope.machine.cacheDir, { recursive: true });
  for (const options of [{}, { frozen: true }, { refreshes: () => true }, { mayRead: () => false }]) {
    expect(await w.provide(toml, { pins, ...options })).toEqual({ items: [], notices: [], pins });
  }
});

test("what is reached twice is installed once, and a switched-off part's fault is not reported", async () => {
  const w = world();
  const rooted = prose("See ${CLAUDE_PLUGIN_ROOT}/x");
  const repo = w.repo({
    ".claude-plugin/plugin.json": { name: "kit" },
    "agents/a.md": rooted,
    "agents/b.md": rooted,
    "agents/bad.md": "",
  });
  expect(ids((await w.provide(source(repo) + take("agents.a") + take("agents.b"))).items)).toEqual([
    "agent/a",
    "plugin/kit",
    "agent/b",
  ]);
  const whole = source(repo) + take("plugins.kit") + take('agents."kit/a"');
  expect(ids((await w.provide(whole)).items).sort()).toEqual(["agent/kit/a", "agent/kit/b", "plugin/kit"]);
  expect((await w.provide(whole)).notices).toMatchObject([{ level: "error", item: "agent/kit/bad" }]);
  expect((await w.provide(`${whole}[agents."kit/bad"]\nenabled = false\n`)).notices).toEqual([]);
});
