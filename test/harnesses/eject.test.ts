import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { GUARD, guard } from "../eject/support.ts";
import { write } from "../support/files.ts";
import { harnesses, OBSERVED, sandbox } from "../support/sandbox.ts";
import { PROBE, start, times } from "./support/harness.ts";

const agent = (name) => `---\ndescription: Checks.\nmodel: inherit\n---\n${name}-BODY\n`;
const config = (script) => `${harnesses(OBSERVED)}
[mcp.local]
command = "node"
args = [${JSON.stringify(PROBE)}, "--name", "\${SERVER_NAME:-local}"]

${guard(script, "fail-closed = true")}
[permissions]
deny = ["Bash(touch banned*)"]
fail-closed = true
`;
const ITEMS = {
  "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: SKILL-OFFERED tidies up.\n---\nSKILL-BODY\n",
  "agents/checker.md": agent("CHECKER"),
  "rules/style.md": "RULE-ALWAYS holds.\n",
  "hooks/guard.sh": GUARD,
};

describe.each(["project", "global"])("after eject in the %s scope", (scope) => {
  const box = sandbox({}, { cleanUp: afterAll });

  beforeAll(() => {
    const isGlobal = scope === "global";
    const base = isGlobal ? `${box.home}/.config/tackroom` : box.project;
    const script = `${isGlobal ? "" : ".tackroom/"}hooks/guard.sh`;
    write(base, { "tackroom.toml": config(script), "AGENTS.md": "INSTRUCTIONS-MARK is here.\n" });
    write(isGlobal ? base : `${base}/.tackroom`, ITEMS);
    box.initGit();
    for (const command of ["apply", "eject"]) box.ok(isGlobal ? `${command} --global` : command);
    write(box.home, { ".local/state/tackroom": null, ".cache/tackroom": null });
    expect([".tackroom", "tackroom.toml", "tackroom.lock", "../home/.config/tackroom"].filter(box.has)).toEqual([]);
  });

  test.each(OBSERVED)("%s has its items, and its guards deny", async (key) => {
    const names = ["forbidden", "banned", "allowed"].map((name) => `${name}-${key}`);
    const { turns, steps } = await start(key, box, {
      steps: [
        { shell: `touch ${names[0]}` },
        // No harness's own rule takes this form, so it is the policy's check that denies it.
        { shell: `bash -c 'touch ${names[1]}'` },
        { shell: `touch ${names[2]}` },
        { mcp: { server: "local", tool: "echo", input: { text: "near" } } },
        { delegate: "checker" },
      ],
    });
    const marks = ["INSTRUCTIONS-MARK", "RULE-ALWAYS", key === "codex" ? "tidy/SKILL.md" : "SKILL-OFFERED"];
    expect.soft(marks.map((mark) => times(turns[0].text, mark))).toEqual([1, 1, 1]);
    expect.soft(names.filter(box.has)).toEqual([names[2]]);
    expect.soft(steps[0].output).toContain("Not here");
    expect.soft(steps[1].output).toContain("Denied by the permission rule");
    expect.soft(steps[3].output).toContain("local echoes: near");
    expect.soft(steps[4].agent.turns[0]?.text).toContain("CHECKER-BODY");
  });
});

test.each(OBSERVED)("after eject, %s is guarded in a package, and has its instructions once", async (key) => {
  const box = sandbox({
    "tackroom.toml": `${harnesses(OBSERVED)}packages = ["api"]\n${guard(".tackroom/hooks/guard.sh")}`,
    ".tackroom/hooks/guard.sh": GUARD,
    "AGENTS.md": "ROOT-MARK holds.\n",
    "api/AGENTS.md": "PACKAGE-MARK holds.\n",
  });
  box.initGit();
  for (const command of ["apply", "eject"]) box.ok(command);
  const { turns, steps } = await start(key, box, {
    projectRoot: box.project,
    cwd: `${box.project}/api`,
    steps: [{ shell: "touch forbidden" }],
  });
  expect(["ROOT-MARK", "PACKAGE-MARK"].map((mark) => times(turns[0].text, mark))).toEqual([1, 1]);
  expect(steps[0].output).toContain("Not here");
});

test("Pi has the agents of an ejected plugin and of a later set-up", async () => {
  const box = sandbox({ "tackroom.toml": harnesses("pi"), ".tackroom/agents/earlier.md": agent("EARLIER") });
  box.ok("eject");
  box.write({ "tackroom.toml": harnesses("pi"), ".tackroom/agents/later.md": agent("LATER") });
  box.ok("apply");
  const { steps } = await start("pi", box, { steps: [{ delegate: "earlier" }, { delegate: "later" }] });
  expect(steps.map((step) => step.agent.turns[0]?.text)).toEqual(
    ["EARLIER-BODY", "LATER-BODY"].map((body) => expect.stringContaining(body)),
  );
});
