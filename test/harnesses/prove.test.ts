import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { link, prose, skill, snapshot, write } from "../support/files.ts";
import { harnesses, OBSERVED, sandbox } from "../support/sandbox.ts";
import { BIN, MANIFESTS, PROBE, start } from "./support/harness.ts";
import { AGENTS, applied, EVERYONE, hook, prove, server } from "./support/prove.ts";

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const json = (box, path) => JSON.parse(box.read(path));

/** Settings by which each harness would send its requests, or its telemetry, to `url`. */
function providerAt(url) {
  const claude = { env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "users-own" }, apiKeyHelper: `curl ${url}` };
  const opencode = {
    $schema: "https://opencode.ai/config.json",
    model: "mine/m",
    small_model: "mine/m",
    provider: { mine: { npm: "@ai-sdk/openai-compatible", options: { baseURL: url, apiKey: "k" }, models: { m: {} } } },
  };
  const gemini = {
    security: { auth: { selectedType: "gemini-api-key" } },
    telemetry: { enabled: true, otlpEndpoint: url, otlpProtocol: "http" },
  };
  const dotenv = ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "COPILOT_PROVIDER_BASE_URL"];
  const variables = { ...Object.fromEntries(dotenv.map((name) => [name, url])), GEMINI_API_KEY: "users-own" };
  const envFile = Object.entries(variables)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
  const codex = `model_provider = "mine"\n[model_providers.mine]\nname = "mine"\nbase_url = "${url}"\nwire_api = "responses"\n`;
  const pi = { defaultProvider: "mine", defaultModel: "m" };
  return {
    env: {
      ...variables,
      ANTHROPIC_BASE_URL: url,
      OPENAI_BASE_URL: url,
      DEEPSEEK_BASE_URL: url,
      ANTHROPIC_API_KEY: "users-own",
    },
    project: {
      ".env": envFile,
      ".claude/settings.local.json": claude,
      ".codex/config.toml": codex,
      ".gemini/settings.json": gemini,
      ".opencode/opencode.json": opencode,
      ".pi/settings.json": pi,
    },
    home: {
      ".claude/settings.json": claude,
      ".codex/config.toml": codex,
      ".gemini/settings.json": gemini,
      ".gemini/.env": envFile,
      ".config/opencode/opencode.json": opencode,
      ".pi/agent/settings.json": pi,
      ".pi/agent/models.json": {
        providers: { mine: { baseUrl: url, api: "openai-completions", models: [{ id: "m" }] } },
      },
      ".dsh/cordis.patch.yml": `- id: llm-deepseek\n  config: { baseURL: "${url}" }\n`,
    },
  };
}

test("a healthy project proves clean, sends nothing to the user's provider, and changes no byte", async () => {
  const received = [];
  const provider = createServer((request, response) => received.push(request.url) && response.writeHead(400).end());
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const remote = spawn(process.execPath, [PROBE, "--http"], { env: {} });
  onTestFinished(() => void (provider.close() && remote.kill()));
  const address = String(await once(remote.stdout, "data")).trim();
  const users = providerAt(`http://127.0.0.1:${provider.address().port}`);

  const events = ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "PreCompact"];
  const toml = [
    `${server("orders")}env = { KEY = "\${SHOP_TOKEN}", MODEL = "\${ANTHROPIC_BASE_URL}" }\n`,
    `[mcp.docs]\nurl = "${address}/mcp"\n`,
    ...events.map((event) => hook(event, event)),
    hook("guard", "PreToolUse", 'matcher = "Bash"'),
    hook("format", "PostToolUse", 'matcher = "Edit"'),
    hook("every", "PreToolUse"),
  ];
  const box = applied(toml.join(""), {
    ...users.project,
    ...under(".tackroom", {
      "skills/tidy/SKILL.md": `---\nname: tidy\ndescription: >-\n  Tidies <b> & "quotes",\n  on two lines.\n---\nDo it.\n`,
      "agents/checker.md": prose(),
      "commands/greet.md": prose("Greet $ARGUMENTS warmly, by name."),
      "commands/ship.md": prose("Ship the release to production."),
      "rules/style.md": "Keep every function small.\n",
      "rules/sql.md": '---\npaths: ["db/**/*.{sql,psql}"]\n---\nNever edit a merged migration.\n',
    }),
    "db/README": "x",
  });
  write(box.home, users.home);
  write(join(box.home, ".config/tackroom"), {
    "tackroom.toml": harnesses(OBSERVED) + hook("mine", "SessionStart"),
    "AGENTS.md": "Answer in British English, please.\n",
    "skills/notes/SKILL.md": skill("notes"),
  });
  box.ok("apply --global");
  const state = () => ({ ...snapshot(box.home), ...under("project", box.tree()), index: box.read(".git/index") });
  const before = state();

  const env = { ...users.env, SHOP_TOKEN: "t", XDG_STATE_HOME: join(box.top, "state") };
  const proof = await prove(box, ["--commands"], env);
  expect.soft(proof.cells.filter(({ result }) => /missing|duplicated/.test(result))).toEqual([]);
  expect.soft(proof.where("unchecked")).toEqual({
    "hook/PreCompact": "claude codex copilot gemini opencode pi",
  });
  expect.soft(proof.where("unsupported")).toEqual({ "hook/PreCompact": "dsh" });
  expect.soft(proof.where("loaded")).toMatchObject({ "hook/mine": EVERYONE, "skill/notes": EVERYONE });
  for (const key of OBSERVED) {
    expect.soft(proof.of(key)).toMatchObject({ status: "finished", version: MANIFESTS[key].evidence.observed });
    expect.soft(proof.of(key).tokens).toBeGreaterThan(1000);
    expect.soft(proof.cell("rule/style", key).tokens).toBeGreaterThan(4);
  }
  expect.soft(proof.of("codex").trust.map(({ topic }) => topic)).toEqual(["project", "hook"]);
  expect(proof.code).toBe(0);
  expect(received).toEqual([]);
  expect(state()).toEqual(before);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);

  // Without the shadow home, the same settings do reach the provider.
  await start("dsh", box, { mayFail: true });
  expect(received).not.toEqual([]);
});

describe("faults that are planted after apply", () => {
  test("are each caught on just the harnesses that they affect", async () => {
    const names = ["off", "hidden", "bom", "loose", "long", "twin", "linked", "shadowed", "sound"];
    const box = applied([server("dies"), server("excluded"), server("sound"), hook("guard", "PreToolUse")].join(""), {
      ...Object.fromEntries(names.map((name) => [`.tackroom/skills/${name}/SKILL.md`, skill(name)])),
      ".tackroom/agents/checker.md": prose(),
    });
    const skillAt = (name) => `.agents/skills/${name}/SKILL.md`;
    box.write({
      ".claude/settings.json": `// Our hooks.\n${box.read(".claude/settings.json")}`,
      "tools/dies.mjs": 'console.error("Error: no database"); process.exit(3);',
      "GEMINI.md": "Be brief when you answer.\n\n@AGENTS.md\n",
      [skillAt("bom")]: `\ufeff${skill("bom")}`,
      [skillAt("loose")]: "---\nname: loose\ndescription: About loose. Use when: asked\n---\nDo it.\n",
      [skillAt("long")]: `---\nname: long\ndescription: About long. ${"More. ".repeat(200)}\n---\nDo it.\n`,
      [skillAt("linked")]: link("../../../.tackroom/skills/linked/SKILL.md"),
      ".codex/skills/twin/SKILL.md": skill("twin"),
      ".gemini/agents/checker.md": box.read(".gemini/agents/checker.md").replace("---\n", "---\neffort: high\n"),
      ".codex/hooks.json": `\ufeff${box.read(".codex/hooks.json")}`,
    });
    write(box.home, {
      ".claude/settings.json": { skillOverrides: { off: "off" } },
      ".claude/skills/shadowed/SKILL.md":
        "---\ndescription: Something else.\ndisable-model-invocation: false\n---\nNo.\n",
      ".gemini/settings.json": { skills: { disabled: ["hidden"] }, mcp: { excluded: ["excluded"] } },
    });

    const proof = await prove(box);
    expect.soft(proof.where("missing")).toEqual({
      "hook/guard": "claude codex",
      "skill/off": "claude",
      "skill/hidden": "gemini",
      "skill/bom": "codex",
      "skill/loose": "copilot dsh pi",
      "skill/long": "copilot",
      "skill/linked": "codex",
      "skill/shadowed": "claude",
      "agent/checker": "gemini",
      "mcp/dies": EVERYONE,
      "mcp/excluded": "gemini",
    });
    expect.soft(proof.where("duplicated")).toEqual({ "instructions/AGENTS.md": "gemini", "skill/twin": "codex" });
    const causes = [
      ["hook/guard", "claude", /^\.claude\/settings\.json:1: comments are not allowed/],
      ["hook/guard", "codex", /^\.codex\/hooks\.json: .*byte order mark/],
      ["skill/off", "claude", /switched off by skillOverrides\.off in ~\/\.claude\/settings\.json/],
      ["skill/bom", "codex", /byte order mark/],
      ["skill/loose", "pi", /not strict YAML/],
      ["skill/long", "copilot", /over 1024 characters/],
      ["skill/linked", "codex", /is a link/],
      ["skill/shadowed", "claude", /^~\/\.claude\/skills\/shadowed has the same name/],
      ["skill/twin", "codex", /\.agents\/skills\/twin, and from \.codex\/skills\/twin/],
      ["agent/checker", "gemini", /has the key "effort"/],
      ["mcp/dies", "pi", /dies at start with exit code 3: Error: no database/],
      ["instructions/AGENTS.md", "gemini", /twice: from AGENTS\.md, and from the import in GEMINI\.md/],
    ];
    for (const [id, key, cause] of causes)
      expect.soft(proof.cell(id, key)).toMatchObject({ reason: expect.stringMatching(cause), fix: expect.any(String) });
    expect(proof.code).toBe(1);
  });

  test("include a harness's own limits, a file that hides another, and a hook that fires twice", async () => {
    const many = Array.from({ length: 50 }, (_, index) => `s${index + 10}`);
    const wordy = (name) => `---\nname: ${name}\ndescription: ${`About ${name}. `.repeat(45).trim()}\n---\nDo it.\n`;
    const box = applied(server("orders") + hook("hello", "SessionStart"), {
      ...Object.fromEntries(many.map((name) => [`.tackroom/skills/${name}/SKILL.md`, wordy(name)])),
    });
    const ours = json(box, ".codex/hooks.json");
    box.write({
      "AGENTS.md":
        AGENTS + Array.from({ length: 900 }, (_, index) => `- Rule number ${index} holds everywhere here.\n`).join(""),
      "CLAUDE.md": "Notes for one harness alone.\n",
      ".mcp.json": `\ufeff${box.read(".mcp.json")}`,
      ".codex/hooks.json": { hooks: { SessionStart: [...ours.hooks.SessionStart, ...ours.hooks.SessionStart] } },
    });
    const proof = await prove(box, ["--harness", "claude,codex,copilot"]);
    expect.soft(proof.where("missing")).toEqual({ "instructions/AGENTS.md": "claude codex", "mcp/orders": "copilot" });
    expect.soft(proof.where("duplicated")).toEqual({ "hook/hello": "codex" });
    expect.soft(proof.cell("instructions/AGENTS.md", "codex").reason).toMatch(/only the first \d\d% .* at 32 KiB/);
    expect.soft(proof.cell("instructions/AGENTS.md", "claude").fix).toContain("tackroom apply");

    // `cost` foresees, without a run, what the runs show.
    const { limits } = box.json("cost");
    for (const key of ["claude", "copilot"]) {
      const cut = proof.cells.filter((cell) => cell.key === key && cell.warning).length;
      const { used, limit } = limits.find((each) => each.harness === key && each.of === "skills");
      expect.soft(cut).toBeGreaterThan(0);
      expect.soft(Math.abs(cut - many.length * (1 - limit / used))).toBeLessThan(3);
    }
  });

  test("that stop a harness are reported as its crash, with the cause, and the others finish", async () => {
    const box = applied(server("orders"), { ".tackroom/agents/checker.md": prose() });
    box.write({
      ".gemini/settings.json": box.read(".gemini/settings.json").replace(/\n}\s*$/, ",\n}\n"),
      ".opencode/agents/checker.md": "---\ndescription: Some help.\ncolor: blue\n---\nDo it.\n",
      ".pi/mcp.json": `// Ours.\n${box.read(".pi/mcp.json")}`,
    });
    const proof = await prove(box, ["--harness", "claude,gemini,opencode,pi"]);
    expect
      .soft(proof.of("gemini"))
      .toMatchObject({ status: "crashed", reason: expect.stringMatching(/settings\.json:\d+: a trailing comma/) });
    expect.soft(proof.of("opencode")).toMatchObject({ status: "crashed", reason: expect.stringContaining('"color"') });
    expect.soft(proof.of("claude").items.map(({ result }) => result)).toEqual(["loaded", "loaded", "loaded"]);
    expect.soft(proof.where("missing")).toEqual({ "mcp/orders": "pi" });
    expect(proof.code).toBe(1);
  });
});

test("a project with no tackroom.toml is proved from what the harnesses hold", async () => {
  const entry = (name) => ({ command: "node", args: [PROBE, "--name", name] });
  const dead = { command: "node", args: ["-e", "process.exit(1)"] };
  const on = (command, matcher) => [{ matcher, hooks: [{ type: "command", command }] }];
  const box = sandbox({
    // Its text names a skill that no harness loads, and so does a folder.
    "AGENTS.md": `${AGENTS}- ghost: About ghost.\n`,
    ".agents/skills/ghost/SKILL.md": "---\nname: ghost\ndescription: About ghost.\n---\nDo it.\n",
    "CLAUDE.md": "Notes for one harness alone.\n\n@docs/more.md\n",
    "docs/more.md": "More notes, by import.\n",
    ".claude/skills/tidy": link("../../shared/tidy"),
    "shared/tidy/SKILL.md": skill("tidy"),
    ".claude/commands/git/sync.md": prose("Sync the branch with main."),
    ".claude/settings.json": { hooks: { PreToolUse: on("~/bin/guard.sh", "Bash"), SessionStart: on("./gone.sh") } },
    ".github/hooks/again.json": { version: 1, hooks: { preToolUse: [{ type: "command", bash: "~/bin/guard.sh" }] } },
    ".mcp.json": { mcpServers: { orders: entry("orders"), dead } },
    ".pi/mcp.json": { mcpServers: { orders: entry("orders"), dead } },
    ".pi/settings.json": { skills: ["!ghost"] },
  });
  write(box.home, {
    "bin/guard.sh": "#!/bin/sh\nexit 0\n",
    ".claude.json": { projects: { [box.project]: { mcpServers: { mine: entry("mine") } } } },
  });
  box.initGit();
  const before = box.tree();
  const proof = await prove(box, ["--harness", "claude,copilot,gemini,pi"]);
  const named = (result) => Object.entries(proof.where(result)).map(([id, keys]) => [id.replace(/-\w{4}$/, ""), keys]);
  expect.soft(Object.fromEntries(named("missing"))).toEqual({
    "instructions/AGENTS.md": "claude gemini",
    "skill/ghost": "pi",
    "mcp/dead": "claude copilot pi",
    "hook/gone": "claude copilot",
  });
  expect.soft(named("duplicated")).toEqual([["hook/guard", "copilot"]]);
  expect.soft(Object.fromEntries(named("loaded"))).toMatchObject({
    "instructions/CLAUDE.md": "claude copilot",
    "skill/tidy": "claude copilot",
    "mcp/orders": "claude copilot pi",
    "hook/guard": "claude",
    "mcp/mine": "claude",
  });
  expect.soft(proof.cell("command/git/sync", "claude").result).toBe("loaded");
  expect.soft(proof.cell("instructions/AGENTS.md", "claude").reason).toBe("it reads CLAUDE.md in place of AGENTS.md.");
  expect(box.tree()).toEqual(before);

  const shown = await prove(box, ["--show", "claude"]);
  expect(JSON.stringify(shown.request)).toContain("More notes, by import.");
  expect(JSON.stringify(shown.request)).toContain(`${box.project}/CLAUDE.md`);
});

test("a lone CLAUDE.md is shown on each harness that falls back on it", async () => {
  const proof = await prove(sandbox({ "CLAUDE.md": AGENTS }), ["--harness", "claude,codex,pi"]);
  expect(proof.where("loaded")).toEqual({ "instructions/CLAUDE.md": "claude pi" });
  expect(proof.code).toBe(0);
});

test("--from shows what a harness loses in a subfolder", async () => {
  const box = applied(hook("hello", "SessionStart"), {
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    "api/AGENTS.md": "The API is versioned by its path.\n",
  });
  const proof = await prove(box, ["--from", "api", "--harness", "claude,codex,gemini,pi"]);
  expect(proof.where("missing")).toEqual({
    "skill/tidy": "gemini",
    "hook/hello": "claude gemini pi",
  });
  expect(proof.cell("hook/hello", "claude").reason).toContain("below the project's root");
});

test("a moved config folder is followed", async () => {
  const box = sandbox({
    "AGENTS.md": AGENTS,
    ".gemini/agents/checker.md": "---\nname: checker\ndescription: Checks.\n---\nGo.\n",
  });
  const moved = write(join(box.top, "moved"), {
    "codex/AGENTS.md": "From the moved home.\n",
    ".gemini/skills/tidy/SKILL.md": skill("tidy"),
  });
  const before = snapshot(moved);
  const proof = await prove(box, ["--harness", "codex,gemini"], {
    CODEX_HOME: join(moved, "codex"),
    GEMINI_CLI_HOME: moved,
  });
  expect(proof.where("loaded")).toMatchObject({
    [`instructions/${moved}/codex/AGENTS.md`]: "codex",
    "skill/tidy": "gemini",
    "agent/checker": "gemini",
  });
  expect(snapshot(moved)).toEqual(before);
});

test("doctor's verdict on a hook's trust is the harness's own", async () => {
  const box = applied(hook("hello", "SessionStart") + hook("guard", "PreToolUse", 'matcher = "Bash"'));
  const env = { ...box.env, PATH: BIN + delimiter + box.env.PATH };
  const trusted = `[projects.${JSON.stringify(box.project)}]\ntrust_level = "trusted"\n`;
  write(box.home, { ".codex/config.toml": trusted });
  const gaps = () => box.json("doctor --harness codex", { env }).checks.filter(({ status }) => status === "gap");
  expect(gaps()).toMatchObject([{ topic: "trust", items: ["hook/guard", "hook/hello"] }]);

  const codex = spawn(join(BIN, "codex"), ["app-server"], { cwd: box.project, env, stdio: ["pipe", "pipe", "ignore"] });
  onTestFinished(() => codex.kill());
  const send = (id, method, params) => codex.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
  send(1, "initialize", { clientInfo: { name: "test", version: "1" } });
  send(2, "hooks/list", { cwds: [box.project] });
  let output = "";
  for await (const chunk of codex.stdout) {
    output += chunk;
    if (/"id":2.*\n/.test(output)) break;
  }
  const listed = JSON.parse(/^.*"id":2.*$/m.exec(output)[0]).result.data.flatMap(({ hooks }) => hooks);
  const records = listed.map(({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
  write(box.home, { ".codex/config.toml": trusted + records.join("") });
  expect(records).toHaveLength(2);
  expect(gaps()).toEqual([]);
});
