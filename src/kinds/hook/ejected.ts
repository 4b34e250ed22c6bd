// Hooks that `eject` has left to a relay of the project's own.

import { basename, dirname, join } from "node:path";
import { parseObject } from "../../hooks/protocol.ts";
import { EJECTED_WORD, ejectedNames } from "../../model/ejected.ts";
import { readBytes } from "../../system/disk.ts";
import type { NativeSite } from "../shared/found.ts";

/** Whether a command starts such a relay, or is one that it runs in other harnesses. Adopted, it would run twice there. */
export function isEjected({ scope, disk }: NativeSite, event: string, command: string): boolean {
  if (command.includes("relay.cjs") && command.endsWith(` ${EJECTED_WORD}`)) return true;
  const folderOf = (name: string): string =>
    join(dirname(scope.items), basename(scope.items).replace("tackroom", name));
  return ejectedNames((name) => disk.kind(folderOf(name)) !== undefined).some((name) => {
    const specs = join(folderOf(name), "runtime", "hooks");
    return disk.list(specs).some((file) => {
      const spec = parseObject(readBytes(disk, join(specs, file.name))?.toString() ?? "");
      return spec?.event === event && spec.command === command;
    });
  });
}
