import { resolve } from "node:path";
import { referencesIn } from "../../formats/references.ts";
import type { Headless } from "../../harness/headless.ts";
import type { Harness } from "../../harness/schema.ts";
import { resolvePath } from "../../harness/surfaces.ts";
import type { ServerSpec } from "../../kinds/mcp/item.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import type { Machine } from "../../system/machine.ts";
import { expandHome } from "../../system/paths.ts";
import type { Mirror } from "./mirror.ts";
import { existingFolders, TOOL_HOMES } from "./tool-homes.ts";

const HARMLESS = [
  "PATH",
  "LANG",
  "LC_ALL",
  "TZ",
  "USER",
  "LOGNAME",
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "DOCKER_HOST",
];

/** By the program that would otherwise download a server anew for each run. */
const CACHES: Record<string, Record<string, string>> = {
  npx: { npm_config_cache: ".npm" },
  uvx: { UV_CACHE_DIR: ".cache/uv", UV_PYTHON_INSTALL_DIR: ".local/share/uv/python" },
};

export function textsOf({ command, args, env, url, headers }: ServerSpec): (string | undefined)[] {
  return [command, ...args, ...Object.values(env), url, ...Object.values(headers)];
}

/** What any program gets of the user's environment: enough to be found and to start. */
export function plainEnvironment(machine: Machine): Record<string, string> {
  const given = HARMLESS.flatMap((name) => (machine.env[name] ? [[name, machine.env[name]]] : []));
  return Object.fromEntries([...given, ...existingFolders(TOOL_HOMES, machine)]);
}

/** Beyond that, the variables that these servers refer to, and their package caches. */
export function serverEnvironment(
  machine: Machine,
  servers: readonly ServerSpec[],
  isConfined: boolean,
): Record<string, string> {
  const texts = servers.flatMap(textsOf);
  const isOwn = (name: string): boolean => /^(HOME|USERPROFILE|PWD|TMPDIR|XDG_\w+)$/.test(name);
  // A stranger's server could name any secret, so in a sandbox each gets a made-up value.
  const needed = referencesIn(texts).filter(
    ({ variable, fallback }) =>
      fallback === undefined && !isOwn(variable) && !HARMLESS.includes(variable) && !/(_ROOT|_DIR)$/.test(variable),
  );
  if (isConfined) return Object.fromEntries(needed.map(({ variable }) => [variable, "withheld"]));
  const referred = referencesIn(texts)
    .map(({ variable }) => variable)
    .filter((name) => machine.env[name] !== undefined && !isOwn(name));
  const caches = Object.entries(CACHES).flatMap(([program, folders]) =>
    texts.some((text) => text?.includes(program)) ? existingFolders(folders, machine) : [],
  );
  return Object.fromEntries([...referred.map((name) => [name, machine.env[name]]), ...caches]);
}

/** A variable of the recipe's is never the user's, even where a server refers to it: it may be the model's key or address. */
export function environmentFor(
  harness: Harness,
  expectations: readonly Expectation[],
  machine: Machine,
  mirror: Mirror,
  isConfined: boolean,
): Record<string, string> {
  const servers = expectations.flatMap(({ server }) => server ?? []);
  const roots = Object.values(harness.roots ?? {}).flatMap(({ env: name }) => {
    const moved = name === undefined ? undefined : machine.env[name];
    return moved ? [[name, mirror.folder(resolve(expandHome(moved, machine.home)))]] : [];
  });
  const all = Object.entries({ ...plainEnvironment(machine), ...serverEnvironment(machine, servers, isConfined) });
  return Object.fromEntries([...all.filter(([name]) => harness.headless?.env?.[name] === undefined), ...roots]);
}

/** The recipe, with the files that it puts in the home following a root that the user has moved. */
export function relocated(recipe: Headless, harness: Harness, machine: Machine, mirror: Mirror): Headless {
  const move = (path: string): string => {
    for (const name of Object.keys(harness.roots ?? {}).reverse()) {
      const usual = `${resolvePath(harness, `$${name}`, { ...machine, env: {} })}/`;
      if (!`~/${path}`.startsWith(usual)) continue;
      const place = resolvePath(harness, `$${name}/${`~/${path}`.slice(usual.length)}`, machine);
      return mirror.pathOf(expandHome(place, machine.home));
    }
    return path;
  };
  const { settings = {}, acknowledge } = recipe;
  return {
    ...recipe,
    settings: Object.fromEntries(Object.entries(settings).map(([path, values]) => [move(path), values])),
    ...(acknowledge && { acknowledge: { ...acknowledge, file: move(acknowledge.file) } }),
  };
}
