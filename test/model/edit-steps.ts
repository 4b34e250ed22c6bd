// What the user does with an editor and a shell. Each step returns whether it changed anything.
import { lstatSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { prose, skill } from "../support/files.ts";
import { ifPossible, itemAt, realPath, sourcesAmong } from "./model.ts";

// Few names, so that branches, clones and the user's own files often meet on one.
const NAMES = ["one", "two", "three"];
const OWN_NAMES = ["mine", "mine", "two", "three"];
const TABLES = { mcp: "mcp", hook: "hooks" };
const KINDS = ["skill", "skill", "rule", "rule", "agent", "command", "mcp", "hook"];

const exists = (world, path) => ifPossible(() => lstatSync(join(world.root, path))) !== undefined;
const erase = (world, path) => ifPossible(() => rmSync(join(world.root, path), { recursive: true, force: true }));

/** An item's file or folder, under a harness's folder or `.tackroom`. */
const entryOf = (top, kind, name) => `${top}/${kind}s/${name}${kind === "skill" ? "" : ".md"}`;
const fileOf = (top, kind, name) => entryOf(top, kind, name) + (kind === "skill" ? "/SKILL.md" : "");
const tableOf = (kind, name) => new RegExp(`^\\[${TABLES[kind]}\\.${name}\\]\\n(?:[^[\\n].*\\n)*`, "m");

function textOf(kind, name, token) {
  // The lines between the two ends let git merge a change to each.
  const body = `${token}\n\nFirst.\nSecond.\nThird.`;
  if (kind === "skill") return skill(name, body);
  if (kind === "rule") return `${name === "two" ? '---\npaths: ["src/**"]\n---\n' : ""}${body}\n`;
  if (kind === "mcp") return `\n[mcp.${name}]\ncommand = "node"\nargs = ["${token}"]\n`;
  if (kind === "hook") return `\n[hooks.${name}]\nevent = "Stop"\ncommand = "echo ${token}"\n`;
  return prose(body);
}

/** The set-up's items, such as `skill/one`. */
export function itemsOf(world) {
  const tables = [...world.read("tackroom.toml").matchAll(/^\[(mcp|hook)s?\.([\w-]+)\]/gm)];
  const items = [
    ...world.files().map(({ path }) => itemAt(path)),
    ...tables.map(([, kind, name]) => `${kind}/${name}`),
  ];
  return [...new Set(items.filter(Boolean))].sort();
}

function someSkill(world, random) {
  const name = random.pick(NAMES.filter((each) => world.read(fileOf(".tackroom", "skill", each))));
  return name && { name, item: `skill/${name}`, folder: entryOf(".tackroom", "skill", name) };
}

/** Adds the item, or changes it at its start or its end. */
export function writeItem(world, item, atEnd = false) {
  const [kind, name] = item.split("/");
  const path = TABLES[kind] ? "tackroom.toml" : fileOf(".tackroom", kind, name);
  const text = world.read(path) ?? "";
  const old = TABLES[kind] ? tableOf(kind, name).exec(text)?.[0] : text;
  return world.writeAsUser(path, { role: "source", item, how: `${old ? "change" : "add"} ${item}` }, (token) => {
    if (!old) return text + textOf(kind, name, token);
    if (atEnd && !TABLES[kind]) return `${text}${token}\n`;
    return text.replace(old, () => old.replace(/tok\d+x/, token));
  });
}

export function editItem(world, random, item = `${random.pick(KINDS)}/${random.pick(NAMES)}`) {
  return writeItem(world, item, random.chance(0.5));
}

export function deleteItem(world, random) {
  const item = random.pick(itemsOf(world));
  if (!item) return false;
  const [kind, name] = item.split("/");
  if (TABLES[kind]) world.save("tackroom.toml", world.read("tackroom.toml").replace(tableOf(kind, name), ""));
  else erase(world, entryOf(".tackroom", kind, name));
  world.say(`delete the source of ${item}`);
  return true;
}

function editJson(world, path, about, change) {
  let value;
  try {
    value = JSON.parse(world.read(path) ?? "{}");
  } catch {
    return false;
  }
  return world.writeAsUser(path, { role: "own", ...about }, (token) => {
    change(value, token);
    return `${JSON.stringify(value, null, 2)}\n`;
  });
}

export function addOwnServer(world, name) {
  if (world.read(".mcp.json")?.includes(`"${name}"`)) return false;
  return editJson(world, ".mcp.json", { item: `mcp/${name}`, how: `add an own server, ${name}` }, (value, token) => {
    value.mcpServers = { ...value.mcpServers, [name]: { command: "node", args: [token] } };
  });
}

export const addOwnPermission = (world) =>
  editJson(world, ".claude/settings.json", { how: "add an own permission" }, (value, token) => {
    value.permissions = { allow: [...(value.permissions?.allow ?? []), `Bash(${token})`] };
  });

const addOwnHook = (world) =>
  editJson(world, ".claude/settings.json", { item: "hook/mine", how: "add an own hook" }, (value, token) => {
    const entry = { hooks: [{ type: "command", command: `echo ${token}` }] };
    value.hooks = { ...value.hooks, Stop: [...(value.hooks?.Stop ?? []), entry] };
  });

export function addOwnText(world, atEnd) {
  const text = world.read("AGENTS.md") ?? "";
  const about = { role: "own", how: `add a line at the ${atEnd ? "end" : "start"}` };
  return world.writeAsUser("AGENTS.md", about, (token) => (atEnd ? `${text}\n${token}\n` : `${token}\n\n${text}`));
}

export const addOwnEntry = (world, random) =>
  random.pick([
    () => addOwnServer(world, random.pick([...OWN_NAMES, "other"])),
    () => addOwnPermission(world),
    () => addOwnHook(world),
    () => addOwnText(world, random.chance(0.5)),
  ])();

export function deleteSharedFile(world, random) {
  const path = random.pick(["AGENTS.md", "AGENTS.md", ".mcp.json", ".claude/settings.json"]);
  if (!exists(world, path)) return false;
  erase(world, path);
  world.say(`delete ${path}`);
  return true;
}

export function addOwnItem(world, random, top = random.pick([".claude", ".claude", ".agents"])) {
  const kind = top === ".agents" ? "skill" : random.pick(["skill", "rule"]);
  const name = random.pick(OWN_NAMES.filter((each) => !exists(world, entryOf(top, kind, each))));
  if (!name) return false;
  const about = { role: "own", item: `${kind}/${name}`, how: `add an own ${kind}` };
  return world.writeAsUser(fileOf(top, kind, name), about, (token) => textOf(kind, name, token));
}

/** Adds a word after a token that tackroom has copied from a source, which keeps any format valid. */
export function editOutput(world, random) {
  const files = world.files();
  const sources = sourcesAmong(files);
  const copies = files
    .filter(({ path, real }) => path === real && !sources.has(real))
    .flatMap((file) => file.tokens.map((token) => ({ file, token, ...world.model.tokens.get(token) })))
    .filter(({ role }) => role === "source");
  if (copies.length === 0) return false;
  const { file, token: copied, item } = random.pick(copies);
  const about = { role: "edit", item, how: `edit the output of ${item} by hand` };
  return world.writeAsUser(file.path, about, (token) => world.read(file.path).replace(copied, `${copied} ${token}`));
}

export function addFileBesideSkill(world, random) {
  const { name, item } = someSkill(world, random) ?? {};
  const top = random.pick([".tackroom", ".tackroom", ".agents", ".claude"]);
  if (!name || !world.read(fileOf(top, "skill", name))) return false;
  const path = `${entryOf(top, "skill", name)}/${random.pick(["notes.md", "scripts/run.sh"])}`;
  const about = { role: top === ".tackroom" ? "source" : "edit", item, how: "write a file beside a skill" };
  return world.writeAsUser(path, about, (token) => `${token}\n`);
}

export function addLitter(world, random) {
  const { item, folder } = someSkill(world, random) ?? {};
  if (!folder) return false;
  const name = random.pick([".SKILL.md.swp", "SKILL.md~", "._SKILL.md", ".DS_Store", ".#SKILL.md"]);
  const path = `${folder}/${name}`;
  if (exists(world, path)) return false;
  if (name !== ".#SKILL.md")
    return world.writeAsUser(path, { role: "source", item, how: "an editor leaves litter" }, (token) => `${token}\n`);
  symlinkSync("me@host.123", join(world.root, path));
  world.say(`Emacs leaves a link to nowhere at ${path}`);
  return true;
}

function link(world, path, to) {
  const target = relative(dirname(path), to);
  erase(world, path);
  mkdirSync(dirname(join(world.root, path)), { recursive: true });
  symlinkSync(target, join(world.root, path));
  world.model.links.push({ path, target });
}

/** Whether no link is on the way to this path, so that replacing it touches nothing elsewhere. */
const isDirect = (world, path) =>
  path === "." || (exists(world, path) ? realPath(world.root, path) === path : isDirect(world, dirname(path)));

function sourceAndOutput(world, random) {
  const item = random.pick(itemsOf(world).filter((each) => !TABLES[each.split("/")[0]]));
  if (!item) return undefined;
  const [kind, name] = item.split("/");
  const tops = [".tackroom", kind === "skill" && random.chance(0.7) ? ".agents" : ".claude"];
  const wholeFolder = random.chance(0.5);
  const [source, output] = tops.map((top) => (wholeFolder ? `${top}/${kind}s` : entryOf(top, kind, name)));
  const possible = exists(world, source) && isDirect(world, source) && isDirect(world, dirname(output));
  world.recentItem = item;
  return possible ? { source, output } : undefined;
}

export function linkOutputToSource(world, random) {
  const { source, output } = sourceAndOutput(world, random) ?? {};
  if (!source) return false;
  link(world, output, source);
  world.say(`replace ${output} with a link to ${source}`);
  return true;
}

export function linkSourceToOutput(world, random) {
  const { source, output } = sourceAndOutput(world, random) ?? {};
  if (!source) return false;
  erase(world, output);
  mkdirSync(dirname(join(world.root, output)), { recursive: true });
  renameSync(join(world.root, source), join(world.root, output));
  link(world, source, output);
  world.model.moved(world.files().filter(({ path }) => `${path}/`.startsWith(`${source}/`)));
  world.say(`move ${source} over ${output}, and leave a link to it`);
  return true;
}

export function linkSkillFolders(world) {
  if (!exists(world, ".agents/skills") || ![".agents/skills", ".claude/skills"].every((path) => isDirect(world, path)))
    return false;
  link(world, ".claude/skills", ".agents/skills");
  world.say("replace .claude/skills with a link to .agents/skills");
  return true;
}

/** Adds a rule, and stops tracking what it names. */
export function ignore(world, random, path) {
  const file = random.chance(0.75) ? ".gitignore" : ".git/info/exclude";
  world.save(file, `/${path}\n${world.read(file) ?? ""}`);
  world.git("rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch", path);
  world.hasIgnoreRules = true;
  world.say(`ignore /${path} in ${file}, and untrack it`);
}

export function addSecretBesideSkill(world, random) {
  const own = realPath(world.root, ".claude/skills/mine");
  const { item, folder } =
    own && random.chance(0.5) ? { item: "skill/mine", folder: own } : (someSkill(world, random) ?? {});
  if (!folder) return false;
  const path = `${realPath(world.root, folder)}/${random.pick(["creds.json", "private/key.txt"])}`;
  ignore(world, random, path);
  // An adopted skill's folder is an output.
  const role = world.read(fileOf(".tackroom", "skill", "mine")) ? "edit" : "own";
  return world.writeAsUser(path, { role, item, how: "write a secret" }, (token) => `"${token}"\n`);
}

export function addIgnoredItem(world, random) {
  const kind = random.pick(["skill", "skill", "rule", "agent", "command"]);
  const path = entryOf(".tackroom", kind, "private");
  if (exists(world, path) || !isDirect(world, path)) return false;
  ignore(world, random, path);
  return writeItem(world, `${kind}/private`);
}
