import type { Config } from "../config/config.ts";
import { type Harnesses, isAtHand } from "../harness/load.ts";
import type { Harness } from "../harness/schema.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import { MODEL_CLASSES } from "../model/vocabulary.ts";
import type { Machine } from "../system/machine.ts";
import { checkName } from "./names.ts";
import { readProfile } from "./profiles.ts";

export interface Target {
  readonly harness: Harness;
  readonly instance?: string | undefined;
  readonly profile?: string | undefined;
  readonly model?: string | undefined;
}

export interface Surroundings {
  readonly machine: Machine;
  readonly known: Harnesses;
  /** The personal one, the project's, then the global one: the first to give a setting wins. */
  readonly configs: readonly Config[];
}

/** `@profile`, or a harness, its program, a model or a model class, each with an optional `@instance`. */
export function resolveTarget(word: string | undefined, model: string | undefined, around: Surroundings): Target {
  const { machine, known, configs } = around;
  if (word === undefined) {
    const home = model === undefined ? undefined : homeOf(model, known);
    if (home) return { harness: home, model };
    const chosen = configs.map(({ settings }) => settings.fleet?.default).find(Boolean);
    const target =
      chosen === undefined ? { harness: firstInstalled(around) } : resolveTarget(chosen, undefined, around);
    return { ...target, model: model ?? target.model };
  }
  if (word.startsWith("@")) {
    const profile = readProfile(machine, word.slice(1), known);
    return { harness: profile.harness, instance: profile.name, profile: profile.name, model: model ?? profile.model };
  }
  const [, name = word, suffix] = /^([^@]*)@(.*)$/s.exec(word) ?? [];
  const instance = suffix === undefined ? undefined : checkName(suffix, "an instance");
  const harness = known.get(name) ?? [...known.values()].find(({ launch, detect }) => [launch, detect].includes(name));
  if (harness) return { harness, instance, model };
  const isClass = MODEL_CLASSES.some((each) => each === name);
  const home = isClass ? firstInstalled(around) : homeOf(name, known);
  if (!home) {
    const way = suggestion(name, targetWords(known));
    throw new TackroomError("unknown_harness", `"${name}" is no harness and no model that tackroom knows. ${way}`);
  }
  if (model !== undefined && model !== name)
    throw new TackroomError("usage", `"${name}" is a model, and --model names another. Give one of them.`);
  return { harness: home, instance, model: name };
}

export function targetWords(known: Harnesses): string[] {
  return [...new Set([...known.keys(), ...[...known.values()].flatMap(({ run }) => run?.models ?? [])])];
}

/** The CLI of the vendor whose model this is. */
function homeOf(model: string, known: Harnesses): Harness | undefined {
  const all = [...known.values()];
  const owners = all.filter(({ run }) => run?.models?.includes(model));
  const isHomeOf = (harness: Harness, owner: Harness): boolean =>
    harness.run?.default_for?.includes(owner.run?.vendor ?? "") ?? false;
  return (
    owners.find((owner) => isHomeOf(owner, owner)) ??
    all.find((harness) => owners.some((owner) => isHomeOf(harness, owner))) ??
    owners[0]
  );
}

function firstInstalled({ machine, known, configs }: Surroundings): Harness {
  const listed = configs.flatMap(({ settings }) => settings.harnesses ?? []);
  const harnesses = (listed.length > 0 ? listed : [...known.keys()]).flatMap((key) => known.get(key) ?? []);
  const found = harnesses.find((harness) => isAtHand(harness, machine));
  if (found) return found;
  const keys = [...new Set(harnesses.map(({ key }) => key))].join(", ");
  throw new TackroomError("not_installed", `none of ${keys} is on the PATH. Install one, or name another harness.`);
}
