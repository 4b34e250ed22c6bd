import { join, resolve } from "node:path";
import { defines } from "../config/definitions.ts";
import { TABLES } from "../config/schema.ts";
import { PERSONAL_FOLDER, type Scope } from "../config/scope.ts";
import { withoutBlocks } from "../formats/blocks.ts";
import { decode, lineAt } from "../formats/text.ts";
import { type Hook, hookFrom } from "../kinds/hook/item.ts";
import type { Instructions } from "../kinds/instructions/item.ts";
import { serverFrom } from "../kinds/mcp/item.ts";
import { type ItemRoot, itemRootOf, readFile, refuse } from "../kinds/shared/item-root.ts";
import { readSkill, SHARED_SKILLS } from "../kinds/skill/item.ts";
import { located, TackroomError } from "../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import { expandHome, isInside, leavesFolder } from "../system/machine.ts";
import { inFile, withLf } from "../system/read.ts";
import { invalid } from "../system/validate.ts";
import { FILE_KINDS, itemFilesIn, readItemFile } from "./item-files.ts";
import { misplacedFiles } from "./misplaced.ts";
import { collect, type Provided, type ProviderContext } from "./provider.ts";

/** The user's own items: AGENTS.md, the item folders, in-place skills, and the servers and hooks of tackroom.toml. */
export function localProvider({ scope, disk, config }: ProviderContext): Provided {
  const provided: Provided = { items: [], notices: [] };
  const itemRoot = itemRootOf(scope, disk);
  const guard = (folder: string): string => {
    if (itemRoot.boundary === undefined || isInside(itemRoot.boundary, disk.realPath(folder))) return folder;
    throw refuse(itemRoot, folder, "leads out of the project through a link. Declare that folder as a path source.");
  };
  const instructions = join(scope.base, INSTRUCTIONS_FILE);
  if (!config.personal && disk.kind(instructions)) {
    collect(provided, `instructions/${INSTRUCTIONS_FILE}`, () => readInstructions(itemRoot, instructions));
  }
  const items = config.personal ? join(scope.root, PERSONAL_FOLDER) : scope.items;
  for (const kind of FILE_KINDS) {
    for (const itemFile of itemFilesIn(itemRoot, guard(join(items, TABLES[kind])), kind)) {
      collect(provided, idOf(itemFile), () => readItemFile(itemRoot, itemFile));
    }
  }
  const { skills = {}, mcp = {}, hooks = {} } = config.settings;
  for (const name of Object.keys(skills).filter(
    (each) => skills[each]?.["in-place"] && skills[each].enabled !== false,
  )) {
    const folder = join(scope.root, SHARED_SKILLS, name);
    collect(provided, `skill/${name}`, () => ({ ...readSkill(itemRoot, guard(folder), name), inPlace: true }));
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
    collect(provided, idOf(hook), () => (settings.enabled === false ? hook : withScript(hook, scope, itemRoot)));
  }
  provided.notices.push(...misplacedFiles(itemRoot, items, hooks));
  return provided;
}

function readInstructions(itemRoot: ItemRoot, path: string): Instructions {
  const origin = itemRoot.label(path);
  const { bytes } = readFile(itemRoot, path);
  const { text, encoding } = inFile(origin, "invalid_item", () => decode(bytes));
  const prose = text.replace(/^```[\s\S]*?^```/gm, (fenced) => fenced.replace(/</g, " "));
  const conflict = prose.search(/^<{7} [\s\S]*?^={7}[\s\S]*?^>{7} /m);
  if (conflict >= 0) {
    const cause = "holds a merge conflict. Resolve it; of tackroom's own blocks either side will do.";
    throw new TackroomError("invalid_item", located(origin, lineAt(text, conflict), cause));
  }
  const body = withLf(inFile(origin, "invalid_item", () => withoutBlocks(text, "html")));
  const garbled = itemRoot.boundary !== undefined && !encoding.startsWith("utf8");
  const remarks = garbled ? [`${origin} is not UTF-8, so the harnesses will garble it. Save it as UTF-8.`] : [];
  return { kind: "instructions", name: INSTRUCTIONS_FILE, origin, body, remarks };
}

function withScript(hook: Hook, scope: Scope, itemRoot: ItemRoot): Hook {
  if (hook.script === undefined) return hook;
  const path = resolve(scope.base, expandHome(hook.script, scope.machine.home));
  if (itemRoot.disk.kind(itemRoot.disk.realPath(path)) !== "file") {
    const base = scope.kind === "project" ? "the project" : itemRoot.label(scope.base);
    throw refuse(
      itemRoot,
      path,
      `no such file. A hook's "script" is a path from ${base}; a shell line goes in "command".`,
    );
  }
  return hook.script.startsWith("~") ? { ...hook, script: path } : hook;
}
