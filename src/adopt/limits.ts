// Joining a harness's own instructions to AGENTS.md can take that file past what another harness reads of it.

import { pathOf } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import type { Plan } from "../engine/plan.ts";
import { settingsSyntax } from "../harness/settings.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import type { Notice } from "../model/notice.ts";
import { factsOf } from "../render/facts.ts";
import type { Disk } from "../system/disk.ts";

/** Has each harness with a setting for it read as much as it must, so that the end of the text is not cut. */
export function raiseLimits(edits: EditSet, { setup }: Plan): Notice[] {
  const { scope, disk, unedited, items, selected } = setup;
  const files = items.filter(({ kind }) => kind === "instructions");
  const chainOn = (on: Disk, dir = ""): number =>
    files
      .filter((file) => file.dir === undefined || `${dir}/`.startsWith(`${file.dir}/`))
      .reduce((sum, { name }) => sum + on.size(on.realPath(pathOf(scope, name))), 0);
  const grown = files
    .map(({ dir }) => chainOn(disk, dir))
    .filter((size, at) => size > chainOn(unedited, files[at]?.dir));
  const needed = Math.max(0, ...grown);
  return selected.flatMap((harness): Notice[] => {
    const { max_bytes: usual = needed, max_setting: setting } = harness.context ?? {};
    const limit = factsOf(scope, disk).instructionsLimit(harness);
    if (needed <= limit) return [];
    const about = { level: "warning", item: `instructions/${INSTRUCTIONS_FILE}`, harnesses: [harness.key] } as const;
    const size = `the instructions now come to ${Math.ceil(needed / 1024)} KiB, of which it reads ${limit / 1024}`;
    const place = setting?.in.find((each) => !/^[$~]/.test(each));
    if (!setting || place === undefined) return [{ ...about, message: `${size}. Shorten them.` }];
    // The separators between files count too.
    const raised = Math.ceil((needed + 1024) / usual) * usual;
    edits.edit(pathOf(scope, place), settingsSyntax(place), (editor, draft) => editor.set(draft, setting.at, raised));
    return [{ ...about, message: `${size}, so ${setting.at.join(".")} in ${place} was set to ${raised}.` }];
  });
}
