import { join } from "node:path";
import { configPath } from "../../config/config.ts";
import { globalScope, pathOf, placeOf, projectScope, type Scope } from "../../config/scope.ts";
import { asOnlyWriter } from "../../engine/apply.ts";
import type { Change } from "../../engine/changes.ts";
import { scan } from "../../engine/scan.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { commit } from "../../engine/writer.ts";
import { evidenceOf, type Harnesses, installedProgram, isUsedIn, loadHarnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { resolvePath } from "../../harness/surfaces.ts";
import { TackroomError } from "../../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { readAsset } from "../../system/assets.ts";
import { fileState, liveDisk } from "../../system/disk.ts";
import type { Invocation, Outcome } from "../command.ts";
import { count } from "../layout.ts";
import { paragraphs } from "../plan-report.ts";
import { confirm, pick } from "../prompts.ts";
import { harnessList } from "../session.ts";
import { bold, green } from "../terminal.ts";

type Options = { harness: string; scaffold: boolean; adopt: boolean };

export async function init(invocation: Invocation<Options>): Promise<Outcome> {
  const { cwd, machine, global, options } = invocation;
  const scope = global ? globalScope(machine) : projectScope(cwd, machine);
  const config = configPath(scope, false);
  const exists = liveDisk.kind(config) !== undefined;
  if (exists && (!options.scaffold || options.harness !== undefined)) {
    throw new TackroomError(
      "already_initialized",
      `${placeOf(scope, config)}: is already there. Edit it, then run \`tackroom apply\`.`,
    );
  }
  const harnesses = exists
    ? (await loadConfigs(scope)).selected
    : await choose(invocation, scope, await loadHarnesses(machine));
  const keys = harnesses.map(({ key }) => key);
  const files = new Map([
    [
      config,
      readAsset("builtin/templates/tackroom.toml").replace("HARNESSES", () =>
        JSON.stringify(keys).replaceAll(",", ", "),
      ),
    ],
  ]);
  if (options.scaffold) {
    files.set(join(scope.base, INSTRUCTIONS_FILE), readAsset("builtin/templates/AGENTS.md"));
    const own = ["skills", "agents", "commands", "rules", "hooks"].map((name) => join(scope.items, name));
    const theirs = global
      ? []
      : harnesses.flatMap(({ scaffold = [] }) => scaffold.map((place) => pathOf(scope, place)));
    // Git keeps no empty folder.
    for (const folder of [...own, ...theirs]) if (!liveDisk.kind(folder)) files.set(join(folder, ".gitkeep"), "");
  }
  const changes = [...files]
    .filter(([path]) => !liveDisk.kind(path))
    .map(([path, text]): Change => ({ path, before: undefined, after: fileState(text) }));
  if (changes.length > 0)
    await asOnlyWriter(scope, () => commit(scope, { label: "init", changes, mayPrune: () => false }));

  const created = changes.map(({ path }) => placeOf(scope, path));
  const held = new Set(
    scan(scope, liveDisk, harnesses, {}).found.flatMap(({ kind, name }) =>
      kind === "plugin" ? [] : [`${kind}/${name}`],
    ),
  ).size;
  const data = { harnesses: keys, created, adoptable: held };
  const made = [...created.map((place) => `${green("+")} ${place}`), `Harnesses: ${bold(keys.join(", "))}`];
  const asks = invocation.interactive && !invocation.yes && !exists;
  if (
    held > 0 &&
    (options.adopt ||
      (asks && (await confirm(`The harnesses already hold ${count(held, "item")}. Move them into the set-up now?`))))
  ) {
    const adopted = await (await import("./adopt.ts")).adopt({
      ...invocation,
      cwd: scope.root,
      name: "adopt",
      options: { all: true },
    });
    return { ...adopted, data: { ...adopted.data, ...data }, lines: () => paragraphs(made, adopted.lines()) };
  }
  const flag = global ? " --global" : "";
  const next = [
    ...(held > 0 ? [`The harnesses already hold ${count(held, "item")}; \`tackroom adopt${flag}\` shows them.`] : []),
    `Next: put items in ${placeOf(scope, scope.items)}/, and run \`tackroom apply${flag}\`.`,
  ];
  return { data, lines: () => paragraphs(made, next) };
}

async function choose(
  { options, interactive, yes, machine }: Invocation<Options>,
  scope: Scope,
  known: Harnesses,
): Promise<Harness[]> {
  const all = [...known.values()];
  const isUsed = (harness: Harness): boolean =>
    scope.kind === "project"
      ? isUsedIn(harness, scope.root)
      : Boolean(harness.roots?.config && liveDisk.kind(pathOf(scope, resolvePath(harness, "$config", machine))));
  const detected = all.filter((harness) => isUsed(harness) || installedProgram(harness, machine)).map(({ key }) => key);
  const choices = all.map((harness) => ({ value: harness.key, label: `${harness.name}, ${evidenceOf(harness)}` }));
  const keys =
    options.harness ??
    (interactive && !yes ? await pick("Which harnesses should be set up?", choices, detected, false) : detected).join();
  const chosen = harnessList(known, keys);
  if (chosen.length > 0) return chosen;
  throw new TackroomError(
    "no_harnesses",
    `no harness was found in use or on PATH. Name some with --harness: ${[...known.keys()].join(",")}.`,
  );
}
