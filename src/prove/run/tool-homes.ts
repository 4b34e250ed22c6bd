import { join } from "node:path";
import { liveDisk } from "../../system/disk.ts";
import type { Machine } from "../../system/machine.ts";

/** Version managers find their programs from the home, and so would find none from the shadow home. */
export const TOOL_HOMES = {
  VOLTA_HOME: ".volta",
  NVM_DIR: ".nvm",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  MISE_CONFIG_DIR: ".config/mise",
  MISE_STATE_DIR: ".local/state/mise",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  RUSTUP_HOME: ".rustup",
};

export function existingFolders(folders: Record<string, string>, { env, home }: Machine): [string, string][] {
  return Object.entries(folders)
    .map(([name, folder]): [string, string] => [name, env[name] ?? join(home, folder)])
    .filter(([, folder]) => liveDisk.kind(folder));
}

/** The folders that hold the programs of version managers. */
export function toolHomes(machine: Machine): string[] {
  return existingFolders(TOOL_HOMES, machine).flatMap(([name, folder]) =>
    /_(CONFIG|STATE)_/.test(name) ? [] : [folder],
  );
}
