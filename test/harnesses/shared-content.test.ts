import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { GUARD, KIT } from "../support/kit.ts";
import { harnesses, OBSERVED, ROOT, sandbox } from "../support/sandbox.ts";
import { BIN, PROBE, start, times } from "./support/harness.ts";
import { EVERYONE, prove } from "./support/prove.ts";

function runHarness(box, program, ...args) {
  const env = {
    ...box.env,
    PATH: BIN + delimiter + box.env.PATH,
    COPILOT_OFFLINE: "true",
    COPILOT_PKG_CACHE_HOME: join(ROOT, ".harnesses/cache/copilot"),
  };
  return execFileSync(join(BIN, program), args, {
    cwd: box.project,
    env,
    input: "",
    encoding: "utf8",
    timeout: 90_000,
  });
}

test.for(OBSERVED)(
  "in %s, a plugin's guard stops its server's tool, and a project's server starts from a subfolder",
  async (key) => {
    const box = sandbox({
      "tackroom.toml": `${harnesses(key)}packages = ["pkg"]\n[mcp.own]\ncommand = "node"\nargs = ["tools/s.mjs", "--name", "own"]\n`,
      "tools/s.mjs": readFileSync(PROBE),
      "pkg/file": "",
    });
    box.initGit();
    const hooks = {
      PreToolUse: [
        {
          matcher: "mcp__plugin_kit_db__echo",
          hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/guard.sh" }],
        },
      ],
    };
    const { url } = box.repo({
      ...KIT,
      ".mcp.json": { db: { command: "node", args: [PROBE] } },
      "guard.sh": GUARD,
      "hooks/hooks.json": { hooks },
    });
    box.ok(["add", url, "--all", "--yes"]);
    const call = (server) => ({ mcp: { server, tool: "echo", input: { text: "hello" } } });
    const { steps } = await start(key, box, {
      cwd: join(box.project, "pkg"),
      projectRoot: box.project,
      steps: [call("kit__db"), call("own")],
    });
    expect(steps[0].output).toContain("REFUSED mcp__plugin_kit_db__echo");
    expect(steps[1].output).toContain("own echoes: hello");
  },
);

describe("placeholders", () => {
  const body =
    "START <$issue> awk '{print \\$1}' for $9.50\n\n```!\necho SHELL-$((6*7))\necho SECOND-$((6*8))\n```\n\nEND";
  const command = `---\ndescription: C.\narguments: [branch, issue]\nallowed-tools: Bash\n---\n${body}\n`;
  const sent = {
    claude: /START <two> awk '\{print \$1\}' for \$9\.50\s+SHELL-42\s+SECOND-48\s+END/,
    opencode: /START <two> awk '\{print \$\\1\}' for \$\\9\.50\s+SHELL-42\s+SECOND-48\s+END\s+.*backslash/,
    pi: /START <two> awk '\{print \$\\1\}' for \$\\9\.50\s+Run this[\s\S]*backslash/,
    codex: /START <<argument 1>> awk '\{print \$1\}' for \$9\.50\s+Run this[\s\S]*counted from 0/,
  };
  test.for(Object.keys(sent))("in a command mean the same in %s", async (key) => {
    const box = sandbox({ "tackroom.toml": harnesses(key), ".tackroom/commands/c.md": command });
    box.initGit();
    box.ok("apply");
    const { turns } = await start(key, box, { command: { name: "c", args: "one two" } });
    expect(turns[0].text).toMatch(sent[key]);
  });

  test("in an agent's text do not fail it in Gemini CLI", async () => {
    const box = sandbox({
      "tackroom.toml": harnesses("gemini"),
      ".tackroom/agents/a.md": prose("AGENT-BODY at ${PHASE}."),
    });
    box.ok("apply");
    const { steps } = await start("gemini", box, { steps: [{ delegate: "a" }] });
    expect(steps[0].agent.turns[0]?.text).toContain("AGENT-BODY at $\\{PHASE}.");
  });

  test.for([
    ["claude", { tool: "Skill", input: { skill: "s" } }, "/project/.claude/skills/s/x.sh"],
    ["copilot", { tool: "skill", input: { skill: "s" } }, "RUN .agents/skills/s/x.sh"],
  ])("for a skill's folder lead there in %s, beside the other harnesses' copies", async ([key, step, expected]) => {
    const box = sandbox({
      "tackroom.toml": harnesses(OBSERVED),
      ".tackroom/skills/s/SKILL.md": skill("s", "RUN ${CLAUDE_SKILL_DIR}/x.sh"),
    });
    box.initGit();
    box.ok("apply");
    const { turns, steps } = await start(key, box, { steps: [step] });
    expect(/RUN .*/.exec(turns.at(-1).text)?.[0] ?? steps[0].output).toContain(expected);
  });
});

test("prove says where an import is not followed", async () => {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex"),
    "AGENTS.md": "Keep to our style.\n\n@docs/style.md\n",
    "docs/style.md": "Use tabs.\n",
  });
  box.initGit();
  box.ok("apply");
  const { cell } = await prove(box);
  expect(["claude", "codex"].map((key) => cell("instructions/AGENTS.md", key).warning)).toEqual([
    undefined,
    expect.stringContaining("docs/style.md does not arrive"),
  ]);
});

test("a plugin brings the parts that `claude plugin install` brings", async () => {
  const marked = (paths) =>
    Object.fromEntries(
      paths.map((path) => [
        path,
        `---\nname: ${path.match(/(\w+)(\/SKILL)?\.md/)[1]}\ndescription: PART-${path.replace(/\W/g, "-")}.\n---\nGo.\n`,
      ]),
    );
  const files = {
    ".claude-plugin/marketplace.json": {
      name: "market",
      owner: { name: "team" },
      plugins: [
        { name: "kit", source: "./kit", skills: ["./more/entry"] },
        { name: "top", source: "./", skills: ["./skills/chosen"] },
      ],
    },
    "kit/.claude-plugin/plugin.json": {
      name: "kit",
      skills: ["./skills/deep/listed"],
      agents: ["./special/picked.md"],
    },
    ...marked([
      "kit/skills/flat/SKILL.md",
      "kit/skills/deep/listed/SKILL.md",
      "kit/skills/deep/draft/SKILL.md",
      "kit/more/entry/SKILL.md",
    ]),
    ...marked([
      "kit/special/picked.md",
      "kit/agents/passed.md",
      "kit/commands/ship.md",
      "skills/chosen/SKILL.md",
      "skills/spare/SKILL.md",
    ]),
  };
  const partsIn = async (install) => {
    const box = sandbox({ "tackroom.toml": harnesses("claude") });
    install(box, write(join(box.top, "market"), files));
    return (await start("claude", box)).turns[0].text.match(/PART-[\w-]+/g).sort();
  };
  const native = await partsIn((box, folder) => {
    runHarness(box, "claude", "plugin", "marketplace", "add", folder);
    for (const name of ["kit", "top"]) runHarness(box, "claude", "plugin", "install", `${name}@market`);
  });
  expect(native.length).toBeGreaterThan(4);
  expect(await partsIn((box, folder) => box.ok(["add", folder, "--all", "--yes"]))).toEqual(native);
});

test.for([
  ["claude", "install"],
  ["codex", "add"],
  ["copilot", "install"],
])("%s adds a packed folder as a marketplace, and installs its own plugin from it", async ([key, verb]) => {
  const author = sandbox(
    {
      "tackroom.toml": harnesses("claude"),
      "AGENTS.md": "INSTRUCTIONS-MARK\n",
      ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    },
    { name: "kit" },
  );
  const out = join(author.top, "out");
  author.ok(["pack", "--out", out]);
  const box = sandbox();
  box.initGit();
  runHarness(box, key, "plugin", "marketplace", "add", out);
  runHarness(box, key, "plugin", verb, "kit@kit");
  const [{ text }] = (await start(key, box)).turns;
  expect([times(text, "INSTRUCTIONS-MARK"), times(text, key === "codex" ? "tidy/SKILL.md" : "About tidy.")]).toEqual([
    1, 1,
  ]);
});

test("two followers load the right set through an addition, a change, a removal, an override and a lost upstream", async () => {
  const [first, second] = [OBSERVED, ["claude", "codex"]].map((keys) => sandbox({ "tackroom.toml": harnesses(keys) }));
  const rule = (text) => `Every change keeps to the rule that is called ${text}.\n`;
  const config = (...more) => [harnesses("claude"), ...more].join("");
  const hook = '[hooks.hello]\nevent = "SessionStart"\ncommand = "echo HOOK-RAN"\n';
  const team = first.repo(
    { "tackroom.toml": config(), "AGENTS.md": rule("RULE-ONE"), ".tackroom/skills/alpha/SKILL.md": skill("alpha") },
    "team",
  );
  const sets = async (expected) => {
    for (const [index, box] of [first, second].entries())
      for (const key of ["claude", "codex"]) {
        const [{ text }] = (await start(key, box)).turns;
        const marks = text.match(/RULE-[A-Z]+|HOOK-RAN|\b(alpha|beta)(?=: About|\/SKILL\.md)/g);
        expect(marks.sort().join(" "), `${key} in follower ${index + 1}`).toBe(expected[index]);
      }
  };
  for (const box of [first, second]) {
    box.initGit();
    box.ok(["add", team.url, "--follow", "--yes"]);
  }
  await sets(["RULE-ONE alpha", "RULE-ONE alpha"]);

  team.commit({
    "tackroom.toml": config(hook),
    "AGENTS.md": rule("RULE-TWO"),
    ".tackroom/skills/beta/SKILL.md": skill("beta"),
  });
  first.ok("update --yes");
  expect(second.run("update --check").code).toBe(1);
  await sets(["HOOK-RAN RULE-TWO alpha beta", "RULE-ONE alpha"]);

  second.write({ ".tackroom/rules/team-instructions.md": rule("RULE-OWN") });
  team.commit({ ".tackroom/skills/alpha": null });
  for (const box of [first, second]) box.ok("update --yes");
  const last = ["HOOK-RAN RULE-TWO beta", "HOOK-RAN RULE-OWN beta"];
  await sets(last);

  renameSync(team.folder, join(first.top, "gone"));
  for (const box of [first, second]) expect(box.run("update --yes").code).toBe(1);
  await sets(last);
  expect((await prove(first, [], { XDG_CACHE_HOME: join(first.home, ".cache") })).where("loaded")).toEqual({
    "hook/hello": EVERYONE,
    "rule/team-instructions": EVERYONE,
    "skill/beta": EVERYONE,
  });
});
