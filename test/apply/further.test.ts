import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prose, skill, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { ALL, FURTHER, harnesses, ROOT, sandbox } from "../support/sandbox.ts";

const MANIFESTS = JSON.parse(readFileSync(join(ROOT, "dist/harnesses.json"), "utf8"));
const library = await import(join(ROOT, "dist/index.cjs")).then((module) => module.default);
const SERVER = '[mcp.orders]\ncommand = "serve"\nenv = { KEY = "${TOKEN}" }\n';
const GUARD = '[hooks.guard]\nevent = "PreToolUse"\ncommand = "true"\n';
const warnings = ({ notices }) => notices.filter(({ level }) => level === "warning").map(({ message }) => message);

test("with any two harnesses, each reads one copy of every item, takes copies for one, or is said to get two", async () => {
  const box = sandbox({
    ".tackroom/skills/item/SKILL.md": skill("item"),
    ".tackroom/agents/item.md": prose("Checks the change."),
    ".tackroom/commands/order.md": prose(),
    ".tackroom/rules/item.md": "A rule.\n",
  });
  const everyone = [...ALL, ...FURTHER];
  const pairs = everyone.flatMap((key, index) => everyone.slice(index + 1).map((other) => [key, other]));
  expect(pairs).toHaveLength(120);
  for (const pair of pairs) {
    box.write({ "tackroom.toml": harnesses(pair) + SERVER });
    const { changes, notices } = await library.apply({ cwd: box.project, env: box.env, dryRun: true });
    const written = changes.map(({ path }) => path);
    for (const key of pair) {
      const manifest = MANIFESTS[key];
      const copies = (section, name) =>
        (manifest[section]?.project ?? [])
          .map((location) => location.path ?? location)
          .filter((path) => written.some((file) => file === path || file.startsWith(`${path}/${name}`))).length;
      const inInstructions = Number(written.includes("AGENTS.md"));
      const counts = {
        "skill/item": [copies("skills", "item"), manifest.skills],
        "agent/item": [copies("agents", "item"), manifest.agents],
        "command/order": [copies("commands", "order") + copies("skills", "order"), manifest.commands],
        "rule/item": [copies("rules", "item") + inInstructions, manifest.rules],
        "mcp/orders": [copies("mcp", "orders"), manifest.mcp],
      };
      for (const [item, [count, section]] of Object.entries(counts)) {
        const said = notices.filter((notice) => notice.item === item && notice.harnesses?.includes(key));
        const says = (words) => said.some(({ message }) => message.includes(words));
        const isRight = count === 0 ? says("not installed") : count === 1 || section?.dedupes || says("twice");
        expect(isRight, `${item} reaches ${key} ${count} times, with ${pair}`).toBe(true);
      }
    }
  }
});

test("init selects each by its files", () => {
  const files = ["QWEN.md", ".factory/droids/a.md", ".kilocode/rules/a.md", ".clinerules/a.md", ".continue/rules/a.md"];
  const box = sandbox(Object.fromEntries(files.map((file) => [file, prose()])));
  box.ok("init");
  for (const key of FURTHER) expect(box.read("tackroom.toml")).toContain(`"${key}"`);
});

test("adopt takes their own files, with a rule's paths and a server's transport, and undo gives every byte back", () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", FURTHER),
    "QWEN.md": "Use whole cents.\n",
    ".qwen/settings.json": {
      mcpServers: { feed: { url: "https://feed.example/mcp" }, api: { httpUrl: "https://api.example/sse" } },
    },
    ".factory/droids/checker.md":
      "---\nname: checker\ndescription: Checks.\ntools: [Read, Execute]\n---\nCheck the change.\n",
    ".kilo/commands/ship.md": "---\ndescription: Ships.\n---\nShip $1 now.\n",
    ".clinerules/tests.md": "---\npaths: ['test/**']\n---\nName each test.\n",
    ".clinerules/workflows/release.md": "Tag the release.\n",
    ".continue/rules/css.md": "---\nglobs: '**/*.css'\n---\nUse variables.\n",
  });
  const before = box.tree();
  expect(box.json("adopt --all --yes").code).toBe(0);
  expect(box.read("AGENTS.md")).toContain("Use whole cents.");
  expect(JSON.parse(box.read(".mcp.json")).mcpServers).toMatchObject({ feed: { type: "sse" }, api: { type: "http" } });
  expect(box.read(".claude/agents/checker.md")).toContain("tools: Read, Bash");
  expect(box.read(".claude/commands/ship.md")).toContain("Ship $0 now.");
  expect(box.read(".claude/commands/release.md")).toContain("Tag the release.");
  expect(box.read(".claude/rules/tests.md")).toContain("test/**");
  expect(box.read(".claude/rules/css.md")).toContain("**/*.css");
  expect(box.json("list").items.filter(({ managed }) => !managed)).toEqual([]);
  box.ok("undo");
  expect(box.tree()).toEqual(before);
});

test("with Kilo selected, no reference gets into opencode.json, which Kilo would then drop whole", () => {
  const box = sandbox({ "tackroom.toml": `${harnesses("opencode")}${SERVER}harnesses = ["opencode"]\n` });
  box.ok("apply");
  expect(box.read("opencode.json")).toContain("{env:TOKEN}");
  box.write({ "tackroom.toml": `${harnesses("opencode", "kilo")}${SERVER}harnesses = ["opencode"]\n` });
  expect(warnings(box.json("apply"))).toEqual(["reaches it all the same, as it reads opencode.json too."]);
  expect(box.read("opencode.json")).not.toContain("{env:");
});

test("Droid's hooks go beside the user's own in settings.json, which a hooks.json would hide", () => {
  const mine = { hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  const box = sandbox({ "tackroom.toml": harnesses("droid") + GUARD, ".factory/settings.json": mine });
  box.ok("apply");
  expect(Object.keys(JSON.parse(box.read(".factory/settings.json")).hooks)).toEqual(["Stop", "PreToolUse"]);
  expect(box.has(".factory/hooks.json")).toBe(false);
  box.write({ ".factory/hooks.json": "{}\n" });
  box.ok("apply");
  expect(JSON.parse(box.read(".factory/settings.json"))).toEqual(mine);
  expect(Object.keys(JSON.parse(box.read(".factory/hooks.json")))).toEqual(["PreToolUse"]);
});

test("Continue gets a skill as a folder, at the root and in a package, as it follows no link", () => {
  const box = sandbox({
    "tackroom.toml": `${harnesses("claude", "continue")}packages = ["api"]\n`,
    "api/package.json": "{}",
    ".tackroom/skills/pdf/SKILL.md": skill("pdf"),
  });
  box.ok("apply");
  for (const place of [".claude/skills/pdf", "api/.continue/skills/pdf"])
    expect(lstatSync(join(box.project, place)).isDirectory(), place).toBe(true);
});

test("what Qwen Code would drop or send twice is said", () => {
  const box = sandbox({
    "tackroom.toml": `${harnesses("qwen")}${GUARD}timeout = 1200\n`,
    "AGENTS.md": "Use whole cents.\n",
    "QWEN.md": "@AGENTS.md\n",
    ".tackroom/agents/main.md": prose("Leads the work."),
    ".tackroom/agents/terse.md": prose("Go."),
  });
  expect(warnings(box.json("apply")).sort()).toEqual([
    "may arrive twice, as it also reads QWEN.md, which repeats it.",
    "not installed: it drops an agent whose text has fewer than 10 characters.",
    'not installed: it refuses the name "main". Rename it.',
  ]);
  // From 1000 on, it reads a timeout as milliseconds.
  expect(JSON.parse(box.read(".qwen/settings.json")).hooks.PreToolUse[0].hooks[0].timeout).toBe(1_203_000);
});

const CONFIGS = {
  "no such key": "name: Mine # my own\nmodels:\n  - name: big\n",
  "no final newline and CRLF": "name: Mine\r\nversion: 1.0.0",
  "an empty list": "mcpServers: [] # none yet\nname: Mine\n",
  "a key alone": "mcpServers:\n\n# Models\nmodels: []\n",
  "a server that names ours": "mcpServers:\n- name: mine\n  command: run\n  args: [orders]\n# Models\nmodels: []\n",
  "a list on one line": "mcpServers: [{ name: mine, command: run }]\nname: Mine\n",
  nothing: "",
};

test.for(Object.entries(CONFIGS))(
  "Continue's config.yaml with %s gets its servers, and comes back as it was",
  async ([, text]) => {
    const { parse } = await import("yaml");
    const box = sandbox();
    const config = (more) => ({
      ".config/tackroom/tackroom.toml": `${harnesses("continue")}${SERVER}${more}[mcp.stock]\ncommand = "count"\n`,
    });
    write(box.home, { ".continue/config.yaml": text, ...config("") });
    const before = snapshot(join(box.home, ".continue"));
    box.ok("apply --global");
    write(box.home, config('args = ["--new"]\n'));
    box.ok("apply --global");
    expect(parse(readFileSync(join(box.home, ".continue/config.yaml"), "utf8"))).toEqual({
      ...parse(text),
      mcpServers: [
        ...(parse(text)?.mcpServers ?? []),
        { name: "orders", command: "serve", args: ["--new"], env: { KEY: "${{ secrets.TOKEN }}" } },
        { name: "stock", command: "count" },
      ],
    });
    box.ok("status --global");
    box.ok("uninstall --global --yes");
    expect(snapshot(join(box.home, ".continue"))).toEqual(before);
  },
);

test("Continue's config.yaml is never made, and its own rules are said to be weaker", () => {
  needs("modes");
  const box = sandbox();
  const policy = '[permissions]\ndeny = ["Bash(git push *)", "Read(.env)"]\n';
  write(box.home, { ".config/tackroom/tackroom.toml": harnesses("continue") + SERVER + policy });
  expect(warnings(box.json("apply --global"))).toEqual([
    "not installed: there is no ~/.continue/config.yaml yet. Start Continue CLI once, and apply again.",
    expect.stringMatching(/^only its own rules hold.* It has none like Read\(\.env\)\.$/),
  ]);
  expect(snapshot(join(box.home, ".continue"))).toEqual({
    "permissions.yaml": "600 exclude:\n  - Bash(git push *)\n  - Bash(git push)\n",
  });
});
