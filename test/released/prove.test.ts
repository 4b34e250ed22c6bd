import { existsSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { hangs, SENDS_INSTRUCTIONS, workshop } from "../prove/support.ts";
import { prose, skill } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses } from "../support/sandbox.ts";
import { everything, SERVERS } from "../support/setups.ts";
import { scenario } from "./shape.ts";

const AGENTS = "Prices are whole cents, never floats.\n";

test("prove", async () => {
  needs("signals");
  const { on, note, kept } = scenario("prove");
  const box = workshop({ "tackroom.toml": harnesses("sound"), "AGENTS.md": AGENTS, "api/AGENTS.md": AGENTS });
  const { works, finds, refuses } = on(box);
  const pids = join(box.top, "pids");
  box.harness("sound", SENDS_INSTRUCTIONS, {
    skills: { project: [".agents/skills"] },
    holds: [{ kind: "instructions", in: ["held.json"], at: ["off"], equals: true }],
    trust: { project: "Trust the folder" },
    trust_records: [{ topic: "project", gates: ["skill"], in: ["~/.sound.json"], at: ["trusted"], equals: true }],
  });
  box.harness("absent", undefined);
  box.harness("crashing", "process.exit(7);");
  box.harness("mute", "");
  box.harness("hanging", hangs(pids));
  box.harness("manual", "", { headless: undefined });
  works("prove --from api --html proof.html --commands --verbose");
  works("prove --show sound");
  refuses("bad_folder", "prove --from nowhere");
  finds("harness_failed", "prove --harness absent,crashing,mute,manual");

  const { child, ended } = box.start("prove --harness hanging --json");
  await vi.waitUntil(() => existsSync(pids), { timeout: 60_000 }).finally(() => child.kill("SIGINT"));
  note("prove # interrupted", { exit: 130, error: "interrupted" }, await ended);
  finds("harness_failed", "prove --harness hanging --timeout 0.3");

  box.write({ "tackroom.toml": harnesses("absent") });
  finds("no_harness", "prove # none installed");
  const server = '[mcp.db]\ncommand = "node"\nargs = ["--version"]\n';
  box.write({ "tackroom.toml": harnesses("sound") + server, ".tackroom/skills/tidy/SKILL.md": skill("tidy") });
  box.write({ "held.json": { off: true }, ".tackroom/agents/checker.md": prose() });
  box.ok("apply");
  refuses("consent_required", "prove # a server");
  finds("not_loaded", "prove --yes");
  kept();
});

test("doctor and cost", () => {
  const { on, kept } = scenario("doctor");
  const box = workshop({ "tackroom.toml": harnesses("sound"), "AGENTS.md": AGENTS });
  const { works, finds } = on(box);
  box.harness("sound", SENDS_INSTRUCTIONS);
  box.ok("apply");
  works("doctor --harness sound");

  box.install("claude", "");
  box.write(everything(["claude", "codex"]));
  box.write({ "tackroom.toml": harnesses("claude", "codex") + SERVERS });
  box.ok("apply");
  works("cost");
  box.write({ "AGENTS.md": AGENTS.repeat(1000), ".tackroom/rules/new.md": "Not applied.\n" });
  finds("over_limit", "cost --harness codex");
  finds("gaps", "doctor");
  kept();
});
