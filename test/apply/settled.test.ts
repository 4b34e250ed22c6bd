// After a large apply, later runs repeat its reads instead of planning. They must miss nothing that a plan would see.
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, prose, skill, stamps, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN, SERVERS } from "../support/setups.ts";

const skillsIn = (folder) =>
  Object.fromEntries(Array.from({ length: 130 }, (_, at) => [`${folder}/s${at}/SKILL.md`, skill(`s${at}`)]));

function recordOf(box) {
  const folder = join(box.home, ".cache/tackroom/settled");
  const [name] = readdirSync(folder);
  return join(folder, name);
}

function settled() {
  const box = sandbox({ ...everything(), ...LIVED_IN, ...skillsIn(".tackroom/skills"), "CLAUDE.md": null });
  box.initGit();
  box.ok("apply");
  return { ...box, record: recordOf(box) };
}

test("the record is used, says what a plan says, and nothing is written", () => {
  const box = settled();
  const results = () => ["apply", "apply --json", "status --verbose", "status --json"].map((words) => box.run(words));
  const before = stamps(box.top);
  const quick = results();
  expect(stamps(box.top)).toEqual(before);

  const text = readFileSync(box.record, "utf8");
  writeFileSync(box.record, text.replace('"harnesses":11', '"harnesses":77'));
  expect(box.ok("status").stdout).toContain("77 harnesses");
  writeFileSync(box.record, text.slice(0, 100));
  expect(results()).toEqual(quick);
});

const at = (box, path) => join(box.project, path);
test.each([
  ["a new item", (box) => box.write({ ".tackroom/agents/new.md": prose() })],
  ["a removed item", (box) => box.write({ ".tackroom/skills/s7": null })],
  ["a new file in a skill", (box) => box.write({ ".tackroom/skills/s7/more.md": "" })],
  ["a change to tackroom.toml", (box) => box.write({ "tackroom.toml": harnesses("claude") })],
  ["a personal layer", (box) => box.write({ "tackroom.local.toml": '[hooks.a]\nevent = "Stop"\ncommand = "true"\n' })],
  ["a file that hides AGENTS.md", (box) => box.write({ "CLAUDE.md": "Mine." })],
  [
    "a user's manifest",
    (box) => write(box.home, { ".config/tackroom/harnesses/pi.yaml": "agents: { project: [.pi/moved] }" }),
  ],
  ["a removed output", (box) => box.write({ ".codex/agents/checker.toml": null })],
  ["a removed entry", (box) => box.write({ ".mcp.json": LIVED_IN[".mcp.json"] })],
  ["a removed lock", (box) => box.write({ "tackroom.lock": null })],
  ["a link that points elsewhere", (box) => box.write({ ".claude/skills/s7": link("../../.agents/skills/s8") })],
  ["a lost executable bit", (box) => [needs("modes"), chmodSync(at(box, ".agents/skills/tidy/scripts/run.sh"), 0o644)]],
  [
    "a folder swapped for a link to its copy",
    (box) => {
      renameSync(at(box, ".agents/skills/s7"), at(box, "copy"));
      box.write({ ".agents/skills/s7": link("../../copy") });
    },
  ],
  [
    "an edit that keeps an output's size and time",
    (box) => {
      const path = at(box, ".agents/skills/s7/SKILL.md");
      const { atime, mtime } = statSync(path);
      writeFileSync(path, skill("s7", "Do so."));
      utimesSync(path, atime, mtime);
    },
  ],
])("%s is noticed", (_name, change) => {
  const box = settled();
  change(box);
  const result = box.json("status");
  expect(result.code).toBe(1);
  rmSync(box.record);
  expect(box.json("status")).toEqual(result);
});

test("a harness's root that has moved is noticed", () => {
  const box = sandbox();
  write(join(box.home, ".config/tackroom"), { "tackroom.toml": harnesses("codex") + SERVERS, ...skillsIn("skills") });
  box.ok("apply --global");
  expect(readFileSync(recordOf(box), "utf8")).toContain("CODEX_HOME");
  expect(box.run("status --global", { env: { CODEX_HOME: join(box.top, "moved") } }).code).toBe(1);
});
