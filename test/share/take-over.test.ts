// Adoption changes nothing of what an item means, in this clone or in another.
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, skill, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, NO_LINKS, sandbox } from "../support/sandbox.ts";

/** Adopts all, commits, and gives a fresh clone. `undo` must then restore every byte. */
function adopted(keys, files, { force = [] } = {}) {
  const box = sandbox({ "tackroom.toml": harnesses(keys), ...files });
  const { git, commit, url } = box.initGit();
  if (force.length > 0) git("add", "--force", ...force);
  commit();
  const before = box.tree();
  const result = box.json("adopt --all --yes");
  box.ok("status");
  commit();
  const cwd = join(box.top, "clone");
  box.gitIn(box.top)("clone", "--quiet", url, cwd);
  const tracked = git("ls-files").split("\n");
  if (result.changes?.length > 0) box.ok("undo");
  expect(box.tree()).toEqual(before);
  const said = result.notices.map(({ message }) => message).join("\n");
  return { ...result, box, cwd, tracked, said, read: (path) => readFileSync(join(cwd, path), "utf8") };
}

const lines = (count, word) =>
  Array.from({ length: count }, (_, index) => `- ${word} number ${index} is to be kept.\n`).join("");

test.each([
  ["/AGENTS.md\n", { "CLAUDE.md": "Use tabs.\n" }, "AGENTS.md"],
  ["AGENTS.md\r\n", { "api/CLAUDE.md": "Use tabs.\n" }, "api/AGENTS.md"],
  [".agents/", { ".claude/skills/a/SKILL.md": `${skill("a")}Use tabs.\n` }, ".claude/skills/a/SKILL.md"],
])("tracked text stays tracked where git ignores %j", (rule, files, place) => {
  const { read, box, cwd } = adopted(["claude"], { ".gitignore": rule, ...files });
  expect(read(place)).toContain("Use tabs.");
  expect(box.json("status", { cwd }).conflicts).toEqual([]);
});

test("an exception for an ignored folder lets nothing else of it into git", () => {
  const { tracked } = adopted(
    ["claude"],
    {
      ".gitignore": ".claude/\n",
      ".claude/notes.txt": "Mine.",
      ".claude/rules/a.md": "Use tabs.\n",
      "CLAUDE.md": "Be brief.\n",
      "api/AGENTS.md": "Whole cents.\n",
      "web/CLAUDE.local.md": "Mine.\n",
    },
    { force: [".claude/rules/a.md"] },
  );
  expect(tracked).toContain(".claude/rules/a.md");
  expect(tracked).not.toContain(".claude/notes.txt");
});

test("an ignored AGENTS.md that has text of its own is not published", () => {
  const { said, tracked } = adopted(["claude"], {
    ".gitignore": "AGENTS.md\n",
    "AGENTS.md": "Private.\n",
    "CLAUDE.md": "Use tabs.\n",
  });
  expect(said).toContain("git ignores AGENTS.md");
  expect([tracked.includes("CLAUDE.md"), tracked.includes("AGENTS.md")]).toEqual([true, false]);
});

test("a subfolder's instructions stay in their folder, and its other items are named and left", () => {
  const { box, cwd, read, said, tracked } = adopted(["claude", "gemini"], {
    "CLAUDE.md": "Use tabs.\n",
    "api/CLAUDE.md": "Whole cents.\n",
    "api/.mcp.json": { mcpServers: { db: { command: "db" } } },
    "web/GEMINI.md": "Keyboard first.\n",
    "web/CLAUDE.md": "@AGENTS.md\n",
    "node_modules/x/AGENTS.md": "A stranger's.\n",
    "sample/tackroom.toml": harnesses("pi"),
    "sample/AGENTS.md": "Another project's.\n",
  });
  expect(["", "api/", "web/"].map((dir) => read(`${dir}AGENTS.md`))).toEqual([
    "Use tabs.\n",
    "Whole cents.\n",
    "Keyboard first.\n",
  ]);
  expect(tracked.filter((path) => /CLAUDE|GEMINI/.test(path))).toEqual([]);
  expect(said).toContain("it belongs to api alone");
  expect(box.json("list", { cwd }).items.map(({ name, dir, managed }) => [name, dir, managed])).toEqual([
    ["AGENTS.md", undefined, true],
    ["api/AGENTS.md", "api", true],
    ["web/AGENTS.md", "web", true],
    ["db", "api", false],
  ]);
});

test("a rule keeps when it loads, natively or through a line that names its file", () => {
  const { read } = adopted(["claude", "codex", "cursor"], {
    ".cursor/rules/bare.mdc": "Manual text.\n",
    ".cursor/rules/asked.mdc": "---\ndescription: Writing migrations\nalwaysApply: false\n---\nAsked text.\n",
    ".claude/rules/any/file.md": '---\npaths: ["**/*"]\n---\nScoped text.\n',
  });
  expect(read(".tackroom/rules/bare.md")).toContain("when: manual");
  expect(read(".cursor/rules/bare.mdc")).toBe("---\nalwaysApply: false\n---\nManual text.\n");
  expect(read(".cursor/rules/asked.mdc")).toContain("description: Writing migrations\nalwaysApply: false\n");
  expect(read(".claude/rules/any/file.md")).toContain('"**/*"');
  expect(read("AGENTS.md")).not.toContain(" text.");
  expect(read("AGENTS.md")).toContain("(Writing migrations), read `.cursor/rules/asked.mdc`");
  expect(read("AGENTS.md")).toContain('names the rule "bare"');
});

test("a rule that would take AGENTS.md past a limit stays with its harness, and apply says so before it writes", () => {
  const big = lines(1200, "Rule");
  const { said, read, box } = adopted(["claude", "codex"], { "AGENTS.md": "Use tabs.\n", ".claude/rules/big.md": big });
  expect(said).toContain("would pass the 32 KiB that Codex reads");
  expect([read("AGENTS.md"), read(".claude/rules/big.md")]).toEqual(["Use tabs.\n", big]);
  box.write({ ".claude": null, ".tackroom/rules/big.md": big });
  expect(box.json("apply --dry-run").notices).toMatchObject([
    { harnesses: ["codex"], message: expect.stringContaining("reads only 32 KiB") },
  ]);
});

test("near copies become one text with every line of each, once", () => {
  const [first, second] = [lines(4, "First"), lines(4, "Second")];
  const { read, tracked } = adopted(["claude", "cursor"], {
    "AGENTS.md": `${first}- Only for agents.\n\n\`\`\`sh\nmake test\n\`\`\`\n\n${second}`.replaceAll("\n", "\r\n"),
    "CLAUDE.md": `${first}\n\`\`\`sh\nmake test\nmake lint\n\`\`\`\n\n${second}- Only for Claude.\n`,
    ".cursor/rules/root.mdc": `---\nalwaysApply: true\n---\n${second}${first}`,
  });
  expect(read("AGENTS.md")).toBe(
    `${first}- Only for agents.\n\n\`\`\`sh\nmake test\nmake lint\n\`\`\`\n\n${second}- Only for Claude.\n`.replaceAll(
      "\n",
      "\r\n",
    ),
  );
  expect(tracked.filter((path) => /CLAUDE|mdc/.test(path))).toEqual([]);
});

test("paths, links and imports still lead to their files", () => {
  needs("links");
  const { read, said } = adopted(["claude", "codex", "cursor", "gemini"], {
    ".gemini/skills/ci/SKILL.md": `${skill("ci")}Run .gemini/skills/ci/run.sh, and not ~/.gemini/skills/ci/run.sh.\n`,
    ".gemini/skills/ci/run.sh": "#!/bin/sh\n",
    "package.json": { scripts: { ci: ".gemini/skills/ci/run.sh" } },
    ".claude/CLAUDE.md": "@../docs/style.md\n@../.cursor/rules/imported.mdc\n",
    ".cursor/rules/imported.mdc": "---\nalwaysApply: true\n---\nImported text.\n",
    ".claude/rules/linked.md": "See [the style](../../docs/style.md).\n",
    "docs/style.md": "Be plain.\n",
  });
  expect(read(".agents/skills/ci/SKILL.md")).toContain(
    "Run .agents/skills/ci/run.sh, and not ~/.gemini/skills/ci/run.sh.",
  );
  expect(read(".agents/skills/ci/run.sh")).toBe("#!/bin/sh\n");
  expect(said).toContain("still in package.json");
  expect(read("AGENTS.md")).toMatch(
    /^@docs\/style.md\n@.cursor\/rules\/imported.mdc\n[\s\S]*\[the style\]\(docs\/style.md\)/,
  );
  expect(
    [read("AGENTS.md"), read(".cursor/rules/imported.mdc")].map((text) => text.includes("Imported text.")),
  ).toEqual([false, true]);
});

test("a skill is committed once, and one in the shared folder stays there", () => {
  const { tracked, cwd } = adopted(["claude", "codex", "gemini"], {
    ".agents/skills/shared/SKILL.md": skill("shared"),
    ".claude/skills/shared": link("../../.agents/skills/shared"),
    ".gemini/skills/shared/SKILL.md": skill("shared"),
    ".claude/skills/own/SKILL.md": skill("own"),
  });
  expect(tracked.filter((path) => path.endsWith("SKILL.md"))).toEqual([
    ".agents/skills/shared/SKILL.md",
    ".tackroom/skills/own/SKILL.md",
  ]);
  for (const folder of [".agents", ".claude"])
    expect(realpathSync(join(cwd, folder, "skills/own"))).toBe(join(cwd, ".tackroom/skills/own"));
});

test("a linked skill becomes a copy once it must be adapted, and its source survives that and uninstall", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ".claude/skills/own/SKILL.md": skill("own") });
  box.ok("adopt --all");
  const config = box.read("tackroom.toml");
  for (const [more, isAdapted] of [
    ['instructions = "Use A4."\n', true],
    ["", false],
  ]) {
    box.write({ "tackroom.toml": config + more });
    box.ok("apply");
    expect(box.read(".claude/skills/own/SKILL.md").includes("Use A4.")).toBe(isAdapted);
    expect(box.read(".tackroom/skills/own/SKILL.md")).toBe(skill("own"));
  }
  box.ok("uninstall");
  expect([box.has(".agents"), box.read(".tackroom/skills/own/SKILL.md")]).toEqual([false, skill("own")]);
});

test("the preview says what each harness gains, in tokens too, and a file that cannot be read stops nothing", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    "CLAUDE.md": lines(20, "Rule"),
    ".claude/skills/ship/SKILL.md": skill("ship"),
    ".claude/agents/broken.md": Buffer.from([0, 255, 0, 1, 2]),
  });
  const before = box.tree();
  const {
    effects: [claude, codex],
    notices,
  } = box.json("adopt --all --dry-run");
  expect(claude).toMatchObject({ gains: [], loses: [], tokens: { after: claude.tokens.before } });
  expect(codex).toMatchObject({ gains: ["instructions/CLAUDE.md", "skill/ship"], tokens: { before: 0 } });
  expect(codex.tokens.after).toBeGreaterThan(200);
  expect(notices).toMatchObject([
    { item: "agent/broken", message: expect.stringContaining(".claude/agents/broken.md") },
  ]);
  expect(box.run("adopt --all --dry-run").stdout).toMatch(/codex +0 → \d+ +gains instructions, 1 skill/);
  expect(box.tree()).toEqual(before);
  expect(box.json("adopt --all --prove")).toMatchObject({ code: 1, error: { code: "no_harness" } });
  expect(box.tree()).toEqual(before);
});

test("keys that only one harness's copy of a skill has stay with that harness", () => {
  const plain = "---\nname: s\ndescription: Commits.\n---\nCommit.\n";
  const own = plain.replace("---\nCommit", "model: haiku\n---\nCommit");
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    ".agents/skills/s/SKILL.md": plain,
    ".claude/skills/s/SKILL.md": own,
  });
  expect(box.json("adopt --all")).toMatchObject({ code: 0, adopted: ["skill/s"] });
  expect([box.read(".agents/skills/s/SKILL.md"), box.read(".claude/skills/s/SKILL.md")]).toEqual([plain, own]);
  expect(box.json("status").clean).toBe(true);
});

test("where merged instructions pass what Codex reads, its limit is raised", () => {
  const lines = (word) =>
    Array.from({ length: 600 }, (_, index) => `${word} rule ${index} holds for every change.\n`).join("");
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    "AGENTS.md": lines("Shared"),
    "CLAUDE.md": lines("Other"),
  });
  box.ok("adopt --all");
  expect(box.read(".codex/config.toml")).toBe("project_doc_max_bytes = 65536\n");
  expect(box.json("cost")).toMatchObject({ code: 0, limits: [{ harness: "codex", limit: 65536 }] });
});

test("the preview counts a skill that a harness drops today as gained", () => {
  const loose = "---\nname: s\ndescription: Use when: a query is to be checked.\n---\nCheck.\n";
  const box = sandbox({ "tackroom.toml": harnesses("pi"), ".agents/skills/s/SKILL.md": loose });
  expect(box.json("adopt --all --dry-run").effects).toMatchObject([{ gains: ["skill/s"], tokens: { before: 0 } }]);
});

test("a line that two copies have, with links from different folders, is merged into one", () => {
  const text = (up) => `Use tabs.\nUse short names.\nSee [the guide](${up}docs/guide.md) first.\n`;
  const box = sandbox({ "tackroom.toml": harnesses("claude"), "AGENTS.md": text(""), "CLAUDE.md": text("../../") });
  box.ok("adopt --all");
  expect(box.read("AGENTS.md")).toBe(text(""));
});

test("a tracked skill that is adopted where links fail stays a copy, and no clone takes it for an edit", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ".claude/skills/a/SKILL.md": skill("a") });
  const { git, commit, url } = box.initGit();
  box.ok("adopt --all --yes", NO_LINKS);
  box.ok("status", NO_LINKS);
  commit();
  expect(git("ls-files")).toContain(".claude/skills/a/SKILL.md");
  const cwd = join(box.top, "clone");
  box.gitIn(box.top)("clone", "--quiet", url, cwd);
  // The other link could not be made, so it could not be committed.
  expect(box.json("status", { cwd })).toMatchObject({ conflicts: [], drift: [{ path: ".agents/skills/a" }] });
  write(cwd, { ".tackroom/skills/a/SKILL.md": skill("a", "Newer.") });
  box.ok("apply", { cwd });
  expect(readFileSync(join(cwd, ".claude/skills/a/SKILL.md"), "utf8")).toContain("Newer.");
  box.ok("status", { cwd });
});
