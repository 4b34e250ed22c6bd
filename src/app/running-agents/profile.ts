import { resolve } from "node:path";
import { mainFolder, shareInto } from "../../fleet/accounts.ts";
import { checkName } from "../../fleet/names.ts";
import {
  accountFolder,
  checkVariables,
  createProfile,
  deleteProfile,
  type Profile,
  type ProfileSettings,
  profileNames,
  readProfile,
} from "../../fleet/profiles.ts";
import { fleetPath } from "../../fleet/store.ts";
import { harnessNamed, loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { TackroomError } from "../../model/errors.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Result, resultOf } from "../../model/result.ts";
import { liveDisk } from "../../system/disk.ts";
import { abbreviateHome, expandHome } from "../../system/paths.ts";
import { type Context, contextOf } from "../context.ts";

export interface ProfileInfo {
  readonly name: string;
  readonly harness: string;
  readonly model?: string | undefined;
  readonly configDir?: string | undefined;
  /** What is linked from the main account. */
  readonly share: readonly ("tooling" | "history")[];
  /** The variables' names, never their values. */
  readonly env: readonly string[];
}

export interface ProfileAddOptions extends CallOptions {
  readonly name: string;
  readonly harness: string;
  /** The account's folder. The default is a new one, unless there are `variables`. */
  readonly configDir?: string | undefined;
  /** A leading `~/` and `$NAME` are filled in at launch. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
  readonly model?: string | undefined;
  /** Link the main account's skills, agents and instructions. The default is true. */
  readonly share?: boolean | undefined;
  /** Also link its conversations. */
  readonly shareHistory?: boolean | undefined;
}

export type ProfileAddResult = Result<{
  readonly profile: ProfileInfo;
  readonly linked: readonly string[];
  /** What is not shared, as it may hold credentials. */
  readonly withheld: readonly string[];
}>;

export type ProfileListResult = Result<{ readonly profiles: readonly ProfileInfo[] }>;

export interface ProfileRemoveOptions extends CallOptions {
  readonly name: string;
}

export type ProfileRemoveResult = Result<{
  readonly removed: string;
  /** The account's folder, which stays. */
  readonly configDir?: string | undefined;
}>;

function profileInfo({ name, harness, model, env = {}, share = [], "config-dir": configDir }: Profile): ProfileInfo {
  return { name, harness: harness.key, model, configDir, share, env: Object.keys(env) };
}

export async function profileAdd(options: ProfileAddOptions): Promise<ProfileAddResult> {
  const context = contextOf(options);
  const { machine } = context;
  const { model, variables, share: sharesTooling = true, shareHistory } = options;
  const name = checkName(options.name, "a profile");
  const known = await loadHarnesses(machine);
  const harness = harnessNamed(known, options.harness);
  const folder = options.configDir === undefined && variables ? undefined : accountFolderFor(context, options, harness);
  if (folder === undefined && shareHistory) throw new TackroomError("usage", "--share-history needs --config-dir.");
  const share: ProfileSettings["share"] = [
    ...(sharesTooling ? (["tooling"] as const) : []),
    ...(shareHistory ? (["history"] as const) : []),
  ];
  createProfile(machine, name, {
    harness: harness.key,
    model,
    ...(folder && { "config-dir": abbreviateHome(folder, machine.home).replaceAll("$", "$$$$"), share }),
    ...(variables && { env: checkVariables(variables) }),
  });
  try {
    const profile = readProfile(machine, name, known);
    return resultOf({ profile: profileInfo(profile), ...shareInto(profile, machine) });
  } catch (error) {
    deleteProfile(machine, name);
    throw error;
  }
}

function accountFolderFor({ machine, cwd }: Context, { name, configDir }: ProfileAddOptions, harness: Harness): string {
  if (!harness.account)
    throw new TackroomError(
      "unsupported",
      `${harness.name} has no variable that selects another account's folder. Use --env alone.`,
    );
  const folder = resolve(
    cwd,
    expandHome(configDir ?? fleetPath(machine, "accounts", `${harness.key}-${name}`), machine.home),
  );
  const main = mainFolder(harness, machine);
  if (main !== undefined && liveDisk.realPath(folder) === liveDisk.realPath(main))
    throw new TackroomError(
      "usage",
      `${abbreviateHome(folder, machine.home)} is the main account's folder. Name another.`,
    );
  return folder;
}

export async function profileList(options: CallOptions = {}): Promise<ProfileListResult> {
  const { machine } = contextOf(options);
  const known = await loadHarnesses(machine);
  return resultOf({ profiles: profileNames(machine).map((name) => profileInfo(readProfile(machine, name, known))) });
}

export async function profileRemove(options: ProfileRemoveOptions): Promise<ProfileRemoveResult> {
  const { machine } = contextOf(options);
  const { name } = options;
  // A profile that can no longer be read can still be removed.
  const configDir = await loadHarnesses(machine)
    .then((known) => accountFolder(readProfile(machine, name, known), machine))
    .catch(() => undefined);
  deleteProfile(machine, name);
  return resultOf({ removed: name, configDir });
}
