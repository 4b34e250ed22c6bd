import { CONFIG_FILE, findScope, type Scope } from "../../config/scope.ts";
import { EditSet } from "../../engine/edits.ts";
import { loadConfigs } from "../../engine/setup.ts";
import { projectRoot } from "../../memory/places.ts";
import { readState } from "../../memory/read.ts";
import { checkWritable } from "../../memory/store.ts";
import { runVerb } from "../../memory/verbs/index.ts";
import { type Answer, answer } from "../../memory/verbs/request.ts";
import type { Invocation, Outcome } from "../command.ts";
import { wrap } from "../layout.ts";
import { paragraphs } from "../plan-report.ts";
import { alter, reportPlan } from "../session.ts";
import { yellow } from "../terminal.ts";
import { refuseGlobal } from "./memory.ts";

type Options = { tutor: boolean; instructions: boolean; uninstall: boolean; dryRun: boolean };
type Edit = (edits: EditSet, scope: Scope) => Promise<void>;

export function enable(invocation: Invocation<Options>): Promise<Outcome> {
  return switchMemory(invocation, "enable", async (edits, scope) => {
    const { configs } = await loadConfigs(scope);
    const holder = configs.find(({ settings }) => settings.memory);
    const { instructions, tutor = readState(scope.root)?.tutor || undefined } = invocation.options;
    if (!holder) edits.declare([[["memory"], {}]]);
    for (const [key, wanted] of Object.entries({ tutor, instructions })) {
      if (wanted) edits.set(["memory", key], true, holder?.personal);
      else if (wanted === false) edits.unset(["memory", key], holder?.personal);
    }
  });
}

/** A paused memory keeps its hooks, which tell each session that it is paused. */
export function disable(invocation: Invocation<Options>): Promise<Outcome> {
  const uninstall: Edit = async (edits, scope) => {
    for (const { personal } of (await loadConfigs(scope)).configs) edits.unset(["memory"], personal);
  };
  return switchMemory(invocation, "disable", invocation.options.uninstall ? uninstall : undefined);
}

/** The set-up changes first, as one step that `undo` takes back; the records are never part of that. */
async function switchMemory(
  invocation: Invocation<Options>,
  verb: "enable" | "disable",
  edit?: Edit,
): Promise<Outcome> {
  refuseGlobal(invocation);
  const { cwd, machine, options } = invocation;
  const { dryRun } = options;
  const root = projectRoot(cwd);
  const state = readState(root);
  checkWritable(root, state);
  const found = findScope(cwd, false, machine);
  const scope = found?.kind === "project" && found.root === root ? found : undefined;
  const plan =
    scope &&
    edit &&
    (await alter(invocation, scope, {
      dryRun,
      async edit() {
        const edits = new EditSet(scope);
        await edit(edits, scope);
        return edits.edits;
      },
    }));
  const settings = plan?.setup.configs.find((config) => config.settings.memory)?.settings.memory;
  const switched: Answer = dryRun
    ? answer(root, state, { dryRun }, () => [`Would ${verb === "enable" ? verb : "pause"} the memory in ${root}.`])
    : await runVerb(verb, { cwd, id: "", options: { tutor: options.tutor ?? settings?.tutor } });
  const data = { ...switched.data, ...(edit && { installed: settings !== undefined }) };
  if (plan) return reportPlan(plan, { dryRun, data, lead: switched.lines() });
  const bare = `there is no ${CONFIG_FILE} here, so no hook or skill was installed. Unless a plugin brings them, run \`tackroom init\`, and then this again.`;
  return {
    data,
    lines: () => paragraphs(switched.lines(), verb === "enable" ? wrap(bare, yellow("warning: "), "  ") : []),
  };
}
