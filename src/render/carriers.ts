import { dirname, relative } from "node:path";
import { pathOf } from "../config/scope.ts";
import { fillObject } from "../formats/template.ts";
import { surfacesOf } from "../harness/surfaces.ts";
import type { CarrierSetup } from "../hooks/carrier-setup.ts";
import { toPosix } from "../system/paths.ts";
import { emit, type RenderContext, textFile } from "./context.ts";
import { entryFor } from "./entries.ts";
import { runtimePlace } from "./runtime.ts";

export function renderCarriers(context: RenderContext): void {
  for (const [harness, { hooks, agents, skills }] of context.carriers) {
    const { bundle, row, registers_skills: registers } = harness.hooks?.carrier ?? {};
    const surface = surfacesOf(harness, "hook", context.layer, context.scope.machine).find(({ use }) => use === "own");
    if (bundle === undefined || !surface || hooks.length + agents.length === 0) continue;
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
      failClosed: [...new Set(hooks.flatMap(({ failsClosedOn }) => failsClosedOn ?? []))],
      agents: agents.map(({ entry, place }) => ({ ...entry, file: from(place) })),
      skills: registers ? skills.map(({ place, ...skill }) => ({ ...skill, folder: from(place) })) : undefined,
    };
    const code = context.facts.runtime(`${bundle}.mjs`).toString();
    const file = textFile(code.replace("TACKROOM_SETUP", () => JSON.stringify(setup, null, "\t")));
    const scope = context.layer === "committed" ? "project" : context.layer;
    for (const { item } of [...hooks, ...agents]) {
      emit(context, item, [harness], place, file);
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
