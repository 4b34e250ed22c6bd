import type { Harnesses } from "../../harness/load.ts";

/** The other tools' names for harnesses, where they are not tackroom's. */
const KEYS: Readonly<Record<string, readonly string[]>> = {
  claudecode: ["claude"],
  "claudecode-legacy": ["claude"],
  codexcli: ["codex"],
  geminicli: ["gemini"],
  "gemini-cli": ["gemini"],
  copilot: ["copilot", "vscode"],
  vscode: ["copilot", "vscode"],
  copilotcli: ["copilot"],
  "antigravity-cli": ["antigravity"],
  "antigravity-ide": ["antigravity"],
  qwencode: ["qwen"],
  factory: ["droid"],
  factorydroid: ["droid"],
  kilocode: ["kilo"],
};

/** These name a shared location, which tackroom writes in any case. */
const LOCATIONS = ["agentsmd", "agentsskills", "agent-skills", "agents"];

export function harnessesOf(targets: readonly string[], known: Harnesses): string[] {
  const keys = targets.flatMap((target) => (Object.hasOwn(KEYS, target) ? (KEYS[target] ?? []) : [target]));
  return [...known.keys()].filter((key) => keys.includes(key));
}

export function unknownTargets(targets: readonly string[], known: Harnesses): string[] {
  return targets.filter((target) => !LOCATIONS.includes(target) && harnessesOf([target], known).length === 0);
}
