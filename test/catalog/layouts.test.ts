import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { catalogLayouts } from "../../src/harness/catalog-layouts.ts";
import { IS_WINDOWS, needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { failure, ids, link, prose, readAll, rejection, skill, world, write } from "./support.ts";

const MARKET = ".claude-plugin/marketplace.json";

describe("without a manifest", () => {
  test("skills are found wherever publishers keep them", async () => {
    needs("any file name");
    const catalog = await world().catalog({
      "skills/a/SKILL.md": skill("another-name"),
      "skills/a/examples/inner/SKILL.md": skill("inner"),
      "skills/.curated/b/SKILL.md": skill("b"),
      "skills/docs/office/c/SKILL.md": skill("c"),
      "skills/web/test/SKILL.md": skill("test"),
      "skills/cli/test/SKILL.md": skill("test"),
      "skills/assets/logo.txt": "",
      "skills/what?/SKILL.md": skill("x"),
      ".claude/skills/a/SKILL.md": skill("a"),
      ".github/skills/d/SKILL.md": skill("d"),
    });
    expect(catalog.layout).toBe("skills");
    expect(catalog.offers.map(({ name }) => name).sort()).toEqual(["a", "b", "c", "cli-test", "d", "web-test"]);
    expect(catalog.notices).toMatchObject([{ level: "warning", message: expect.stringMatching(/what\?.*left out/) }]);
    expect(catalog.find("skill", "a").read("alias")).toMatchObject([
      { name: "alias", origin: "team:skills/a/SKILL.md", source: "team" },
    ]);
  });

  test("a repository can be one skill, or skills at its top", async () => {
    const w = world();
    expect(ids((await w.catalog({ "SKILL.md": skill("Solo Act"), "agents/grader.md": prose() })).offers)).toEqual([
      "skill/solo-act",
    ]);
    expect(ids((await w.catalog({ "a/SKILL.md": skill("a"), "plugin.json": { name: "a dashboard" } })).offers)).toEqual(
      ["skill/a"],
    );
    expect((await w.catalog({ "README.md": "" })).offers).toEqual([]);
  });

  test("a description is one printable line, also for a broken item", async () => {
    const { offers } = await world().catalog({
      "skills/a/SKILL.md": '---\ndescription: "One\\ntwo \\e[2J"\n---\nx',
      "skills/b/SKILL.md": "---\ndescription: never closed\n",
    });
    expect(offers.map((offer) => offer.describe())).toEqual(["One two [2J", ""]);
    expect(failure(() => offers[1].read("b")).message).toMatch(/^team:skills\/b\/SKILL.md:1: .*never closed/);
    expect(failure(() => offers[0].read("../a")).message).toMatch(/the name/);
  });

  test("a catalog has hook scripts with a header, and a file per server", async () => {
    const header = (lines) => `#!/bin/sh\n# ---\n${lines.map((line) => `# ${line}\n`).join("")}# ---\nexit 0\n`;
    const catalog = await world().catalog({
      "agents/lead.agent.md": prose(),
      "instructions/go.instructions.md": "---\napplyTo: '**/*.go'\n---\nUse gofmt.\n",
      "prompts/system.md": "Not a command.",
      "hooks/guard.sh": header([
        "event: PreToolUse",
        "matcher: Edit|Write",
        "description: Stops: bad edits",
        "timeout: 5",
        "harnesses: [claude-code, codex]",
      ]),
      "hooks/late.sh": header(["event: TeaTime"]),
      "hooks/lib.sh": "helper() { :; }\n",
      "mcp/db.toml": 'description = "The database"\ncommand = "db"\nenv = { KEY = "${KEY}" }\n',
      "mcp/broken.toml": "command = ",
    });
    expect([catalog.layout, ...ids(catalog.offers)]).toEqual([
      "catalog",
      "agent/lead",
      "rule/go",
      "hook/guard",
      "mcp/db",
    ]);
    const [hook] = catalog.find("hook", "guard").read("guard");
    expect(hook).toMatchObject({
      event: "PreToolUse",
      matcher: "Edit|Write",
      timeout: 5,
      script: "guard.sh",
      harnesses: ["claude", "codex"],
    });
    expect(hook.files.map(({ path }) => path)).toContain("lib.sh");
    expect(catalog.find("mcp", "db").read("db")).toMatchObject([{ command: "db", env: { KEY: "${KEY}" } }]);
    expect(catalog.notices).toMatchObject([
      { level: "warning", message: expect.stringContaining("TeaTime") },
      { level: "error", message: expect.stringContaining("team:mcp/broken.toml:1") },
    ]);
  });
});

test("tackroom's own layout offers what it defines, and nothing that it rendered or borrowed", async () => {
  const catalog = await world().catalog({
    "tackroom.toml": [
      '[skills.here]\nin-place = true\n[skills.borrowed]\nsource = "other"',
      '[mcp.docs]\nurl = "https://example.com/mcp"\n[mcp.typo]\ncomand = "x"\n[mcp.own]\ncommand = "node"\nargs = ["tools/server.js"]',
      '[hooks.guard]\nevent = "PreToolUse"\nscript = ".tackroom/hooks/guard.sh"',
      '[hooks.thief]\nevent = "Stop"\nscript = "../outside.sh"\n[hooks.off]\nevent = "Stop"\ncommand = "x"\nenabled = false',
    ].join("\n"),
    ".tackroom/skills/pdf/SKILL.md": skill("pdf"),
    ".tackroom/commands/git/ship.md": prose(),
    ".tackroom/hooks/guard.sh": "#!/bin/sh\n",
    ".tackroom/hooks/lib/words.txt": "rm",
    "rules/style.md": "Be brief.",
    "tools/server.js": "",
    ".agents/skills/here/SKILL.md": skill("here"),
    ".agents/skills/borrowed/SKILL.md": skill("borrowed"),
  });
  expect(catalog.layout).toBe("tackroom");
  expect(ids(catalog.offers).sort().join(" ")).toBe(
    "command/git/ship hook/guard hook/thief mcp/docs mcp/own mcp/typo rule/style skill/here skill/pdf",
  );
  expect(catalog.find("hook", "guard").read("guard")).toMatchObject([
    { script: "guard.sh", files: [{ path: "guard.sh", executable: !IS_WINDOWS }, { path: "lib/words.txt" }] },
  ]);
  expect(catalog.find("mcp", "own").read("own")[0].remarks).toEqual([expect.stringContaining("tools/server.js")]);
  expect(failure(() => catalog.find("mcp", "typo").read("typo")).message).toMatch(
    /^team:tackroom.toml:8: unknown key "comand"/,
  );
  expect(failure(() => catalog.find("hook", "thief").read("thief")).message).toMatch(/leads out of the source/);
});

describe("marketplaces", () => {
  test.each([
    [MARKET, { plugins: [{ name: "kit", source: "./plugins/kit" }] }],
    [MARKET, { metadata: { pluginRoot: "./plugins" }, plugins: [{ name: "kit", source: "kit" }] }],
    [".github/plugin/marketplace.json", { plugins: [{ name: "kit", source: "plugins/kit" }] }],
    [".cursor-plugin/marketplace.json", { plugins: [{ name: "kit", source: "plugins/kit/" }] }],
    [".codebuddy-plugin/marketplace.json", { plugins: [{ name: "kit", source: "./plugins/kit" }] }],
    [
      ".agents/plugins/marketplace.json",
      { plugins: [{ name: "kit", source: { source: "local", path: "./plugins/kit" } }] },
    ],
    [
      ".agents/plugins/marketplace.json",
      { plugins: [{ name: "kit", source: { source: "url", url: "./plugins/kit" } }] },
    ],
  ])("%s: %j", async (file, document) => {
    const catalog = await world().catalog({ [file]: document, "plugins/kit/skills/pdf/SKILL.md": skill("pdf") });
    expect([catalog.layout, ...ids(catalog.offers)]).toEqual(["marketplace", "plugin/kit", "skill/kit/pdf"]);
  });

  test("a broken marketplace does not fall through to another layout", async () => {
    const error = await rejection(world().catalog({ [MARKET]: '{\n"plugins": [}', "skills/a/SKILL.md": skill("a") }));
    expect(error.message).toMatch(/^team:.claude-plugin\/marketplace.json:2: /);
  });

  test("an entry's list selects exactly, and a bare name works where it means one item", async () => {
    const catalog = await world().catalog({
      [MARKET]: {
        plugins: [
          { name: "a", source: "./", skills: ["./skills/pdf", "./skills/both"] },
          { name: "b", source: "./", skills: ["./other/pdf", "./skills/both"] },
        ],
      },
      ...Object.fromEntries(
        ["skills/pdf", "other/pdf", "skills/both", "skills/draft"].map((path) => [`${path}/SKILL.md`, skill("x")]),
      ),
    });
    expect(ids(catalog.offers).join(" ")).toBe("plugin/a skill/a/pdf skill/a/both plugin/b skill/b/pdf skill/b/both");
    expect(catalog.find("skill", "both").name).toBe("a/both");
    expect(catalog.find("skill", "draft")).toBeUndefined();
    expect(failure(() => catalog.find("skill", "pdf")).message).toMatch(/skill\/a\/pdf, skill\/b\/pdf/);
  });

  test("items kept at the top reach the plugins that list them, and the rest stand alone", async () => {
    const lists = { agents: ["./agents/lead.md"], skills: ["./skills/pdf/"] };
    const catalog = await world().catalog({
      ".github/plugin/marketplace.json": { plugins: [{ name: "kit", source: "plugins/kit" }] },
      "plugins/kit/plugin.json": { name: "kit", extensions: { "com.example": lists } },
      "agents/lead.agent.md": prose(),
      "skills/pdf/SKILL.md": skill("pdf"),
      "skills/free/SKILL.md": skill("free"),
    });
    expect(ids(catalog.offers)).toEqual(["skill/free", "plugin/kit", "skill/kit/pdf", "agent/kit/lead"]);
  });

  test("bad entries leave the good ones alone", async () => {
    const plugins = [
      7,
      { name: "npm", source: { source: "npm", package: "x" } },
      { name: "../Good One", source: "./kit" },
      { name: "up", source: "../.." },
      { name: "door", source: "./door/x" },
      { name: "gone", source: "./gone" },
      { name: "GONE", source: "./kit" },
    ];
    const catalog = await world().catalog({ [MARKET]: { plugins }, "kit/agents/a.md": prose(), door: link("..") });
    expect(ids(catalog.offers).join(" ")).toBe("plugin/good-one agent/good-one/a plugin/up plugin/door plugin/gone");
    expect(catalog.notices.map(({ level }) => level)).toEqual(["warning", "warning", "warning"]);
    expect(["up", "door", "gone"].map((name) => failure(() => readAll(catalog.find("plugin", name))).message)).toEqual([
      expect.stringMatching(/leads out/),
      expect.stringMatching(/leads out/),
      expect.stringMatching(/has no folder/),
    ]);
  });

  test("remote entries are fetched only when needed, and pinned under their own keys", async () => {
    const w = world();
    w.serve("https://github.com/");
    const git = "https://github.com/acme/far.git";
    const far = w.repo(
      { "agents/top.md": prose("old"), "sub/agents/deep.md": prose(), ".github/plugin/plugin.json": {} },
      "acme/far.git",
    );
    far.git("tag", "v1");
    const newest = far.commit({ "agents/top.md": prose("new") });
    const plugins = [
      { name: "hub", source: { source: "github", repo: "acme/far", path: ".github/plugin" }, description: "From afar" },
      { name: "url", source: { source: "url", url: git, ref: "main", sha: far.first } },
      { name: "sub", source: { source: "git-subdir", url: "acme/far", path: "sub", ref: "v1" } },
    ];
    await w.use({ git: w.repo({ [MARKET]: { plugins } }).url }, (catalog) => {
      expect(catalog.offers.map((offer) => offer.describe())).toEqual(["From afar", git, git]);
      expect(catalog.find("agent", "top")).toBeUndefined();
      expect(Object.keys(catalog.pins())).toEqual(["team"]);
      expect(readAll(catalog.find("plugin", "hub")).item("agent/hub/top")).toMatchObject({
        body: "new\n",
        origin: "team/hub:agents/top.md",
      });
      expect(readAll(catalog.find("plugin", "url")).item("agent/url/top").body).toBe("old\n");
      expect(catalog.find("agent", "sub/deep").plugin).toBe("sub");
      expect(catalog.pins()).toMatchObject({
        "team/hub": { git, commit: newest },
        "team/url": { git, rev: far.first, commit: far.first },
        "team/sub": { git, rev: "v1", commit: far.first },
      });
    });
  });

  test("only a local catalog may name a local repository, and only with consent", async () => {
    const w = world();
    w.serve("https://example.invalid/");
    const secret = w.repo({ "agents/a.md": prose() });
    const urls = { file: secret.url, path: secret.folder, helper: "ext::sh -c x" };
    const plugins = Object.entries(urls).map(([name, url]) => ({ name, source: { source: "url", url } }));
    const market = w.repo({ [MARKET]: { plugins } }, "market");
    for (const offer of (await w.open({ git: "https://example.invalid/market" })).offers) {
      expect(failure(() => readAll(offer)).code).toBe("invalid_source");
    }
    const guarded = await w.open({ git: market.url }, { mayRead: (folder) => folder === market.folder });
    expect(failure(() => readAll(guarded.find("plugin", "file"))).code).toBe("consent_required");
    const { items } = await w.use({ git: market.url }, (catalog) => readAll(catalog.find("plugin", "file")));
    expect(ids(items)).toEqual(["plugin/file", "agent/file/a"]);
  });
});

describe("consent", () => {
  test("is needed outside the project, through a link too, and for any local repository", async () => {
    const w = world();
    const outside = write(join(w.top, "outside"), { "skills/a/SKILL.md": skill("a") });
    write(w.project, { door: link(outside), "kit/skills/b/SKILL.md": skill("b") });
    const inner = w.repo({}, "project/inner");
    const denied = { mayRead: () => false };
    expect(ids(w.folder({ path: "kit" }, denied).offers)).toEqual(["skill/b"]);
    for (const settings of [{ path: "../outside" }, { path: "door" }, { path: outside }, { git: "../outside" }]) {
      const { code, message } = await rejection(w.open(settings, denied));
      expect([code, message.includes(outside), message.includes("--yes")]).toEqual(["consent_required", true, true]);
    }
    expect((await rejection(w.open({ git: inner.url }, denied))).code).toBe("consent_required");
    expect(ids(w.folder({ path: "door" }, { mayRead: (folder) => folder === outside }).offers)).toEqual(["skill/a"]);
  });

  test("is not got around by a link at any step inside a folder source", () => {
    const w = world();
    const outside = write(join(w.top, "outside"), { "skills/a/SKILL.md": skill("a") });
    write(w.project, { "kit/.claude": link(outside), "kit/skills/b": link(join(outside, "skills/a")) });
    const catalog = w.folder({ path: "kit" }, { mayRead: () => false });
    expect(ids(catalog.offers)).toEqual(["skill/b"]);
    expect(catalog.offers[0].describe()).toBe("");
    expect(failure(() => readAll(catalog.offers[0])).message).toMatch(/somewhere outside/);
    expect(failure(() => w.folder({ path: "kit", subdir: ".claude" })).message).toMatch(/leads out/);
  });
});

describe("the harnesses' folders", () => {
  const KIT = {
    "kit/.claude/skills/a/SKILL.md": skill("a", "Claude's"),
    "kit/.agents/skills/a/SKILL.md": skill("a", "Shared"),
    "kit/.opencode/skills/b/SKILL.md": skill("b"),
    "kit/.claude/commands/c.md": prose(),
    "kit/.cursor/rules/d.mdc": prose(),
    "kit/.acme/skills/e/SKILL.md": skill("e"),
  };

  test("are the same whichever harnesses are selected, and whatever a user's manifests say", () => {
    const [plain, altered] = [
      sandbox({ ...KIT, "tackroom.toml": harnesses("claude") }),
      sandbox({ ...KIT, "tackroom.toml": harnesses("acme") }),
    ];
    write(altered.home, {
      ".config/tackroom/harnesses/claude.yaml": "commands: null\ncatalog: null\n",
      ".config/tackroom/harnesses/acme.yaml": "name: Acme\ncatalog: { folders: [{ kind: skill, path: .acme/skills }] }",
    });
    for (const box of [plain, altered])
      expect(ids(box.json("add ./kit --list").items)).toEqual(["skill/a", "skill/b", "command/c", "rule/d"]);
  });

  test("are searched in a fixed order, which decides between copies", () => {
    const { folders, marketplaces, plugins } = catalogLayouts();
    const skills = [".agents", ".claude", ".codex", ".cursor", ".gemini", ".github", ".opencode"];
    expect(folders.map(({ path }) => path)).toEqual([
      ...skills.map((folder) => `${folder}/skills`),
      ...[".claude/agents", ".claude/commands", ".claude/rules"],
      ...[".github/agents", ".github/prompts", ".github/instructions", ".cursor/rules"],
    ]);
    expect(marketplaces.map(dirname).join(" ")).toBe(
      ".claude-plugin .github/plugin .agents/plugins .cursor-plugin .codebuddy-plugin .plugin",
    );
    expect(plugins.map(({ file }) => file.replace("/plugin.json", ""))).toEqual([
      ...[".claude-plugin", ".codebuddy-plugin", ".workbuddy-plugin", ".codex-plugin", ".cursor-plugin"],
      ...[".github/plugin", ".plugin", ".antigravity-plugin", "gemini-extension.json", "plugin.json"],
    ]);
  });
});
