// Finds the items of a project. Copies that share a kind, a name and a folder are one item.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isTable, readDocument, syntaxOf } from "./documents.mjs";
import { ENTRIES, FOLDERS, INSTRUCTIONS, UNREAD } from "./places.mjs";
import { walk } from "./tree.mjs";

const sourceOf = (places) => places.map((place) => place.replaceAll(".", "\\.").replace("*", "[^/]+")).join("|");
/** Matches one of the places in any folder, and gives the shortest such folder as `dir`. */
const inAnyFolder = (places, rest = "") => new RegExp(`^(?:(?<dir>.+?)/)??(?:${sourceOf(places)})${rest}$`);

const INSTRUCTION_FILE = inAnyFolder(INSTRUCTIONS);
const ITEM_FILES = Object.entries(FOLDERS).map(([kind, { ending, folders }]) => ({
  kind,
  pattern: inAnyFolder(folders, `/(?<name>.+?)(?:${ending.source})`),
}));
const ENTRY_FILES = ENTRIES.map((entry) => ({ ...entry, pattern: inAnyFolder(entry.files) }));

const entriesOf = (table) => Object.entries(isTable(table) ? table : {});

function hooksIn(table) {
  return entriesOf(table).flatMap(([event, groups]) =>
    [groups].flat().flatMap((group) =>
      [group?.hooks ?? group]
        .flat()
        .filter(isTable)
        .map((hook) => {
          const action = hook.command ?? hook.bash ?? hook.url ?? hook.prompt;
          // One handler is one hook, under however many matchers.
          return { name: [event, action].filter(Boolean).join(" ") };
        }),
    ),
  );
}

/** Lists of rules under `allow`, `ask` and `deny`, a bare list, or OpenCode's decisions by tool and pattern. */
function permissionsIn(value, at = []) {
  const isDecision = (word) => /^(allow|ask|deny)$/.test(word);
  if (Array.isArray(value))
    return at.length === 0 || isDecision(at[0]) ? value.map((rule) => ({ name: [...at, rule].join(" "), rule })) : [];
  if (typeof value === "string") return isDecision(value) ? [{ name: [value, ...at].join(" "), rule: at.at(-1) }] : [];
  return entriesOf(value).flatMap(([key, each]) => permissionsIn(each, [...at, key]));
}

function entriesIn(kind, table) {
  if (kind === "hook") return hooksIn(table);
  if (kind === "permission") return permissionsIn(table);
  return entriesOf(table).map(([name, fields]) => ({ name, fields: isTable(fields) ? fields : {} }));
}

function copiesIn(root, { path, real }) {
  const read = () => readFileSync(join(root, real), "utf8");
  for (const { kind, pattern } of ITEM_FILES) {
    const { dir = "", name } = pattern.exec(path)?.groups ?? {};
    if (name === undefined) continue;
    const own = kind === "skill" ? name.split("/").at(-1) : name;
    return /(^|\/)README$/i.test(own) ? [] : [{ kind, name: own, dir, ...readDocument(path, read()) }];
  }
  const instructions = INSTRUCTION_FILE.exec(path);
  // By its real path, so that a link to AGENTS.md is no second item.
  if (instructions)
    return [{ kind: "instructions", name: real, dir: instructions.groups.dir ?? "", ...readDocument(path, read()) }];
  return ENTRY_FILES.flatMap(({ kind, key, pattern }) => {
    const match = pattern.exec(path);
    if (!match) return [];
    const table = key.split(".").reduce((node, step) => node?.[step], syntaxOf(path).parse(read()));
    return entriesIn(kind, table).map((entry) => ({ kind, dir: match.groups.dir ?? "", ...entry }));
  });
}

/** Gives all `files`, and the `items` as `{ kind, name, dir, copies: [{ path, real, fields, body }] }`. */
export function survey(root) {
  const { files } = walk(root);
  const skills = files.flatMap(({ path }) => (path.endsWith("/SKILL.md") ? `${dirname(path)}/` : []));
  const isPartOfSkill = (path) => skills.some((folder) => path.startsWith(folder) && path !== `${folder}SKILL.md`);
  const items = new Map();
  for (const file of files.filter(({ path }) => !isPartOfSkill(path) && !UNREAD.test(path))) {
    for (const { kind, name, dir, fields = {}, body = "", rule } of copiesIn(root, file)) {
      const id = [kind, dir, name].join("\0");
      if (!items.has(id)) items.set(id, { kind, name, dir, rule, copies: [] });
      items.get(id).copies.push({ path: file.path, real: file.real, fields, body });
    }
  }
  return { root, files, items: [...items.values()] };
}

/** A name without its separators, which differ between harnesses: `db/seed`, `db:seed`, `db__seed`. */
export const plain = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");

/** Whether tackroom or a harness may know the item by this name. */
export function isCalled({ name, copies }, other) {
  const names = [name, ...copies.flatMap(({ path, fields }) => [path, fields.name ?? []].flat())];
  return names.some((each) => plain(String(each)) === plain(other));
}
