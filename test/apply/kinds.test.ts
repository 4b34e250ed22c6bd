import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, prose, skill } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { jsonc, markdown, noticesOn, toml } from "../support/parse.ts";
import { ALL, harnesses, NO_LINKS, sandbox } from "../support/sandbox.ts";

function applied(keys, files, config = "") {
  const box = sandbox({ "tackroom.toml": harnesses(keys) + config, ...files });
  const plan = box.json("apply");
  expect(plan.code, JSON.stringify(plan)).toBe(0);
  return { ...box, plan, written: plan.drift.map(({ path }) => path).sort() };
}

describe("instructions", () => {
  const own = { "AGENTS.md": "Use tabs.\n" };

  test("get a shim only where one is needed", () => {
    const box = applied(ALL, own);
    expect(box.written).toEqual([".gemini/settings.json"]);
    expect(jsonc(box.read(".gemini/settings.json")).context.fileName).toContain("AGENTS.md");
    expect(box.read("AGENTS.md")).toBe("Use tabs.\n");
  });

  test("drift once a CLAUDE.md hides them, and again once it is gone", () => {
    const box = applied(["claude"], own);
    box.write({ "CLAUDE.md": "Mine.\n" });
    expect(box.json("status")).toMatchObject({ code: 1, drift: [{ path: ".claude/CLAUDE.md", state: "missing" }] });
    box.ok("apply");
    box.write({ "CLAUDE.md": null });
    expect(box.json("status").drift).toMatchObject([{ path: ".claude/CLAUDE.md", state: "orphaned" }]);
  });

  test.each([
    ["imports them", "Mine.\n\n@AGENTS.md\n"],
    ["is a link to them", link("AGENTS.md")],
  ])("need no shim where CLAUDE.md %s", (_how, content) => {
    expect(applied(["claude"], { ...own, "CLAUDE.md": content }).written).toEqual([]);
  });

  test("are said to arrive twice only where the harness follows the import", () => {
    const twice = (file) => noticesOn(applied(["copilot"], { ...own, [file]: "Mine.\n@AGENTS.md\n" }).plan, "copilot");
    expect([twice("CLAUDE.md"), twice("GEMINI.md")]).toEqual([expect.stringContaining("may arrive twice"), ""]);
  });

  test("get an import, and no link, where a link was checked out as text", () => {
    expect(applied(["claude"], { ...own, "CLAUDE.md": "AGENTS.md" }).read(".claude/CLAUDE.md")).toContain(
      "@../AGENTS.md",
    );
  });
});

describe("a rule with paths", () => {
  const rule = { ".tackroom/rules/web.md": '---\npaths: ["src/*.{ts,tsx}"]\n---\nNo default exports.\n' };

  test("is scoped where the harness can, and the others are told where it is", () => {
    const box = applied(["claude", "copilot", "codex"], rule);
    expect(box.written).toEqual([".claude/rules/web.md", "AGENTS.md"]);
    expect(markdown(box.read(".claude/rules/web.md"))).toEqual({
      paths: ["src/*.{ts,tsx}"],
      body: "No default exports.",
    });
    expect(box.read("AGENTS.md")).toContain("read `.claude/rules/web.md`");
    expect(noticesOn(box.plan, "codex")).toContain("cannot scope a rule");
  });

  test("is pointed to at its source, where none can", () => {
    const text = applied(["codex"], rule).read("AGENTS.md");
    expect(text).toContain("matches `src/*.{ts,tsx}`, read `.tackroom/rules/web.md`");
    expect(text).not.toContain("No default exports.");
  });

  test("names what a negated glob leaves out, and a misspelt key is pointed out", () => {
    const box = applied(["codex"], {
      ".tackroom/rules/a.md": '---\npaths: ["src/**", "!src/gen/**"]\n---\nText.\n',
      ".tackroom/rules/b.md": "---\npath: src/**\n---\nText.\n",
    });
    expect(box.read("AGENTS.md")).toContain("matches `src/**` but not `src/gen/**`,");
    expect(box.plan.notices[0].message).toContain('has "path" and no "paths"');
  });

  test("is not counted as installed in an AGENTS.md that the harness passes over", () => {
    const box = applied(["codex"], { ...rule, "AGENTS.override.md": "Mine." });
    expect(noticesOn(box.plan, "codex")).toContain("rule/web: not installed: it does not read AGENTS.md");
  });

  test("has its braces spelled out where commas separate globs", () => {
    const text = applied(["copilot"], rule).read(".github/instructions/web.instructions.md");
    expect(markdown(text).applyTo).toBe("src/*.ts,src/*.tsx");
  });
});

describe("a skill", () => {
  const tidy = { ".tackroom/skills/tidy/SKILL.md": skill("tidy"), ".tackroom/skills/tidy/run.sh": "#!/bin/sh\n" };

  test("is one tree, with a relative link to the folder for each harness that does not read it", () => {
    needs("modes");
    const box = applied(ALL, tidy);
    expect(box.written).toEqual([".agents/skills/tidy", ".claude/skills/tidy", ".codebuddy/skills/tidy"]);
    expect(readlinkSync(join(box.project, ".claude/skills/tidy"))).toBe("../../.agents/skills/tidy");
    expect(box.tree()).toMatchObject({
      ".agents/skills/tidy/SKILL.md": `644 ${skill("tidy")}`,
      ".agents/skills/tidy/run.sh": "755 #!/bin/sh\n",
    });
  });

  test("whose SKILL.md is a link becomes a real file, as Codex skips a linked one", () => {
    const box = applied(["codex"], {
      "tidy.md": skill("tidy"),
      ".tackroom/skills/tidy/SKILL.md": link("../../../tidy.md"),
    });
    expect(box.tree()[".agents/skills/tidy/SKILL.md"]).toBe(`644 ${skill("tidy")}`);
  });

  test("changes between links and copies", () => {
    needs("modes");
    const box = applied(["claude", "codex"], tidy);
    const linked = box.tree();
    box.write({ "tackroom.toml": `method = "copy"\n${box.read("tackroom.toml")}` });
    box.ok("apply");
    expect(box.tree()[".claude/skills/tidy/run.sh"]).toBe("755 #!/bin/sh\n");
    box.write({ "tackroom.toml": harnesses("claude", "codex") });
    box.ok("apply");
    expect(box.tree()).toEqual(linked);
  });

  test("is copied where links fail, and the committed lock does not show it", () => {
    needs("links");
    const lock = applied(["claude", "codex"], tidy).read("tackroom.lock");
    const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ...tidy });
    box.ok("apply", NO_LINKS);
    expect(box.tree()[".claude/skills/tidy/SKILL.md"]).toBe(`644 ${skill("tidy")}`);
    expect(box.read("tackroom.lock")).toBe(lock);
    box.ok("status");
  });

  test("that lives in the shared tree is only linked, and outlasts uninstall", () => {
    const box = applied(
      ["claude", "codex"],
      { ".agents/skills/own/SKILL.md": skill("own") },
      "[skills.own]\nin-place = true\n",
    );
    expect(box.written).toEqual([".claude/skills/own"]);
    box.ok("uninstall");
    expect(box.read(".agents/skills/own/SKILL.md")).toBe(skill("own"));
  });

  test("has a long description cut at a sentence's end, and its name set to its folder's", () => {
    const sentence = `${"word ".repeat(59)}ends.`;
    const text = `---\nname: Other Name\ndescription: ${Array(5).fill(sentence).join(" ")}\nlicense: MIT\n---\nBody\n`;
    const box = applied(["codex"], { ".tackroom/skills/long/SKILL.md": text });
    expect(markdown(box.read(".agents/skills/long/SKILL.md"))).toEqual({
      name: "long",
      description: Array(3).fill(sentence).join(" "),
      license: "MIT",
      body: "Body",
    });
  });

  test("that only the user may start says so to Codex, and is reported where that cannot hold", () => {
    const text = "---\ndescription: Wipes.\ndisable-model-invocation: true\n---\nWipe.\n";
    const box = applied(["claude", "codex", "opencode"], { ".tackroom/skills/wipe/SKILL.md": text });
    expect(box.read(".agents/skills/wipe/agents/openai.yaml")).toContain("allow_implicit_invocation: false");
    expect(box.plan.notices).toMatchObject([{ level: "warning", harnesses: ["opencode"] }]);
  });

  test("whose joined name is too long for a loader is shortened", () => {
    const path = `.tackroom/skills/${"group".repeat(8)}/${"name".repeat(8)}/SKILL.md`;
    const { written } = applied(["codex"], { [path]: skill("any") });
    expect(written).toEqual([expect.stringMatching(/^\.agents\/skills\/(group){8}-(name){4}-[0-9a-f]{6}$/)]);
  });

  test("for one harness goes where the others do not read, or the leak is reported", () => {
    const only = (key, keys) => applied(keys, tidy, `[skills.tidy]\nharnesses = ["${key}"]\n`);
    expect(only("gemini", ["gemini", "codex"]).written).toEqual([".gemini/skills/tidy"]);
    expect(noticesOn(only("claude", ["claude", "copilot"]).plan, "copilot")).toContain("reaches it all the same");
  });

  test("is refused, with its twin, where both would install under one name", () => {
    needs("any file name");
    const box = sandbox({
      "tackroom.toml": harnesses("codex"),
      ...tidy,
      ".tackroom/skills/Tidy/SKILL.md": skill("Tidy"),
    });
    expect(box.run("apply")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("would install under one name"),
    });
    expect(box.has(".agents")).toBe(false);
  });
});

describe("an agent", () => {
  const agent = (fields) => ({
    ".tackroom/agents/check.md": `---\ndescription: Checks.\n${fields}\n---\nUse the Read tool, not \`the Read tool\`.\n`,
  });

  test("has its tools, model class and effort in each harness's words", () => {
    const box = applied(ALL, agent("model: standard\neffort: max\ntools: Read, Grep\ncolor: blue"));
    const fields = (path) => markdown(box.read(path));
    expect(fields(".claude/agents/check.md")).toMatchObject({
      model: "opus",
      effort: "max",
      tools: "Read, Grep",
      color: "blue",
    });
    expect(fields(".gemini/agents/check.md")).toEqual({
      name: "check",
      description: "Checks.",
      tools: ["read_file", "grep_search"],
      body: "Use the read_file tool, not `the Read tool`.",
    });
    // OpenCode does not start with a colour that it does not know.
    expect(fields(".opencode/agents/check.md")).toEqual({
      description: "Checks.",
      mode: "subagent",
      options: { reasoningEffort: "xhigh" },
      permission: { "*": "deny", read: "allow", grep: "allow" },
      body: "Use the read tool, not `the Read tool`.",
    });
    expect(fields(".github/agents/check.agent.md")).toMatchObject({
      tools: ["read", "grep", "read/readFile", "search/textSearch"],
      "reasoning-effort": "max",
    });
    expect(fields(".github/agents/check.agent.md").model).toBeUndefined();
    const codex = toml(box.read(".codex/agents/check.toml"));
    expect(codex).toMatchObject({ model_reasoning_effort: "max", sandbox_mode: "read-only" });
    expect(codex.model).toBeUndefined();
    expect(noticesOn(box.plan, "codex")).toContain("warning agent/check: its tool limits do not hold");
  });

  test("gets a model through a binding or an override, and never from [model-classes]", () => {
    const config = `
[model-classes]
standard = "at-launch-only"
[model-bindings.codex]
standard = "gpt-6.1-sol"
[agent-frontmatter.claude.check]
effort = "low"
[agent-frontmatter.opencode.check]
model = "acme/big"
temperature = 0.2
`;
    const box = applied(["claude", "codex", "opencode"], agent("model: Opus\neffort: high"), config);
    expect(toml(box.read(".codex/agents/check.toml")).model).toBe("gpt-6.1-sol");
    expect(markdown(box.read(".claude/agents/check.md"))).toMatchObject({ model: "opus", effort: "low" });
    expect(markdown(box.read(".opencode/agents/check.md"))).toMatchObject({ model: "acme/big", temperature: 0.2 });
    expect(Object.values(box.tree()).filter((text) => text.includes("at-launch-only"))).toHaveLength(1);
  });

  test("may name its tools as VS Code does", () => {
    const box = applied(["claude"], agent("tools: ['search/codebase', 'edit/editFiles', 'web/fetch', 'runCommands']"));
    expect(markdown(box.read(".claude/agents/check.md")).tools).toBe("Read, Edit, WebFetch, Bash");
  });

  test.each([
    ["tools: Read, mcp__gh\ndisallowedTools: mcp__gh__delete"],
    ["tools: Read, mcp__gh__list\ndisallowedTools: mcp__gh"],
  ])("with %j gets no denied tool of a server", (fields) => {
    expect(markdown(applied(["gemini"], agent(fields)).read(".gemini/agents/check.md")).tools).toEqual(["read_file"]);
  });

  test("never gains access in silence", () => {
    const box = applied(["gemini", "opencode"], agent("tools: Edit, Bash(git:*)\npermissionMode: plan"));
    expect(markdown(box.read(".gemini/agents/check.md")).tools).toEqual(["replace"]);
    expect(noticesOn(box.plan, "gemini")).toContain('warning agent/check: it cannot use "permissionMode"');
    expect(noticesOn(box.plan, "opencode")).toContain("warning agent/check: it also gets Write");
    expect(markdown(applied(["gemini"], agent("tools: []")).read(".gemini/agents/check.md")).tools).toEqual([]);
    const readonly = applied(["claude"], agent("readonly: true"));
    expect(markdown(readonly.read(".claude/agents/check.md")).disallowedTools).toBe("Write, Edit");
    expect(noticesOn(readonly.plan, "claude")).toContain('warning agent/check: it cannot use "readonly"');
    const denied = markdown(applied(["gemini"], agent("disallowedTools: Bash")).read(".gemini/agents/check.md")).tools;
    expect([denied.includes("read_file"), denied.includes("run_shell_command")]).toEqual([true, false]);
  });
});

describe("a command", () => {
  const fix = { ".tackroom/commands/fix.md": prose("Fix $ARGUMENTS, first $0, for $5.50 on !`git status`.") };

  test("has its placeholders in each harness's form", () => {
    const box = applied(["claude", "gemini", "opencode"], fix);
    expect(markdown(box.read(".claude/commands/fix.md")).body).toBe(
      "Fix $ARGUMENTS, first $0, for $5.50 on !`git status`.",
    );
    // OpenCode would send ".50".
    expect(markdown(box.read(".opencode/commands/fix.md")).body).toMatch(
      /^Fix \$ARGUMENTS, first \$1, for \$\\5\.50 on !`git status`\.\n\n.*backslash/,
    );
    expect(toml(box.read(".gemini/commands/fix.toml")).prompt).toMatch(
      /^Fix \{\{args\}\}, first \$0, for \$5\.50 on !\{git status\}\.\n\n.*counted from 0/,
    );
  });

  test("is a skill that only the user can start, where a harness has no commands", () => {
    const box = applied(["codex"], fix);
    expect(markdown(box.read(".agents/skills/fix/SKILL.md"))).toMatchObject({
      name: "fix",
      "disable-model-invocation": true,
    });
    expect(box.read(".agents/skills/fix/agents/openai.yaml")).toContain("allow_implicit_invocation: false");
  });

  test("keeps as text what only Gemini CLI would run", () => {
    const box = applied(["gemini"], { ".tackroom/commands/say.md": prose("Type !{rm -rf x} and @{secret}.") });
    expect(toml(box.read(".gemini/commands/say.toml")).prompt).not.toMatch(/[!@]\{/);
  });
});

test("a file in an item folder is installed, or named", () => {
  const box = applied(["claude"], {
    ".tackroom/commands/readme.md": "Write a README.",
    ".tackroom/agents/README.md": "About this folder.",
    ".tackroom/skills/flat.md": skill("flat"),
    ".tackroom/commands/other.toml": "",
    ".tackroom/hooks/guard.sh": "#!/bin/sh\n# ---\n# event: PreToolUse\n# ---\n",
    ".tackroom/hooks/library.sh": "#!/bin/sh\n",
  });
  expect(box.written).toEqual([".claude/commands/readme.md"]);
  expect(box.plan.notices.map(({ message }) => message.split(":")[0])).toEqual([
    ".tackroom/skills/flat.md",
    ".tackroom/commands/other.toml",
    ".tackroom/hooks/guard.sh",
  ]);
});

test("a name in another script is reported where it would not load", () => {
  const box = applied(["codex", "copilot"], {
    ".tackroom/skills/发布/SKILL.md": skill("发布"),
    ".tackroom/commands/修复.md": prose(),
  });
  expect(noticesOn(box.plan, "copilot")).toContain("skill/发布: not installed");
  expect(noticesOn(box.plan, "codex")).toContain("command/修复: not installed");
});

describe("a server", () => {
  const server = (table) => `[mcp.db]\n${table}\n`;

  test("has a reference in each harness's own syntax", () => {
    const box = applied(ALL, {}, server('command = "db"\nenv = { KEY = "${KEY}" }'));
    expect(jsonc(box.read(".mcp.json")).mcpServers.db.env).toEqual({ KEY: "${KEY}" });
    expect(jsonc(box.read("opencode.json")).mcp.db).toEqual({
      type: "local",
      command: ["db"],
      environment: { KEY: "{env:KEY}" },
    });
    expect(toml(box.read(".codex/config.toml")).mcp_servers.db).toEqual({ command: "db", env_vars: ["KEY"] });
    expect(box.read(".dsh/tackroom.patch.yml")).toMatch(/KEY: !!js .*process\.env\.KEY/);
  });

  test("is reported where the harness lacks its transport, or cannot fill its header", () => {
    const sse = applied(["claude", "codex"], {}, server('url = "https://example.com/sse"\ntransport = "sse"'));
    expect(jsonc(sse.read(".mcp.json")).mcpServers.db).toEqual({ type: "sse", url: "https://example.com/sse" });
    expect(noticesOn(sse.plan, "codex")).toContain("does not speak MCP over SSE");
    const header = applied(["codex"], {}, server('url = "https://example.com"\nheaders = { Key = "v1 ${KEY}" }'));
    expect(noticesOn(header.plan, "codex")).toContain("cannot fill the header Key");
    expect(header.written).toEqual([]);
  });
});
