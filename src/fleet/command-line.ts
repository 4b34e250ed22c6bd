import type { Config } from "../config/config.ts";
import { launchArguments } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { TackroomError } from "../model/errors.ts";
import { classFallbacks, MODEL_CLASSES } from "../model/vocabulary.ts";
import type { Recipe } from "./store.ts";

export interface Opening {
  readonly task?: string | undefined;
  /** The conversation to go on with; without an id, the folder's last. */
  readonly resume?: { readonly id?: string | undefined } | undefined;
}

function lacks(harness: Harness, what: string): TackroomError {
  const way = "Leave it out, or pass its own arguments after `--`.";
  return new TackroomError("unsupported", `${harness.name} takes no ${what} on its command line. ${way}`);
}

/** A manifest may write a flag with more words before it, such as `-c model`. */
function flagged(flag: string, value: string): string[] {
  const words = flag.trim().split(/\s+/);
  const last = words.pop() ?? "";
  if (last.endsWith("=")) return [...words, last + value];
  // On its own, a value that starts with a dash would be read as the next flag.
  return value.startsWith("-") && last.startsWith("--") ? [...words, `${last}=${value}`] : [...words, last, value];
}

/** A class is looked up at each launch. Any other name goes to the harness as it is. */
function resolveModel(harness: Harness, model: string, configs: readonly Config[]): string {
  const wanted = MODEL_CLASSES.find((name) => name === model);
  if (!wanted) return model;
  const { pattern = "", classes } = harness.agents?.model ?? {};
  // As for agents, the project's table wins over the personal one.
  const ordered = configs[0]?.personal ? [...configs.slice(0, 2).reverse(), ...configs.slice(2)] : configs;
  const tables = ordered.map(({ settings }) => settings);
  const choices = classFallbacks(wanted).flatMap((name) => [
    ...tables.map((settings) => {
      const choice = settings["model-classes"]?.[name];
      return typeof choice === "object" ? choice[harness.key] : new RegExp(pattern).test(choice ?? "") && choice;
    }),
    ...tables.map((settings) => settings["model-bindings"]?.[harness.key]?.[name]),
    classes?.[name] !== name && classes?.[name],
  ]);
  const found = choices.find(Boolean);
  if (found) return found;
  const way = `Add ${wanted} = { ${harness.key} = "…" } under [model-classes] in tackroom.toml.`;
  throw new TackroomError("unknown_model", `the class "${wanted}" has no model for ${harness.name}. ${way}`);
}

export function canResume(harness: Harness, id: string | undefined): boolean {
  return Boolean(id === undefined ? harness.run?.resume?.last : /^\w[\w.-]*$/.test(id) && harness.run?.resume?.id);
}

/** The harness's own arguments for what was asked. It throws for a knob that the harness lacks. */
export function commandLine(harness: Harness, recipe: Recipe, opening: Opening, configs: readonly Config[]): string[] {
  const { run = {} } = harness;
  const { model, effort } = recipe;
  const { task, resume } = opening;
  const resuming = resume && (resume.id === undefined ? run.resume?.last : run.resume?.id);
  const words = [
    ...(resuming ?? []).map((word) => word.replace("{id}", () => resume?.id ?? "")),
    ...(run.args ?? []),
    ...launchArguments(harness, recipe.root),
  ];
  if (model !== undefined) {
    if (!run.model_flag) throw lacks(harness, "model");
    words.push(...flagged(run.model_flag, resolveModel(harness, model, configs)));
  }
  if (effort !== undefined) words.push(...effortWords(harness, effort));
  if (task === undefined) return [...words, ...recipe.args];
  if (!run.prompt) throw lacks(harness, "first task");
  if (run.prompt !== "positional") return [...words, ...flagged(run.prompt, task), ...recipe.args];
  if (run.commands?.includes(task))
    throw new TackroomError("usage", `${harness.name} would take the task "${task}" for its own command. Say more.`);
  return task.startsWith("-") ? [...words, ...recipe.args, "--", task] : [...words, task, ...recipe.args];
}

function effortWords(harness: Harness, effort: string): string[] {
  const { effort_flag: flag, effort_values: given = {} } = harness.run ?? {};
  if (!flag) throw lacks(harness, "effort");
  const values = new Map(Object.entries(given));
  const known = values.size > 0 ? [...values.keys()] : ["low", "medium", "high"];
  if (known.includes(effort)) return flagged(flag, values.get(effort) ?? effort);
  throw new TackroomError("usage", `${harness.name} has no effort "${effort}". Choose from: ${known.join(", ")}.`);
}
