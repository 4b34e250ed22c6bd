import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { prose, skill } from "../support/files.ts";
import { KILLED } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN } from "../support/setups.ts";

const preload = join(import.meta.dirname, "faults.cjs");
const server = (name) => `[mcp.${name}]\ncommand = "${name}"\n[mcp.both]\ncommand = "${name}"\n`;

/** A project about to have files and entries made, changed and removed, and a link replaced by a folder. */
function aboutToChange() {
  const box = sandbox({
    "tackroom.toml": harnesses("claude", "codex") + server("old"),
    ".tackroom/skills/tidy/SKILL.md": skill("tidy"),
    ".tackroom/agents/gone.md": prose(),
    ".mcp.json": LIVED_IN[".mcp.json"],
    ".codex/config.toml": LIVED_IN[".codex/config.toml"],
    "AGENTS.md": "Mine.\n",
  });
  box.ok("apply");
  box.write({
    "tackroom.toml": `method = "copy"\n${harnesses("claude", "codex")}${server("new")}`,
    ".tackroom/skills/tidy/SKILL.md": skill("tidy", "Changed."),
    ".tackroom/agents": null,
    ".tackroom/rules/style.md": "A rule.\n",
  });
  const before = box.tree();
  execFileSync("cp", ["-a", box.project, box.home, join(box.top, "tmp")]);
  const reset = () => {
    for (const folder of [box.project, box.home]) rmSync(folder, { recursive: true });
    execFileSync("cp", ["-a", join(box.top, "tmp/project"), join(box.top, "tmp/home"), box.top]);
  };
  const log = join(box.top, "count");
  box.ok("apply", { preload, env: { FAULT_LOG: log } });
  const steps = Array.from({ length: Number(readFileSync(log, "utf8")) }, (_, index) => String(index + 1));
  expect(steps.length).toBeGreaterThan(40);
  return { ...box, before, after: box.tree(), reset, steps };
}

describe("at every write step", { timeout: 600_000 }, () => {
  test("a killed apply is settled by the next one", async () => {
    const box = aboutToChange();
    for (const step of box.steps) {
      box.reset();
      const killed = await box.start("apply", { preload, env: { FAULT: "kill", FAULT_AT: step } }).ended;
      expect(killed.code, `step ${step}`).toBe(KILLED);
      box.ok("apply");
      expect(box.tree(), `step ${step}`).toEqual(box.after);
    }
  });

  test("what the user writes after a kill is kept, and tackroom still knows its own entries", async () => {
    const box = aboutToChange();
    const edit = (text) => text.replace("# mine", "# edited after the crash");
    for (const step of box.steps) {
      box.reset();
      await box.start("apply", { preload, env: { FAULT: "kill", FAULT_AT: step } }).ended;
      box.write({ ".codex/config.toml": edit(box.read(".codex/config.toml")) });
      box.ok("apply");
      expect(box.tree(), `step ${step}`).toEqual({
        ...box.after,
        ".codex/config.toml": edit(box.after[".codex/config.toml"]),
      });
    }
  });

  test("a failed write rolls everything back", async () => {
    const box = aboutToChange();
    for (const step of box.steps) {
      box.reset();
      const { code, stderr } = await box.start("apply", { preload, env: { FAULT: "fail", FAULT_AT: step } }).ended;
      // Tidying up after the change is made cannot fail it.
      expect([code, box.tree()], `step ${step}: ${stderr}`).toEqual(code === 0 ? [0, box.after] : [2, box.before]);
      if (code === 2) expect(stderr).toMatch(/^error: .*no space left.*\n$/);
      box.ok("apply");
      expect(box.tree(), `step ${step}`).toEqual(box.after);
    }
  });
});

test("eight runs at once settle on the tree of one", async () => {
  const files = { ...everything(["claude", "codex", "gemini", "opencode", "pi"]), ...LIVED_IN };
  const alone = sandbox(files);
  alone.ok("apply");
  const box = sandbox(files);
  const original = box.tree();
  const together = async (commands) => {
    const results = await Promise.all(commands.map((words) => box.start(words).ended));
    expect(results.map(({ code, stderr }) => `${code}${stderr}`)).toEqual(commands.map(() => "0"));
  };
  await together(Array(8).fill("apply"));
  expect(box.tree()).toEqual(alone.tree());

  const items = ["skill/tidy", "agent/checker", "command/greet", "rule/style", "mcp/db", "mcp/docs", "hook/guard"];
  await together(["apply", ...items.map((item) => `disable ${item}`)]);
  expect(box.read("tackroom.toml").match(/enabled = false/g)).toHaveLength(items.length);
  await together(["apply", ...items.map((item) => `enable ${item}`)]);
  await together(Array(8).fill("uninstall"));
  expect(box.tree()).toEqual(original);
});
