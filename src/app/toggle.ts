import { join } from "node:path";
import { configPath, declarationsOf } from "../config/config.ts";
import { pathOf, placeOf, type Scope } from "../config/scope.ts";
import type { EditSet } from "../engine/edits.ts";
import { ignoredAmong } from "../engine/git-ignored.ts";
import { inventory, unmanagedIn } from "../engine/inventory.ts";
import type { Plan } from "../engine/plan.ts";
import type { Setup } from "../engine/setup.ts";
import type { KeyPath } from "../formats/editor.ts";
import { DISABLED, type Found } from "../kinds/shared/found.ts";
import { SHARED_SKILLS, SKILL_FILE } from "../kinds/skill/item.ts";
import { TackroomError } from "../model/errors.ts";
import { idOf, named } from "../model/item-id.ts";
import { TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { SetupChanged } from "../model/plan-view.ts";
import type { Result } from "../model/result.ts";
import { liveDisk } from "../system/disk.ts";
import { readText } from "../system/read.ts";
import { changeSetup } from "./change-setup.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { currentPlan } from "./load.ts";
import { changedResult } from "./views.ts";

/** A line with a comment is the user's own, and stays. */
function isCommented({ scope, disk, configs }: Setup, path: KeyPath, personal = false): boolean {
  const line = configs.find((config) => config.personal === personal)?.lineOf(path) ?? 0;
  return /enabled\s*=.*#/.test(readText(disk, configPath(scope, personal))?.split("\n")[line - 1] ?? "");
}

/** Only the file's own name counts: a skill whose folder is renamed still loads. */
function switchFile(edits: EditSet, scope: Scope, path: string, on: boolean): void {
  const [from, to] = on ? [path + DISABLED, path] : [path, path + DISABLED];
  if (!liveDisk.kind(from)) return;
  const [before, after] = [placeOf(scope, from), placeOf(scope, to)];
  const ignored = ignoredAmong(scope, [before, after], "throw");
  if (ignored.has(before) && !ignored.has(after))
    throw new TackroomError(
      "unsafe_path",
      `${before}: git ignores it, but would commit it as ${after}. Ignore that name too, and run again.`,
    );
  edits.rename(from, to);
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
  else switchFile(edits, scope, kind === "skill" ? join(path, surface.marker) : path.replace(/\.disabled$/, ""), on);
}

export interface ToggleOptions extends ChangeOptions {
  readonly items: readonly string[];
}

export type EnableResult = Result<SetupChanged & { readonly enabled: readonly string[] }>;
export type DisableResult = Result<SetupChanged & { readonly disabled: readonly string[] }>;

function stillHeld(plan: Plan, ids: readonly string[]): Notice[] {
  return inventory(plan)
    .rows.filter((row) => ids.includes(idOf(row)))
    .flatMap((row) =>
      Object.entries(row.harnesses).flatMap(([key, { state, reason }]): Notice[] =>
        state === "held"
          ? [{ level: "warning", item: idOf(row), harnesses: [key], message: `is still ${reason}.` }]
          : [],
      ),
    );
}

export async function enable(options: ToggleOptions): Promise<EnableResult> {
  const context = contextOf(options);
  const { plan, edited } = await toggle(context, options.items, true);
  return changedResult(context, plan, { enabled: edited.ids }, [...edited.held, ...stillHeld(plan, edited.ids)]);
}

export async function disable(options: ToggleOptions): Promise<DisableResult> {
  const context = contextOf(options);
  const { plan, edited } = await toggle(context, options.items, false);
  const stillThere = unmanagedIn(plan).found.filter((each) => edited.ids.includes(idOf(each)) && !each.disabled);
  const notices = stillThere.map(
    ({ place, readers, ...item }): Notice => ({
      level: "warning",
      item: idOf(item),
      harnesses: readers,
      message: `still loads from ${place}, which tackroom did not write.`,
    }),
  );
  return changedResult(context, plan, { disabled: edited.ids }, notices);
}

function toggle(
  context: Context,
  texts: readonly string[],
  on: boolean,
): Promise<{ plan: Plan; edited: { held: Notice[]; ids: string[] } }> {
  const scope = scopeOf(context);
  return changeSetup(context, scope, {
    words: [on ? "enable" : "disable", ...texts],
    async edit(edits) {
      const before = await currentPlan(context, scope);
      const ids = switchItems(edits, before, texts, on);
      return { ids, held: on ? stillHeld(before, ids) : [] };
    },
  });
}

/** Gives the ids of what it switches. */
function switchItems(edits: EditSet, plan: Plan, texts: readonly string[], on: boolean): string[] {
  const { scope, items, configs } = plan.setup;
  const declared = configs.flatMap(({ settings, personal }) =>
    declarationsOf(settings).map((each) => ({ ...each, personal })),
  );
  const { found } = unmanagedIn(plan);
  const targets = texts.flatMap((text) => named(text, [...items, ...declared, ...found]).slice(0, 1));
  for (const { kind, name } of targets) {
    const is = (each: { kind: string; name: string }): boolean => each.kind === kind && each.name === name;
    const [item, declaration] = [items.find(is), declared.find(is)];
    if (kind === "instructions") {
      const message = `${name} is your own file, and harnesses read it by themselves. Rename it to switch it off.`;
      throw new TackroomError("usage", message);
    }
    if (!item && !declaration) {
      for (const each of found.filter(is)) toggleFound(edits, scope, each, on);
      continue;
    }
    const isOffWithPlugin = declared.some(
      (each) => each.kind === "plugin" && each.name === item?.plugin && each.declared.enabled === false,
    );
    if (on && item && isOffWithPlugin)
      throw new TackroomError("usage", `${idOf(item)} is off with its plugin. Enable plugin/${item.plugin} first.`);
    const personal = item?.personal ?? declaration?.personal;
    const path = [TABLES[kind], name, "enabled"];
    if (on && !isCommented(plan.setup, path, personal)) edits.unset(path, personal);
    else edits.set(path, on, personal);
    if (declaration?.declared["in-place"])
      switchFile(edits, scope, join(scope.root, SHARED_SKILLS, name, SKILL_FILE), on);
  }
  return targets.map(idOf);
}
