import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { scenario } from "./shape.ts";

const CATALOG = {
  "skills/pdf/SKILL.md": skill("pdf"),
  "skills/twin/SKILL.md": skill("twin"),
  "agents/twin.md": prose(),
  "mcp/db.toml": 'command = "db-server"\n',
};
const MARKETPLACE = {
  ".claude-plugin/marketplace.json": {
    name: "market",
    plugins: [
      { name: "lint", source: "./lint", description: "Lints." },
      { name: "format", source: "./format" },
      { name: "far", source: { source: "url", url: "https://example.com/far.git" } },
      { name: "lost", source: 5 },
    ],
  },
  "lint/.claude-plugin/plugin.json": { name: "lint" },
  "lint/skills/fix/SKILL.md": skill("fix"),
  "format/skills/fix/SKILL.md": skill("fix"),
};

test("add, update, disable, enable and remove", () => {
  needs("a script as git");
  const { on, names, kept } = scenario("sources");
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex") });
  const { works, refuses } = on(box);
  const catalog = box.repo(CATALOG);
  names.catalog = catalog.url;
  write(join(box.top, "market"), MARKETPLACE);
  write(join(box.top, "empty"), {});
  works("add {catalog} --list");
  works("add ../market --list");
  refuses("invalid_source", "add https://example.com/../kit.git --list");
  refuses("source_unreadable", "add {catalog}-gone --list");
  refuses("empty_source", "add ../empty --all");
  refuses("unknown_item", "add {catalog} skill/none");
  refuses("ambiguous_item", "add {catalog} twin");
  refuses("ambiguous_item", "add ../market skill/fix");
  refuses("consent_required", "add {catalog} --all");
  const slow = write(join(box.top, "slow"), { git: "#!/bin/sh\nexec sleep 60\n" });
  const env = { PATH: slow + delimiter + box.env.PATH, TACKROOM_GIT_TIMEOUT: "0.1" };
  refuses("git_timeout", "add {catalog}-slow --list", { env });
  works("add {catalog} skill/pdf --as paper --harness claude --local --dry-run");
  works("add {catalog} --all --name team --yes");
  refuses("name_taken", "add ../market plugin/lint --name team");

  catalog.commit({ "skills/pdf/SKILL.md": skill("pdf", "Anew.") });
  refuses("unknown_source", "update none");
  works("update team --dry-run");
  works("update");
  works("disable skill/pdf agent/twin");
  works("list");
  works("enable skill/pdf agent/twin");
  works("remove skill/pdf mcp/db");
  refuses("unknown_item", "remove skill/none");

  const config = box.read("tackroom.toml");
  box.write({ "tackroom.toml": `${config}\n[sources.far]\npath = "../market"\n[plugins.lint]\nsource = "far"\n` });
  refuses("consent_required", "apply # a folder outside the project");
  box.write({ "tackroom.toml": config });

  const state = join(box.home, ".local/state/tackroom/scopes");
  write(join(state, readdirSync(state)[0]), { "claims.json": "{" });
  refuses("invalid_state", "apply # damaged state");
  kept();
});

test("adopt, and items that tackroom does not manage", () => {
  needs("links");
  const { on, kept } = scenario("adopt");
  const server = (command) => ({ mcpServers: { db: { command } } });
  const held = {
    ".claude/skills/pdf/SKILL.md": skill("pdf"),
    ".claude/agents/helper.md": `---\nname: helper\ndescription: Helps.\n---\nHelp.\n`,
    ".mcp.json": server("one"),
  };
  on(sandbox(held)).works("init --harness claude,codex --adopt");

  const box = sandbox({ ...held, "tackroom.toml": harnesses("claude", "gemini") });
  const { works, finds, refuses } = on(box);
  box.write({ ".gemini/settings.json": server("other") });
  works("adopt");
  refuses("unmanaged_item", "remove skill/pdf");
  refuses("unsupported", "disable mcp/db");
  box.write({ ".claude/agents/helper.md.disabled": "In the way.\n" });
  refuses("path_taken", "disable agent/helper");
  box.write({ ".claude/agents/helper.md.disabled": null });
  finds("invalid_item", "adopt --all --dry-run");
  works("adopt mcp/db skill/pdf --prefer claude --as-found");
  kept();
});
