// The repositories that sequences start from: applied, committed and pushed, with a second branch.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { harnesses } from "../support/sandbox.ts";
import { run } from "./checks.ts";
import { addOwnPermission, addOwnServer, addOwnText, writeItem } from "./edit-steps.ts";
import { commit } from "./git-steps.ts";
import { PADDING } from "./model.ts";
import { World } from "./world.ts";

export const SETUPS = {
  "Claude Code and Codex": harnesses("claude", "codex"),
  "Claude Code alone": harnesses("claude"),
  "Claude Code, Codex and Gemini, with copies": `${harnesses("claude", "codex", "gemini")}method = "copy"\n`,
};

// A source and its output are alike, so git would take one for a rename of the other and carry edits between them.
// In git 2.39 only the recursive strategy heeds the setting.
const GIT_CONFIG = `[user]
name = test
email = test@example.com
[merge]
renames = false
[pull]
twohead = recursive
[maintenance]
auto = false
[receive]
autogc = false
[remote "origin"]
url = ../origin.git
`;

export async function prepare(setup) {
  const world = new World();
  const save = async (...items) => {
    for (const item of items) writeItem(world, item);
    await run(world, "apply");
    commit(world);
  };
  world.git("init", "--template=", "--initial-branch=main");
  appendFileSync(join(world.root, ".git/config"), GIT_CONFIG);
  world.save(".git/info/exclude", "");
  world.save("tackroom.toml", SETUPS[setup]);
  addOwnText(world, false);
  addOwnServer(world, "mine");
  addOwnPermission(world);
  await save("skill/one", "skill/two", "rule/one", "rule/two", "agent/one", "command/one", "mcp/one");
  world.git("switch", "--create", "other");
  await save("skill/one", "rule/one", "rule/three", "hook/one");
  world.git("switch", "main");
  await save("skill/two", "mcp/one");
  // Packed objects are fewer files to copy.
  world.git("repack", "-a", "-d", "-n");
  world.git("clone", "--bare", "--template=", ".", "../origin.git");
  return world;
}

/** Makes the plan large enough for tackroom to cache it. Git does not see empty folders, so only this clone has them. */
export function pad(world) {
  for (let count = 0; count < 520; count += 1)
    mkdirSync(join(world.root, ".tackroom/skills/one", PADDING, `${count}`), { recursive: true });
}
