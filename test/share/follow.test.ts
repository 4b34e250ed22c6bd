import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { markdown, toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const TOML = `${harnesses("claude")}
[mcp.docs]
url = "https://example.com/mcp"

[hooks.guard]
event = "PreToolUse"
script = ".tackroom/hooks/guard.sh"

[permissions]
deny = ["Read(.env)"]
`;
const TEAM = {
  "tackroom.toml": TOML,
  "AGENTS.md": "TEAM-RULES\n",
  ".tackroom/hooks/guard.sh": "#!/bin/sh\n",
  ".tackroom/skills/release/SKILL.md": skill("release"),
  ".tackroom/agents/reviewer.md": prose(),
};

function following(files = {}) {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), "AGENTS.md": "OWN-RULES\n" });
  const team = box.repo({ ...TEAM, ...files }, "team");
  return { ...box, team, result: box.json(["add", team.url, "--follow", "--yes"]) };
}

test("a follower gets all of a set-up from one table", () => {
  const box = following();
  expect(box.result).toMatchObject({
    code: 0,
    added: ["agent/reviewer", "hook/guard", "mcp/docs", "permission/shared", "rule/team-instructions", "skill/release"],
  });
  expect(toml(box.read("tackroom.toml"))).toEqual({
    harnesses: ["claude", "codex"],
    sources: { team: { git: box.team.url, follow: true } },
  });
  expect(box.read("AGENTS.md")).toMatch(/OWN-RULES[\s\S]*TEAM-RULES/);
  expect(box.json("apply --frozen").changes).toEqual([]);
});

test("update shows what came, changed and went, asks about what runs, and --check only tells", () => {
  const box = following();
  expect(box.json("update --check")).toMatchObject({ code: 0, items: [] });
  box.team.commit({
    ".tackroom/skills/release": null,
    ".tackroom/commands/ship.md": prose(),
    ".tackroom/hooks/guard.sh": "#!/bin/sh\nexit 2\n",
  });
  const before = box.tree();
  const items = [
    { item: "command/ship", change: "added" },
    { item: "hook/guard", change: "changed" },
    { item: "skill/release", change: "removed" },
  ];
  expect(box.json("update --check")).toMatchObject({ code: 1, error: { code: "behind" }, items });
  expect(box.json("update")).toMatchObject({ code: 2, error: { code: "consent_required" } });
  expect(box.tree()).toEqual(before);
  expect(box.json("update --yes")).toMatchObject({ code: 0, items });
  expect([box.has(".agents/skills/release"), box.has(".claude/commands/ship.md")]).toEqual([false, true]);
  expect(box.run("update --check").stdout).toBe("Every source is up to date.\n");
});

test("an item of your own overrides a followed one, and `remove` switches one off", () => {
  const box = following();
  box.write({ ".tackroom/skills/release/SKILL.md": skill("release", "MINE") });
  box.ok("remove agent/reviewer");
  box.team.commit({ ".tackroom/skills/release/SKILL.md": skill("release", "THEIRS") });
  expect(box.json("update").items).toEqual([]);
  expect(box.read(".agents/skills/release/SKILL.md")).toContain("MINE");
  expect(box.has(".claude/agents/reviewer.md")).toBe(false);
  box.ok("remove source/team");
  expect(toml(box.read("tackroom.toml"))).toEqual({ harnesses: ["claude", "codex"] });
  expect([box.read("AGENTS.md"), box.has(".mcp.json")]).toEqual(["OWN-RULES\n", false]);
});

test.for([
  ["cannot be reached", (box) => renameSync(box.team.folder, join(box.top, "gone"))],
  ["has a broken tackroom.toml", (box) => box.team.commit({ "tackroom.toml": "[hooks" })],
])("an upstream that %s is an error, and all that is installed stays", ([, spoil]) => {
  const box = following();
  const before = box.tree();
  spoil(box);
  for (const words of ["update --check", "update --yes"]) {
    const { code, text } = box.run(words);
    expect([code, /up to date/.test(text), /error: source\/team/.test(text)]).toEqual([1, false, true]);
  }
  expect(box.tree()).toEqual(before);
  expect(box.json("apply")).toMatchObject({ code: 0, changes: [] });
});

test("a source that no item needs is an error too when it cannot be reached", () => {
  const box = sandbox();
  const { url, folder } = box.repo({ "skills/a/SKILL.md": skill("a") });
  box.write({
    "tackroom.toml": `${harnesses("claude")}[sources.s]\ngit = "${url}"\n[skills.a]\nsource = "s"\nenabled = false\n`,
  });
  box.ok("enable skill/a --yes");
  box.ok("disable skill/a");
  box.ok("update");
  renameSync(folder, join(box.top, "gone"));
  const { code, text } = box.run("update --yes");
  expect([code === 0, /up to date/.test(text)]).toEqual([false, false]);
});

test("the upstream's settings and its own sources come too, at the commits of its lock", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex") });
  const vendor = box.repo(
    { "skills/pdf/SKILL.md": skill("pdf", "PINNED"), "skills/other/SKILL.md": skill("other") },
    "vendor",
  );
  const settings = `[skills.release]\nenabled = false\n[agents.reviewer]\nharnesses = ["claude"]\n[agent-frontmatter.claude.reviewer]\ntools = "Read"\n`;
  const team = box.repo({ ...TEAM, "tackroom.toml": TOML + settings }, "team");
  box.ok(["add", vendor.url, "skill/pdf", "--yes"], { cwd: team.folder });
  team.commit();
  vendor.commit({ "skills/pdf/SKILL.md": skill("pdf", "NEWER") });
  box.ok(["add", team.url, "--follow", "--yes"]);
  expect(readdirSync(join(box.project, ".agents/skills"))).toEqual(["pdf"]);
  expect(box.read(".agents/skills/pdf/SKILL.md")).toContain("PINNED");
  expect([markdown(box.read(".claude/agents/reviewer.md")).tools, box.has(".codex/agents")]).toEqual(["Read", false]);
});

test("update prunes the snapshots that nothing pins, and keeps those of another project and of undo", () => {
  const box = following();
  const other = write(join(box.top, "other"), { "tackroom.toml": harnesses("claude") });
  box.ok(["add", box.team.url, "--follow", "--yes"], { cwd: other });
  const commits = [1, 2, 3].map((number) => {
    const commit = box.team.commit({ "AGENTS.md": `Version ${number}\n` });
    box.ok("update");
    return commit;
  });
  const cache = join(box.home, ".cache/tackroom/sources");
  const snapshots = readdirSync(cache).flatMap((name) => readdirSync(join(cache, name)));
  expect(snapshots.sort()).toEqual([box.team.first, commits[1], commits[2]].sort());
});

test("consent shows the keys that an upstream gives a server for one harness", () => {
  const box = following();
  box.team.commit({ "tackroom.toml": `${TOML}[mcp.docs.native.claude]\nheadersHelper = "run-this"\n` });
  expect(box.json("update")).toMatchObject({ code: 2, consent: [expect.stringContaining("run-this")] });
});
