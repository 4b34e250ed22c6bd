import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { manifest, REGISTRY, TOKEN } from "../capsules/support.ts";
import { skill } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { scenario } from "./shape.ts";

const PLUGINS = {
  "capsules/review/capsule.md": manifest(
    "review",
    `capabilities:
  mcp: { docs: docs.json }
  plugins: [lint, { name: far, git: "https://example.com/far.git", rev: v2, subdir: plugins }]
`,
  ),
  "capsules/review/docs.json": { type: "http", url: "https://example.com/mcp", headers: { Accept: "text/plain" } },
  "capsules/review/lint/.claude-plugin/plugin.json": { name: "lint" },
  "capsules/review/lint/skills/fix/SKILL.md": skill("fix"),
};

test("keeping a registry", () => {
  const { on, kept } = scenario("registry");
  const box = sandbox({ file: "" });
  const { works, finds, refuses } = on(box);
  box.initGit();
  refuses("no_registry", "capsule list # none");
  refuses("path_taken", "capsule init file");
  refuses("not_a_registry", "capsule list --registry ./");
  refuses("unknown_source", "capsule list --registry team");
  works("capsule init .");
  works("capsule new billing");
  refuses("name_taken", "capsule new billing # again");
  refuses("invalid_name", "capsule new Billing!");
  works("capsule init . # again");
  works("capsule index --check");
  box.write({ "capsules/billing/role.md": "Mind the invoices.\n" });
  finds("stale_index", "capsule index --check # stale");
  works("capsule index");
  box.gitIn(box.project)("add", "--all");
  works("capsule index --check --staged");
  box.write({ "capsules/torn/capsule.md": manifest("torn", "colour: red\n") });
  finds("invalid_registry", "capsule index # invalid");
  finds("invalid_registry", "capsule index --check # invalid");
  finds("invalid_capsule", "capsule list # invalid");
  refuses("invalid_capsule", "capsule equip torn");
  works("capsule delete torn");
  refuses("unknown_capsule", "capsule delete torn # again");
  refuses("inside_registry", "capsule apply billing");
  const hook = readFileSync(join(box.project, ".git/hooks/pre-commit"), "utf8");
  box.write({ ".git/hooks/pre-commit": hook.trimEnd().replace(/\n.*$/, "\n") });
  refuses("invalid_hook", "capsule init . # half a block in the hook");
  kept();
});

test("using capsules", () => {
  const { on, names, kept } = scenario("capsules");
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex") });
  const { works, refuses } = on(box);
  names.url = box.repo({ ...REGISTRY, ...PLUGINS }, "registry").url;
  const env = TOKEN;
  works("capsule list --registry ../registry --print");
  refuses("missing_variables", "capsule equip billing --registry ../registry");
  refuses("budget_too_small", "capsule equip billing --registry ../registry --budget 1", { env });
  works("capsule equip billing --registry ../registry --budget 200", { env });
  works("capsule equip billing --registry {url} --print", { env });
  works("capsule capabilities billing --registry ../registry");
  works("capsule capabilities review --registry {url}");
  refuses("read_only_registry", "capsule new more --registry {url}");
  refuses("consent_required", "capsule apply billing --registry ../registry");
  works("capsule apply billing --registry ../registry --harness claude --local --dry-run");
  works("capsule apply billing --registry ../registry --yes");
  works("capsule agent support billing tax --description Supports. --yes");
  works("capsule list");
  works("capsule remove-agent support");
  works("capsule remove billing");
  refuses("not_attached", "capsule remove billing # again");
  const source = (name) => `[sources.${name}]\npath = "../registry"\n`;
  box.write({ "tackroom.toml": harnesses("claude") + source("one") + source("two") });
  refuses("ambiguous_registry", "capsule equip tax");
  kept();
});
