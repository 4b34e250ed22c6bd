import { join, resolve } from "node:path";
import { defines, hookFrom, leavesFolder, serverFrom } from "../config/definitions.ts";
import { TABLES } from "../config/schema.ts";
import { PERSONAL_FOLDER, placeOf, type Scope } from "../config/scope.ts";
import { withoutBlocks } from "../formats/blocks.ts";
import { decode, lineAt } from "../formats/text.ts";
import { readSkill } from "../kinds/shared/item-document.ts";
import { readFile, refuse, type Shelf } from "../kinds/shared/item-root.ts";
import { located, TackroomError } from "../model/errors.ts";
import { type Hook, INSTRUCTIONS_FILE, type Instructions, idOf } from "../model/item.ts";
import type { Disk } from "../system/disk.ts";
import { expandHome, isInside } from "../system/machine.ts";
import { inFile, withLf } from "../system/read.ts";
import { invalid } from "../system/validate.ts";
import { FILE_KINDS, readSighting, sightItems } from "./item-files.ts";
import { strayFiles } from "./misplaced.ts";
import { collect, type Provided, type ProviderContext } from "./provider.ts";

export const SHARED_SKILLS = ".agents/skills";

export function shelfOf(scope: Scope, disk: Disk): Shelf {
  return { disk, boundary: scope.kind === "project" ? scope.root : undefined, label: (path) => placeOf(scope, path) };
}

/** The user's own items: AGENTS.md, the item folders, in-place skills, and the servers and hooks of tackroom.toml. */
export function localProvider({ scope, disk, config }: ProviderContext): Provided {
  const provided: Provided = { items: [], notices: [] };
  const shelf = shelfOf(scope, disk);
  const guard = (folder: string): string => {
    if (shelf.boundary === undefined || isInside(shelf.boundary, disk.realPath(folder))) return folder;
    throw refuse(shelf, folder, "leads out of the project through a link. Declare that folder as a path source.");
  };
  const instructions = join(scope.base, INSTRUCTIONS_FILE);
  if (!config.personal && disk.kind(instructions)) {
    collect(provided, `instructions/${INSTRUCTIONS_FILE}`, () => readInstructions(shelf, instructions));
  }
  const items = config.personal ? join(scope.root, PERSONAL_FOLDER) : scope.items;
  for (const kind of FILE_KINDS) {
    for (const sighting of sightItems(shelf, guard(join(items, TABLES[kind])), kind)) {
      collect(provided, idOf(sighting), () => readSighting(shelf, sighting));
    }
  }
  const { skills = {}, mcp = {}, hooks = {} } = config.settings;
  for (const name of Object.keys(skills).filter(
    (each) => skills[each]?.["in-place"] && skills[each].enabled !== false,
  )) {
    const folder = join(scope.root, SHARED_SKILLS, name);
    collect(provided, `skill/${name}`, () => ({ ...readSkill(shelf, guard(folder), name), inPlace: true }));
  }
  for (const [name, settings] of Object.entries(mcp)) {
    if (defines(name, settings)) provided.items.push(serverFrom(name, settings, config, ["mcp", name]));
  }
  for (const [name, settings] of Object.entries(hooks)) {
    if (!defines(name, settings)) continue;
    const hook = hookFrom(name, settings, config, ["hooks", name]);
    if (scope.kind === "project" && !config.personal && leavesFolder(hook.script ?? "")) {
      throw invalid(config, ["hooks", name, "script"], `the script of hook "${name}" must be inside the project.`);
    }
    collect(provided, idOf(hook), () => (settings.enabled === false ? hook : withScript(hook, scope, shelf)));
  }
  provided.notices.push(...strayFiles(shelf, items, hooks));
  return provided;
}

function readInstructions(shelf: Shelf, path: string): Instructions {
  const origin = shelf.label(path);
  const { bytes } = readFile(shelf, path);
  const { text, encoding } = inFile(origin, "invalid_item", () => decode(bytes));
  const prose = text.replace(/^```[\s\S]*?^```/gm, (fenced) => fenced.replace(/</g, " "));
  const conflict = prose.search(/^<{7} [\s\S]*?^={7}[\s\S]*?^>{7} /m);
  if (conflict >= 0) {
    const cause = "holds a merge conflict. Resolve it; of tackroom's own blocks either side will do.";
    throw new TackroomError("invalid_item", located(origin, lineAt(text, conflict), cause));
  }
  const body = withLf(inFile(origin, "invalid_item", () => withoutBlocks(text, "html")));
  const garbled = shelf.boundary !== undefined && !encoding.startsWith("utf8");
  const remarks = garbled ? [`${origin} is not UTF-8, so the harnesses will garble it. Save it as UTF-8.`] : [];
  return { kind: "instructions", name: INSTRUCTIONS_FILE, origin, body, remarks };
}

function withScript(hook: Hook, scope: Scope, shelf: Shelf): Hook {
  if (hook.script === undefined) return hook;
  const path = resolve(scope.base, expandHome(hook.script, scope.machine.home));
  if (shelf.disk.kind(shelf.disk.realPath(path)) !== "file") {
    const base = scope.kind === "project" ? "the project" : shelf.label(scope.base);
    throw refuse(
      shelf,
      path,
      `no such file. A hook's "script" is a path from ${base}; a shell line goes in "command".`,
    );
  }
  return hook.script.startsWith("~") ? { ...hook, script: path } : hook;
}
