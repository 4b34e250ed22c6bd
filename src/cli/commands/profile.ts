import { resolve } from "node:path";
import { mainFolder, shareInto } from "../../fleet/accounts.ts";
import { checkName } from "../../fleet/names.ts";
import {
  accountFolder,
  createProfile,
  deleteProfile,
  type Profile,
  type ProfileSettings,
  parseVariables,
  profileNames,
  readProfile,
} from "../../fleet/profiles.ts";
import { fleetPath } from "../../fleet/store.ts";
import { harnessNamed, loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { TackroomError } from "../../model/errors.ts";
import { liveDisk } from "../../system/disk.ts";
import { abbreviateHome, expandHome } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { bold, dim, yellow } from "../terminal.ts";

type Options = {
  harness: string;
  configDir: string;
  env: string[];
  model: string;
  share: boolean;
  shareHistory: boolean;
};

/** The variables' names, never their values. */
function view({ name, harness, model, env = {}, share = [], ...rest }: Profile): {
  name: string;
  harness: string;
  model: string | undefined;
  configDir: string | undefined;
  share: string[];
  env: string[];
} {
  return { name, harness: harness.key, model, configDir: rest["config-dir"], share, env: Object.keys(env) };
}

export async function add(invocation: Invocation<Options>): Promise<Outcome> {
  const { machine, options, args } = invocation;
  const name = checkName(args[0] ?? "", "a profile");
  if (options.harness === undefined) throw new TackroomError("usage", "say which harness it is for, with --harness.");
  const known = await loadHarnesses(machine);
  const harness = harnessNamed(known, options.harness);
  const folder = folderFor(invocation, name, harness);
  if (folder === undefined && options.shareHistory)
    throw new TackroomError("usage", "--share-history needs --config-dir.");
  const share: ProfileSettings["share"] = [
    ...(options.share ? (["tooling"] as const) : []),
    ...(options.shareHistory ? (["history"] as const) : []),
  ];
  createProfile(machine, name, {
    harness: harness.key,
    model: options.model,
    ...(folder && { "config-dir": abbreviateHome(folder, machine.home).replaceAll("$", "$$$$"), share }),
    ...(options.env && { env: parseVariables(options.env) }),
  });
  try {
    const profile = readProfile(machine, name, known);
    const { linked, withheld } = shareInto(profile, machine);
    const lines = (): string[] => [
      ...(folder ? wrap(`The account's folder is ${abbreviateHome(folder, machine.home)}.`) : []),
      ...(linked.length > 0 ? wrap(`Linked from the main account: ${linked.join(", ")}.`, "", "  ") : []),
      ...withheld.flatMap((each) =>
        wrap(`${each} may hold credentials, so it is not shared.`, yellow("warning: "), "  "),
      ),
      `\`tackroom run @${name}\` starts it${folder ? "; log in there once" : ""}.`,
    ];
    return { data: { profile: view(profile), linked, withheld }, lines };
  } catch (error) {
    deleteProfile(machine, name);
    throw error;
  }
}

function folderFor({ machine, options, cwd }: Invocation<Options>, name: string, harness: Harness): string | undefined {
  if (options.configDir === undefined && options.env) return undefined;
  if (!harness.account)
    throw new TackroomError(
      "unsupported",
      `${harness.name} has no variable that selects another account's folder. Use --env alone.`,
    );
  const folder = resolve(
    cwd,
    expandHome(options.configDir ?? fleetPath(machine, "accounts", `${harness.key}-${name}`), machine.home),
  );
  const main = mainFolder(harness, machine);
  if (main !== undefined && liveDisk.realPath(folder) === liveDisk.realPath(main))
    throw new TackroomError(
      "usage",
      `${abbreviateHome(folder, machine.home)} is the main account's folder. Name another.`,
    );
  return folder;
}

export async function list({ machine }: Invocation): Promise<Outcome> {
  const known = await loadHarnesses(machine);
  const profiles = profileNames(machine).map((name) => view(readProfile(machine, name, known)));
  const rows = profiles.map(({ name, harness, model, configDir, env }) => [
    bold(`@${name}`),
    harness,
    dim([model, configDir, ...env].filter(Boolean).join("  ")),
  ]);
  return {
    data: { profiles },
    lines: () => (rows.length > 0 ? table(rows) : ["`tackroom profile add` makes the first."]),
  };
}

export async function remove({ machine, args: [name = ""] }: Invocation): Promise<Outcome> {
  // A profile that can no longer be read can still be removed.
  const folder = await loadHarnesses(machine)
    .then((known) => accountFolder(readProfile(machine, name, known), machine))
    .catch(() => undefined);
  deleteProfile(machine, name);
  const kept = folder === undefined ? "" : ` Its login stays in ${abbreviateHome(folder, machine.home)}.`;
  return { data: { removed: name, configDir: folder }, lines: () => wrap(`Removed ${bold(`@${name}`)}.${kept}`) };
}
