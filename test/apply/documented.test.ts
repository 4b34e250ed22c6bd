// Cursor, Antigravity and CodeBuddy cannot be started here, so their files are held to their documented shapes.
import { expect, test } from "vitest";
import { prose } from "../support/files.ts";
import { jsonc, markdown, noticesOn } from "../support/parse.ts";
import { sandbox } from "../support/sandbox.ts";
import { everything } from "../support/setups.ts";

function applied(key, more = {}) {
  const box = sandbox({
    ...everything([key]),
    ".tackroom/rules/web.md": '---\ndescription: "Web: code"\npaths: ["src/*.{ts,tsx}"]\n---\nNo default exports.\n',
    ".tackroom/agents/checker.md":
      "---\ndescription: Checks.\nmodel: inherit\ntools: Read, Grep, Unheard\n---\nCheck.\n",
    ".tackroom/commands/greet.md": prose("Greet $0 of $ARGUMENTS."),
    "db.js": "console.log(process.env.API_KEY)",
    ...more,
  });
  const plan = box.json("apply");
  expect(plan.code).toBe(0);
  expect(box.ok("list").stdout).toContain(`${key}: documented, not observed`);
  return { ...box, plan };
}

test("Cursor", () => {
  const box = applied("cursor");
  expect(box.read(".cursor/rules/style.mdc")).toBe("---\nalwaysApply: true\n---\nWrite plainly.\n");
  expect(box.read(".cursor/rules/web.mdc")).toBe(
    "---\ndescription: Web: code\nglobs: src/*.ts,src/*.tsx\nalwaysApply: false\n---\nNo default exports.\n",
  );
  expect(markdown(box.read(".agents/skills/tidy/SKILL.md")).name).toBe("tidy");
  expect(markdown(box.read(".cursor/agents/checker.md"))).toEqual({
    name: "checker",
    description: "Checks.",
    model: "inherit",
    readonly: true,
    body: "Check.",
  });
  expect(box.read(".cursor/commands/greet.md")).toMatch(/^Greet \$0 of \$ARGUMENTS\.\n\nAbove, \$ARGUMENTS stands for/);
  expect(jsonc(box.read(".cursor/mcp.json")).mcpServers).toEqual({
    db: { type: "stdio", command: "node", args: ["db.js"], env: { API_KEY: "${env:TEAM_TOKEN}" } },
    docs: { url: "https://example.com/mcp", headers: { Authorization: "Bearer ${env:DOCS_TOKEN}" } },
  });
  expect(JSON.parse(box.read(".cursor/hooks.json"))).toEqual({
    version: 1,
    hooks: { preToolUse: [{ command: expect.any(String), matcher: "Shell", timeout: 63 }] },
  });
});

test("Antigravity", () => {
  const box = applied("antigravity");
  expect(markdown(box.read(".agents/rules/style.md"))).toEqual({ trigger: "always_on", body: "Write plainly." });
  expect(markdown(box.read(".agents/rules/web.md"))).toMatchObject({ trigger: "glob", globs: "src/*.ts,src/*.tsx" });
  // An unknown tool can hang an agent there.
  expect(markdown(box.read(".agents/agents/checker.md"))).toEqual({
    name: "checker",
    description: "Checks.",
    subagent: true,
    tools: ["view_file", "grep_search"],
    body: "Check.",
  });
  expect(markdown(box.read(".agents/skills/greet/SKILL.md")).name).toBe("greet");
  expect(JSON.parse(box.read(".agents/hooks.json"))).toEqual({
    tackroom: { PreToolUse: [{ matcher: "run_command", hooks: [{ command: expect.any(String), timeout: 63 }] }] },
  });

  // It has no references, so the launcher fills them in, and a secret header cannot be had.
  const { db, docs } = jsonc(box.read(".agents/mcp_config.json")).mcpServers;
  expect(docs).toBeUndefined();
  expect(noticesOn(box.plan, "antigravity")).toContain("mcp/docs: not installed");
  expect(box.server(db, { TEAM_TOKEN: "s3cret" })).toBe("s3cret\n");
});

test("CodeBuddy", () => {
  const box = applied("codebuddy", { "CODEBUDDY.md": "Mine.\n" });
  expect(box.read("CODEBUDDY.md")).toMatch(/^Mine\.\n[\s\S]*^@AGENTS\.md$/m);
  expect(markdown(box.read(".codebuddy/rules/style.md")).alwaysApply).toBe(true);
  expect(markdown(box.read(".codebuddy/rules/web.md"))).toMatchObject({
    alwaysApply: false,
    paths: ["src/*.{ts,tsx}"],
  });
  expect(markdown(box.read(".codebuddy/skills/tidy/SKILL.md")).name).toBe("tidy");
  expect(markdown(box.read(".codebuddy/agents/checker.md"))).toMatchObject({
    model: "inherit",
    tools: "Read, Grep, Unheard",
  });
  expect(markdown(box.read(".codebuddy/commands/greet.md")).body).toBe("Greet $1 of $ARGUMENTS.");
  expect(box.server(jsonc(box.read(".mcp.json")).mcpServers.db, { TEAM_TOKEN: "token" })).toBe("token\n");
  expect(jsonc(box.read(".mcp.json")).mcpServers).toEqual({
    db: { type: "stdio", command: "node", args: ["-e", expect.stringContaining("launch.cjs"), "db"] },
    docs: { type: "http", url: "https://example.com/mcp", headers: { Authorization: "Bearer ${DOCS_TOKEN}" } },
  });
  expect(JSON.parse(box.read(".codebuddy/settings.json")).hooks).toEqual({
    PreToolUse: [
      { matcher: "Bash|execute_command", hooks: [{ type: "command", command: expect.any(String), timeout: 63 }] },
    ],
  });
});
