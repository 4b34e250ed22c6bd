// Calls tackroom, and holds each call to the model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { tackroom } from "../library/support.ts";
import { filesIn, inSetup, isShared, itemAt, tokensIn } from "./model.ts";

export class Failure extends Error {
  /** Failures of one `check` and `variety` are reported together. */
  constructor(check, variety, message) {
    super(message);
    this.group = `${check}: ${variety}`;
  }
}

/** A path without the item's name, so that failures at like places fall into one group. */
export const placeOf = (path) => path.replace(/\/(skills|rules|agents|commands|runtime)\/.*/, "/$1");

/** The result, or `{ refused }` with the code of a TackroomError. */
async function call(world, command, options = {}) {
  try {
    return await tackroom[command]({ cwd: world.root, env: world.env, yes: true, ...options });
  } catch (error) {
    if (error instanceof tackroom.TackroomError && error.code !== "internal_error")
      return { refused: error.code, message: error.message };
    throw new Failure("crash", command, error.stack);
  }
}

function stateFiles(world, folder) {
  const path = join(world.env.HOME, ".local/state/tackroom", folder);
  return existsSync(path) ? filesIn(path) : [];
}

const inTrash = (world, token) => stateFiles(world, "trash").some(({ tokens }) => tokens.includes(token));

const inHistory = (world, token) =>
  stateFiles(world, "scopes")
    .flatMap(({ text }) => [...text.matchAll(/"base64":"([^"]*)"/g)])
    .some(([, encoded]) => Buffer.from(encoded, "base64").includes(token));

/** Whether the command was asked to take this token, and has put it where it says that it does. */
function wasTakenAsAsked(world, { command, items = [], force, inTheWay }, { token, role, item, file }, after) {
  const isIn = (test) => after.some((each) => each.tokens.includes(token) && test(each));
  // `undo` puts back what was adopted, and `remove` of a source that is a link may leave the file behind it.
  const isWhereUserPutIt = isIn((each) => world.model.userPut(token, each));
  if (command === "undo") return isWhereUserPutIt || inTrash(world, token) || inHistory(world, token);
  if (command === "remove" && items.includes(itemAt(file.path) ?? item))
    return isWhereUserPutIt || inTrash(world, token) || (file.path.endsWith(".toml") && inHistory(world, token));
  if (inSetup(file.path)) return false;
  if (command === "adopt" && item && (isIn(({ path }) => inSetup(path)) || inTrash(world, token))) return true;
  // Settling a merge conflict in a generated file replaces the file, as force does.
  const mayReplace = role === "edit" ? force || file.text.includes("<<<<<<<") : inTheWay.includes(token);
  return mayReplace && inTrash(world, token);
}

function checkNothingLost(world, request, held, after) {
  const name = request.force ? "apply --force" : request.command;
  for (const each of held) {
    const { token, file } = each;
    const kept = after.find(({ path, tokens }) => path === file.path && tokens.includes(token));
    const source = itemAt(file.path) && after.find(({ path }) => path === file.path);
    if (kept && source && kept.text !== file.text && request.command !== "undo")
      throw new Failure("source rewritten", name, `${file.path} was:\n${file.text}\nand is now:\n${kept.text}`);
    if (kept || wasTakenAsAsked(world, request, each, after)) continue;
    const check = inSetup(file.path) ? "source deleted" : "user's text lost";
    const where = file.real === file.path ? file.path : `${file.path}, which is really ${file.real}`;
    const trash = inTrash(world, token) ? "The trash has a copy." : "It is not in the trash.";
    throw new Failure(check, name, `${token} is gone from ${where}. ${trash}`);
  }
}

export function checkNothingPublished(world, files) {
  const holding = files.filter((file) => world.model.ignoredIn(file).length > 0);
  if (holding.length === 0) return;
  const visible = world.visibleToGit();
  const exposed = holding.filter(({ real }) => visible.has(real));
  world.model.seenByGit(exposed);
  for (const file of exposed) {
    const [token] = world.model.ignoredIn(file);
    if (token)
      throw new Failure("ignored text published", placeOf(file.real), `git would commit ${token} in ${file.real}.`);
  }
}

function checkConflictsAreReal(world, { conflicts = [] }, before, after) {
  for (const conflict of conflicts) {
    const { cause, path, message } = conflict;
    if (cause !== "edited" && cause !== "foreign") continue;
    // A merge may have patched an entry that was the user's own on this side.
    const committed = () => [{ real: path, tokens: tokensIn(world.git("show", `HEAD:${path}`).lines.join("\n")) }];
    const explains = (files) => world.model.explains(world.root, files, conflict);
    const isMerging = () => !world.git("diff", "--cached", "--quiet", "--", path).ok;
    if (![before, after].some(explains) && !(isShared(path) && isMerging() && explains(committed())))
      throw new Failure("false conflict", `${cause} in ${placeOf(path)}`, message);
  }
}

async function checkedCall(world, command, options, before) {
  const { model, root } = world;
  const held = model.held(before);
  checkNothingPublished(world, before);
  const { conflicts = [] } = options.force ? await call(world, "apply", { dryRun: true }) : {};
  const inTheWay = conflicts.flatMap((conflict) => model.tokensAt(root, before, conflict));

  const result = await call(world, command, options);
  const after = world.files();
  if (result.refused) world.say(`  refused: ${result.message.split("\n")[0]}`);
  checkNothingLost(world, { command, ...options, inTheWay }, held, after);
  checkNothingPublished(world, after);
  checkConflictsAreReal(world, result, before, after);
  return { result, after };
}

async function checkSecondApply(world, command, before) {
  const { result, after } = await checkedCall(world, "apply", {}, before);
  if (result.refused) throw new Failure("second apply", `refused after ${command}`, result.message);
  const differing = [...before, ...after].filter(
    ({ path, text }) =>
      ![before, after].every((files) => files.some((file) => file.path === path && file.text === text)),
  );
  const paths = [...new Set([...result.changes, ...differing].map(({ path }) => path))];
  if (paths.length > 0)
    throw new Failure("second apply", `changes files after ${command}`, `It changed ${paths.join(", ")}.`);
}

/** Runs a command under every check that concerns one call. */
export async function run(world, command, options = {}) {
  const flags = ["force", "all"].filter((flag) => options[flag]).map((flag) => `--${flag}`);
  world.say(["tackroom", command, ...(options.items ?? []), ...flags].join(" "));
  const { result, after } = await checkedCall(world, command, options, world.files());
  // After an `apply` that changed nothing, a second would be the same call on the same files.
  const applied = command === "apply" ? result.changes?.length > 0 : result.changes !== undefined;
  if (applied && command !== "undo" && command !== "uninstall") await checkSecondApply(world, command, after);
  return result;
}

export async function checkCachedStatus(world) {
  const hasCache = existsSync(join(world.env.HOME, ".cache/tackroom"));
  if (!world.count("(status compared with a cache)", hasCache)) return;
  const env = { ...world.env, XDG_CACHE_HOME: join(world.box.top, `no-cache-${world.log.length}`) };
  const [cached, fresh] = [await call(world, "status"), await call(world, "status", { env })];
  const fields = Object.keys({ ...cached, ...fresh }).filter((key) => !isDeepStrictEqual(cached[key], fresh[key]));
  if (fields.length === 0) return;
  const show = (result) => JSON.stringify(fields.map((key) => result[key]));
  throw new Failure("cached status differs", fields.join(", "), `cached: ${show(cached)}\nfresh: ${show(fresh)}`);
}
