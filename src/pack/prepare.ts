import { basename, dirname, join, posix, relative, resolve } from "node:path";
import { pointerName } from "../capsules/registry.ts";
import type { Scope } from "../config/scope.ts";
import { auditItem } from "../engine/audit.ts";
import type { Hook } from "../kinds/hook/item.ts";
import type { Item } from "../kinds/index.ts";
import type { Server } from "../kinds/mcp/item.ts";
import type { Plugin } from "../kinds/plugin/item.ts";
import type { Rule } from "../kinds/rule/item.ts";
import { type ItemRoot, itemRootOf, readFile, readTree, refuse } from "../kinds/shared/item-root.ts";
import { located, TackroomError } from "../model/errors.ts";
import type { TreeFile } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import { ROOT } from "../sources/plugins/root.ts";
import type { Disk } from "../system/disk.ts";
import { isInside, leavesFolder, toPosix } from "../system/machine.ts";

const SCRIPT = /\.(sh|bash|[cm]?[jt]s|py|rb|ps1)$/;

export interface Prepared {
  readonly items: Item[];
  readonly notices: Notice[];
}

/** Status hooks report to this user's fleet, and a registry's pointer names a source that only this set-up has. */
export function travels(item: Item): boolean {
  const isStatusHook = item.kind === "hook" && (item.wiring !== undefined || item.anySelection);
  const isPointer = item.kind === "rule" && item.source !== undefined && item.name === pointerName(item.source);
  return !item.personal && !item.disabled && !isStatusHook && !isPointer;
}

/** The items, freed of the project: a plugin runs in others, so it must bring the files that it runs. */
export function standalone(items: readonly Item[], scope: Scope, disk: Disk): Prepared {
  const itemRoot = itemRootOf(scope, disk);
  const notices: Notice[] = [];
  const say = (level: Notice["level"], item: Item, message: string): void =>
    void notices.push({ level, item: idOf(item), message });
  const isOwnFile = (word: string): boolean =>
    /^[\w.][\w./@+-]*$/.test(word) &&
    !leavesFolder(word) &&
    disk.kind(disk.realPath(join(scope.base, word))) === "file";
  const warnOf = (item: Item, words: readonly string[]): void => {
    const word = words.find((each) => /[./]/.test(each) && isOwnFile(each));
    if (word)
      say("warning", item, `names ${word}, which is not packed. It works only in a project that has that file.`);
  };
  const alone = (item: Item, path: string): TreeFile[] => {
    say("info", item, `is packed with ${itemRoot.label(path)}, but with none of the files that this may need.`);
    return [{ path: basename(path), ...readWithin(itemRoot, path) }];
  };
  const hook = (item: Hook): Hook => {
    if (item.script === undefined || item.files) {
      warnOf(item, item.command?.split(/[\s"';|&()]+/) ?? []);
      return item;
    }
    const script = resolve(scope.base, item.script);
    const folder = join(scope.items, "hooks");
    if (!isInside(folder, script)) return { ...item, script: basename(script), files: alone(item, script) };
    readWithin(itemRoot, script);
    return {
      ...item,
      script: toPosix(relative(folder, script)),
      files: readTree(itemRoot, folder),
      filesName: "hooks",
    };
  };
  const server = (item: Server): Item[] => {
    const words = [item.command ?? "", ...item.args];
    // Only the program: another argument may name a file of secrets.
    const at =
      item.plugin === undefined ? words.slice(0, 2).findIndex((word) => SCRIPT.test(word) && isOwnFile(word)) : -1;
    warnOf(item, words.slice(at + 1));
    if (at < 0) return [item];
    const files = alone(item, join(scope.base, words[at] ?? ""));
    const name = `${item.name.replace("/", "-")}-server`;
    const holder: Plugin = {
      kind: "plugin",
      name,
      origin: item.origin,
      description: "",
      files,
      harnesses: item.harnesses,
    };
    const [command, ...args] = words.with(at, `${ROOT}/${posix.basename(words[at] ?? "")}`);
    return [holder, { ...item, plugin: name, command, args }];
  };
  const freed = items.flatMap((item): Item[] => {
    if (item.kind === "hook") return [hook(item)];
    if (item.kind === "mcp") return server(item);
    if (item.kind === "skill") return [{ ...item, method: "copy", inPlace: false }];
    if (item.kind !== "instructions") return [item];
    const rule: Rule = { ...item, kind: "rule", name: "instructions", description: "", fields: {}, paths: [] };
    return item.body.trim() === "" ? [] : [rule];
  });
  for (const item of freed) refuseSecrets(item);
  return { items: freed, notices };
}

/** A link at any step of the path could hand out a file from elsewhere on this machine. */
function readWithin(itemRoot: ItemRoot, path: string): Omit<TreeFile, "path"> {
  const real = join(itemRoot.disk.realPath(dirname(path)), basename(path));
  if (itemRoot.boundary === undefined || isInside(itemRoot.boundary, real)) return readFile(itemRoot, real);
  throw refuse(itemRoot, path, "leads out of the project through a link, so it is not packed.");
}

function refuseSecrets(item: Item): void {
  const found = auditItem(item).find(({ rule }) => rule === "literal-secret");
  if (!found) return;
  const message = `${idOf(item)} cannot be packed, as a plugin is handed to others: ${found.message}`;
  throw new TackroomError("literal_secret", located(found.file, found.line, message));
}
