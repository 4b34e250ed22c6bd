import { dirname, relative } from "node:path";
import { pathOf } from "../config/scope.ts";
import { fillObject } from "../formats/template.ts";
import type { Harness } from "../harness/schema.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import type { AgentSpec, CarrierSetup, SkillSpec } from "../hooks/carrier-setup.ts";
import { GUARDED } from "../hooks/protocol.ts";
import type { Agent } from "../kinds/agent/item.ts";
import type { Hook } from "../kinds/hook/item.ts";
import type { Skill } from "../kinds/skill/item.ts";
import { idOf } from "../model/item-id.ts";
import { toPosix } from "../system/machine.ts";
import { emit, type RenderContext, textFile } from "./context.ts";
import { entryFor } from "./entries.ts";
import { runtimePlace } from "./runtime.ts";

export type CarriedAgent = Omit<AgentSpec, "file"> & { readonly place: string };

interface CarrierContents {
  readonly hooks: Hook[];
  readonly agents: { item: Agent; entry: CarriedAgent }[];
}

/** What each harness's carrier, a plugin that tackroom generates, has to bring. */
export type Carriers = Map<Harness, CarrierContents>;

export function carrierOf(carriers: Carriers, harness: Harness): CarrierContents {
  const load = carriers.get(harness) ?? { hooks: [], agents: [] };
  carriers.set(harness, load);
  return load;
}

export function renderCarriers(context: RenderContext, carriers: Carriers, skills: readonly Skill[] = []): void {
  for (const [harness, { hooks, agents }] of carriers) {
    const { bundle, row, registers_skills: registers } = harness.hooks?.carrier ?? {};
    const surface = surfacesOf(harness, "hook", context.layer, context.scope.machine).find(({ use }) => use === "own");
    if (bundle === undefined || !surface) continue;
    const place = row ? `${runtimePlace(context)}/${bundle}.mjs` : surface.path;
    const path = pathOf(context.scope, place);
    // Global folders may be links into a dotfiles repository, where a relative path would go astray.
    const from = (target: string): string =>
      context.layer === "global"
        ? pathOf(context.scope, target)
        : toPosix(relative(dirname(path), pathOf(context.scope, target)));
    const setup: CarrierSetup = {
      harness: harness.key,
      layer: context.packed ? "global" : context.layer,
      plugin: context.packed?.name,
      runtime: from(runtimePlace(context)),
      base: context.layer === "global" ? context.scope.base : from("."),
      hooks: hooks.length > 0,
      failClosed: [
        ...new Set(hooks.filter((hook) => hook.failClosed && GUARDED.has(hook.event)).map((hook) => hook.event)),
      ],
      agents: agents.map(({ entry: { place: file, ...rest } }) => ({ ...rest, file: from(file) })),
      skills: registers ? carriedSkills(context, harness, skills, from) : undefined,
    };
    const code = context.facts
      .runtime(`${bundle}.mjs`)
      .replace("TACKROOM_SETUP", () => JSON.stringify(setup, null, "\t"));
    const scope = context.layer === "committed" ? "project" : context.layer;
    for (const item of [...hooks, ...agents.map((agent) => agent.item)]) {
      emit(context, item, [harness], place, textFile(code));
      if (row)
        emit(
          context,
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
  context: RenderContext,
  harness: Harness,
  skills: readonly Skill[],
  from: (place: string) => string,
): SkillSpec[] {
  return skills.flatMap((skill) => {
    const delivery =
      skill.carried && context.deliveries.find((to) => to.item === idOf(skill) && to.harness === harness.key);
    const { name = skill.name, places: [place] = [] } = delivery || {};
    return place === undefined ? [] : [{ name, description: skill.description, folder: from(place) }];
  });
}
