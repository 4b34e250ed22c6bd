// What `eject` leaves behind, as other code has to know it.

/** The folder that takes the place of tackroom's own, and the name of the files that were called after tackroom. */
export const EJECTED_NAME = "agent-files";

/** A tackroom.toml that was kept, as some of it has no native form. */
export const FORMER_CONFIG = "former-setup.toml";

/** Ends a relay's registered command, so that no later set-up takes the entry for its own. The relay ignores it. */
export const EJECTED_WORD = "ejected";

/** The folder's name for the first `eject` in a scope, the second, and so on. */
export function ejectedName(number: number): string {
  return number === 1 ? EJECTED_NAME : `${EJECTED_NAME}-${number}`;
}

/** The names that are taken in a scope. */
export function ejectedNames(isTaken: (name: string) => boolean): string[] {
  const names: string[] = [];
  while (isTaken(ejectedName(names.length + 1))) names.push(ejectedName(names.length + 1));
  return names;
}
