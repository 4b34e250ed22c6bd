// Every kind of step, with how often it is drawn. Most are several actions, so that short sequences reach rare states.
import { run } from "./checks.ts";
import * as edits from "./edit-steps.ts";
import * as git from "./git-steps.ts";

const changes = async (world, command, options = {}) => (await run(world, command, options)).changes?.length > 0;

function someItem(world, random) {
  const unmanaged = ["skill/mine", "rule/mine"].filter((item) =>
    world.files().some(({ path }) => path.startsWith(`.claude/${item.replace("/", "s/")}`)),
  );
  const items = [...edits.itemsOf(world), ...unmanaged];
  if (items.includes(world.recentItem) && random.chance(0.7)) return world.recentItem;
  return random.pick(items) ?? "skill/one";
}

const apply = (world) => changes(world, "apply");
const remove = (world, random) => changes(world, "remove", { items: [someItem(world, random)] });
const disable = (world, random) => changes(world, "disable", { items: [someItem(world, random)] });
const uninstall = (world) => changes(world, "uninstall");
const undo = (world) => changes(world, "undo");

async function enable(world, random) {
  const [, table, name] =
    /^\[(\w+?)s?\.([\w-]+)\]\n(?:[^[\n].*\n)*enabled = false/m.exec(world.read("tackroom.toml")) ?? [];
  const items = [name ? `${table}/${name}` : someItem(world, random)];
  if (!name) await run(world, "disable", { items });
  return changes(world, "enable", { items });
}

function forceApply(world, random) {
  if (random.chance(0.5)) random.pick([edits.editOutput, edits.addOwnItem])(world, random);
  return changes(world, "apply", { force: true });
}

function adopt(world, random) {
  if (random.chance(0.5)) random.pick([edits.addOwnEntry, edits.addOwnItem])(world, random);
  return changes(world, "adopt", { all: true });
}

async function ignoreClaudeFolder(world, random) {
  edits.ignore(world, random, ".claude/");
  if (random.chance(0.5)) edits.addOwnItem(world, random, ".claude");
  await apply(world);
  return true;
}

async function ignoreServers(world, random) {
  edits.ignore(world, random, ".mcp.json");
  edits.addOwnServer(world, "private");
  await apply(world);
  return true;
}

/** What may follow a step that took effect, each with its chance. */
const APPLY = [[apply, 0.7]];
const SAVE = [...APPLY, [git.commit, 0.4]];
const TAKE_OUT = [...SAVE, [(world, random) => random.pick([disable, remove, uninstall])(world, random), 0.7]];
const ADOPT = [...SAVE, [adopt, 0.3]];
const UNDO_OR_COMMIT = [
  [undo, 0.25],
  [git.commit, 0.4],
];

const step = (weight, action, followers = []) => ({ weight, action, followers });

export const STEPS = {
  apply: step(1, apply),
  "apply --force": step(4, forceApply, UNDO_OR_COMMIT),
  enable: step(2, enable, UNDO_OR_COMMIT),
  disable: step(3, disable, UNDO_OR_COMMIT),
  remove: step(3, remove, UNDO_OR_COMMIT),
  adopt: step(4, adopt, UNDO_OR_COMMIT),
  undo: step(4, undo),
  uninstall: step(2, uninstall, [[undo, 0.2], ...APPLY]),

  "add or change an item": step(7, edits.editItem, SAVE),
  "delete an item": step(3, edits.deleteItem, SAVE),
  "add an own entry or line": step(5, edits.addOwnEntry, SAVE),
  "delete a shared file": step(1, edits.deleteSharedFile, SAVE),
  "add an own skill or rule": step(3, edits.addOwnItem, SAVE),
  "edit an output": step(3, edits.editOutput, TAKE_OUT),
  "add a file beside a skill": step(3, edits.addFileBesideSkill, TAKE_OUT),
  "leave litter": step(1, edits.addLitter, TAKE_OUT),

  "link an output to its source": step(3, edits.linkOutputToSource, TAKE_OUT),
  "link a source to its output": step(3, edits.linkSourceToOutput, TAKE_OUT),
  "link two skill folders": step(1, edits.linkSkillFolders, TAKE_OUT),

  "ignore a secret beside a skill": step(3, edits.addSecretBesideSkill, ADOPT),
  "ignore a whole item": step(1, edits.addIgnoredItem, TAKE_OUT),
  "ignore .claude/": step(2, ignoreClaudeFolder, ADOPT.slice(1)),
  "ignore .mcp.json": step(1, ignoreServers, ADOPT.slice(1)),

  "git commit": step(1, git.commit),
  "git branch": step(1, git.branch),
  "git switch": step(6, git.switchBranch, APPLY),
  "git merge": step(4, (world, random) => git.combineBranches(world, random, "merge"), APPLY),
  "git rebase": step(2, (world, random) => git.combineBranches(world, random, "rebase"), APPLY),
  "git stash and pop": step(3, git.stashAndPop, APPLY),
  "git revert": step(3, git.revert, APPLY),
  "git push and pull": step(4, git.pushAndPull, APPLY),
};

export async function takeStep(world, kind, random) {
  const { action, followers } = STEPS[kind];
  if (!world.count(kind, await action(world, random))) return;
  for (const [follower, chance] of followers) if (random.chance(chance)) await follower(world, random);
}
