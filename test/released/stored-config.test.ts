// What users write by hand in each released format, with every key.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { fleet } from "../fleet/support.ts";
import { SENDS_INSTRUCTIONS, workshop } from "../prove/support.ts";
import { prose, skill, write } from "../support/files.ts";
import { harnesses } from "../support/sandbox.ts";
import { filesIn, stored } from "./stored.ts";

function argumentsOf(box, words) {
  box.ok(`run ${words} --foreground`, { env: { EXIT_AT_ONCE: "0" } });
  return JSON.parse(readFileSync(join(box.env.STAGE, "foreground.start"), "utf8")).args;
}

test("a tackroom.toml of format 1 means what it meant", () => {
  const box = stored("config-1", fleet({}, { name: "project" }));
  const team = box.repo({}, "team");
  team.git("tag", "v1");
  const revised = ([path, text]) => [path, text.replace(/(F|f)irst(.)edition/, "Second$2edition")];
  team.commit(Object.fromEntries(Object.entries(filesIn(team.folder)).map(revised)));
  expect(box.json("apply --yes")).toMatchObject({ code: 0, conflicts: [] });

  const holds = (path, ...texts) => {
    for (const text of texts) expect(box.read(path), path).toContain(text);
  };
  holds(".claude/rules/old-style.md", "First edition.", "Above the rule.");
  holds(".claude/skills/old-pdf/SKILL.md", "First edition.", "Use A4.", "Answer in English.", "Skills are brief.");
  holds(".claude/skills/pdf/SKILL.md", "Second edition.");
  holds(".claude/agents/old-helper.md", "First edition.", "Above the agent.", "Agents report back.");
  holds(".claude/commands/old-greet.md", "First edition.", "Above the command.");
  holds(".claude/skills/old-lint-fix/SKILL.md", "First edition.");
  holds(".claude/skills/refunds/SKILL.md", "Refund.");
  holds(".claude/agents/support.md", "Answers customers.", "Mind the invoices.");
  holds(".claude/skills/design-tutor/SKILL.md", "name: design-tutor");
  holds("AGENTS.md", "Use tabs.", "recover");
  holds(".opencode/agents/checker.md", "temperature: 0.2");
  holds(".codex/agents/checker.toml", '"gpt-standard"');
  holds(".claude/settings.local.json", "fleet");
  const tree = box.tree();
  expect(["pdf", "old-pdf", "here", "off"].map((name) => tree[`.claude/skills/${name}`])).toEqual([
    "folder",
    "-> ../../.agents/skills/old-pdf",
    "-> ../../.agents/skills/here",
    undefined,
  ]);
  expect(JSON.parse(box.read(".mcp.json")).mcpServers).toMatchObject({
    own: { command: "own-server", args: ["--quiet"], env: { LEVEL: "warn" } },
    docs: { type: "sse", url: "https://example.com/docs", headers: { Authorization: "Bearer ${DOCS_TOKEN}" } },
    search: { type: "http", url: "https://example.com/search" },
  });
  expect(parseToml(box.read(".codex/config.toml")).mcp_servers).toMatchObject({
    "old-db": { command: "first-edition" },
    own: { startup_timeout_sec: 20 },
  });

  const list = box.json("list");
  expect(list.harnesses.map(({ key }) => key)).toEqual(["claude", "codex", "opencode", "gemini"]);
  const reach = Object.fromEntries(list.items.map((item) => [item.name, Object.keys(item.harnesses).sort().join()]));
  expect(reach).toMatchObject({
    ...Object.fromEntries(
      "old-style old-helper old-greet old-note old-lint/fix docs refunds support project-memory"
        .split(" ")
        .map((name) => [name, "claude"]),
    ),
    "old-db": "codex",
    "old-pdf": "claude,codex",
    "AGENTS.md": "claude,codex",
  });

  const tried = (name) => box.json(`hook test ${name} --harness claude --yes`).harnesses[0];
  expect(tried("guard")).toMatchObject({ outcome: "denied", reason: "Not in strict mode." });
  expect(tried("broken").outcome).toBe("denied");
  expect(tried("old-note").context).toBe("First edition.");
  const [guard] = JSON.parse(box.read(".claude/settings.json")).hooks.PreToolUse.filter((each) =>
    each.matcher?.split("|").includes("Bash"),
  );
  // The harness is given a little longer than the hook's 10 seconds, and far less than the default minute.
  expect(guard.hooks[0].timeout).toBeLessThan(20);

  expect(argumentsOf(box, "--model standard").slice(-2)).toEqual(["--model", "gpt-launched"]);
  expect(argumentsOf(box, "claude --model top")).toEqual(["--model", "claude-top"]);
  box.launch("claude");
  expect(box.tmux("show-options", "-t", "=project/claude:")).not.toContain("status-right");
  expect(box.tmux("list-keys", "-T", "prefix")).not.toContain("peek");
});

test("manifests of format 1 place each kind, and start, try and pack their harness", () => {
  const files = {
    "tackroom.toml": `${harnesses("acme", "claude")}
[mcp.db]
command = "db-server"
env = { KEY = "\${DB_KEY}" }
[hooks.guard]
event = "PreToolUse"
matcher = "Bash"
command = "echo No. >&2; exit 2"
`,
    "AGENTS.md": "Prices are whole cents, never floats.\n",
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    ".tackroom/rules/style.md": "Write plainly.\n",
    ".tackroom/agents/checker.md":
      "---\ndescription: Checks.\nmodel: top\neffort: max\ntools: Grep\ncolor: red\n---\nCheck.\n",
    ".tackroom/commands/greet.md": prose("Greet $ARGUMENTS."),
  };
  const box = stored("manifest-1", fleet(files));
  const { harnesses: known } = box.json("harnesses");
  const named = (wanted) => known.find(({ key }) => key === wanted);
  expect(named("acme")).toMatchObject({ name: "Acme", installed: true, evidence: "observed on 1.2.3" });
  expect(named("claude")).toMatchObject({
    name: "Our Claude",
    capabilities: {
      skill: { project: { locations: [".ours/skills"] } },
      command: { project: { installsAs: "skill" } },
    },
  });

  expect(box.json("apply").trust).toContainEqual({ harness: "acme", step: "Trust the folder" });
  expect(box.read("ACME.md")).toContain("@AGENTS.md");
  expect(box.read(".acme/skills/tidy/SKILL.md")).toBe(skill("tidy"));
  expect(box.read(".acme/rules/style.md")).toMatch(/when: always\n.*Write plainly/s);
  for (const line of ["id: checker", "about: Checks.", "brain: rocket-4", "think: high", "search", "tint: red"])
    expect(box.read(".acme/agents/checker.md")).toContain(line);
  expect(parseToml(box.read(".acme/commands/greet.toml")).text).toContain("Greet <args>.");
  expect(JSON.parse(box.read(".acme/servers.json"))).toEqual({
    version: 1,
    servers: { db: { run: ["db-server"], vars: { KEY: "%DB_KEY%" } } },
  });
  expect(JSON.parse(box.read(".acme/hooks.json")).hooks.beforeTool).toMatchObject([
    { matcher: expect.stringContaining("sh") },
  ]);
  expect(box.json("hook test guard --harness acme").harnesses).toMatchObject([
    { payload: { tool: { name: "sh" } }, reply: { block: true, why: "No." } },
  ]);
  box.write({ ".acme/settings.json": { off: ["tidy"] } });
  expect(box.json("list").items.find(({ name }) => name === "tidy").harnesses.acme.state).toBe("held");

  const rules = join(box.project, ".acme/rules");
  expect(argumentsOf(box, "rocket --effort high --task Fix").join(" ")).toBe(
    `chat --rules ${rules} --model rocket --think 9 Fix`,
  );
  write(box.home, { ".acme/skills/a/SKILL.md": skill("a"), ".acme/sessions/one": "", ".acme/login.json": {} });
  expect(box.json("profile add work --harness acme --share-history").linked).toEqual(["skills", "sessions"]);

  const [plugin] = JSON.parse(
    box.ok("pack skill/tidy mcp/db --out plugins --harness acme --version 1.0.0 --json").stdout,
  ).plugins;
  expect(plugin).toMatchObject({
    install: [`acme plugin add ${plugin.path}`],
    validate: [`acme plugin check ${plugin.path}`],
  });
  expect(JSON.parse(box.read("plugins/acme/acme.json"))).toEqual({ name: "shop", version: "1.0.0" });
  expect(Object.keys(JSON.parse(box.read("plugins/acme/servers.json")).servers)).toEqual(["db"]);
});

test("a manifest of format 1 serves prove, doctor and cost", () => {
  const box = stored(
    "manifest-1",
    workshop({ "tackroom.toml": harnesses("acme"), "AGENTS.md": "Prices are whole cents.\n" }),
  );
  box.install("acme", `if (process.argv.includes("--once")) { ${SENDS_INSTRUCTIONS} }`);
  box.ok("apply");
  expect(box.json("prove").harnesses).toMatchObject([{ status: "finished", items: [{ result: "loaded" }] }]);
  expect(box.json("doctor").checks).toContainEqual(
    expect.objectContaining({ topic: "readiness", fix: expect.stringContaining("mkdir .acme/notes") }),
  );
  expect(box.json("cost").limits).toContainEqual(expect.objectContaining({ of: "instructions", limit: 4096 }));
});
