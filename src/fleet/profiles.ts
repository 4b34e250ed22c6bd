import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod/mini";
import type { Draft, Json } from "../formats/editor.ts";
import { tomlEditor, tomlLine } from "../formats/toml.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import { liveDisk } from "../system/disk.ts";
import type { Machine } from "../system/machine.ts";
import { abbreviateHome, expandHome } from "../system/paths.ts";
import { inFile, readText } from "../system/read.ts";
import { invalid, type SourceFile, validate } from "../system/validate.ts";
import { checkName } from "./names.ts";
import { FLEET_FORMAT, filesIn } from "./store.ts";

const VARIABLE = /^[A-Za-z_]\w*$/;

const profileSchema = z.strictObject({
  format: z.optional(z.number()),
  harness: z.string(),
  model: z.optional(z.string()),
  "config-dir": z.optional(z.string()),
  share: z.optional(z.array(z.enum(["tooling", "history"]))),
  env: z.optional(z.record(z.string().check(z.regex(VARIABLE, "is no variable's name")), z.string())),
});
export type ProfileSettings = z.infer<typeof profileSchema>;

/** A harness with variables of its own, such as those of a second account. Only the user can define one. */
export interface Profile extends Omit<ProfileSettings, "harness"> {
  readonly name: string;
  readonly harness: Harness;
}

function profilePath(machine: Machine, name: string): string {
  return join(machine.configDir, "profiles", `${checkName(name, "a profile")}.toml`);
}

export function profileNames(machine: Machine): string[] {
  return filesIn(join(machine.configDir, "profiles"), ".toml")
    .map((file) => file.slice(0, -".toml".length))
    .sort();
}

function unknownProfile(machine: Machine, name: string): TackroomError {
  const names = profileNames(machine);
  const way = names.length > 0 ? suggestion(name, names) : "`tackroom profile add` makes one.";
  return new TackroomError("unknown_profile", `there is no profile "${name}". ${way}`);
}

export function readProfile(machine: Machine, name: string, known: Harnesses): Profile {
  const path = profilePath(machine, name);
  const file = abbreviateHome(path, machine.home);
  const text = readText(liveDisk, path, file);
  if (text === undefined) throw unknownProfile(machine, name);
  const subject: SourceFile = { file, code: "invalid_profile", lineOf: (keys) => tomlLine(text, keys) };
  const value = inFile(file, subject.code, () => tomlEditor.parse(text));
  const settings = validate(profileSchema, value, subject);
  if ((settings.format ?? 0) > FLEET_FORMAT)
    throw invalid(subject, ["format"], `format ${settings.format} is newer than this tackroom knows. Update tackroom.`);
  const harness = known.get(settings.harness);
  if (!harness)
    throw invalid(
      subject,
      ["harness"],
      `unknown harness "${settings.harness}". ${suggestion(settings.harness, known.keys())}`,
    );
  if (settings["config-dir"] !== undefined && !harness.account)
    throw invalid(subject, ["config-dir"], `${harness.name} has no variable that selects another account's folder.`);
  return { ...settings, name, harness };
}

export function createProfile(machine: Machine, name: string, settings: ProfileSettings): void {
  const path = profilePath(machine, name);
  if (liveDisk.kind(path))
    throw new TackroomError(
      "profile_exists",
      `${abbreviateHome(path, machine.home)} exists. Edit it, or remove it first.`,
    );
  const { text } = Object.entries({ format: FLEET_FORMAT, ...settings })
    .filter(([, value]) => value !== undefined)
    .reduce((draft, [key, value]) => tomlEditor.set(draft, [key], value as Json), { text: "", marks: [] } as Draft);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o600, flag: "wx" });
}

export function deleteProfile(machine: Machine, name: string): void {
  if (!liveDisk.kind(profilePath(machine, name))) throw unknownProfile(machine, name);
  rmSync(profilePath(machine, name));
}

export function checkVariables(values: Readonly<Record<string, string>>): Record<string, string> {
  if (Object.keys(values).every((name) => VARIABLE.test(name))) return { ...values };
  // The word is not repeated, as it may be a secret given without its name.
  throw new TackroomError("usage", "--env takes NAME=VALUE, where NAME is a variable's.");
}

/** A leading `~/`, `$NAME` and `${NAME}` are filled in, and `$$` is a dollar. An unset variable would pick the wrong account. */
export function expandVariables(values: Readonly<Record<string, string>>, machine: Machine): Record<string, string> {
  const expand = (key: string, value: string): string =>
    expandHome(value, machine.home).replace(/\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g, (_whole, bare, braced) => {
      const name: string | undefined = bare ?? braced;
      const found = name === undefined ? "$" : machine.env[name];
      if (typeof found === "string") return found;
      throw new TackroomError(
        "unset_variable",
        `${key} needs $${name}, which is not set. For a plain dollar, write $$.`,
      );
    });
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expand(key, value)]));
}

export function accountFolder(profile: Pick<Profile, "config-dir">, machine: Machine): string | undefined {
  const folder = profile["config-dir"];
  return folder && resolve(machine.home, expandVariables({ "config-dir": folder }, machine)["config-dir"] ?? "");
}

export function profileVariables(
  profile: Profile,
  machine: Machine,
  except: readonly string[],
): Record<string, string> {
  const folder = accountFolder(profile, machine);
  const variable = profile.harness.account?.config_dir_env;
  const own = Object.entries(profile.env ?? {}).filter(([key]) => !except.includes(key));
  return { ...(folder && variable && { [variable]: folder }), ...expandVariables(Object.fromEntries(own), machine) };
}
