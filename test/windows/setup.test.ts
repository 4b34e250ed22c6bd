import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { ALL, FURTHER, harnesses } from "../support/sandbox.ts";
import { windowsBox } from "./support.ts";

const CLEAN = { code: 0, clean: true, changes: [] };
const crlf = (text) => text.replaceAll("\n", "\r\n");

test("init, adopt, a clean status, undo and uninstall, on files as Notepad saves them", () => {
  const box = windowsBox({
    "CLAUDE.md": `\uFEFF${crlf("# Shop\n\nPrices are whole cents.\n")}`,
    ".claude/skills/release/SKILL.md": crlf(skill("release", "See [the steps](docs/steps.md).")),
    ".claude/skills/release/docs/steps.md": crlf("Tag it.\n"),
    ".claude/agents/reviewer.md": crlf(skill("reviewer")),
    "tools/db.js": "",
    ".mcp.json": crlf('{\n  "mcpServers": {\n    "db": { "command": "node", "args": ["tools\\\\db.js"] }\n  }\n}\n'),
  });
  box.ok("init --harness claude,codex,gemini");
  const before = box.tree();
  expect(box.json("adopt --all --yes")).toMatchObject({ code: 0, conflicts: [] });
  expect(box.json("status")).toMatchObject(CLEAN);
  expect(box.read("AGENTS.md")).toContain("whole cents");
  expect(box.read(".codex/config.toml")).toContain("db");
  for (const folder of [".claude", ".agents"])
    expect(box.read(`${folder}/skills/release/docs/steps.md`)).toBe("Tag it.\r\n");
  box.ok("undo");
  expect(box.tree()).toEqual(before);

  box.write({ ".tackroom/skills/deploy/SKILL.md": skill("deploy") });
  const authored = box.tree();
  box.ok("apply");
  expect(box.read(".claude/skills/deploy/SKILL.md")).toContain("About deploy.");
  box.ok("uninstall");
  expect(box.tree()).toEqual(authored);
});

test("every harness gets every kind, a skill follows its source, and the output holds no path of this machine", () => {
  const box = windowsBox({
    "tackroom.toml": `${harnesses(ALL, FURTHER)}[mcp.db]\ncommand = "npx"\nenv = { URL = "\${DB_URL}" }\n[hooks.log]\nevent = "Stop"\nscript = "tools/log.js"\n`,
    "AGENTS.md": "Be brief.\n",
    "api/AGENTS.md": "Version each route.\n",
    "tools/log.js": "",
    ".tackroom/skills/release/SKILL.md": skill("release"),
    ".tackroom/skills/release/scripts/tag.sh": "#!/bin/sh\n",
    ".tackroom/agents/reviewer.md": skill("reviewer"),
    ".tackroom/commands/git/ship.md": prose(),
    ".tackroom/rules/sql.md": '---\npaths: ["**/*.sql"]\n---\nName each column.\n',
  });
  box.ok("apply");
  expect(box.json("status")).toMatchObject(CLEAN);
  const shared = Object.entries(box.tree()).filter(([place]) => !/^\.tackroom\/local|^\.dsh/.test(place));
  expect(shared.filter(([, text]) => /work-\w{6}|users-\w{6}|tackroom\\/.test(text)).map(([place]) => place)).toEqual(
    [],
  );

  box.write({ ".tackroom/skills/release/SKILL.md": skill("release", "Tag it first.") });
  box.ok("apply");
  expect(box.read(".claude/skills/release/SKILL.md")).toContain("Tag it first.");
  // People type a drive and a folder in any case.
  expect(box.json(`status --cwd "${box.path(box.project).toLowerCase()}\\api"`)).toMatchObject(CLEAN);
  for (const words of ["list", "cost", "audit", "doctor --project", "pack --out plugins"]) box.ok(words);
  box.ok("eject --yes");
  expect(box.read(".claude/skills/release/SKILL.md")).toContain("Tag it first.");
});

test("the global set-up goes to the user's profile, and comes out again", () => {
  const box = windowsBox();
  box.ok("init --global --harness claude,codex");
  write(box.home, { ".config/tackroom/skills/notes/SKILL.md": skill("notes") });
  box.ok("mcp add docs --global --url https://example.com/mcp");
  expect(box.json("status --global")).toMatchObject(CLEAN);
  expect(readFileSync(join(box.home, ".claude/skills/notes/SKILL.md"), "utf8")).toContain("About notes.");
  box.ok("uninstall --global");
  expect(readdirSync(box.home).filter((name) => /claude|codex|agents/.test(name))).toEqual([]);
});

test("a folder on another drive is a source, and backslashes do not reach tackroom.toml", () => {
  const box = windowsBox({ "tackroom.toml": harnesses("claude"), "vendor/kit/skills/near/SKILL.md": skill("near") });
  const catalog = write(join(box.home, "team kit"), { "skills/far/SKILL.md": skill("far") });
  box.ok(`add "${box.path(catalog)}" skill/far --yes`);
  box.ok("add .\\vendor\\kit skill/near --yes");
  expect(readdirSync(join(box.project, ".claude/skills"))).toEqual(["far", "near"]);
  expect(box.read("tackroom.toml")).not.toContain("\\");
  expect(box.json("status")).toMatchObject(CLEAN);
});

test("a name that Windows keeps for a device is refused, and the other items are installed", () => {
  const box = windowsBox({ "tackroom.toml": harnesses("claude"), ".tackroom/skills/fine/SKILL.md": skill("fine") });
  box.write({ ".tackroom/commands/con.md": prose(), ".tackroom/skills/io/SKILL.md": skill("io") });
  box.write({ ".tackroom/skills/io/aux.md": "Pins.\n" });
  const { code, notices } = box.json("apply");
  expect(code).toBe(1);
  expect(notices.filter(({ level }) => level === "error").map(({ message }) => message)).toEqual([
    expect.stringMatching(/skills\/io\/aux\.md: .*device name on Windows/),
    expect.stringMatching(/commands\/con\.md: .*device name on Windows/),
  ]);
  expect(readdirSync(join(box.project, ".claude/skills"))).toEqual(["fine"]);
});

test("a rename that changes only the case is carried out, and undone", () => {
  const box = windowsBox({
    "tackroom.toml": harnesses("claude"),
    ".tackroom/commands/Ship.md": prose(),
    ".tackroom/skills/release/SKILL.md": skill("release"),
    ".tackroom/skills/release/Docs/Steps.md": "Tag it.\n",
  });
  box.ok("apply");
  const rename = (from, to) => renameSync(join(box.project, ".tackroom", from), join(box.project, ".tackroom", to));
  rename("commands/Ship.md", "commands/ship.md");
  rename("skills/release/Docs", "skills/release/docs");
  const before = box.tree();
  box.ok("apply");
  expect(readdirSync(join(box.project, ".claude/commands"))).toEqual(["ship.md"]);
  expect(readdirSync(join(box.project, ".agents/skills/release")).sort()).toEqual(["SKILL.md", "docs"]);
  expect(box.json("status")).toMatchObject(CLEAN);
  box.ok("undo");
  expect(box.tree()).toEqual(before);
});

test("a file of the user's whose name differs only by case is in the way, and is kept", () => {
  const box = windowsBox({
    "tackroom.toml": harnesses("claude"),
    ".tackroom/commands/ship.md": prose(),
    ".claude/commands/SHIP.md": "Mine.\n",
  });
  expect(box.json("apply")).toMatchObject({ code: 1, conflicts: [{ cause: "foreign" }] });
  expect(box.tree(join(box.project, ".claude/commands"))).toEqual({ "SHIP.md": "Mine.\n" });
});
