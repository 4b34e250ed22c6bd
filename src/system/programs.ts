import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

export type Env = Readonly<Record<string, string | undefined>>;

export function findProgram(name: string, env: Env): string | undefined {
  const endings = process.platform === "win32" ? [...(env.PATHEXT ?? ".EXE;.CMD;.BAT").split(";"), ""] : [""];
  const folders = /[\\/]/.test(name) ? [""] : (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
