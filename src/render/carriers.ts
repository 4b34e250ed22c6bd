import { dirname, relative } from "node:path";
import { pathOf } from "../config/scope.ts";
import { fillObject } from "../formats/template.ts";
import type { Harness } from "../harness/schema.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import { GUARDED } from "../hooks/protocol.ts";
import { type Agent, type Hook, idOf, type Skill } from "../model/item.ts";
import type { AgentSpec, CarrierSetup, SkillSpec } from "../runtime/carrier.ts";
import { toPosix } from "../system/machine.ts";
import { emit, type Stage, textFile } from "./context.ts";
import { entryFor } from "./entries.ts";
import { runtimePlace } from "./runtime.ts";

export type CarriedAgent = Omit<AgentSpec, "file"> & { readonly place: string };

interface Load {
  readonly hooks: Hook[];
  readonly agents: { item: Agent; entry: CarriedAgent }[];
}

/** What each harness's carrier, a plugin that tackroom generates, has to bring. */
export type Cargo = Map<Harness, Load>;

export function cargoFor(cargo: Cargo, harness: Harness): Load {
  const load = cargo.get(harness) ?? { hooks: [], agents: [] };
  cargo.set(harness, load);
  return load;
}

export function renderCarriers(stage: Stage, cargo: Cargo, skills: readonly Skill[] = []): void {
  for (const [harness, { hooks, agents }] of cargo) {
    const { bundle, row, registers_skills: registers } = harness.hooks?.carrier ?? {};
    const surface = surfacesOf(harness, "hook", stage.layer, stage.scope.machine).find(({ use }) => use === "own");
    if (bundle === undefined || !surface) continue;
    const place = row ? `${runtimePlace(stage)}/${bundle}.mjs` : surface.path;
    const path = pathOf(stage.scope, place);
    // Global folders may be links into a dotfiles repository, where a relative path would go astray.
    const from = (target: string): string =>
      stage.layer === "global"
        ? pathOf(stage.scope, target)
        : toPosix(relative(dirname(path), pathOf(stage.scope, target)));
    const setup: CarrierSetup = {
      harness: harness.key,
      layer: stage.packed ? "global" : stage.layer,
      plugin: stage.packed?.name,
      runtime: from(runtimePlace(stage)),
      base: stage.layer === "global" ? stage.scope.base : from("."),
      hooks: hooks.length > 0,
      failClosed: [
        ...new Set(hooks.filter((hook) => hook.failClosed && GUARDED.has(hook.event)).map((hook) => hook.event)),
      ],
      agents: agents.map(({ entry: { place: file, ...rest } }) => ({ ...rest, file: from(file) })),
      skills: registers ? carriedSkills(stage, harness, skills, from) : undefined,
    };
    const code = stage.facts
      .runtime(`${bundle}.mjs`)
      .replace("TACKROOM_SETUP", () => JSON.stringify(setup, null, "\t"));
    const scope = stage.layer === "committed" ? "project" : stage.layer;
    for (const item of [...hooks, ...agents.map((agent) => agent.item)]) {
      emit(stage, item, [harness], place, textFile(code));
      if (row)
        emit(
          stage,
          item,
          [harness],
          surface.path,
          entryFor(surface, bundle, fillObject(row, { scope, path })),
          surface.local,
        );
    }
  }
}

function carriedSkills(
  stage: Stage,
  harness: Harness,
  skills: readonly Skill[],
  from: (place: string) => string,
): SkillSpec[] {
  return skills.flatMap((skill) => {
    const delivery =
      skill.carried && stage.deliveries.find((to) => to.item === idOf(skill) && to.harness === harness.key);
    const { name = skill.name, places: [place] = [] } = delivery || {};
    return place === undefined ? [] : [{ name, description: skill.description, folder: from(place) }];
  });
}
