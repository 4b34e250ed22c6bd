import { expect, test } from "vitest";
import { link, skill } from "../support/files.ts";
import { harnesses } from "../support/sandbox.ts";
import { workshop } from "./support.ts";

const open = ({ checks }) => checks.filter(({ status }) => status !== "ok");
const gaps = ({ checks }) => checks.filter(({ status }) => status === "gap");

test("in a scratch home the machine's gaps stand apart, and --project leaves them out", () => {
  const toml = `${harnesses("codex")}[mcp.orders]\ncommand = "node"\nenv = { KEY = "\${TOKEN}" }\n`;
  const box = workshop({ "tackroom.toml": toml, "AGENTS.md": "Prices are whole cents.\n" });
  box.install("codex", "");
  box.ok("apply");
  expect(gaps(box.json("doctor")).map(({ topic, of }) => `${topic} ${of}`)).toEqual([
    "trust machine",
    "variables machine",
  ]);
  expect(box.run("doctor").stdout).toMatch(/^The project\n[\s\S]*\nThis machine\n[\s\S]*not trusted/);
  const alone = box.json("doctor --project");
  expect([alone.code, alone.checks.filter(({ of }) => of !== "project")]).toEqual([0, []]);
});

test("two skill folders that are one are said once, as advice, and apply does not warn of them", () => {
  const skills = (folder) => Object.fromEntries(["a", "b"].map((name) => [`${folder}/${name}/SKILL.md`, skill(name)]));
  const linked = { ".claude/skills": link("../.agents/skills") };
  const plain = workshop({ ...skills(".agents/skills"), ...linked });
  const report = plain.json("doctor --project --harness claude,cursor");
  expect([report.code, open(report).filter(({ topic }) => topic === "duplicates")]).toMatchObject([
    0,
    [{ status: "advice", harnesses: ["cursor"] }],
  ]);

  plain.ok("init --harness claude,cursor");
  plain.ok("adopt --all --yes");
  expect(plain.json("apply").notices.filter(({ level }) => level !== "info")).toEqual([]);
  expect(gaps(plain.json("doctor --project"))).toEqual([]);
});

test("a dead import or hook script is a gap, a dead link is advice, and an example is neither", () => {
  const box = workshop({
    ".gitignore": "dist\n",
    "CLAUDE.md": [
      "@docs/gone.md and @docs/style.md",
      "See [the guide](docs/guide.md#top), [style](docs/style.md), [built](dist/a.html) and [a site](https://example.com/a.md).",
      "```md\n[sample](nowhere.md)\n```",
      "Run `scripts/check.sh`, or `scripts/<name>.sh`.",
    ].join("\n"),
    "docs/style.md": "Be plain.\n",
    "manual/guide.md": "A guide.\n",
    ".claude/skills/ship/SKILL.md": `${skill("ship")}\nRun \`node scripts/ship.js\`, and read [this](notes%20one.md).\n`,
    ".claude/skills/ship/notes one.md": "Notes.\n",
    ".claude/settings.json": {
      hooks: { Stop: [{ hooks: [{ type: "command", command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/stop.sh' }] }] },
    },
  });
  box.initGit();
  const found = open(box.json("doctor --project --harness claude")).filter(({ topic }) => topic === "links");
  expect(
    found.map(({ status, message }) => `${status} ${message.replace(", which does not exist.", "")}`).sort(),
  ).toEqual([
    expect.stringMatching(/^advice \.claude\/skills\/ship\/SKILL.md:\d+: names the script scripts\/ship.js$/),
    "advice CLAUDE.md:2: links to docs/guide.md",
    "advice CLAUDE.md:6: names the script scripts/check.sh",
    "gap .claude/settings.json: runs .claude/hooks/stop.sh",
    "gap CLAUDE.md:1: imports docs/gone.md",
  ]);
  expect(found.find(({ line }) => line === 2).fix).toBe("mend the path; there is manual/guide.md.");
});

test.each([
  ["with", { "tackroom.toml": harnesses("claude", "gemini"), ".tackroom/skills/tidy/SKILL.md": skill("tidy") }],
  ["without", {}],
])("--fix previews, repairs and is undone, %s a set-up", (_, setup) => {
  const box = workshop({
    ...setup,
    ".claude/settings.json": '{\n  "env": { "A": "x,}" },\n}\n',
    ".gemini/skills/ship/SKILL.md": "---\ndescription: Ships it.\n---\nShip.\n",
    ".mcp.json": '// Ours.\n{ "mcpServers": {} }\n',
  });
  box.initGit();
  const before = box.tree();
  const words = "doctor --project --harness claude,gemini --fix";
  expect(box.run(`${words} --dry-run`).stdout).toContain("+name: ship");
  expect(box.tree()).toEqual(before);

  expect(gaps(box.json(words))).toMatchObject([{ file: ".mcp.json", fix: "remove the comment." }]);
  expect(box.read(".claude/settings.json")).toBe('{\n  "env": { "A": "x,}" }\n}\n');
  expect(box.read(".gemini/skills/ship/SKILL.md")).toContain("name: ship\n");
  expect(box.json(words).changes).toEqual([]);
  box.ok("undo --yes");
  expect(box.tree()).toEqual(before);
});

test("a near copy for one harness, and what only a documented harness may double, are advice", () => {
  const box = workshop({
    "AGENTS.md": "# Agents\nPrices are whole cents.\nTaxes are too.\n",
    "CLAUDE.md": "# Claude\nPrices are whole cents.\nTaxes are too.\nAnswer in English.\n",
    ".claude/skills/a/SKILL.md": skill("a"),
    ".cursor/skills/a/SKILL.md": skill("a"),
  });
  const report = box.json("doctor --project --harness claude,cursor");
  const topics = open(report).flatMap(({ topic, harnesses }) =>
    /^(config|dup)/.test(topic) ? [[topic, harnesses]] : [],
  );
  expect([report.code, topics]).toEqual([
    0,
    [
      ["config", ["claude"]],
      ["duplicates", ["cursor"]],
    ],
  ]);
});
