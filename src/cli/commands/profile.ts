import { profileAdd, profileList, profileRemove } from "../../app/running-agents/profile.ts";
import { TackroomError } from "../../model/errors.ts";
import { type Invocation, type Outcome, variablesIn } from "../command.ts";
import { shortPath, table, wrap } from "../layout.ts";
import { bold, dim, yellow } from "../terminal.ts";

type Options = Record<"harness" | "configDir" | "model", string> &
  Record<"share" | "shareHistory", boolean> & { env: string[] };

export async function add({ call, options, args: [name = ""] }: Invocation<Options>): Promise<Outcome> {
  const { harness, env, ...flags } = options;
  if (harness === undefined) throw new TackroomError("usage", "say which harness it is for, with --harness.");
  const result = await profileAdd({ ...flags, ...call, name, harness, variables: variablesIn(env) });
  const { profile, linked, withheld } = result;
  // A profile writes a plain dollar twice.
  const folder = profile.configDir?.replaceAll("$$", "$");
  const lines = (): string[] => [
    ...(folder ? wrap(`The account's folder is ${folder}.`) : []),
    ...(linked.length > 0 ? wrap(`Linked from the main account: ${linked.join(", ")}.`, "", "  ") : []),
    ...withheld.flatMap((each) =>
      wrap(`${each} may hold credentials, so it is not shared.`, yellow("warning: "), "  "),
    ),
    `\`tackroom run @${name}\` starts it${folder ? "; log in there once" : ""}.`,
  ];
  return { result, lines };
}

export async function list({ call }: Invocation): Promise<Outcome> {
  const result = await profileList(call);
  const rows = result.profiles.map(({ name, harness, model, configDir, env }) => [
    bold(`@${name}`),
    harness,
    dim([model, configDir, ...env].filter(Boolean).join("  ")),
  ]);
  return {
    result,
    lines: () => (rows.length > 0 ? table(rows) : ["There is no profile. `tackroom profile add` makes one."]),
  };
}

export async function remove({ call, args: [name = ""] }: Invocation): Promise<Outcome> {
  const result = await profileRemove({ ...call, name });
  const kept = result.configDir === undefined ? "" : ` Its login stays in ${shortPath(result.configDir)}.`;
  return { result, lines: () => wrap(`Removed ${bold(`@${name}`)}.${kept}`) };
}
