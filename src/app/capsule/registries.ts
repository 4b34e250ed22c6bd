import { resolve } from "node:path";
import { registryAround } from "../../capsules/find.ts";
import { type Registry, registryAt, requireRegistry } from "../../capsules/registry.ts";
import { liveDisk } from "../../system/disk.ts";
import { expandHome } from "../../system/paths.ts";
import type { Context } from "../context.ts";

const couldNameSource = (text: string): boolean => /^\w[\w.-]*$/.test(text);

/** The one that `text` names, or that the call is made in; else all that the set-up declares. */
export async function findRegistries(context: Context, text: string | undefined): Promise<Registry[]> {
  const { cwd, machine } = context;
  const around = text === undefined ? registryAround(cwd) : undefined;
  if (around) return [around];
  const path = text ? liveDisk.realPath(resolve(cwd, expandHome(text, machine.home))) : undefined;
  const folder = path !== undefined && liveDisk.kind(path) === "folder" ? path : undefined;
  // A path needs no set-up, and so none of the code that reads one.
  if (text === undefined || folder === undefined || couldNameSource(text)) {
    const { registriesOf } = await import("./declared.ts");
    const declared = await registriesOf(context, text, folder !== undefined);
    if (declared) return declared;
  }
  return [requireRegistry(registryAt(folder as string), text as string)];
}
