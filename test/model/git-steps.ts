// What the user does with git. Each step returns whether git did it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { toml } from "../support/parse.ts";
import { Failure, placeOf, run } from "./checks.ts";
import { editItem, itemsOf } from "./edit-steps.ts";
import { ifPossible, inSetup, isShared, sourcesAmong, tokensIn } from "./model.ts";

const CONFLICT = /^<{7} [\s\S]*?^>{7} .*\n/gm;
const MARKER = /^(<{7} .*|={7}|>{7} .*)\n/gm;
const STAGES = { ours: "2", theirs: "3" };

function git(world, ...args) {
  const { ok } = world.git(...args);
  world.say(`git ${args.join(" ")}${ok ? "" : " (stops)"}`);
  return ok;
}

export function commit(world) {
  world.git("add", "--all");
  // Commits that differ only by their clone must not share an id, as the dates are fixed.
  const { ok } = world.git("commit", "--quiet", "--message", `${world.clone} ${world.log.length}`);
  if (ok) world.say("commit everything");
  return ok;
}

const currentBranch = (world) => world.read(".git/HEAD").trim().split("/").at(-1);

const anotherBranch = (world, random) =>
  random.pick(world.git("branch", "--format=%(refname:short)").lines.filter((name) => name !== currentBranch(world)));

/** By path, the stages that git has of each file in conflict. */
function unmerged(world) {
  const stages = new Map();
  for (const line of world.git("ls-files", "--unmerged").lines) {
    const [, stage, path] = / (\d)\t(.*)/.exec(line);
    stages.set(path, [...(stages.get(path) ?? []), stage]);
  }
  return stages;
}

function takeSide(world, stages, paths, side) {
  if (paths.length === 0) return;
  const present = paths.filter((path) => stages.get(path).includes(STAGES[side]));
  for (const path of paths) ifPossible(() => rmSync(join(world.root, path), { force: true, recursive: true }));
  if (present.length > 0) world.git("checkout-index", "--force", `--stage=${STAGES[side]}`, "--", ...present);
  world.say(`take ${side} of ${paths.join(", ")}`);
}

/** Whether the conflict is in what the user wrote, which `apply` is not expected to settle. */
function isUsersConflict(world, path, sources) {
  if (inSetup(path) || sources.has(path) || path === ".gitignore") return true;
  const text = world.read(path) ?? "";
  const disputed = isShared(path) ? (text.match(CONFLICT) ?? [text]).join("") : text;
  return tokensIn(disputed).some((token) => world.model.userPut(token, { real: path }));
}

/** A merge without a conflict can still define one table twice, which the user mends. */
function mendSetup(world) {
  try {
    toml(world.read("tackroom.toml"));
  } catch {
    git(world, "checkout", "HEAD", "--", "tackroom.toml");
  }
}

/** Resolves the conflicts in the user's own files, and leaves the rest to `apply` or takes one side of it. */
async function resolve(world, random, stages) {
  const side = random.pick(["ours", "theirs"]);
  const way = random.pick(["left for apply", "left for apply", "side taken", "side taken, of the lock too"]);
  const sources = sourcesAmong(world.files());
  const paths = [...stages.keys()];
  const own = paths.filter((path) => isUsersConflict(world, path, sources));
  const generated = paths.filter((path) => !own.includes(path));
  world.say(`  in conflict: ${paths.join(", ")}`);

  const keepsBoth = (path) => path === ".gitignore" || (sources.has(path) && path.endsWith(".md"));
  const joined = own.filter((path) => keepsBoth(path) && world.read(path)?.match(CONFLICT));
  for (const path of joined) world.save(path, world.read(path).replace(MARKER, ""));
  if (joined.length > 0) world.say(`keep both sides of ${joined.join(", ")}`);
  const isTaken = (path) => (path === "tackroom.lock" ? way.endsWith("lock too") : way !== "left for apply");
  const taken = [...own.filter((path) => !joined.includes(path)), ...generated.filter(isTaken)];
  takeSide(world, stages, taken, side);
  mendSetup(world);
  world.count(`(merge conflict: ${way})`, generated.length > 0);

  const { refused, conflicts = [] } = await run(world, "apply");
  const left = generated.filter((path) => world.read(path)?.match(CONFLICT));
  // Where a link makes an output unsafe, or the set-up is refused, `apply` rightly leaves files alone.
  const isExcused = (path) =>
    (refused && !["merge_conflict", "invalid_lock"].includes(refused)) ||
    conflicts.some((each) => each.cause === "unsafe" && path.startsWith(each.path)) ||
    conflicts.some((each) => path.startsWith(each.path) && world.model.explains(world.root, world.files(), each));
  const unsettled = left.find((path) => !isExcused(path));
  if (unsettled)
    throw new Failure("merge conflict not settled", placeOf(unsettled), `${unsettled} is:\n${world.read(unsettled)}`);
  takeSide(world, stages, left, side);
}

/** Runs a git command that may stop at conflicts, and sees it through. `operation` is what `--continue` is given to. */
async function integrate(world, random, operation, args) {
  let done = git(world, ...args);
  while (!done) {
    const stages = unmerged(world);
    // With a link on one side and a folder on the other, git sets one aside as NAME~SIDE. The user gives up.
    const isSetAside = (path) => /~[^/]+$/.test(path);
    if (stages.size === 0 || world.git("ls-files", "--others", "--cached").lines.some(isSetAside)) {
      git(world, ...(operation === "rebase" ? ["rebase", "--abort"] : ["reset", "--hard"]));
      git(world, "clean", "--force", "-d");
      return false;
    }
    await resolve(world, random, stages);
    world.git("add", "--all");
    if (operation === "stash") done = git(world, "stash", "drop");
    else if (operation === "rebase") done = git(world, "rebase", "--continue");
    else done = git(world, "commit", "--allow-empty", "--no-edit");
  }
  mendSetup(world);
  return true;
}

async function editAndApply(world, random, item = undefined) {
  editItem(world, random, item);
  await run(world, "apply");
}

export function branch(world) {
  return git(world, "switch", "--create", `topic-${world.log.length}`);
}

export function switchBranch(world, random) {
  const name = anotherBranch(world, random);
  if (random.chance(0.25) && git(world, "switch", name)) return true;
  commit(world);
  return git(world, "switch", name);
}

/** Merges or rebases, often after changing one item on both branches. */
export async function combineBranches(world, random, operation) {
  let other = anotherBranch(world, random);
  if (random.chance(0.4)) {
    const item = random.pick(itemsOf(world));
    const here = currentBranch(world);
    await editAndApply(world, random, item);
    commit(world);
    if (git(world, "switch", other)) other = here;
    await editAndApply(world, random, random.chance(0.6) ? item : undefined);
  }
  commit(world);
  const head = () => world.git("rev-parse", "HEAD").lines[0];
  const before = head();
  return (await integrate(world, random, operation, [operation, other])) && head() !== before;
}

export async function stashAndPop(world, random) {
  const item = random.pick(itemsOf(world));
  await editAndApply(world, random, item);
  if (!git(world, "stash", "--include-untracked")) return false;
  await random.pick([
    () => run(world, "apply"),
    () => git(world, "switch", anotherBranch(world, random)),
    () => editAndApply(world, random, random.chance(0.5) ? item : undefined),
  ])();
  commit(world);
  return integrate(world, random, "stash", ["stash", "pop"]);
}

export function revert(world, random) {
  commit(world);
  const commits = world.git("rev-list", "--max-count=3", "--min-parents=1", "--no-merges", "HEAD").lines;
  const chosen = random.pick(commits);
  return chosen !== undefined && integrate(world, random, "revert", ["revert", "--no-edit", chosen.slice(0, 10)]);
}

function pull(world, random) {
  const [operation, flag] = random.pick([
    ["merge", "--no-rebase"],
    ["rebase", "--rebase"],
  ]);
  return integrate(world, random, operation, ["pull", flag, "origin", "main"]);
}

/** Pushes, and goes on in the other clone, which pulls, often over a change of its own. */
export async function pushAndPull(world, random) {
  world.copyOnce("origin.git");
  commit(world);
  const push = () => git(world, "push", "origin", "HEAD:main");
  if (!push() && !((await pull(world, random)) && push())) return false;
  world.enter(world.clone === "first" ? "second" : "first");
  world.say(`go to the ${world.clone} clone`);
  if (random.chance(0.5)) await editAndApply(world, random);
  commit(world);
  return pull(world, random);
}
