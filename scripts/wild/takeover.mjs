// Takes a project over with the built command, and tells what became of each item.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { syntaxOf } from "./documents.mjs";
import { isCalled, plain } from "./items.mjs";
import { differences, snapshot } from "./tree.mjs";

/** Runs `init`, `list` and `adopt`, and commits as a user would: without what git ignores. */
export async function takeOver(root, { git, tackroom }) {
  const { harnesses } = await tackroom(root, "init");
  const { items: rows } = await tackroom(root, "list");
  const unadopted = snapshot(root);
  const {
    adopted = [],
    notices = [],
    conflicts = [],
    effects,
    error,
  } = await tackroom(root, "adopt", "--all", "--yes");
  await git(root, "add", "--all");
  const changed = (await git(root, "diff", "--cached", "--name-only", "--no-renames", "-z")).split("\0").slice(0, -1);
  await git(root, "commit", "--quiet", "--allow-empty", "--message", "Adopt");
  const { permissions = {} } = syntaxOf("tackroom.toml").parse(readFileSync(join(root, "tackroom.toml"), "utf8"));
  return { harnesses, rows, adopted, notices, conflicts, effects, error, changed, permissions, unadopted };
}

/** The paths that `undo` leaves other than they were before `adopt`. */
export async function checkUndo(root, { unadopted }, { tackroom }) {
  // After an adoption that changed nothing, `undo` would take back `init`.
  if (differences(unadopted, snapshot(root)).length === 0) return [];
  await tackroom(root, "undo", "--yes");
  return differences(unadopted, snapshot(root));
}

function sharesPlace(row, { kind, copies }) {
  const own = copies.flatMap(({ path, real }) => (kind === "skill" ? [dirname(path), dirname(real)] : [path, real]));
  return Object.values(row.harnesses).some(({ places = [] }) => places.some((place) => own.includes(place)));
}

/** The rows of `list` that show an item. `free` holds the hooks' rows that no item has claimed. */
function rowsOf(item, rows, free) {
  if (item.kind === "permission") return rows.filter((row) => /^permission/.test(row.kind) && sharesPlace(row, item));
  if (item.kind === "hook") {
    // A hook has no name of its own, so each row for its file stands for one: by its script, or else in turn.
    const inFile = [...free].filter((row) => sharesPlace(row, item));
    const row = inFile.find(({ name }) => plain(item.name).includes(name.replace(/-\w+$/, ""))) ?? inFile[0];
    return free.delete(row) ? [row] : [];
  }
  const isEntry = /\.(jsonc?|toml)$/.test(item.copies[0].path);
  return rows.filter((row) => {
    const isNamed = row.kind === item.kind && (row.dir ?? "") === item.dir && isCalled(item, row.name);
    if (item.kind === "mcp") return isNamed && sharesPlace(row, item);
    return isNamed || (!isEntry && !row.managed && sharesPlace(row, item));
  });
}

/** Each item with whether it was `listed` and `adopted`, and the reason that `adopt` gave for leaving it. */
export function fatesOf(items, { rows, adopted, notices, permissions }) {
  const free = new Set(rows.filter(({ kind }) => kind === "hook"));
  const rules = Object.values(permissions).flat();
  return items.map((item) => {
    const own = rowsOf(item, rows, free);
    const ids = own.map(({ kind, name }) => `${kind}/${name}`);
    // AGENTS.md is managed from `init` on, with no adoption.
    const isTaken = own.some(({ managed }, index) => managed || adopted.includes(ids[index]));
    const isAdopted = item.kind === "permission" ? rules.includes(item.rule) : isTaken;
    return {
      kind: item.kind,
      name: item.name,
      places: [...new Set(item.copies.map(({ path }) => path))],
      listed: own.length > 0,
      adopted: isAdopted,
      why: isAdopted ? undefined : notices.find((notice) => ids.includes(notice.item))?.message,
    };
  });
}
