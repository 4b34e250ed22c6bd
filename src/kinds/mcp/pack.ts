import { join, posix } from "node:path";
import { ROOT } from "../../model/item.ts";
import type { Plugin } from "../plugin/item.ts";
import type { Packing } from "../shared/packing.ts";
import type { Server } from "./item.ts";

const SCRIPT = /\.(sh|bash|[cm]?[jt]s|py|rb|ps1)$/;

/** A server whose program is a script of the project takes it along, in a plugin folder of its own. */
export function packServer(server: Server, packing: Packing): (Plugin | Server)[] {
  const words = [server.command ?? "", ...server.args];
  // Only the program: another argument may name a file of secrets.
  const isScript = (word: string): boolean => SCRIPT.test(word) && packing.isProjectFile(word);
  const at = server.plugin === undefined ? words.slice(0, 2).findIndex(isScript) : -1;
  packing.warnOfFiles(server, words.slice(at + 1));
  if (at < 0) return [server];
  const files = packing.scriptAlone(server, join(packing.scope.base, words[at] ?? ""));
  const name = `${server.name.replace("/", "-")}-server`;
  const { origin, harnesses } = server;
  const [command, ...args] = words.with(at, `${ROOT}/${posix.basename(words[at] ?? "")}`);
  return [
    { kind: "plugin", name, origin, description: "", files, harnesses },
    { ...server, plugin: name, command, args },
  ];
}
