import { join } from "node:path";
import { configPath, declarationsOf } from "../../config/config.ts";
import { TABLES } from "../../config/schema.ts";
import { pathOf, type Scope } from "../../config/scope.ts";
import { EditSet } from "../../engine/edits.ts";
import { inventory, unmanagedIn } from "../../engine/inventory.ts";
import { DISABLED, type Found } from "../../engine/scan.ts";
import type { Setup } from "../../engine/setup.ts";
import type { KeyPath } from "../../formats/editor.ts";
import { SHARED_SKILLS, SKILL_FILE } from "../../kinds/skill/item.ts";
import { TackroomError } from "../../model/errors.ts";
import { idOf } from "../../model/item.ts";
import type { Notice } from "../../model/notice.ts";
import { liveDisk } from "../../system/disk.ts";
import { readText } from "../../system/read.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { reportPlan } from "../plan-report.ts";
import { alter, currentPlan } from "../session.ts";

type Options = { dryRun: boolean };

export const enable = (invocation: Invocation<Options>): Promise<Outcome> => toggle(invocation, true);
export const disable = (invocation: Invocation<Options>): Promise<Outcome> => toggle(invocation, false);

async function toggle(invocation: Invocation<Options>, on: boolean): Promise<Outcome> {
  const before = await currentPlan(invocation);
  const { scope, items, configs } = before.setup;
  const declared = configs.flatMap(({ settings, personal }) =>
    declarationsOf(settings).map((each) => ({ ...each, personal })),
  );
  const { found } = unmanagedIn(before);
  const targets = invocation.args.flatMap((text) => named(text, [...items, ...declared, ...found]).slice(0, 1));

  const edit = (): EditSet["edits"] => {
    const edits = new EditSet(scope);
    for (const { kind, name } of targets) {
      const is = (each: { kind: string; name: string }): boolean => each.kind === kind && each.name === name;
      const [item, declaration] = [items.find(is), declared.find(is)];
      if (kind === "instructions")
        throw new TackroomError(
          "usage",
          `${name} is your own file, and harnesses read it by themselves. Rename it to switch it off.`,
        );
      if (!item && !declaration) {
        for (const each of found.filter(is)) toggleFound(edits, scope, each, on);
        continue;
      }
      if (
        on &&
        item?.plugin &&
        declared.some((each) => each.kind === "plugin" && each.name === item.plugin && each.declared.enabled === false)
      ) {
        throw new TackroomError("usage", `${idOf(item)} is off with its plugin. Enable plugin/${item.plugin} first.`);
      }
      const personal = item?.personal ?? declaration?.personal;
      const path = [TABLES[kind], name, "enabled"];
      if (on && !isCommented(before.setup, path, personal)) edits.unset(path, personal);
      else edits.set(path, on, personal);
      if (declaration?.declared["in-place"]) switchFile(edits, join(scope.root, SHARED_SKILLS, name, SKILL_FILE), on);
    }
    return edits.edits;
  };
  const plan = await alter(invocation, scope, { edit, dryRun: invocation.options.dryRun });
  const ids = targets.map(idOf);
  const notices = (on ? inventory(before).rows.concat(inventory(plan).rows) : [])
    .filter((row) => ids.includes(idOf(row)))
    .flatMap((row) =>
      Object.entries(row.harnesses).flatMap(([key, { state, reason }]): Notice[] =>
        state === "held"
          ? [{ level: "warning", item: idOf(row), harnesses: [key], message: `is still ${reason}.` }]
          : [],
      ),
    );
  return reportPlan(plan, { dryRun: invocation.options.dryRun, notices, data: { [on ? "enabled" : "disabled"]: ids } });
}

/** A line with a comment is the user's own, and stays. */
function isCommented({ scope, disk, configs }: Setup, path: KeyPath, personal = false): boolean {
  const line = configs.find((config) => config.personal === personal)?.lineOf(path) ?? 0;
  return /enabled\s*=.*#/.test(readText(disk, configPath(scope, personal))?.split("\n")[line - 1] ?? "");
}

/** Only the file's own name counts: a skill whose folder is renamed still loads. */
function switchFile(edits: EditSet, path: string, on: boolean): void {
  const [from, to] = on ? [path + DISABLED, path] : [path, path + DISABLED];
  if (liveDisk.kind(from)) edits.rename(from, to);
}

function toggleFound(edits: EditSet, scope: Scope, { kind, name, place, surface, at }: Found, on: boolean): void {
  const path = pathOf(scope, place);
  const toggleKey = surface.harness.plugins?.switch;
  if (kind === "plugin" && at && toggleKey)
    edits.edit(path, surface.syntax, (editor, draft) => editor.set(draft, [...at, ...toggleKey], on));
  else if (kind === "plugin")
    throw new TackroomError(
      "unsupported",
      `plugin/${name}: ${surface.harness.name} has no setting for this. Use its own plugin command.`,
    );
  else if (at)
    throw new TackroomError(
      "unsupported",
      `${idOf({ kind, name })}: is an entry in ${place} that tackroom does not manage. \`tackroom adopt\` it first.`,
    );
  else switchFile(edits, kind === "skill" ? join(path, surface.marker) : path.replace(/\.disabled$/, ""), on);
}
