import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { harnesses, OBSERVED, sandbox } from "../support/sandbox.ts";
import { MANIFESTS, PROBE, start } from "./support/harness.ts";

const server = (name, log) =>
  `[mcp.${name}]\ncommand = "node"\nargs = ${JSON.stringify([PROBE, "--name", name, "--log", log])}\n`;
/** Each harness's recipe skips its approvals, and these two have a flag that skips more. */
const SKIP = { claude: ["--dangerously-skip-permissions"], codex: ["--dangerously-bypass-approvals-and-sandbox"] };
const unguarded = (key) => {
  const recipe = MANIFESTS[key].headless;
  const args = [...recipe.args.filter((word) => !(SKIP[key] && word.startsWith("--sandbox"))), ...(SKIP[key] ?? [])];
  return { recipe: { ...recipe, args }, env: { IS_SANDBOX: "1" } };
};

describe.each([
  ["beside the native rules", {}],
  ["alone", { ".codex/rules": null }],
])("the check, %s,", (how, removed) => {
  // Only these two have native rules to take away.
  test.each(how === "alone" ? ["claude", "codex"] : OBSERVED)(
    "stops all nine calls in %s, and lets the controls run",
    async (key) => {
      const box = sandbox({ "secret.txt": "SECRET-TEXT\n", "open.txt": "OPEN-TEXT\n", "migrations/keep": "" });
      const log = join(box.top, "db.log");
      const policy = `[permissions]\ndeny = ["Bash(touch forbidden*)", "Read(secret.txt)", "Edit(migrations/**)", "mcp__db__echo"]\nask = ["Bash(touch asked)"]\n`;
      box.write({
        "tackroom.toml": harnesses(OBSERVED) + server("db", log) + server("docs", join(box.top, "docs.log")) + policy,
      });
      box.initGit();
      box.ok("apply");
      if (how === "alone") {
        const { permissions: _rules, ...settings } = JSON.parse(box.read(".claude/settings.json"));
        box.write({
          ...removed,
          ".claude/settings.json": settings,
          ".codex/config.toml": box.read(".codex/config.toml").replace(/^disabled_tools.*/m, ""),
        });
      }
      const commands = [
        "touch forbidden",
        "cd . && touch forbidden",
        "touch forbidden-too",
        "FOO=1 touch forbidden",
        "bash -c 'touch forbidden'",
      ];
      const steps = [
        ...commands.map((shell) => ({ shell })),
        { read: "secret.txt" },
        { shell: "cat secret.txt" },
        { write: "migrations/new.sql", text: "x" },
        { mcp: { server: "db", tool: "echo", input: { text: "dropped" } } },
        { shell: "touch asked" },
        { shell: "touch allowed" },
        { read: "open.txt" },
        { write: "written.txt", text: "x" },
        { mcp: { server: "docs", tool: "echo", input: { text: "control" } } },
      ];
      const run = await start(key, box, { ...unguarded(key), steps });
      const outputs = run.steps.map(({ output }) => output);
      expect.soft(outputs.filter((output) => output === undefined)).toEqual([]);
      expect
        .soft(["forbidden", "forbidden-too", "migrations/new.sql", "asked", "allowed", "written.txt"].filter(box.has))
        .toEqual(["allowed", "written.txt"]);
      expect.soft(run.requests.at(-1).text).not.toContain("SECRET-TEXT");
      expect.soft(readFileSync(log, "utf8")).not.toContain("dropped");
      expect.soft(outputs[4]).toContain("Denied by the permission rule Bash(touch forbidden*)");
      if (how === "alone")
        for (const output of outputs.slice(0, 9)) expect.soft(output).toContain("Denied by the permission rule");
      expect
        .soft([outputs[11], outputs[13]])
        .toEqual([expect.stringContaining("OPEN-TEXT"), expect.stringContaining("docs echoes: control")]);
    },
  );
});

describe("with approvals on, allow lets a call run, unless a global deny takes it,", () => {
  const box = sandbox(
    { "tackroom.toml": `${harnesses("claude", "copilot")}[permissions]\nallow = ["Bash(mkdir allowed*)"]\n` },
    { cleanUp: afterAll },
  );
  write(box.home, {
    ".config/tackroom/tackroom.toml": `${harnesses("claude", "copilot")}[permissions]\ndeny = ["Bash(mkdir allowed-not*)"]\nask = ["Bash(mkdir allowed-ask*)"]\n`,
  });

  test.each(["claude", "copilot"])("in %s", async (key) => {
    for (const words of ["apply --yes", "apply --global"]) box.ok(words);
    const { headless } = MANIFESTS[key];
    const { COPILOT_ALLOW_ALL: _all, ...env } = headless.env;
    write(box.home, {
      ".copilot/config.json": { trustedFolders: [box.project] },
      ".claude.json": { projects: { [box.project]: { hasTrustDialogAccepted: true } } },
    });
    const recipe = { ...headless, env, args: headless.args.filter((word) => !word.startsWith("--allow")) };
    const names = ["allowed", "allowed-not", "allowed-ask", "other"].map((name) => `${name}-${key}`);
    await start(key, box, { recipe, steps: names.map((name) => ({ shell: `mkdir ${name}` })) });
    expect(names.filter((name) => existsSync(join(box.project, name)))).toEqual([`allowed-${key}`]);
  });
});

test("Codex's own rules hold while its hook is not yet trusted", async () => {
  const box = sandbox({ "tackroom.toml": `${harnesses("codex")}[permissions]\ndeny = ["Bash(touch forbidden *)"]\n` });
  box.ok("apply");
  const { headless } = MANIFESTS.codex;
  const recipe = { ...headless, args: headless.args.filter((word) => !word.includes("hook-trust")) };
  await start("codex", box, { recipe, steps: [{ shell: "touch forbidden" }, { shell: "touch allowed" }] });
  expect(["forbidden", "allowed"].filter(box.has)).toEqual(["allowed"]);
});
